"""Writes docs/noise.md and its plot: the sparse engine's noise and failures beside its model."""

import json
import math
from itertools import accumulate

import matplotlib.pyplot as plt
from measuring import DOCS, MANYBOOT, SAVED, Record, measure, output, table

BATCHES = {
    "lut2": 2,
    "lut2-compact": 2,
    "lut4": 2,
    "lut4-compact": 2,
    "tfhe-bridge": 2,
    "lut6": 1,
    "lut6-compact": 1,
    "lut8": 1,
    "lut8-compact": 1,
}
# A preset, its own precision, and one at which it fails often enough to count.
OVERLOADED = [("lut2", 2, 5), ("lut4", 4, 6)]
LOOKUPS = 49 * 2048
CONFIDENCE = 0.99

PAGE = """\
# Noise and failures

Every failure probability of the sparse engine comes from one model, in
`crates/engines/src/sparse/noise.rs`, whose terms [sparse.md](sparse.md#noise) gives. This page holds
it to measurements. `scripts/run noise` writes it again, in about 10 minutes of one core. The
[circulant](circulant.md) and [classic](classic.md) engines have theirs on their own pages.

![Measured over predicted variance for each stage, and counted failures](noise.png)

## Variance of each stage

`manyboot noise --preset NAME` decrypts before and after each stage of a lookup of random values.
Each cell has the predicted standard deviation on the torus, and then the measured variance over the
predicted one. With 4,096 samples a cell, chance alone moves that ratio by 2 to 4%.

{stages}

## Counted failures

No secure preset fails often enough to count, so the precision is raised in a copy of its parameters
and `manyboot bench` looks up {lookups:,} random values. The interval holds {confidence:.0%} of the
binomial distribution at the predicted rate, less the wrong entries that equal the right one.

{failures}
"""


def binomial_interval(trials: int, rate: float) -> tuple[int, int]:
    """The least and the greatest count of the central interval."""

    def chance(k: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)
        return math.exp(ways + k * math.log(rate) + (trials - k) * math.log1p(-rate))

    below = list(accumulate(map(chance, range(trials + 1))))
    tail = (1 - CONFIDENCE) / 2
    return sum(total < tail for total in below), sum(total < 1 - tail for total in below)


def count_failures(preset: str, own_bits: int, bits: int) -> Record:
    sparse = output(MANYBOOT, "presets", preset, "--toml").split("[classic]")[0]
    custom = SAVED / f"{preset}-{bits}.toml"
    sparse = sparse.replace(f"bits = {own_bits}", f"bits = {bits}")
    # Fresh inputs have next to no noise, and 1 is the least norm.
    custom.write_text(sparse.replace(f"norm = {2 ** (own_bits // 2) + 1}.0", "norm = 1.0"))
    log2_rate = json.loads(output(MANYBOOT, "presets", custom, "--json"))[0]["log2_failure"]
    flags = ["--allow-weak", "--json", "--count", str(LOOKUPS)]
    (run,) = measure(f"failures-{preset}", MANYBOOT, "bench", "--preset", custom, *flags)
    rate = 2**log2_rate * (1 - 2**-bits)
    return {
        "name": f"{preset} at {bits} bits",
        "log2_rate": log2_rate,
        "expected": LOOKUPS * rate,
        "interval": binomial_interval(LOOKUPS, rate),
        "counted": run["wrong"],
    }


def plot(stages: dict[str, list[Record]], failures: list[Record]) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), width_ratios=[3, 1.2])
    left.axhspan(0.85, 1.15, color="0.92", label="within 15%")
    for column, marker in zip(zip(*stages.values(), strict=True), "osv^", strict=True):
        ratios = [stage["variance_ratio"] for stage in column]
        left.plot(list(stages), ratios, marker, label=column[0]["stage"])
    left.set(ylim=(0.75, 1.3), ylabel="variance, measured / predicted")
    left.tick_params(axis="x", labelrotation=30)
    left.legend(ncols=5, loc="upper center", fontsize=8)
    for run in failures:
        low, high = (count / run["expected"] for count in run["interval"])
        right.bar(run["name"], high - low, bottom=low, color="0.85", width=0.5)
        right.plot(run["name"], run["counted"] / run["expected"], "ko")
    right.set(ylim=(0, 2), ylabel="failures, counted / predicted")
    figure.tight_layout()
    figure.savefig(DOCS / "noise.png", dpi=90)


def main() -> None:
    stages = {}
    for preset, batches in BATCHES.items():
        flags = ["--preset", preset, "--batches", str(batches), "--json"]
        stages[preset] = measure(f"noise-{preset}", MANYBOOT, "noise", *flags)[0]["stages"]
    failures = [count_failures(*case) for case in OVERLOADED]
    plot(stages, failures)

    def cell(stage: Record) -> str:
        return f"2^{stage['log2_sigma_predicted']:.1f}, {stage['variance_ratio']:.2f}"

    def row(run: Record) -> list[object]:
        interval = "{} to {}".format(*run["interval"])
        return [run["name"], f"2^{run['log2_rate']}", interval, run["counted"]]

    page = PAGE.format(
        stages=table(
            ["preset", *(stage["stage"] for stage in stages["lut4"])],
            ([f"`{preset}`", *map(cell, found)] for preset, found in stages.items()),
        ),
        failures=table(["parameters", "predicted rate", "interval", "counted"], map(row, failures)),
        lookups=LOOKUPS,
        confidence=CONFIDENCE,
    )
    (DOCS / "noise.md").write_text(page)


if __name__ == "__main__":
    main()
