"""Compares the public Rust surface, as rustdoc shows it, with api/rust.txt.

Run it through `scripts/run lint`, which builds the pages. With MANYBOOT_RECORD set, it writes.
"""

import difflib
import html
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
CRATES = ["manyboot", "manyboot_tfhe_bridge"]
# The other automatic traits come and go with the compiler.
AUTOMATIC = re.compile(r"^impl(<.*>)? (Send|Sync) for")


def text(markup: str) -> str:
    """One line, however rustdoc wrapped it."""
    plain = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<div", " <div"))).split())
    return re.sub(r",? \)", ")", plain.replace("( ", "(")).removesuffix(",")


def section(page: str, name: str) -> str:
    """What stands between the heading of this name and the next."""
    return page.partition(f'<h2 id="{name}"')[2].partition('<h2 id="')[0]


def headers(markup: str, level: int) -> list[str]:
    return [
        text(found) for found in re.findall(f'<h{level} class="code-header">(.*?)</h', markup, re.S)
    ]


def surface(crate: str) -> Iterator[str]:
    pages = ROOT / "target/doc" / crate
    for link in re.findall(r'<li><a href="([\w/]+\.\w+\.html)"', (pages / "all.html").read_text()):
        page = (pages / link).read_text()
        declaration = re.findall(r'<pre class="rust item-decl">(.*?)</pre>', page, re.S)[0]
        yield f"{crate}: " + text(re.sub(r"<summary.*?</summary>", "", declaration))
        members = headers(section(page, "implementations"), 4)
        members += headers(section(page, "trait-implementations"), 3)
        members += filter(AUTOMATIC.match, headers(section(page, "synthetic-implementations"), 3))
        # A derived marker that cannot be named.
        yield from (f"    {member}" for member in sorted(members) if "Structural" not in member)


def main() -> None:
    path, found = ROOT / "api/rust.txt", [line for crate in CRATES for line in surface(crate)]
    if "MANYBOOT_RECORD" in os.environ:
        path.write_text("\n".join(found) + "\n")
    changes = list(difflib.unified_diff(path.read_text().splitlines(), found, lineterm=""))
    if changes:
        sys.exit("\n".join([*changes, "The public Rust surface has changed: see CONTRIBUTING.md."]))


if __name__ == "__main__":
    main()
