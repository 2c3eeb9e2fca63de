"""Progress on standard error: bars on a terminal, and a line per slow stage in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 2.0


@contextmanager
def shown_progress() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield _logged_progress()
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID, TimeElapsedColumn

    stages: dict[str, TaskID] = {}
    columns = *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as bars:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage)
            bars.update(stages[stage], completed=done, total=total)

        yield show


def _logged_progress() -> Callable[[str, int, int], None]:
    due = time.monotonic() + _QUIET_SECONDS

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            print(f"{stage}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            due = time.monotonic() + 5 * _QUIET_SECONDS

    return show
