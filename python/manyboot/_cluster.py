"""The caller's side of a Dask cluster. `_worker` is the other.

Dask places the tasks, and runs them again if a worker dies. A worker that lacks the server key says
so, and is then sent it. So the key reaches each worker once, whenever that one joined, and is never
lost with one.
"""

from __future__ import annotations

import collections
import contextlib
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

from . import _native, _worker
from ._errors import Error, WrongType

if TYPE_CHECKING:
    from distributed import Client

PREFIX = "manyboot-"
# One batch keeps this many threads busy.
THREADS_PER_BATCH = 8
# How often a task may find its worker without the key.
MAX_ATTEMPTS = 20

# In seconds.
TICK = 0.2
CONNECT_TIMEOUT = 10.0
WORKER_TIMEOUT = 30.0

_SENDING: dict[str, threading.Lock] = collections.defaultdict(threading.Lock)


def connect(address: str) -> Client:
    """A client of the scheduler at `address`."""
    dask = _dask()
    try:
        client: Client = dask.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Error(f"no Dask scheduler answers at {address!r}: {error}") from None
    return client


class Cluster:
    """Runs the tasks of one server key, from up to `width` threads at once."""

    def __init__(self, client: Client, key_id: str, key: Callable[[], bytes]) -> None:
        if not isinstance(client, _dask().Client) or client.asynchronous:
            raise WrongType(
                f"cluster must be a distributed.Client that is not asynchronous, not {client!r}"
            )
        if client.status != "running":
            raise Error(f"the Dask client is {client.status}")
        self._client: Any = client
        self._key_id, self._key = key_id, key
        self._checked = self._healthy = time.monotonic()
        with _faults():
            threads = self._client.nthreads().values()
        if not threads:
            raise Error(
                "the cluster has no workers: start some, and wait for them with "
                "client.wait_for_workers(1)"
            )
        # One more for each worker, which travels while the others run.
        self.width: int = sum(-(-count // THREADS_PER_BATCH) + 1 for count in threads)

    def run(self, task: bytes) -> Iterator[bytes | None]:
        """Yields `None` now and then, and at last the answer. To close it withdraws the task."""
        with _faults():
            for _ in range(MAX_ATTEMPTS):
                answer = yield from self._submit(task)
                if isinstance(answer, bytes):
                    yield answer
                    return
                self._send_key(answer)
        raise Error("the workers keep losing the server key: do they run out of memory?")

    def _submit(self, task: bytes) -> Generator[None, None, bytes | str]:
        call = _pickled(_worker.run, _native.VERSION, self._key_id, task)
        future = self._client.submit(pickle.loads, call, key=f"{PREFIX}{uuid.uuid4().hex}")
        try:
            done = threading.Event()
            future.add_done_callback(lambda _: done.set())
            while not done.wait(TICK) and not future.done():
                yield None
                self._watch()
            answer: bytes | str = future.result()
            return answer
        finally:
            future.release()

    def _watch(self) -> None:
        """Gives up on a cluster that has long been stuck. Dask would wait for ever."""
        now = time.monotonic()
        if now - self._checked < WORKER_TIMEOUT / 10:
            return
        self._checked = now
        if not (obstacle := self._obstacle()):
            self._healthy = now
        elif now - self._healthy > WORKER_TIMEOUT:
            raise Error(f"for {WORKER_TIMEOUT:g} s, {obstacle}")

    def _obstacle(self) -> str | None:
        workers = self._client.sync(self._client.scheduler.identity)["workers"]
        if not workers:
            return "the cluster has had no workers"
        paused = [
            address
            for address, worker in workers.items()
            if worker["status"] == "paused"
            and not worker["metrics"].get("task_counts", {}).get("executing")
        ]
        for address in paused:
            tasks = self._client.processing().get(address, ())
            if len(paused) == len(workers) or any(str(key).startswith(PREFIX) for key in tasks):
                return f"Dask has paused the worker {address}: raise its memory limit"
        return None

    def _send_key(self, worker: str) -> None:
        # If the worker has died, the next attempt goes to another.
        with _SENDING[worker], contextlib.suppress(OSError):
            if not self._client.run(_worker.holds, self._key_id, workers=[worker])[worker]:
                self._client.run(_worker.keep, self._key_id, self._key(), workers=[worker])


def _pickled(function: Callable[..., object], *arguments: object) -> bytes:
    """Bytes that make the call when they are unpickled, which a task then does.

    Dask itself would unpickle a call on the scheduler, and on the worker outside the task, where a
    missing package breaks the connection instead of giving an error.
    """

    class Call:
        def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call(), protocol=5)


@contextlib.contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except ImportError as error:
        raise Error(
            f"a worker cannot import manyboot ({error}): install manyboot {_native.VERSION} on each"
        ) from error
    except _dask().KilledWorker as error:
        raise Error(
            f"one batch killed several workers, perhaps for lack of memory: {error}"
        ) from error
    except Exception as error:
        raise Error(f"the cluster failed: {type(error).__name__}: {error}") from error


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise Error("clusters need Dask: install manyboot with its extra [cluster]") from None
    return distributed
