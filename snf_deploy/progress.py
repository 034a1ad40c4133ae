"""Progress on stderr. The library is silent until `show_progress` is called, as the command line does."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("snf_deploy")

_SECONDS_BETWEEN_LINES = 20


class _Stderr(logging.Handler):
    """Looks up `sys.stderr` for each message, because a live progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


def show_progress() -> None:
    log.handlers = [_Stderr()]
    log.setLevel(logging.INFO)
    log.propagate = False


def track(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Yield `items` and show the time left: a bar on a terminal, an occasional line in a log."""
    if not log.isEnabledFor(logging.INFO):
        yield from items
    elif sys.stderr.isatty():
        from rich import console, progress

        yield from progress.track(items, description, total, console=console.Console(stderr=True), transient=True)
    else:
        start = printed = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            now = time.monotonic()
            if now - printed >= _SECONDS_BETWEEN_LINES:
                left = timedelta(seconds=round((now - start) * (total - done) / done))
                log.info("%s: %d%%, %s left", description, 100 * done // total, left)
                printed = now
