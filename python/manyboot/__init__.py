"""Lookup tables on thousands of encrypted integers at once.

`keygen` makes a `ClientKey`, which encrypts and decrypts, and a `ServerKey`, which holds no secret
and applies tables to an `EncryptedArray`. Every refusal is an `Error`.
"""

from . import _machine, _native
from ._array import EncryptedArray, concatenate, stack
from ._errors import Error
from ._keys import ClientKey, PublicKey, keygen
from ._machine import set_threads
from ._preset import Preset, presets
from ._server import Estimate, ServerKey
from ._stored import load
from ._tables import EncryptedTable, Table

__all__ = [
    "ClientKey",
    "EncryptedArray",
    "EncryptedTable",
    "Error",
    "Estimate",
    "Preset",
    "PublicKey",
    "ServerKey",
    "Table",
    "concatenate",
    "keygen",
    "load",
    "presets",
    "set_threads",
    "stack",
]
__version__: str = _native.VERSION

# Pickles and tracebacks then hold only names that will last.
for _name in __all__:
    globals()[_name].__module__ = __name__

_machine.find_nvrtc()
