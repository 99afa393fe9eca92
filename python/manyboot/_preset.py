"""Parameter sets."""

from __future__ import annotations

import os

from . import _native
from ._errors import Error, refusing


class Preset:
    """A set of parameters: one of `presets()` by its name, or custom ones from a `.toml` file."""

    __slots__ = ("_inner",)

    def __init__(self, name: str | os.PathLike[str]) -> None:
        with refusing():
            self._inner = _native.Preset.find(os.fsdecode(name))

    @classmethod
    def _wrap(cls, inner: _native.Preset) -> Preset:
        preset = cls.__new__(cls)
        preset._inner = inner
        return preset

    @property
    def name(self) -> str:
        """Its name, or "custom"."""
        return self._inner.name()

    @property
    def engine(self) -> str:
        """The name of its main engine."""
        return self._inner.engine()

    @property
    def bits(self) -> int:
        """The whole bits of precision of a table."""
        return self._inner.bits()

    @property
    def table_len(self) -> int:
        """The most values that the range of a table's inputs, or of its outputs, may span."""
        return self._inner.table_len()

    @property
    def batch_size(self) -> int:
        """The values that are bootstrapped together."""
        return self._inner.batch_size()

    @property
    def norm(self) -> float:
        """The most `EncryptedArray.noise` that a lookup takes."""
        return self._inner.norm()

    @property
    def security_bits(self) -> float | None:
        """The bits of security of the weakest key, if every key has a recorded estimate."""
        return self._inner.security_bits()

    @property
    def log2_failure(self) -> float:
        """log2 of the probability that the lookup of one value is wrong, at the largest norm."""
        return self._inner.log2_failure()

    @property
    def weak(self) -> bool:
        """Whether it falls short of 128 bits of security, or of 2^-128 failures."""
        return self._inner.is_weak()

    @property
    def server_key_bytes(self) -> int:
        """The size of a server key."""
        return self._inner.server_key_bytes()

    @property
    def memory_bytes(self) -> int:
        """About the memory that a server takes to look up one batch."""
        return self._inner.memory_bytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Preset) and self._inner.to_toml() == other._inner.to_toml()

    def __hash__(self) -> int:
        return hash(self._inner.to_toml())

    def __repr__(self) -> str:
        return f"Preset({self.name!r})"

    def __getstate__(self) -> tuple[str, str]:
        return self.name, self._inner.to_toml()

    def __setstate__(self, state: tuple[str, str]) -> None:
        name, text = state
        try:
            self._inner = _native.Preset.find(name)
        except Error:
            self._inner = _native.Preset.from_toml(text)


def presets() -> list[Preset]:
    """Every named preset, but for the `-r2` to `-r32` variants of the `paper-bolt` ones."""
    return [Preset._wrap(inner) for inner in _native.Preset.all()]
