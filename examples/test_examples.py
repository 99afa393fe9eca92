"""Each example as a user runs it, but under the quick `toy` preset."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from query import BASE, encrypted_count
from sklearn.datasets import load_diabetes  # type: ignore[import-untyped]

import manyboot as mb


def run(example: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    script = Path(__file__).with_name(example)
    command = [sys.executable, script, *arguments, "--preset=toy", "--allow-weak"]
    same_package = {**os.environ, "PYTHONPATH": str(Path(mb.__file__).parent.parent)}
    return subprocess.run(command, capture_output=True, text=True, env=same_package)


def printed(example: str, *arguments: str | Path) -> str:
    result = run(example, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_network_equals_the_clear_one_and_is_accurate() -> None:
    output = printed("digits.py")
    assert "320 test images equal" in output
    assert float(re.findall(r"Accuracy: (.*)%", output)[0]) >= 90


def test_edges_equal_the_clear_ones_and_are_drawn(tmp_path: Path) -> None:
    picture = tmp_path / "edges.png"
    assert "All 1536 pixels equal" in printed("edges.py", "--height=32", "-o", picture)
    with Image.open(picture) as image:
        edges = np.hsplit(np.asarray(image), 2)[1]
    # Black edges, under a sky that is mostly flat.
    assert edges.min() == 0 and np.median(edges[:8]) == 255


def test_the_query_counts_the_patients() -> None:
    age = load_diabetes(scaled=False).data[:, 0]
    assert f"{np.sum((age >= 50) & (age < 70))} of 442 rows" in printed("query.py")


def test_the_query_reads_untidy_files_and_refuses_a_missing_value(tmp_path: Path) -> None:
    a, b = tmp_path / "a.csv", tmp_path / "b.csv"
    a.write_text("Readings\r\n\r\nsite;Change\r\nx;-2\r\ny;3,0\r\n", encoding="utf-16")
    b.write_text("change\n-1\n0\n")
    flags = ["--column=change", "--min=-8", "--between", "-2", "0"]
    assert "3 of 4 rows" in printed("query.py", a, b, *flags)
    b.write_text("change\nN/A\n0\n")
    refused = run("query.py", a, b, *flags)
    assert refused.returncode == 1 and "line 2" in refused.stderr and not refused.stdout


@pytest.mark.parametrize("rows", [0, 1, 2, 5, 6, 16, 63, 64, 257, 1100])
def test_a_count_carries_at_any_size(rows: int) -> None:
    client, server = mb.keygen("toy", allow_weak=True)
    column = client.encrypt(np.full(rows, 9))
    for low, expected in [(9, rows), (10, 0)]:
        digits = client.decrypt(encrypted_count(server, column, low, 15))
        assert digits @ BASE ** np.arange(digits.size) == expected
