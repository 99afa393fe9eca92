"""NumPy's own functions on encrypted arrays: those that move or add values, and no others."""

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ._array import EncryptedArray, concatenate, stack
from ._clear import integers
from ._errors import Error, WrongType, refusing

# Each ufunc's method, for an encrypted first operand and for an encrypted second one.
OPERATORS = {
    "add": ("__add__", "__radd__"),
    "subtract": ("__sub__", "__rsub__"),
    "multiply": ("__mul__", "__rmul__"),
    "matmul": ("__matmul__", "__rmatmul__"),
    "negative": ("__neg__",),
    "positive": ("__pos__",),
}

# These only move the values of their first argument, so they work on an array of places.
MOVES = {
    *(np.broadcast_to, np.diagonal, np.expand_dims, np.flip, np.fliplr, np.flipud, np.moveaxis),
    *(np.ravel, np.repeat, np.reshape, np.roll, np.rot90, np.squeeze, np.swapaxes, np.take),
    *(np.take_along_axis, np.tile, np.transpose, np.lib.stride_tricks.sliding_window_view),
}


def call_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: Any) -> Any:
    """Serves `__array_ufunc__`."""
    name = ufunc.__name__
    if name not in OPERATORS:
        raise _unsupported(name)
    if method != "__call__" or options:
        raise WrongType(
            f"on an encrypted array, numpy.{name} has no methods, takes no options and cannot work "
            "in place: write a = a + x for a += x"
        )
    side = 0 if isinstance(inputs[0], EncryptedArray) else 1
    return getattr(inputs[side], OPERATORS[name][side])(*inputs[:side], *inputs[side + 1 :])


def call_function(function: Any, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Serves `__array_function__`."""
    if function in MOVES and inputs and isinstance(inputs[0], EncryptedArray):
        _check_move(function, inputs, options)
        return inputs[0]._rearranged(lambda places: function(places, *inputs[1:], **options))
    if function not in FUNCTIONS:
        raise _unsupported(function.__name__)
    try:
        inspect.signature(FUNCTIONS[function]).bind(*inputs, **options)
    except TypeError as error:
        raise WrongType(f"numpy.{function.__name__} on an encrypted array: {error}") from None
    return FUNCTIONS[function](*inputs, **options)


def _check_move(function: Any, inputs: tuple[Any, ...], options: dict[str, Any]) -> None:
    name, others = f"numpy.{function.__name__}", (*inputs[1:], *options.values())
    if any(isinstance(other, EncryptedArray) for other in others):
        raise WrongType(f"only the first argument of {name} may be encrypted")
    if any(isinstance(o, str | bytes) and os.fsdecode(o).upper() in ("A", "K") for o in others):
        raise WrongType(f"an encrypted array has no order in memory: give {name} 'C' or 'F'")
    if function is np.take and any(out is not None for out in (*inputs[3:4], options.get("out"))):
        raise WrongType(f"{name} cannot put encrypted values in a clear array")


def _unsupported(name: str) -> Error:
    return WrongType(
        f"numpy.{name} does not take encrypted arrays. To move or add values, use indexing, "
        "manyboot.concatenate or @. For a function of each value, use a lookup: "
        "server.apply(function, x) or server.apply_pair(function, x, y)"
    )


def _dot(a: Any, b: Any) -> Any:
    a, b = (side if isinstance(side, EncryptedArray) else integers(side) for side in (a, b))
    if a.ndim and b.ndim > 2:
        raise WrongType("numpy.dot takes no stack of matrices with an encrypted array: use @")
    return a @ b if a.ndim and b.ndim else a * b


def _pad(x: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    pad: Callable[..., Any] = np.pad
    if mode in ("edge", "reflect", "symmetric", "wrap"):
        return x._rearranged(lambda places: pad(places, pad_width, mode))
    if mode != "constant":
        raise WrongType(f"numpy.pad cannot pad an encrypted array in the mode {mode!r}")
    padded = x._rearranged(lambda places: pad(places, pad_width))
    inside = np.ones(x.shape, np.int64)
    with refusing():
        border = pad(0 * inside, pad_width, constant_values=integers(constant_values))
    return padded * pad(inside, pad_width) + border


def _vstack(arrays: Iterable[Any]) -> EncryptedArray:
    return concatenate([_at_least(np.atleast_2d, array) for array in arrays])


def _hstack(arrays: Iterable[Any]) -> EncryptedArray:
    parts = [_at_least(np.atleast_1d, array) for array in arrays]
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


def _at_least(axes: Callable[..., Any], array: Any) -> Any:
    return array._rearranged(axes) if isinstance(array, EncryptedArray) else axes(array)


FUNCTIONS: dict[object, Callable[..., Any]] = {
    np.concatenate: concatenate,
    np.dot: _dot,
    np.hstack: _hstack,
    np.ndim: lambda x: x.ndim,
    np.pad: _pad,
    np.shape: lambda x: x.shape,
    np.size: lambda x: x.size,
    np.stack: stack,
    np.sum: EncryptedArray.sum,
    np.vstack: _vstack,
}
