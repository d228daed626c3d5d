"""The results of trials, and the search through them for the change that is to blame."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from mdproto.protocol.run_kinds import KINDS
from mdproto.protocol.stacks import task_of
from mdproto.supervisor.policy.state import Memory, Trial
from mdproto.supervisor.policy.world import World

Changes = tuple[str, ...]


class Culprit(NamedTuple):
    task: str
    after: Changes  # those before it, which were sound without it
    trial: Trial


def noted(memory: Memory, new: Trial) -> Memory:
    def is_the_same(old: Trial) -> bool:
        return (old.kind, old.code, old.changes) == (new.kind, new.code, new.changes)

    failures = new.failures + sum(old.failures for old in memory.trials if is_the_same(old))
    others = (old for old in memory.trials if not is_the_same(old))
    return replace(memory, trials=(*others, replace(new, failures=failures)))


def that_count(trials: Iterable[Trial], world: World) -> tuple[Trial, ...]:
    """A result stops counting when the branch's code moves, or one of its submissions is withdrawn."""
    codes = {target.code: target.health for target in world.targets.values()}

    def counts(trial: Trial) -> bool:
        if not world.still_has(trial.changes):
            return False
        if trial.on_red and codes.get(trial.code) == "green":  # the fault was outside the code, and has passed
            return False
        # Those that were sound together still are when some of them have landed.
        tasks = filter(None, map(world.tasks.get, map(task_of, trial.changes)))
        lasts = trial.passed and KINDS[trial.kind].tests_base and any(not task.is_finished for task in tasks)
        return lasts or trial.code in codes

    return tuple(with_health(trial, world) for trial in trials if counts(trial))


def with_health(trial: Trial, world: World) -> Trial:
    is_red = any(target.code == trial.code and target.health == "red" for target in world.targets.values())
    return replace(trial, on_red=True) if is_red and trial.failures and not trial.passed else trial


def search(changes: Changes, trials: Iterable[Trial], is_sound: Callable[[Changes], bool]) -> Changes | Culprit:
    """What to test next: all the changes, all once more, and then half of those that are in doubt."""
    failed = [trial for trial in trials if not trial.passed and trial.changes == changes[: len(trial.changes)]]
    if not failed:
        return changes
    shortest = min(failed, key=lambda trial: len(trial.changes))
    if shortest.conflict:
        return conflicting(shortest)
    if len(failed) == 1 and shortest.failures < 2:
        return shortest.changes
    bad = len(shortest.changes)
    good = next((count for count in range(bad - 1, 0, -1) if is_sound(changes[:count])), 0)
    return changes[: (good + bad) // 2] if bad - good > 1 else Culprit(task_of(changes[good]), changes[:good], shortest)


def conflicting(trial: Trial) -> Culprit:
    before = [task_of(change) for change in trial.changes].index(trial.conflict)
    return Culprit(trial.conflict, trial.changes[:before], trial)
