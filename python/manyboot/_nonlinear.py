"""Operators that an encrypted array cannot have. Each refusal says what does the job."""

from collections.abc import Callable
from typing import NoReturn

from ._errors import Error, WrongType


def needs_lookup(what: str, formula: str) -> Error:
    """For a `formula` in a and b, both encrypted."""
    return WrongType(f"{what} needs a lookup: server.apply_pair(lambda a, b: {formula}, x, y)")


def _binary(symbol: str, left: str = "v", right: str = "c") -> Callable[[object, object], NoReturn]:
    def refuse(self: object, other: object, /) -> NoReturn:
        if isinstance(other, NeedsKey):
            raise needs_lookup(f"{symbol} on encrypted arrays", f"a {symbol} b")
        raise WrongType(
            f"{symbol} on an encrypted array needs a lookup: "
            f"server.apply(lambda v: {left} {symbol} {right}, x)"
        )

    return refuse


def _unary(formula: str) -> Callable[..., NoReturn]:
    def refuse(self: object, /, *others: object) -> NoReturn:
        raise WrongType(f"this needs a lookup: server.apply(lambda v: {formula}, x)")

    return refuse


class NeedsKey:
    """Without these, Python would compare identities, and NumPy would make arrays of objects."""

    __slots__ = ()

    __eq__ = _binary("==")
    __ne__ = _binary("!=")
    __lt__ = _binary("<")
    __le__ = _binary("<=")
    __gt__ = _binary(">")
    __ge__ = _binary(">=")
    __floordiv__, __rfloordiv__ = _binary("//"), _binary("//", "c", "v")
    __mod__, __rmod__ = _binary("%"), _binary("%", "c", "v")
    __pow__, __rpow__ = _binary("**"), _binary("**", "c", "v")
    __lshift__, __rlshift__ = _binary("<<"), _binary("<<", "c", "v")
    __rshift__, __rrshift__ = _binary(">>"), _binary(">>", "c", "v")
    __truediv__, __rtruediv__ = __floordiv__, __rfloordiv__
    __and__ = __rand__ = _binary("&")
    __or__ = __ror__ = _binary("|")
    __xor__ = __rxor__ = _binary("^")
    __abs__ = _unary("abs(v)")
    __round__ = _unary("round(v, digits)")
    __divmod__ = __rdivmod__ = _unary("divmod(...)[0]")
    __invert__ = _unary("~v")

    def __bool__(self) -> NoReturn:
        raise WrongType(
            "an encrypted array is neither true nor false: read it with client.decrypt(x), or "
            "choose in a lookup, as in server.apply(lambda v: 1 if v else 0, x)"
        )

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise WrongType(
            "an encrypted array has no clear values: read it with client.decrypt(x), join several "
            "with manyboot.stack, or index a table by it with server.apply(table, x)"
        )

    def __int__(self) -> NoReturn:
        self.__array__()

    def __float__(self) -> NoReturn:
        self.__array__()
