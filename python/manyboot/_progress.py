"""Progress on standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from datetime import timedelta
from time import monotonic

from ._errors import WrongType

Report = Callable[[float], object]

# In seconds.
QUIET_START = 2.0
REDRAW_INTERVAL = 0.25
LOG_INTERVAL = 10.0

BAR_WIDTH = 30


@contextlib.contextmanager
def reporting(progress: bool | Report) -> Iterator[Report | None]:
    """What a lookup calls with its share done, given the user's `progress`."""
    if callable(progress):
        yield progress
        progress(1.0)
    elif progress is True and sys.stderr is not None:
        with contextlib.closing(Display()) as display:
            yield display.show
    elif not progress or progress is True:
        yield None
    else:
        raise WrongType(f"progress must be True, False or a function, not {progress!r}")


class Display:
    """A bar with the time left on a terminal or in a notebook, and a line now and then in a log."""

    def __init__(self) -> None:
        notebook = type(sys.stderr).__module__.startswith(("ipykernel", "google.colab"))
        self._redraws = notebook or getattr(sys.stderr, "isatty", bool)()
        self._start = monotonic()
        self._due = self._start + (QUIET_START if self._redraws else LOG_INTERVAL)
        self._width = 0

    def show(self, share: float) -> None:
        """Takes the share done, from 0 to 1."""
        now = monotonic()
        if now < self._due:
            return
        self._due = now + (REDRAW_INTERVAL if self._redraws else LOG_INTERVAL)
        text = f"{int(100 * share)}%"
        if share > 0:
            left = (now - self._start) * (1 - share) / share
            text += f", {timedelta(seconds=round(left))} left"
        if self._redraws:
            line = f"Looking up [{'#' * int(BAR_WIDTH * share):<{BAR_WIDTH}}] {text}"
            self._width = max(self._width, len(line))
            _write("\r" + line.ljust(self._width))
        else:
            _write(f"Looking up: {text}\n")

    def close(self) -> None:
        """Clears the bar."""
        if self._width:
            _write("\r" + " " * self._width + "\r")


def _write(text: str) -> None:
    # A closed log is no reason to lose the work.
    with contextlib.suppress(OSError, ValueError):
        print(text, end="", file=sys.stderr, flush=True)
