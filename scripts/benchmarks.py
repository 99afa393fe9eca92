"""Writes docs/benchmarks.md and its chart. Nothing else should be running."""

import os

import matplotlib.pyplot as plt
from measuring import DOCS, ROOT, Record, measure, output, processor, table

EXAMPLES = ROOT / "target" / "release" / "examples"
NATIVE = ROOT / "target" / "native" / "release" / "examples" / "side-by-side"
ROUNDS = {2: 5, 4: 5, 6: 3, 8: 1}
COUNTS = "1,4,16,64,160,256,1024,2048,20480"

PAGE = """\
# Benchmarks

`scripts/run benchmarks` measures all of this page and writes it again. It takes about 20 minutes and
17 GB of memory. The [circulant](circulant.md) and [classic](classic.md) engines have further figures
on their own pages.

| | |
| --- | --- |
| Processor | {processor}, {cores} virtual cores, vector path `{isa}` |
| Compiler | {rustc} |
| TFHE-rs | {tfhe}, `apply_lookup_table` with `PARAM_MESSAGE_m_CARRY_m_KS_PBS_GAUSSIAN_2M128` |

## Against TFHE-rs

One thread against one thread, at the same precision, norm and failure bound of 2^-128. Ours is the
whole lookup of a full batch, packing included, with the key already expanded. The two take turns in
one process, and every result is decrypted and checked. At 8 bits TFHE-rs runs on random keys of the
right shape, since real ones take too long to make, so its results are not checked there. Both key
sizes are with masks stored as seeds.

Figures are medians of {rounds}.
The machine is shared: times move by up to 30% between runs, and ratios by about 10%. Each table is its
own run, so compare times only within a row.

{full}

Both libraries are built as their users get them, with `--release` and no other flag. TFHE-rs picks
AVX-512 for its transforms at run time, but its other loops gain from `-C target-cpu=native`. With
that flag on both:

{native}

## By number of values

`lut4` sends small batches to its classic engine, and the rest to the sparse one.

![Time per value against the number of values](benchmarks.png)

{sweep}

Each row is one round. Over 9 rounds, two threads look up a full `lut4` batch {scaling:.2f} times as fast
as one.

## Where TFHE-rs wins

- **Key size** up to 4 bits, as the first table shows. Our key also takes about four times its size
  in memory, and up to 4 seconds to expand before the first lookup.
- **A few values** under a sparse preset other than `lut2` and `lut4`. A batch takes the same time however few
  values it holds: the first table's last column is the least number at which manyboot is faster,
  computed from the two times. For `lut2` and `lut4` it is 1, as the classic engine is in the sweep.
- **Chains of dependent lookups** on those presets, since each link waits for a whole batch.
- **Assumptions.** Its secrets are dense, and ours include a sparse one: see
  [security.md](security.md).

## Share of the floor

One thread of this machine does {rate:.1f} billion multiply-adds a second, and rewrites {bandwidth:.1f} GB
of memory a second. A pass can be no faster than its arithmetic, at 6 operations a butterfly and 4 a
complex product, nor than streaming the accumulators and the key once. Times are microseconds for
one slot and one shift. The slot pass is timed alone, and the ring pass is the rest of a shift.

{floors}

A profile puts most of the rest in loads from the outer caches. The transformed key of one frequency
tile takes 0.6 MB at 4 bits and 1 MB at 8, and a ring pass reads memory in runs of 1 KB.
"""


def figure(x: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{x:,.0f}" if x >= 100 else f"{x:#.3g}"


def times(run: Record) -> list[str]:
    return [figure(run[name]) for name in ("ms_per_value", "tfhe_ms_per_value", "speedup")]


def full_row(run: Record) -> list[object]:
    sizes = [f"{run[name] / 1e6:,.0f}" for name in ("server_key_bytes", "tfhe_seeded_key_bytes")]
    even = 1 if run["preset"] in ("lut2", "lut4") else int(run["count"] / run["speedup"]) + 1
    return [f"`{run['preset']}`", *times(run), *sizes, even]


def floor_row(run: Record) -> list[object]:
    floors = [run["arithmetic_us"], run["memory_us"]]
    figures = map(figure, [*floors, run["measured_us"]])
    return [f"`{run['preset']}`", run["pass"], *figures, f"{max(floors) / run['measured_us']:.0%}"]


def plot(sweep: list[Record]) -> None:
    chart, axes = plt.subplots(figsize=(7, 3.8))
    counts = [run["count"] for run in sweep]
    axes.loglog(counts, [run["tfhe_ms_per_value"] for run in sweep], "s-", label="TFHE-rs")
    axes.loglog(counts, [run["ms_per_value"] for run in sweep], "o-", label="manyboot, lut4")
    axes.set(xlabel="4-bit values in one lookup", ylabel="ms per value, one thread")
    axes.grid(which="both", color="0.92")
    axes.legend()
    chart.tight_layout()
    chart.savefig(DOCS / "benchmarks.png", dpi=90)


def main() -> None:
    compare = EXAMPLES / "side-by-side"
    full = []
    for bits, rounds in ROUNDS.items():
        presets = [f"lut{bits}", f"lut{bits}-compact", *["tfhe-bridge"] * (bits == 4)]
        full += measure(f"lut{bits}", compare, *presets, f"--rounds={rounds}")
    native = [measure(f"native-{name}", NATIVE, name, "--rounds=3")[0] for name in ("lut2", "lut4")]
    sweep = measure("sweep", compare, "lut4", f"--counts={COUNTS}", "--rounds=1")
    one, two = measure("threads", compare, "lut4", "--threads=1,2", "--rounds=9")
    machine, *floors = measure("floor", EXAMPLES / "sparse_floor", "lut2", "lut4", "lut6", "lut8")
    plot(sweep)

    titles = ["manyboot, ms", "TFHE-rs, ms", "times faster"]
    page = PAGE.format(
        processor=processor(),
        cores=os.cpu_count(),
        isa=machine["isa"],
        rustc=" ".join(output("rustc", "--version").split()[:2]),
        tfhe=output("cargo", "pkgid", "tfhe").split("@")[-1].strip(),
        rounds=", ".join(f"{n} at {bits} bits" for bits, n in ROUNDS.items()).replace(
            " ", " rounds ", 1
        ),
        full=table(
            ["preset", *titles, "our key, MB", "its key, MB", "faster from"], map(full_row, full)
        ),
        native=table(["preset", *titles], ([f"`{r['preset']}`", *times(r)] for r in native)),
        sweep=table(["values", *titles], ([f"{r['count']:,}", *times(r)] for r in sweep)),
        scaling=one["ms_per_value"] / two["ms_per_value"],
        rate=machine["multiply_adds_per_s"] / 1e9,
        bandwidth=machine["bytes_per_s"] / 1e9,
        floors=table(
            ["preset", "pass", "arithmetic", "memory", "measured", "floor reached"],
            map(floor_row, floors),
        ),
    )
    (DOCS / "benchmarks.md").write_text(page)


if __name__ == "__main__":
    main()
