"""The table of runs and waits that stays at the foot of a terminal, below the events."""

from __future__ import annotations

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any, Self

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from mdproto.cli import amounts
from mdproto.protocol.run_kinds import KINDS
from mdproto.protocol.text import as_drawn, one_line, printable
from mdproto.supervisor.records.run_records import short_id
from mdproto.wording import monitoring as words
from mdproto.wording import terms

_RUN, _ACTION = 2, 4  # columns
_WIDEST_NAME, _NARROWEST_ACTION, _MOST_NOTICES = 16, 12, 4
_PAUSE = 0.1


class _Console(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True  # rich would exit


class LiveTable:
    """Drawn by a thread of its own, so that a terminal held by Ctrl-S holds up no run. Idle, that thread sleeps."""

    def __init__(self) -> None:
        self._live = Live(console=_Console(), auto_refresh=False, transient=True)
        self._activity: dict[str, Any] = {"runs": [], "resting": {}, "retries": {}, "notices": []}
        self._lines: deque[Text] = deque(maxlen=5000)
        self._news, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._news.set()
        self._thread.join()

    def log(self, line: str, *, urgent: bool) -> None:
        text = "\n".join(map(as_drawn, line.split("\n")))
        self._lines.append(Text(printable(text), "yellow" if urgent else ""))
        self._news.set()

    def update(self, activity: dict[str, Any]) -> None:
        self._activity = activity
        self._news.set()

    def _draw(self) -> None:
        with suppress(OSError), self._live as live:  # the terminal may go away
            # A hidden cursor would stay hidden after `kill -9`.
            live.console.show_cursor(True)
            last = False
            while not last:
                self._news.wait(1 if self._activity["runs"] else None)
                self._news.clear()
                last = self._closing.is_set()
                live.update(render(self._activity, live.console.width), refresh=True)
                if lines := [self._lines.popleft() for _ in range(len(self._lines))]:
                    live.console.print(Text("\n").join(lines), soft_wrap=True)
                self._closing.wait(_PAUSE)


def rows(activity: dict[str, Any]) -> list[tuple[str, ...]]:
    found: list[tuple[str, ...]] = []
    for run in sorted(activity["runs"], key=lambda run: run["role"]):
        is_work = KINDS[run["kind"]].writes_code
        task = ", ".join(run["tasks"]) if is_work else " ".join([terms.run_kind(run["kind"]), *run["tasks"]])
        length, cost = amounts.duration(time.time() - run["started"]), amounts.spent(run["cost"], run["tokens"])
        found.append((run["role"], task, short_id(run["id"]), length, as_drawn(run["last_action"]), cost, ""))
    for role, until in activity["resting"].items():
        found.append((role, "", "", "", words.LIMITED(), "", amounts.clock(until)))
    for task, at in activity["retries"].items():
        found.append(("", task, "", "", words.BACKS_OFF(), "", amounts.clock(at)))
    return [(one_line(role, _WIDEST_NAME), one_line(task, _WIDEST_NAME), *rest) for role, task, *rest in found]


def render(activity: dict[str, Any], width: int) -> RenderableType:
    """Every cell is a Text: rich would read markup and emoji codes in a str."""
    notices = [Text(one_line(notice), "yellow", no_wrap=True, overflow="ellipsis") for notice in activity["notices"]]
    if not (found := rows(activity)):
        return Group(Text(f"\n{words.NOTHING_RUNS()}", "dim"), *notices[:_MOST_NOTICES])
    headings = words.LIVE_HEADINGS().split("|")
    cells = [[one_line(cell) for cell in row] for row in found]
    widths = {n: max(cell_len(row[n]) for row in [headings, *cells]) for n in range(len(headings)) if n != _ACTION}
    # A narrow terminal first loses the columns that are empty, then the run's id.
    for n in [*(n for n in widths if not any(row[n] for row in cells)), _RUN]:
        if width - sum(widths.values()) - 3 * len(widths) < _NARROWEST_ACTION:
            widths.pop(n, None)
    widths[_ACTION] = max(width - sum(widths.values()) - 3 * len(widths) - 1, 1)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for n in sorted(widths):
        table.add_column(headings[n], width=widths[n], no_wrap=True, overflow="ellipsis")
    for row in cells:
        table.add_row(*(Text(row[n]) for n in sorted(widths)))
    return Group(Text(), table, *notices[:_MOST_NOTICES])
