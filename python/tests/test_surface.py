"""The public interface, which must last."""

import dataclasses
import inspect
import os
import re
import subprocess
import sys
import typing
from pathlib import Path

import manyboot as mb

ROOT = Path(__file__).resolve().parents[2]
SNAPSHOT = ROOT / "api" / "python.txt"
OPERATORS = "getitem iter len add radd sub rsub neg pos mul rmul matmul rmatmul"


def members():
    for name in mb.__all__:
        yield name, (thing := getattr(mb, name))
        if inspect.isclass(thing) and thing is not mb.Error:
            special = [f"__{operator}__" for operator in OPERATORS.split()]
            for attribute in dir(thing):
                if not attribute.startswith("_") or attribute in special:
                    yield f"{name}.{attribute}", getattr(thing, attribute)


def signature(function):
    """Annotations are strings, whose quotes go."""
    return re.sub(r"(: |-> )'([^']*)'", r"\1\2", str(inspect.signature(function)))


def surface():
    aliases = ("Engine", "Device", "Gate")
    lines = [f"{name} = {typing.get_args(getattr(mb._server, name))}" for name in aliases]
    for name, thing in members():
        if isinstance(thing, property):
            lines.append(f"{name}: {thing.fget.__annotations__['return']}")
        elif dataclasses.is_dataclass(thing):
            lines += [f"{name}.{field.name}: {field.type}" for field in dataclasses.fields(thing)]
        elif inspect.isclass(thing) and thing not in (mb.Preset, mb.Table):
            lines.append(f"class {name}")
        else:
            lines.append(name + signature(thing))
    return "\n".join(lines) + "\n"


def test_the_surface_is_as_recorded():
    if "MANYBOOT_RECORD" in os.environ:
        SNAPSHOT.write_text(surface())
    assert surface() == SNAPSHOT.read_text()
    assert [name for name in dir(mb) if not name.startswith("_")] == mb.__all__


def test_everything_is_documented():
    assert [name for name, thing in members() if not thing.__doc__ and "__" not in name] == []


def test_the_stubs_fit_the_native_module(tmp_path):
    config = tmp_path / "mypy.ini"
    config.write_text("[mypy]\n[mypy-distributed.*]\nfollow_imports = skip\n")
    command = ["-m", "mypy.stubtest", "--mypy-config-file", config, "manyboot._native"]
    environment = {**os.environ, "MYPYPATH": str(ROOT / "python")}
    subprocess.run([sys.executable, *command], cwd=tmp_path, env=environment, check=True)
