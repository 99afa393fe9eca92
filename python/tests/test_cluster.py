"""Dask clusters on this machine."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster, Status

import manyboot as mb
from manyboot import _cluster, _native, _worker

VALUES = np.random.default_rng(0).integers(0, 16, (12, 250))
TABLE = np.random.default_rng(1).permutation(16)


def payload(file):
    """A file's bytes between its header and its checksum."""
    return file[8 + int.from_bytes(file[:8], "little") : -32]


def ciphertexts(x):
    return payload(x.__getstate__())


def local_cluster(workers, **options):
    return LocalCluster(
        n_workers=workers,
        host="127.0.0.1",
        protocol="tcp",
        memory_limit=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **{"threads_per_worker": 1, **options},
    )


@pytest.fixture(scope="module")
def dask():
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def sent(dask, monkeypatch):
    """All that goes to the cluster: the tasks, and each worker that is sent a key, with the key."""
    record = {"tasks": [], "keys": []}
    submit, run = dask.submit, dask.run

    def spy_on_submit(function, call, **options):
        record["tasks"].append(call)
        return submit(function, call, **options)

    def spy_on_run(function, *arguments, **options):
        if function is _worker.keep:
            record["keys"].append((*options["workers"], arguments[1]))
        return run(function, *arguments, **options)

    monkeypatch.setattr(dask, "submit", spy_on_submit)
    monkeypatch.setattr(dask, "run", spy_on_run)
    return record


