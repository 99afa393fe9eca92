"""Lookup tables, from functions and from their outputs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clear import Integers, integer, integers
from ._errors import Error
from ._stored import Stored

Outputs: TypeAlias = Callable[[int], Any] | ArrayLike


class Table:
    """A function or a table's outputs, with options. Without any, pass them to a lookup as they are.

    `start` is the input of the first output. The table then suits any array whose range lies within
    its inputs.

    `negacyclic` allows inputs and outputs of twice the usual span T, on the condition that
    f(v) + f(v + T) is the same for every v, modulo 2T.
    """

    __slots__ = ("_negacyclic", "_outputs", "_start")

    def __init__(
        self, outputs: Outputs, /, *, start: int | None = None, negacyclic: bool = False
    ) -> None:
        self._start = None if start is None else integer(start, "the start")
        self._negacyclic = bool(negacyclic)
        self._outputs: Callable[[int], Any] | Integers
        if callable(outputs):
            if start is not None:
                raise Error("a function has no start: it is called for the array's range")
            self._outputs = outputs
        else:
            self._outputs = integers(outputs, "the table's entry")
            if self._outputs.ndim == 0:
                raise Error(f"a table is a function or a list of outputs, not {outputs!r}")

    def _fitted(
        self, inputs: tuple[int, int], table_len: int, shape: tuple[int, ...] | None
    ) -> _native.Table:
        """For the range `inputs` of an array of `shape`, if that is known."""
        outputs, start = self._outputs, self._start
        if callable(outputs):
            start, end = inputs
            # The lookup refuses a range that is too wide, whatever the table.
            fits = 0 <= end - start < table_len * (2 if self._negacyclic else 1)
            outputs = _tabulate(outputs, range(start, end + 1)) if fits else np.zeros(1, np.int64)
        if outputs.ndim > 2 and shape is None:
            raise Error(
                f"an encrypted table keeps no shape, and these have {outputs.shape[:-1]}: give one "
                "row for each element, in row-major order, as by reshape(-1, entries)"
            )
        if outputs.ndim > 1 and shape is not None:
            try:
                outputs = np.broadcast_to(outputs, (*shape, outputs.shape[-1]))
            except ValueError:
                raise Error(
                    f"there are tables in the shape {outputs.shape[:-1]}, which does not "
                    f"broadcast to the array's shape {shape}"
                ) from None
        return _native.Table(outputs, start, self._negacyclic)


class EncryptedTable(Stored[_native.Table], wraps=_native.Table):
    """A table that a server applies without learning it."""

    __slots__ = ()
    _made_by = "ClientKey.encrypt_table"

    def __repr__(self) -> str:
        return "<EncryptedTable>"


def as_table(table: Table | Outputs) -> Table:
    """`table`, with no options unless it has some."""
    return table if isinstance(table, Table) else Table(table)


def evaluate(function: Callable[..., Any], *inputs: int) -> Integers:
    """What a user's `function` gives for one input, or one pair."""
    call = f"f({', '.join(map(str, inputs))})"
    try:
        output = function(*inputs)
    except Exception as error:
        raise Error(
            f"the function is called for every value of the range, and {call} raised {error!r}"
        ) from error
    return integers(output, f"in the function's result {call}, the value")


def _tabulate(function: Callable[[int], Any], inputs: range) -> Integers:
    outputs = [evaluate(function, value) for value in inputs]
    try:
        return np.stack(np.broadcast_arrays(*outputs), axis=-1)
    except ValueError:
        shapes = sorted({output.shape for output in outputs})
        raise Error(f"the function's results have shapes that do not broadcast: {shapes}") from None
