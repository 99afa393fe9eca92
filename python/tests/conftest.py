"""Keys that all tests share. `toy` has 4 bits, a norm of 5 and batches of 256."""

import os
from pathlib import Path

import pytest

import manyboot as mb


@pytest.fixture(scope="session", autouse=True)
def same_package_in_subprocesses():
    paths = [str(Path(mb.__file__).parent.parent), os.environ.get("PYTHONPATH")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(filter(None, paths)))
        yield


@pytest.fixture(scope="session")
def keys():
    return mb.keygen("toy", allow_weak=True)


@pytest.fixture(scope="session")
def client(keys):
    return keys[0]


@pytest.fixture(scope="session")
def server(keys):
    return keys[1]
