"""The Python blocks of the README and the manual.

A page's blocks run in order, as one program in an empty directory. A block with prompts is checked by
doctest. Any other must check itself with `assert`, or end `print(...)` lines with `# the output`.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if blocks(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_manual_shows(page, tmp_path):
    subprocess.run([sys.executable, __file__, page], cwd=tmp_path, check=True)


def run(page):
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for block in blocks(page):
        if ">>> " in block:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
        else:
            shown = re.findall(r"^\s*print\(.*\) +# (.*\n)", block, re.MULTILINE)
            assert shown or "assert " in block, f"nothing checks this block:\n{block}"
            example = doctest.Example(f"exec({block!r}, globals())", "".join(shown))
            test = doctest.DocTest([example], names, page.name, None, 0, None)
        assert not runner.run(test, clear_globs=False).failed
        names = test.globs


if __name__ == "__main__":
    run(Path(sys.argv[1]))
