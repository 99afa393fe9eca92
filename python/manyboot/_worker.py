"""A Dask worker's side of a cluster. `run` must keep its name and first argument in all versions."""

from __future__ import annotations

import threading
import time
import weakref
from typing import Any

from . import _native
from ._errors import Error, expect

# A new key drives out those that have been idle for this many seconds, but never the last one used.
IDLE = 60.0


class Key:
    """A server key on a worker."""

    def __init__(self, data: bytes) -> None:
        self.used = time.monotonic()
        self._key: bytes | _native.ServerKey = data
        self._first = threading.Lock()

    def run(self, task: bytes, pool: _native.Pool) -> bytes:
        """The answer to a task."""
        self.used = time.monotonic()
        # The first task expands the key, and the others wait for that instead of doing it again.
        with self._first:
            if isinstance(self._key, bytes):
                key = expect(_native.from_bytes(self._key), _native.ServerKey, "a worker's key")
                self._key = key
                return key.run_task(task, pool)
        return self._key.run_task(task, pool)


class State:
    """What a worker keeps between tasks. They share one pool, of the worker's own size."""

    def __init__(self, threads: int) -> None:
        self.pool = _native.Pool(threads)
        self.keys: dict[str, Key] = {}

    def run(self, key_id: str, key: Key, task: bytes) -> bytes:
        """If memory is short, the other keys make way. They are sent again when they are needed."""
        try:
            return key.run(task, self.pool)
        except Error as error:
            if "memory" not in str(error) or len(self.keys) == 1:
                raise
        self.keys = {key_id: key}
        return key.run(task, self.pool)


_STATES: weakref.WeakKeyDictionary[Any, State] = weakref.WeakKeyDictionary()


def run(version: str, *arguments: Any) -> bytes | str:
    """The answer to a task, or this worker's address if it lacks the key."""
    from distributed import get_worker

    worker = get_worker()
    address: str = worker.address
    if version != _native.VERSION:
        raise Error(
            f"the worker {address} has manyboot {_native.VERSION}, and the caller has {version}: "
            "install the same version everywhere"
        )
    key_id, task = arguments
    state = _STATES.get(worker)
    if state is None or (key := state.keys.get(key_id)) is None:
        return address
    try:
        return state.run(key_id, key, task)
    except Error as error:
        raise Error(f"on the worker {address}: {error}") from None


def holds(key_id: str, dask_worker: Any) -> bool:
    """Whether this worker has the key."""
    return dask_worker in _STATES and key_id in _STATES[dask_worker].keys


def keep(key_id: str, data: bytes, dask_worker: Any) -> None:
    """Takes a key. This runs in the worker's event loop, so it leaves the reading to a task."""
    if dask_worker not in _STATES:
        _STATES[dask_worker] = State(dask_worker.state.nthreads)
    keys = _STATES[dask_worker].keys
    for old in sorted(keys, key=lambda name: keys[name].used)[:-1]:
        if time.monotonic() - keys[old].used > IDLE:
            del keys[old]
    keys.setdefault(key_id, Key(data))
