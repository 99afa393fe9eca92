"""Threads, child processes, Ctrl-C and progress."""

import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import manyboot as mb
from manyboot import _machine, _native, _progress

# Only a hang takes this many seconds.
PATIENCE = 120
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def negate(server, x):
    return server.apply(lambda v: -v, x + 1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_child_processes_after_a_lookup(client, server, method):
    x = negate(server, client.encrypt([1, 5]))
    with multiprocessing.get_context(method).Pool(1) as pool:
        y = pool.apply_async(negate, (server, x)).get(PATIENCE)
    assert client.decrypt(y).tolist() == [1, 5]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@posix
def test_a_fork_uses_inherited_keys(client, server):
    def work():
        assert client.decrypt(negate(server, client.encrypt(2))) == -3

    work()
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0


def test_threads_share_a_cold_key(client, server):
    cold = pickle.loads(pickle.dumps(server))
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda v: negate(cold, client.encrypt(v)), range(3), timeout=PATIENCE)
        assert [client.decrypt(y) for y in results] == [-1, -2, -3]


def test_set_threads(client, server):
    def device():
        return server.estimate([(abs, client.encrypt(1))], device="cpu").device

    before = device()
    mb.set_threads(7)
    assert "7 threads" in device()
    mb.set_threads(None)
    assert device() == before
    for count in (0, 1.5, 10**6):
        with pytest.raises(mb.Error):
            mb.set_threads(count)


class Stop(Exception):
    pass


def test_other_threads_run_and_progress_can_stop_a_job(client, server):
    x, shares, started, seen = client.encrypt(np.zeros(100_000)), [], threading.Event(), []

    def report(share):
        shares.append(share)
        started.set()
        if seen and share > 0:
            raise Stop

    threading.Thread(target=lambda: seen.append(started.wait())).start()
    with pytest.raises(Stop):
        server.apply(abs, x, progress=report, compact=True)
    assert shares == sorted(shares) and shares[-1] < 0.5
    server.apply(abs, client.encrypt(1), progress=shares.append)
    assert shares[-1] == 1


def python(*arguments, **options):
    def allow_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, *arguments]
    return subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=allow_interrupts, **options
    )


def interrupt(child, cue):
    """Sends Ctrl-C after a line that holds `cue`, and gives the rest of standard error."""
    try:
        assert any(cue in line for line in child.stderr)
        child.send_signal(signal.SIGINT)
        return child.communicate(timeout=PATIENCE)[1]
    finally:
        child.kill()


@posix
def test_ctrl_c_stops_a_million_lookups():
    script = """
import sys, manyboot as mb
mb._progress.LOG_INTERVAL = 0.1
client, server = mb.keygen("toy", allow_weak=True)
try:
    server.apply(abs, client.encrypt([1] * 1_000_000), compact=True)
except KeyboardInterrupt:
    print("then", client.decrypt(server.apply(abs, client.encrypt(7))), file=sys.stderr)
"""
    assert interrupt(python("-c", script), " left").endswith("then 7\n")


@posix
def test_ctrl_c_ends_the_command(client, server, tmp_path):
    server.save(tmp_path / "s.key")
    client.encrypt(np.zeros(1_000_000), max=1).save(tmp_path / "x.ct")
    (tmp_path / "t.csv").write_text("1,0\n")
    arguments = "-m manyboot apply --key s.key --table t.csv x.ct -o y.ct"
    child = python(*arguments.split(), cwd=tmp_path)
    assert "Traceback" not in interrupt(child, "ooking up")
    assert child.returncode == -signal.SIGINT
    assert not (tmp_path / "y.ct").exists()


def test_the_command_gives_its_status():
    child = python("-m", "manyboot", "presets", "lut9")
    assert "no preset" in child.communicate()[1]
    assert child.returncode == 1


def test_cuda_without_a_gpu_fails_at_once():
    script = """
import manyboot as mb
client, server = mb.keygen("toy", allow_weak=True)
assert server.estimate([(abs, client.encrypt(1))]).device.startswith("cpu")
server.apply(abs, client.encrypt(1), device="cuda")
"""
    child = python("-c", script, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""})
    last = child.communicate()[1].splitlines()[-1]
    assert last.startswith("manyboot.Error") and "cuda" in last.lower()


@posix
def test_nvidia_packages_are_found(tmp_path, monkeypatch):
    found, directory = [], tmp_path / "nvidia/cuda_nvrtc/lib"
    directory.mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    monkeypatch.setattr(_native, "add_nvrtc_directory", found.append)
    _machine.find_nvrtc()
    assert found == [directory]


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize("stream", [io.StringIO, Terminal, Notebook])
def test_progress_shows_the_time_left(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(_progress, "monotonic", iter([0, 1, 40]).__next__)
    with _progress.reporting(True) as report:
        report(0.1)
        assert sys.stderr.getvalue() == ""
        report(0.4)
    if stream is io.StringIO:
        assert sys.stderr.getvalue() == "Looking up: 40%, 0:01:00 left\n"
    else:
        _, bar, blank, _ = sys.stderr.getvalue().split("\r")
        assert bar.endswith("] 40%, 0:01:00 left") and blank == " " * len(bar)
