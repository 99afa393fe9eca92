"""The `manyboot` command: the Rust one, with a way to reach Dask."""

import contextlib
import signal
import sys

from . import _native
from ._cluster import Cluster, connect


def main() -> int:
    """Runs the command in `sys.argv`, and returns its exit status."""
    # Ctrl-C ends the process, as it does the Rust executable. Outputs appear only when complete.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    with contextlib.ExitStack() as clients:

        def cluster(address: str, key_id: str, key: bytes) -> Cluster:
            return Cluster(clients.enter_context(connect(address)), key_id, lambda: key)

        return _native.command(["manyboot", *sys.argv[1:]], cluster)
