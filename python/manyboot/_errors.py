"""Refusals."""

import contextlib
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")


class Error(Exception):
    """A refusal. Its message names the cause."""


class WrongIndex(Error, IndexError):
    """A refusal that Python's protocols expect as an `IndexError`."""


class WrongType(Error, TypeError):
    """A refusal that Python's protocols expect as a `TypeError`."""


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """Turns complaints about arguments, NumPy's above all, into refusals."""
    try:
        yield
    except Error:
        raise
    except IndexError as error:
        raise WrongIndex(str(error)) from None
    except TypeError as error:
        raise WrongType(str(error)) from None
    except (ValueError, OverflowError) as error:
        raise Error(str(error)) from None


def expect(value: object, kind: type[T], what: str) -> T:
    """`value`, if it is of this `kind`."""
    if not isinstance(value, kind):
        raise WrongType(f"{what} must be of type {kind.__name__}, not {type(value).__name__}")
    return value
