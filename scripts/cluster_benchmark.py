"""What Python adds to a lookup, and what a second Dask worker gains, at lut4 on one thread each.

Usage: python scripts/cluster_benchmark.py python|cluster [ROUNDS]

Each round runs both sides, in alternating order, and every result is decrypted and checked.
`python` needs the executable of `cargo build --release`.
"""

import contextlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import distributed
import numpy as np
from measuring import MANYBOOT, output, processor

import manyboot as mb

PRESET = "lut4"
CLUSTER_BATCHES = 4


class Job:
    """A lookup of random values in a random table."""

    def __init__(self, batches: int) -> None:
        self.client, self.server = mb.keygen(PRESET)
        preset, rng = self.server.preset, np.random.default_rng()
        self.table = rng.permutation(preset.table_len)
        self.values = rng.integers(0, preset.table_len, batches * preset.batch_size)
        self.x = self.client.encrypt(self.values)

    def seconds(self, cluster: distributed.Client | None = None) -> float:
        """The time of the whole call."""
        start = time.perf_counter()
        y = self.server.apply(self.table, self.x, device="cpu", cluster=cluster)
        seconds = time.perf_counter() - start
        assert (self.client.decrypt(y) == self.table[self.values]).all()
        return seconds


def compare(rounds: int, sides: dict[str, Callable[[], float]]) -> None:
    """Prints each side's times, and the first's over the second's."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    for index in range(rounds):
        for name in reversed(sides) if index % 2 else sides:
            times[name].append(sides[name]())
    for name, seconds in times.items():
        print(f"{name}, seconds:", *(f"{s:.3f}" for s in seconds))
    ratios = [a / b for a, b in zip(*times.values(), strict=True)]
    print(
        f"{' over '.join(sides)}: median {statistics.median(ratios):.3f}, "
        f"from {min(ratios):.3f} to {max(ratios):.3f}"
    )


def python(rounds: int) -> None:
    """One batch from Python, and one in a new process of `manyboot bench`."""
    job, outside = Job(1), []
    mb.set_threads(1)
    job.server.prepare(device="cpu")

    def in_python() -> float:
        seconds = job.seconds()
        # An estimate goes by the last pace, so this is Rust's own clock for the same call.
        inside = job.server.estimate([(job.table, job.x)], device="cpu").seconds
        outside.append(seconds - (inside or 0))
        return seconds

    def in_rust() -> float:
        options = ["--preset", PRESET, "--threads", "1", "--device", "cpu", "--json"]
        return float(json.loads(output(MANYBOOT, "bench", *options))["lookup_s"])

    compare(rounds, {"Python": in_python, "Rust": in_rust})
    print("of Python's, outside Rust's clock, ms:", *(f"{1e3 * s:.2f}" for s in outside))


def cluster(rounds: int) -> None:
    """A cluster of one worker process and a cluster of two, after a call that sends the key."""
    job, dask = Job(CLUSTER_BATCHES), []
    local: Any = distributed.LocalCluster
    with contextlib.ExitStack() as stack:
        for workers in (1, 2):
            started = local(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            )
            dask.append(stack.enter_context(stack.enter_context(started).get_client()))
            print(f"first call with {workers}, seconds: {job.seconds(dask[-1]):.3f}")
        compare(rounds, {"one": lambda: job.seconds(dask[0]), "two": lambda: job.seconds(dask[1])})


if __name__ == "__main__":
    parts = {"python": python, "cluster": cluster}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    print(processor())
    parts[sys.argv[1]](int(sys.argv[2]) if sys.argv[2:] else 5)
