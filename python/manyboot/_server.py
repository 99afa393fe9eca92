"""The server key and its lookups."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _native
from ._array import EncryptedArray
from ._cluster import Cluster
from ._errors import Error, WrongType, expect, refusing
from ._progress import Report, reporting
from ._stored import Keyed
from ._tables import EncryptedTable, Outputs, Table, as_table, evaluate

if TYPE_CHECKING:
    from distributed import Client

AnyTable: TypeAlias = Table | EncryptedTable | Outputs
Engine: TypeAlias = Literal["auto", "sparse", "classic"]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Gate: TypeAlias = Literal["nand", "and", "or", "xor", "not", "mux"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Estimate:
    """What lookups would take on this machine."""

    lookups: int
    """The values that are bootstrapped."""
    batches: int
    """The batches that they fill."""
    engines: dict[str, int]
    """Each engine's share of the lookups."""
    device: str
    """The device, in words."""
    seconds: float | None
    """About the time, where that can be told."""
    memory_bytes: int
    """About the memory, with the key and the results."""


@dataclasses.dataclass(frozen=True)
class Settings:
    """How the native module runs a lookup."""

    engine: str
    device: str
    compact: bool = False
    report: Report | None = None
    cluster: Cluster | None = None


class ServerKey(Keyed[_native.ServerKey], wraps=_native.ServerKey):
    """The key that applies tables. It holds no secret, and cannot decrypt."""

    __slots__ = ()
    _made_by = "manyboot.keygen"

    def apply(
        self,
        table: AnyTable,
        x: EncryptedArray,
        /,
        *,
        engine: Engine = "auto",
        device: Device = "auto",
        compact: bool = False,
        progress: bool | Report = True,
        cluster: Client | None = None,
    ) -> EncryptedArray:
        """Looks up every value of `x`. The result has a noise of 1, so lookups chain without limit.

        `table` is one of:

        - a function, which is called here, in the clear, for each integer of `x.range`;
        - its outputs in order of input, from the least of `x.range`;
        - a table for each element: an array with the outputs along its last axis, or a function
          that returns an array. They broadcast to the shape of `x`;
        - a `Table` or an `EncryptedTable`.

        `engine` picks one of a key's two engines; "auto" takes the faster for each batch.
        `device` "auto" is the processor in this version, and "cuda" fails without a GPU.
        `compact` gives the small form, which allows only lookups and decryption.
        `progress` shows long jobs on standard error. A function in its place is called with the
        share done, from 0 to 1, and stops the job if it raises.
        `cluster` is a Dask client, whose workers then do the lookups.
        """
        jobs = self._jobs([(table, x)])
        with self._settings(engine, device, compact, progress, cluster) as settings:
            return EncryptedArray._wrap(self._inner.apply_many(jobs, settings)[0])

    def apply_many(
        self,
        jobs: Iterable[tuple[AnyTable, EncryptedArray]],
        /,
        *,
        engine: Engine = "auto",
        device: Device = "auto",
        compact: bool = False,
        progress: bool | Report = True,
        cluster: Client | None = None,
    ) -> list[EncryptedArray]:
        """`apply` for each pair of a table and an array, in shared batches.

        Where one array's range spans at most 1/k of `Preset.table_len`, k tables on it cost as much
        as one.
        """
        checked = self._jobs(jobs)
        with self._settings(engine, device, compact, progress, cluster) as settings:
            return [EncryptedArray._wrap(y) for y in self._inner.apply_many(checked, settings)]

    def apply_pair(
        self,
        function: Callable[[int, int], Any],
        x: EncryptedArray,
        y: EncryptedArray,
        /,
        *,
        engine: Engine = "auto",
        device: Device = "auto",
        compact: bool = False,
        progress: bool | Report = True,
        cluster: Client | None = None,
    ) -> EncryptedArray:
        """`apply` for a function of two arrays, which broadcast: products, comparisons and so on.

        It takes one lookup. The spans of the two ranges may multiply to `Preset.table_len`.
        """
        x, y = (expect(array, EncryptedArray, "an operand") for array in (x, y))
        outputs = _pairs(function, x, y, self.preset.table_len)
        with self._settings(engine, device, compact, progress, cluster) as settings:
            return EncryptedArray._wrap(
                self._inner.apply_pair(outputs, x._inner, y._inner, settings)
            )

    def gate(
        self,
        name: Gate,
        /,
        *operands: EncryptedArray,
        engine: Engine = "auto",
        device: Device = "auto",
        compact: bool = False,
        progress: bool | Report = True,
        cluster: Client | None = None,
    ) -> EncryptedArray:
        """`apply` for a Boolean gate on arrays whose range is 0 to 1, which broadcast.

        "not" takes one operand. "mux" takes three, and gives the second where the first is 1, and
        else the third. The others take two.
        """
        inner = [expect(operand, EncryptedArray, "an operand")._inner for operand in operands]
        with self._settings(engine, device, compact, progress, cluster) as settings:
            return EncryptedArray._wrap(self._inner.gate(name, inner, settings))

    def estimate(
        self,
        jobs: Iterable[tuple[AnyTable, EncryptedArray]],
        /,
        *,
        engine: Engine = "auto",
        device: Device = "auto",
        compact: bool = False,
    ) -> Estimate:
        """What `apply_many` would take. It refuses what that would refuse."""
        fields = self._inner.estimate(self._jobs(jobs), Settings(engine, device, bool(compact)))
        return Estimate(**{**fields, "engines": dict(fields["engines"])})

    def compact(self, x: EncryptedArray, /) -> EncryptedArray:
        """`x` in a few bytes a value, to store or send. It allows only lookups and decryption."""
        x = expect(x, EncryptedArray, "what is made compact")
        return EncryptedArray._wrap(self._inner.compact(x._inner))

    def prepare(self, *, engine: Engine = "auto", device: Device = "auto") -> None:
        """Expands the key in memory now. Otherwise the first lookup does."""
        self._inner.prepare(Settings(engine, device))

    def _jobs(self, jobs: Iterable[Any]) -> list[tuple[_native.Table, _native.Array]]:
        with refusing():
            jobs = iter(jobs)
        checked = []
        for job in jobs:
            if not isinstance(job, tuple | list) or len(job) != 2:
                raise WrongType("each job must be a pair: [(table, x), ...]")
            table, x = job[0], expect(job[1], EncryptedArray, "what follows the table")
            if isinstance(table, EncryptedTable):
                inner = table._inner
            else:
                inner = as_table(table)._fitted(x.range, self.preset.table_len, x.shape)
            checked.append((inner, x._inner))
        return checked

    @contextlib.contextmanager
    def _settings(
        self, engine: str, device: str, compact: bool, progress: bool | Report, dask: Client | None
    ) -> Iterator[Settings]:
        cluster = None if dask is None else Cluster(dask, self.key_id, self.__getstate__)
        with reporting(progress) as report:
            yield Settings(engine, device, bool(compact), report, cluster)


def _pairs(
    function: Callable[[int, int], Any], x: EncryptedArray, y: EncryptedArray, most: int
) -> dict[tuple[int, int], int]:
    """The output of `function` for each pair of values that the arrays may hold."""
    (a, b), (c, d) = x.range, y.range
    if (b - a + 1) * (d - c + 1) > most:
        raise Error(
            f"the ranges {a} to {b} and {c} to {d} make {b - a + 1} times {d - c + 1} pairs, but "
            f"the most allowed is {most}: narrow them, look up x - y, or take a larger preset"
        )
    pairs = itertools.product(range(a, b + 1), range(c, d + 1))
    outputs = {pair: evaluate(function, *pair) for pair in pairs}
    if any(output.ndim for output in outputs.values()):
        raise Error("a function of two arrays must return one integer, not an array")
    return {pair: int(output) for pair, output in outputs.items()}