def test_equals_local_and_sends_the_key_once(dask, sent):
    client, server = mb.keygen("toy", allow_weak=True)
    x = client.encrypt(VALUES)

    def function(v, captured=client):
        return TABLE[v]

    y = server.apply(function, x, cluster=dask)
    z = server.apply(lambda v: v // 4, 15 - y, cluster=dask)
    assert y.form == z.form == "full"
    assert ciphertexts(y) == ciphertexts(server.apply(function, x))
    assert (client.decrypt(z + z) == (15 - TABLE[VALUES]) // 4 * 2).all()

    assert sorted(worker for worker, _ in sent["keys"]) == sorted(dask.nthreads())
    assert all(payload(key) == ciphertexts(server) for _, key in sent["keys"])
    # A value in the full form takes 1 KB.
    assert len(sent["tasks"]) >= 24 and max(map(len, sent["tasks"])) < 8 * 256
    secret = payload(client.__getstate__())[:256]
    assert not any(secret in data for data in [*sent["tasks"], *dict(sent["keys"]).values()])


def test_every_kind_of_lookup(dask, client, server):
    x, y = client.encrypt([0, 1, 1], max=1), client.public_key().encrypt([1, 1, 0], max=1)
    hidden = client.encrypt_table([5, 3], inputs=(0, 1), outputs=(0, 7))
    results = [
        *server.apply_many([(hidden, x), (lambda v: v + np.arange(3), y)], cluster=dask),
        server.apply_pair(lambda a, b: a - b, x, y, cluster=dask, compact=True),
        server.gate("xor", x, y, cluster=dask),
    ]
    expected = [[5, 3, 3], [1, 2, 2], [-1, 0, 1], [1, 0, 1]]
    assert [client.decrypt(z).tolist() for z in results] == expected


def test_the_command(dask, client, server, tmp_path):
    server.save(tmp_path / "s.key")
    client.encrypt(VALUES).save(tmp_path / "x.ct")
    np.save(tmp_path / "t.npy", TABLE)

    def apply(address):
        arguments = (
            f"-m manyboot apply --key s.key --table t.npy x.ct -o y.ct --scheduler {address}"
        )
        command = [sys.executable, *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    def tasks_run():
        return sum(dask.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_run()
    assert apply(dask.scheduler.address).returncode == 0
    assert tasks_run() >= before + 12
    assert (client.decrypt(mb.load(tmp_path / "y.ct")) == TABLE[VALUES]).all()


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(_cluster, "CONNECT_TIMEOUT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(mb.Error, match="no Dask scheduler"):
            _cluster.connect(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_another_version(dask, client, server, monkeypatch):
    monkeypatch.setattr(_native, "VERSION", "0.0.0")
    with pytest.raises(mb.Error, match="worker tcp://127.0.0.1.* the caller has 0.0.0"):
        server.apply(abs, client.encrypt(1), cluster=dask)


def test_a_worker_without_the_package(dask, client, server):
    def hide(dask_worker):
        dask_worker.hidden = sys.modules.get("manyboot._worker")
        sys.modules["manyboot._worker"] = None

    def restore(dask_worker):
        del sys.modules["manyboot._worker"]
        if dask_worker.hidden:
            sys.modules["manyboot._worker"] = dask_worker.hidden

    dask.run(hide)
    try:
        with pytest.raises(mb.Error, match="install manyboot"):
            server.apply(abs, client.encrypt(1), cluster=dask)
    finally:
        dask.run(restore)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_worker_is_killed_and_another_joins(dask, sent):
    client, server = mb.keygen("toy", allow_weak=True)
    x, processes, killed = client.encrypt(np.tile(VALUES, 3)), dask.run(os.getpid), []

    def kill(share):
        if not killed and 0 < share < 1 and len(sent["keys"]) == 2:
            killed.append(min(processes))
            os.kill(processes[killed[0]], 9)

    y = server.apply(TABLE, x, cluster=dask, progress=kill)
    assert killed
    assert ciphertexts(y) == ciphertexts(server.apply(TABLE, x))

    # Dask starts a worker in its place.
    dask.wait_for_workers(2, timeout=120)
    y = server.apply(TABLE, client.encrypt(VALUES), cluster=dask)
    assert (client.decrypt(y) == TABLE[VALUES]).all()
    assert sorted(worker for worker, _ in sent["keys"]) == sorted([*dask.nthreads(), *killed])


def test_a_worker_keeps_to_its_threads_and_may_pause_or_leave(client, server, monkeypatch):
    sizes, pool = [], _native.Pool
    monkeypatch.setattr(_native, "Pool", lambda count: sizes.append(count) or pool(count))
    monkeypatch.setattr(_cluster, "WORKER_TIMEOUT", 0.5)
    with (
        local_cluster(1, processes=False, threads_per_worker=3) as cluster,
        Client(cluster, set_as_default=False) as dask,
    ):
        assert client.decrypt(server.apply(abs, client.encrypt(9), cluster=dask)) == 9
        assert sizes == [3]
        x = client.encrypt(np.zeros(50_000))
        dask.run(lambda dask_worker: setattr(dask_worker, "status", Status.paused))
        with pytest.raises(mb.Error, match="paused the worker .* memory limit"):
            server.apply(abs, x, cluster=dask)
        dask.run(lambda dask_worker: setattr(dask_worker, "status", Status.running))
        with pytest.raises(mb.Error, match="has had no workers"):
            server.apply(abs, x, cluster=dask, progress=lambda _: cluster.scale(0))
        with pytest.raises(mb.Error, match="has no workers"):
            server.apply(abs, x, cluster=dask)
    with pytest.raises(mb.Error, match="closed"):
        server.apply(abs, x, cluster=dask)


def test_idle_keys_make_room(monkeypatch):
    class Worker:
        class state:
            nthreads = 1

    worker = Worker()
    for name in "abc":
        _worker.keep(name, b"", worker)
    assert all(_worker.holds(name, worker) for name in "abc")
    monkeypatch.setattr(_worker, "IDLE", -1)
    _worker.keep("d", b"", worker)
    assert [name for name in "abcd" if _worker.holds(name, worker)] == ["c", "d"]


def test_other_keys_make_way_when_memory_is_short():
    state = _worker.State(1)

    class Large:
        def run(self, task, pool):
            if len(state.keys) > 1:
                raise mb.Error("too little memory")
            return task

    state.keys = {"old": Large(), "new": Large()}
    assert state.run("new", state.keys["new"], b"done") == b"done"
    assert list(state.keys) == ["new"]
