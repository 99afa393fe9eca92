"""SELECT COUNT(*) WHERE column BETWEEN low AND high, over the CSV files of several owners.

Each owner encrypts a column with the public key. The server filters and counts, and the key holder
decrypts only the count. With no files, three clinics share scikit-learn's diabetes patients, and
the query counts those in their fifties and sixties.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import load_diabetes  # type: ignore[import-untyped]

import manyboot as mb

# Five digits in base 4 add up to at most 15, which fits a 4-bit lookup and is two digits again.
BASE, GROUP = 4, 5


def add_up(server: mb.ServerKey, digits: mb.EncryptedArray) -> list[mb.EncryptedArray]:
    """The sum of any number of `digits`, as its own digits from the lowest."""
    carries = []
    while digits.size > 1:
        sums = np.pad(digits, (0, -digits.size % GROUP)).reshape(-1, GROUP).sum(axis=1)
        digits, carry = server.apply_many([(lambda s: s % BASE, sums), (lambda s: s // BASE, sums)])
        carries.append(carry)
    return [digits, *(add_up(server, mb.concatenate(carries)) if carries else [])]


def encrypted_count(
    server: mb.ServerKey, column: mb.EncryptedArray, low: int, high: int
) -> mb.EncryptedArray:
    matches = server.apply(lambda value: int(low <= value <= high), column)
    return mb.concatenate(add_up(server, matches))


def encrypt_column(key: Path, csv: Path, name: str, least: int) -> mb.EncryptedArray:
    """What an owner does. The command reads untidy CSV, and names the line of any bad value."""
    output = key.with_name("column.ct")
    flags = [f"--key={key}", f"--column={name}", f"--min={least}", f"--output={output}"]
    if subprocess.run([sys.executable, "-m", "manyboot", "encrypt", *flags, "--", csv]).returncode:
        sys.exit(1)
    column = mb.load(output)
    assert isinstance(column, mb.EncryptedArray)
    return column


def clinics(folder: Path) -> list[Path]:
    """Writes the 442 patients of Efron, Hastie, Johnstone and Tibshirani (2004) to three files."""
    age, sex, bmi = load_diabetes(scaled=False).data.T[:3]
    patients = np.column_stack([age // 10, sex, bmi])
    files = [folder / f"clinic-{letter}.csv" for letter in "abc"]
    for file, rows in zip(files, np.array_split(patients, 3), strict=True):
        np.savetxt(file, rows, "%g", ",", header="decade,sex,bmi", comments="")
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="a CSV file for each owner")
    parser.add_argument("--column", default="decade")
    parser.add_argument("--min", type=int, default=0, help="the least of the 16 values allowed")
    parser.add_argument("--between", nargs=2, type=int, default=(5, 6), metavar=("LOW", "HIGH"))
    parser.add_argument("--preset", default="lut4")
    parser.add_argument("--allow-weak", action="store_true")
    args = parser.parse_args()
    low, high = args.between

    client, server = mb.keygen(args.preset, allow_weak=args.allow_weak)
    server.prepare()
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder, "public.key")
        client.public_key().save(key)
        files = args.files or clinics(Path(folder))
        parts = [encrypt_column(key, file, args.column, args.min) for file in files]

    start = time.perf_counter()
    result = encrypted_count(server, mb.concatenate(parts), low, high)
    seconds = time.perf_counter() - start
    count = sum(int(digit) * BASE**place for place, digit in enumerate(client.decrypt(result)))

    # Only for the check does the key holder see the rows.
    values = np.concatenate([client.decrypt(part) for part in parts])
    np.testing.assert_equal(count, np.count_nonzero((low <= values) & (values <= high)))
    print(
        f"{count} of {values.size} rows have {args.column} from {low} to {high}, as in the clear."
    )
    print(f"{seconds:.1f} s")


if __name__ == "__main__":
    main()
