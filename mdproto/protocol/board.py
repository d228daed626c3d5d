"""The task board, cut at its headings. A task's fields are read only when asked for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from mdproto.protocol import fields
from mdproto.protocol.page import HASHES, Page
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import Lang

MAX_TASKS = 100_000

# The search runs on "\n" + text: a literal first character is several times faster than `^`.
_HEADINGS = re.compile(rf"\n{HASHES}(?:[^\w\n]*+_*+({fields.USUAL_PREFIX})?({fields.ID}))?", re.M)
_NUMBERED = r"([A-Z]+[-_]?)(\d{1,9})(?!\d)"


class Board:
    def __init__(self, text: str) -> None:
        self.text = text
        self.page = Page(text)
        # A repeated id gets the key `T1#2`, so that no task hides behind another.
        self.spans: dict[str, tuple[int, int]] = {}
        self.repeats: dict[str, int] = {}
        self._tasks: dict[str, Task] = {}
        self._scan()

    def _scan(self) -> None:
        visible, spans = self.page.visible, self.spans
        key, level, opened = "", 0, 0
        for heading in _HEADINGS.finditer("\n" + visible):
            hashes, usual, typed = heading.groups()
            start, depth = heading.start(), len(hashes)
            # `## Q3 目标` and `### UTF-8` look like ids too, so other prefixes have to have fields.
            if not typed or not 2 <= depth <= 4 or (usual is None and not self._has_fields(start)):
                if key and depth <= level:
                    spans[key], key = (opened, start), ""
                continue
            if key:
                spans[key] = opened, start
            if len(spans) > MAX_TASKS:
                return
            key, level, opened = fields.task_id(typed), depth, start
            if key in spans:
                self.repeats[key] = self.repeats.get(key, 1) + 1
                key = f"{key}#{self.repeats[key]}"
        if key:
            spans[key] = opened, len(visible)

    def _has_fields(self, start: int) -> bool:
        start = self.page.line_end(start)
        following = _HEADINGS.search(self.page.visible, start)
        found = (fields.read_field(line) for _, line in self.page.lines(start, following and following.start()))
        return any(field and field.key in ("status", "owner") for field in found)

    def __contains__(self, key: str) -> bool:
        return key in self.spans

    def __getitem__(self, key: str) -> Task:
        task = self._tasks.get(key)
        if task is None:
            task = self._tasks[key] = Task(self.page, key, *self.spans[key])
        return task

    def __iter__(self) -> Iterator[Task]:
        return map(self.__getitem__, self.spans)

    def get(self, key: str) -> Task | None:
        return self[key] if key in self.spans else None

    def changed_keys(self, before: Board) -> list[str]:
        """Tasks whose text differs from `before`, added and removed ones included."""
        if before is self:
            return []
        old, new, old_spans = before.text, self.text, before.spans
        changed = [
            key
            for key, (start, end) in self.spans.items()
            if (span := old_spans.get(key)) is None or old[span[0] : span[1]] != new[start:end]
        ]
        return changed + [key for key in old_spans if key not in self.spans]

    @cached_property
    def prose(self) -> list[tuple[int, int, str]]:
        """Each stretch outside the tasks, and the key of the task after it."""
        stretches, position = [], 0
        for key, (start, end) in self.spans.items():
            if start > position:
                stretches.append((position, start, key))
            position = end
        return [*stretches, (position, len(self.text), "")]

    @cached_property
    def repeated_bodies(self) -> set[str]:
        """What stands under each id that several tasks share."""
        return (
            {self[key].body for key in self.spans if key.partition("#")[0] in self.repeats} if self.repeats else set()
        )

    def lang(self, default: Lang) -> Lang:
        sample = [task.lang for task, _ in zip(self, range(20), strict=False) if task.state]
        return max(sample, key=sample.count) if sample else default


def next_id(*boards: Board, taken: frozenset[str] = frozenset()) -> str:
    """One past the highest number ever used, in the board's own style."""
    prefix, number, width = "T", 0, 1
    for key in [*sorted(taken), *(key for board in boards for key in board.spans)]:
        if (match := re.match(_NUMBERED, key)) and int(match[2]) >= number:
            prefix, number, width = match[1], int(match[2]), len(match[2])
    return f"{prefix}{number + 1:0{width}}"
