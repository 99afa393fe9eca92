"""What keys, arrays and encrypted tables share: files and pickles."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from . import _native
from ._errors import WrongType, refusing
from ._preset import Preset

if TYPE_CHECKING:
    from typing_extensions import Self

Inner = TypeVar("Inner", bound="_native._Stored")
KeyedInner = TypeVar("KeyedInner", bound="_native._Keyed")

_WRAPPERS: dict[type, type[Stored[Any]]] = {}


class Stored(Generic[Inner]):
    """An immutable object around a native one. Its pickle holds the bytes of its file."""

    __slots__ = ("__weakref__", "_inner")
    _inner: Inner
    _made_by: ClassVar[str]

    def __init_subclass__(cls, wraps: type | None = None) -> None:
        super().__init_subclass__()
        if wraps:
            _WRAPPERS[wraps] = cls

    def __init__(self) -> None:
        raise WrongType(f"{type(self).__name__} objects come from {self._made_by} or manyboot.load")

    @classmethod
    def _wrap(cls, inner: Inner) -> Self:
        stored = cls.__new__(cls)
        stored._inner = inner
        return stored

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `load` and the command line, all at once or not at all.

        A client key's file is readable only by its owner, replaces nothing, and is never replaced.
        """
        _native.save(self._inner, _name(path))

    def __getstate__(self) -> bytes:
        return _native.to_bytes(self._inner)

    def __setstate__(self, state: bytes) -> None:
        inner: Any = _native.from_bytes(state)
        self._inner = inner

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Keyed(Stored[KeyedInner]):
    """A key, or an array under one."""

    __slots__ = ()

    @property
    def preset(self) -> Preset:
        """The preset of the keys."""
        return Preset._wrap(self._inner.preset())

    @property
    def key_id(self) -> str:
        """A random public name that a set of keys, and all that is encrypted under it, share."""
        return self._inner.key_id()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.key_id} for {self.preset.name}>"


def load(path: str | os.PathLike[str]) -> Any:
    """The key, array or encrypted table in a file. Unlike a pickle, the file may be untrusted."""
    inner = _native.load(_name(path))
    return _WRAPPERS[type(inner)]._wrap(inner)


def _name(path: str | os.PathLike[str]) -> str:
    with refusing():
        return os.fsdecode(path)
