"""A change as the rules see it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from mdproto.protocol.facts import Facts
from mdproto.protocol.lines import plain, squeeze
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import Party, State
from mdproto.protocol.task import SubmissionBlock, Task
from mdproto.protocol.vocabulary import STATE_WORDS, is_pm, role_key, word


class Change:
    def __init__(self, before: Snapshot, after: Snapshot, roles: Sequence[str], facts: Facts) -> None:
        self.before, self.after, self.facts = before, after, facts
        self.roles = tuple(map(before.spell, roles))
        self.layout = before.layout if before.has_board else after.layout
        self.paths = after.changed_paths(before)
        # A PM in a supervised run is a reviewer, with none of the PM's other rights.
        self.by_pm = any(map(is_pm, roles)) and facts.run is None
        self.is_review = any(map(is_pm, roles)) and facts.run is not None and facts.run.rights == "review"

    @property
    def who(self) -> str:
        return ", ".join(self.roles)

    def is_by(self, role: str) -> bool:
        return role_key(role) in map(role_key, self.roles)

    @cached_property
    def tasks(self) -> list[tuple[Task | None, Task | None]]:
        """The old and new version of each task whose text differs."""
        if self.layout.board not in self.paths:
            return []
        old, new = self.before.board, self.after.board
        return [(old.get(key), new.get(key)) for key in new.changed_keys(old)]

    @cached_property
    def renumbered_bodies(self) -> set[str]:
        """What stood under an id that the archive has too, and now stands under a new one."""
        gone = [old for old, new in self.tasks if old and not new]
        added = {new.body for old, new in self.tasks if new and not old} if gone else set()
        return {old.body for old in gone if added and old.body in added and old.id in self.before.archive}

    def parties(self, old: Task | None, new: Task) -> set[Party]:
        if self.is_review:
            return set()
        # Owners are read from before the change, unless the PM, who may name them, signs it too.
        versions = [task for task in (old, new if self.by_pm else None) if task]
        owns = any(task.is_owned_by(role) for task in versions for role in self.roles)
        return {party for party, holds in ((Party.OWNER, owns), (Party.PM, self.by_pm)) if holds}


def new_submissions(old: Task | None, new: Task) -> list[SubmissionBlock]:
    return new.submissions[len(old.submissions) if old else 0 :]


def entries_text(task: Task | None, key: str) -> list[str]:
    return [squeeze(task.raw(entry)) for entry in task.fields.get(key, ())] if task else []


def state_word(state: State, task: Task) -> str:
    return word(STATE_WORDS, state, task.lang)


def first_difference(old: str, new: str) -> int:
    """The number of the first line of `new` that differs by more than white space."""
    wanted, position = squeeze(old), 0
    lines = plain(new).rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        words = squeeze(line)
        if not wanted.startswith(words, position):
            return number
        position += len(words)
    return len(lines)
