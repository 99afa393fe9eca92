"""What the scripts that write the manual's measured pages share."""

import json
import platform
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
SAVED = ROOT / "target" / "measurements"
MANYBOOT = ROOT / "target" / "release" / "manyboot"

Record = dict[str, Any]


def output(*command: str | Path) -> str:
    """The standard output of a command that must succeed."""
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(name: str, *command: str | Path) -> list[Record]:
    """The JSON objects that a command prints. With --resume, those it printed last time."""
    saved = SAVED / f"{name}.json"
    if not ("--resume" in sys.argv and saved.exists()):
        print(f"measuring {name}", file=sys.stderr)
        SAVED.mkdir(parents=True, exist_ok=True)
        saved.write_text(output(*command))
    records: list[Record] = json.loads("[" + saved.read_text().replace("}\n{", "},{") + "]")
    return records


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def processor() -> str:
    """The model of this machine's processor."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())
