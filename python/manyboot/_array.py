"""Encrypted arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clear import Integers, integers
from ._errors import Error, WrongType, expect, refusing
from ._nonlinear import NeedsKey, needs_lookup
from ._stored import Keyed


class EncryptedArray(NeedsKey, Keyed[_native.Array], wraps=_native.Array):
    """Encrypted integers, with NumPy's shapes, indexing and broadcasting. It never changes.

    Sums, and products with clear integers, need no key. They track each value's range and noise,
    and a lookup or a decryption that could then be wrong is refused.
    """

    __slots__ = ()
    _made_by = "ClientKey.encrypt"

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self._inner.shape())

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return math.prod(self.shape)

    @property
    def range(self) -> tuple[int, int]:
        """The least and the greatest value that it may hold: public, and not read from the data."""
        return self._inner.range()

    @property
    def noise(self) -> float:
        """A bound on the noise, where a lookup's result has 1. A lookup takes `Preset.norm`."""
        return self._inner.noise()

    @property
    def form(self) -> str:
        """How the values are held: "fresh" or "public" as encrypted, "full" or "compact"."""
        return self._inner.form()

    @property
    def T(self) -> EncryptedArray:
        """The array with its axes reversed."""
        return self.transpose()

    def reshape(self, *shape: int | Sequence[int]) -> EncryptedArray:
        """The same values in another shape, where one length may be -1."""
        return self._rearranged(operator.methodcaller("reshape", *shape))

    def ravel(self) -> EncryptedArray:
        """The same values along one axis."""
        return self._rearranged(np.ravel)

    def transpose(self, *axes: int | Sequence[int]) -> EncryptedArray:
        """The array with its axes in this order, by default reversed."""
        return self._rearranged(operator.methodcaller("transpose", *axes))

    def sum(
        self, axis: int | tuple[int, ...] | None = None, *, keepdims: bool = False
    ) -> EncryptedArray:
        """The sums along one axis or several, by default all."""
        with refusing():
            summed = np.zeros((0,) * self.ndim).sum(axis, keepdims=True).shape
        inner = self._inner
        if all(summed):
            inner = inner.sum(None)
        else:
            for index in np.flatnonzero(summed)[::-1]:
                inner = inner.sum(int(index))
        if keepdims:
            inner = inner.reshape([one or n for one, n in zip(summed, self.shape, strict=True)])
        return self._wrap(inner)

    def conv2d(self, kernel: ArrayLike, /) -> EncryptedArray:
        """Slides a clear matrix over the last two axes, unflipped and with no padding."""
        return self._wrap(self._inner.conv2d(_factor(kernel)))

    def __getitem__(self, index: Any) -> EncryptedArray:
        return self._rearranged(lambda places: places[index])

    def __len__(self) -> int:
        if not self.shape:
            raise WrongType("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[EncryptedArray]:
        return map(self.__getitem__, range(len(self)))

    def __add__(self, other: EncryptedArray | ArrayLike) -> EncryptedArray:
        if isinstance(other, EncryptedArray):
            return self._wrap(self._inner.add(other._inner))
        return self._wrap(self._inner.add_clear(integers(other)))

    def __radd__(self, other: ArrayLike) -> EncryptedArray:
        return self + other

    def __sub__(self, other: EncryptedArray | ArrayLike) -> EncryptedArray:
        if isinstance(other, EncryptedArray):
            return self._wrap(self._inner.sub(other._inner))
        clear = integers(other)
        if (clear == np.iinfo(np.int64).min).any():
            raise Error("the opposite of -2^63 does not fit in 64 bits")
        return self + -clear

    def __rsub__(self, other: ArrayLike) -> EncryptedArray:
        return -self + other

    def __neg__(self) -> EncryptedArray:
        return self * -1

    def __pos__(self) -> EncryptedArray:
        return self

    def __mul__(self, other: ArrayLike) -> EncryptedArray:
        return self._wrap(self._inner.mul_clear(_factor(other)))

    def __rmul__(self, other: ArrayLike) -> EncryptedArray:
        return self * other

    def __matmul__(self, other: ArrayLike) -> EncryptedArray:
        weights = _factor(other)
        _check_product(self.shape, weights.shape)
        if weights.ndim <= 2:
            return self._wrap(self._inner.matmul(weights))
        # A stack of matrices, each with its own part of the array.
        with refusing():
            outer = np.broadcast_shapes(self.shape[:-2], weights.shape[:-2])
        x = self._rearranged(lambda places: np.broadcast_to(places, outer + self.shape[-2:]))
        weights = np.broadcast_to(weights, outer + weights.shape[-2:])
        products = [x[index] @ weights[index] for index in np.ndindex(outer)]
        shape = outer + self.shape[-2:-1] + weights.shape[-1:]
        return stack(products).reshape(shape) if products else x.ravel().reshape(shape)

    def __rmatmul__(self, other: ArrayLike) -> EncryptedArray:
        weights = _factor(other)
        _check_product(weights.shape, self.shape)
        # A B is the transpose of B^T A^T.
        product = self._rearranged(_flipped) @ _flipped(weights)
        return product._rearranged(_flipped) if min(self.ndim, weights.ndim) > 1 else product

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from ._numpy import call_ufunc

        return call_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        from ._numpy import call_function

        return call_function(function, inputs, options)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise WrongType("an encrypted array never changes: build another with manyboot.concatenate")

    def __repr__(self) -> str:
        return (
            f"<EncryptedArray shape={self.shape} range={self.range} noise={self.noise:.2f} "
            f"form={self.form} preset={self.preset.name}>"
        )

    def _rearranged(self, move: Callable[[Integers], Any]) -> EncryptedArray:
        """Does to the values what `move` does to an array of their places."""
        places = np.arange(self.size, dtype=np.int64)
        with refusing():
            moved = np.asarray(move(places.reshape(self.shape)))
        if moved.size != self.size or (moved.ravel() != places).any():
            return self._wrap(self._inner.take(moved))
        # This keeps the form, which may be far smaller than the full one.
        return self if moved.shape == self.shape else self._wrap(self._inner.reshape(moved.shape))


def concatenate(arrays: Iterable[EncryptedArray], /, axis: int | None = 0) -> EncryptedArray:
    """Joins encrypted arrays along an axis that they have, or flattened if that is `None`."""
    parts = _parts(arrays)
    if axis is None:
        parts, axis = [part.ravel() for part in parts], 0
    with refusing():
        axis = operator.index(axis)
    if not -parts[0].ndim <= axis < parts[0].ndim:
        raise Error(f"the shape {parts[0].shape} has no axis {axis}")
    inner = _native.Array.concatenate([part._inner for part in parts], axis % parts[0].ndim)
    return EncryptedArray._wrap(inner)


def stack(arrays: Iterable[EncryptedArray], /, axis: int = 0) -> EncryptedArray:
    """Joins encrypted arrays of one shape along a new axis."""
    parts = _parts(arrays)
    if len(shapes := {part.shape for part in parts}) > 1:
        raise Error(f"only arrays of one shape can be stacked, not {sorted(shapes)}")
    return concatenate(
        [part._rearranged(lambda p: np.expand_dims(p, axis)) for part in parts], axis
    )


def _parts(arrays: Iterable[EncryptedArray]) -> list[EncryptedArray]:
    with refusing():
        arrays = iter(arrays)
    parts = [expect(array, EncryptedArray, "each array to join") for array in arrays]
    if not parts:
        raise Error("there are no arrays to join")
    return parts


def _factor(value: object) -> Integers:
    if isinstance(value, EncryptedArray):
        raise needs_lookup("a product of two encrypted arrays", "a * b")
    return integers(value)


def _check_product(left: tuple[int, ...], right: tuple[int, ...]) -> None:
    if not left or not right or left[-1] != right[-2:][0]:
        raise Error(f"the shapes {left} and {right} have no matrix product")


def _flipped(array: Integers) -> Integers:
    return array.swapaxes(-1, -2) if array.ndim > 1 else array
