"""Making keys, and the keys that encrypt."""

from __future__ import annotations

import os

from numpy.typing import ArrayLike

from . import _native
from ._array import EncryptedArray
from ._clear import LIMIT, Integers, integer, integers, place, span
from ._errors import Error, expect
from ._preset import Preset
from ._server import ServerKey
from ._stored import Keyed
from ._tables import EncryptedTable, Outputs, Table, as_table


def keygen(
    preset: str | os.PathLike[str] | Preset = "lut4", *, allow_weak: bool = False
) -> tuple[ClientKey, ServerKey]:
    """Makes a pair of keys from the operating system's randomness.

    `preset` is a `Preset`, a name or a `.toml` file. A weak one is refused without `allow_weak`.
    """
    preset = preset if isinstance(preset, Preset) else Preset(preset)
    client, server = _native.keygen(preset._inner, expect(allow_weak, bool, "allow_weak"))
    return ClientKey._wrap(client), ServerKey._wrap(server)


class ClientKey(Keyed[_native.ClientKey], wraps=_native.ClientKey):
    """The secret that encrypts and decrypts. Its file and its pickle are secret too."""

    __slots__ = ()
    _made_by = "manyboot.keygen"

    def encrypt(
        self, values: ArrayLike, *, min: int = 0, max: int | None = None, wide: bool = False
    ) -> EncryptedArray:
        """Encrypts whole numbers from `min` to `max`.

        That range is public, so it is never read from the data. It may span `Preset.table_len`
        values, and does by default. If `wide`, it may span twice that, for negacyclic tables only.
        """
        array, ends = _within(values, min, max, self.preset.table_len * (2 if wide else 1))
        return EncryptedArray._wrap(self._inner.encrypt(array, ends, bool(wide)))

    def decrypt(self, x: EncryptedArray, /) -> Integers:
        """The values of `x`, in its shape. If any could be wrong, it is refused."""
        x = expect(x, EncryptedArray, "what is decrypted")
        return self._inner.decrypt(x._inner).reshape(x.shape)

    def encrypt_table(
        self, table: Table | Outputs, /, *, inputs: tuple[int, int], outputs: tuple[int, int]
    ) -> EncryptedTable:
        """Encrypts a function or a table. A server sees only the ranges `inputs` and `outputs`.

        For a table for each element, give one row each, in row-major order. They do not broadcast.
        """
        inputs, outputs = span(inputs, "inputs"), span(outputs, "outputs")
        clear = as_table(table)._fitted(inputs, self.preset.table_len, None)
        return EncryptedTable._wrap(self._inner.encrypt_table(clear, inputs, outputs))

    def public_key(self) -> PublicKey:
        """Makes a key with which others can encrypt for this one."""
        return PublicKey._wrap(self._inner.public_key())


class PublicKey(Keyed[_native.PublicKey], wraps=_native.PublicKey):
    """A key that encrypts, and cannot decrypt."""

    __slots__ = ()
    _made_by = "ClientKey.public_key"

    def encrypt(
        self, values: ArrayLike, *, min: int = 0, max: int | None = None, wide: bool = False
    ) -> EncryptedArray:
        """Encrypts whole numbers from `min` to `max`, as `ClientKey.encrypt` does."""
        array, ends = _within(values, min, max, self.preset.table_len * (2 if wide else 1))
        return EncryptedArray._wrap(self._inner.encrypt(array, ends, bool(wide)))


def _within(
    values: ArrayLike, low: int, high: int | None, widest: int
) -> tuple[Integers, tuple[int, int]]:
    array, low = integers(values), integer(low, "min")
    high = min(low + widest, LIMIT) - 1 if high is None else integer(high, "max")
    outside = (array < low) | (array > high)
    if low <= high and outside.any():
        raise Error(
            f"the value {array[outside][0]}{place(outside)} is outside the range {low} to {high}: "
            "declare the range with min= and max="
        )
    return array, (low, high)
