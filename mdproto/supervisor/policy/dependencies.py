"""The dependency graph of the unfinished tasks."""

from __future__ import annotations

from typing import NamedTuple

from mdproto.protocol.order import holds_dependants
from mdproto.supervisor.policy.world import TaskView, World

_BECAUSE = {
    "unfinished": "is not approved yet",
    "blocked": "is blocked",
    "abandoned": "was abandoned",
    "unlanded": "has not landed yet",
}


class Held(NamedTuple):
    reason: str
    needs_pm: bool = False


def layers(world: World) -> list[list[str]]:
    """Each layer depends only on those before it. A cycle, and all behind it, is in none."""
    open_tasks = {key: task for key, task in world.tasks.items() if not task.is_finished}
    position = {key: n for n, key in enumerate(open_tasks)}
    missing = dict.fromkeys(open_tasks, 0)
    dependants: dict[str, list[str]] = {}
    for task in open_tasks.values():
        for other in task.after:
            if other in open_tasks:
                missing[task.id] += 1
                dependants.setdefault(other, []).append(task.id)
    found = []
    layer = [key for key, count in missing.items() if not count]
    while layer:
        found.append(layer)
        freed = []
        for dependant in (dependant for key in layer for dependant in dependants.get(key, ())):
            missing[dependant] -= 1
            if not missing[dependant]:
                freed.append(dependant)
        layer = sorted(freed, key=position.__getitem__)
    return found


def waits(world: World, layered: list[list[str]]) -> dict[str, Held]:
    """Why each task's dependencies hold it. A blocked or abandoned one is named all the way down."""
    dead_ends: dict[str, str] = {}
    reasons = {}
    for key in (key for layer in layered for key in layer):
        if held := _held(world, world.tasks[key], dead_ends):
            reasons[key] = held
    placed = {key for layer in layered for key in layer}
    for key, task in world.tasks.items():
        if key not in placed and not task.is_finished:
            reasons[key] = Held("waits for tasks that form a cycle", needs_pm=True)
    return reasons


def _held(world: World, task: TaskView, dead_ends: dict[str, str]) -> Held | None:
    held = None
    for key in task.after:
        other = world.tasks.get(key)
        if other is None:
            return Held(f"waits for {key}, which does not exist", needs_pm=True)
        why = holds_dependants(other.state, unlanded=not other.is_finished, abandoned=other.abandoned)
        if why and why in ("blocked", "abandoned"):
            dead_ends[task.id] = f"{key}, which {_BECAUSE[why]}"
            # A blocked task is already before the PM's eyes.
            return Held(f"waits for {dead_ends[task.id]}", needs_pm=why == "abandoned")
        if why and key in dead_ends:
            dead_ends[task.id] = dead_ends[key]
            return Held(f"waits for {key}, and so for {dead_ends[key]}")
        held = held or (Held(f"waits for {key}, which {_BECAUSE[why]}") if why else None)
    return held
