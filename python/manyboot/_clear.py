"""Clear values as 64-bit integers: exactly, or not at all."""

import decimal
import numbers
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error, refusing

Integers = NDArray[np.int64]
LIMIT = 2**63


def integers(values: object, what: str = "the value") -> Integers:
    """`values` as an array, if each is a whole number that fits. `what` names one in a refusal."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.getmaskarray(values).any():
        raise Error(f"{what}{place(np.ma.getmaskarray(values))} is masked")
    with refusing():
        array = np.asarray(values)
        if array.dtype.kind in "fcSU" and isinstance(values, list | tuple):
            # To give a list one type, NumPy rounds its large integers or makes strings of them.
            array = np.asarray(values, dtype=object)
    wrong = ~_are_integers(array)
    if wrong.any():
        value = array[wrong][0]
        shown = reprlib.repr(value.item() if array.dtype.kind in "ufcSU" else value)
        raise Error(f"{what} {shown}{place(wrong)} is not an integer of 64 bits")
    return array.astype(np.int64) if array.size else np.zeros(array.shape, np.int64)


def integer(value: object, what: str) -> int:
    """The same for a single number."""
    array = integers(value, what)
    if array.ndim:
        raise Error(f"{what} must be one integer, not an array of shape {array.shape}")
    return int(array)


def span(ends: object, what: str) -> tuple[int, int]:
    """The same for a least and a greatest value."""
    array = integers(ends, f"in {what}, the value")
    # A `range` leaves out its end, so it would mislead.
    if array.shape != (2,) or isinstance(ends, range):
        raise Error(f"{what} must be a pair: the least value and the greatest")
    return int(array[0]), int(array[1])


def place(marks: NDArray[np.bool_]) -> str:
    """Where the first mark is, in words."""
    index = tuple(int(i) for i in np.unravel_index(marks.argmax(), marks.shape))
    return f" at index {index[0] if len(index) == 1 else index}" if index else ""


def _are_integers(array: NDArray[Any]) -> NDArray[np.bool_]:
    kind = array.dtype.kind
    if kind == "u":
        return np.asarray(array.astype(np.uint64) < np.uint64(LIMIT))
    if kind == "f":
        wide = array.astype(np.promote_types(array.dtype, np.float64))
        return np.asarray(
            (np.floor(wide) == wide) & (wide >= -float(LIMIT)) & (wide < float(LIMIT))
        )
    if kind == "O":
        return np.array([_is_integer(value) for value in array.flat], bool).reshape(array.shape)
    return np.full(array.shape, kind in "bi")


def _is_integer(value: Any) -> bool:
    if isinstance(value, np.generic | np.ndarray):
        return value.ndim == 0 and bool(_are_integers(np.asarray(value)))
    try:
        number: Any = value if isinstance(value, numbers.Real | decimal.Decimal) else None
        return bool(-LIMIT <= number < LIMIT and int(number) == number)
    except (TypeError, ArithmeticError):
        return False
