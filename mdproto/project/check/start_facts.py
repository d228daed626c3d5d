"""The facts of readiness that the files and git give, with no supervisor."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.start_facts import StartFacts, TaskFacts
from mdproto.protocol.states import ACCEPTED, IN_PROGRESS
from mdproto.protocol.task import Task
from mdproto.wording import waits


def task_facts(files: Snapshot, task: Task) -> TaskFacts:
    question = task.question if task.state is IN_PROGRESS else None
    return TaskFacts.of(task, files.owners(task), question=question or "")


def start_facts(files: Snapshot, given: Iterable[Task | TaskFacts], outcomes: Outcomes) -> StartFacts:
    """For these tasks. Of those that are approved or done, only the ones that matter to the others are kept."""
    tasks: dict[str, TaskFacts] = {}
    for each in given:
        if each.state not in ACCEPTED:
            tasks.setdefault(each.id, task_facts(files, each) if isinstance(each, Task) else each)
    others = {other for task in tasks.values() for other in task.after}.union(outcomes.branches) - tasks.keys()
    found = [task for task in map(files.find, sorted(others)) if task]
    ends = outcomes.of_tasks(found)
    for key in tasks.keys() & outcomes.branches:
        tasks[key] = replace(tasks[key], has_branch=True)
    for key in tasks.keys() & files.board.repeats.keys():
        tasks[key] = replace(tasks[key], held=waits.DUPLICATE())
    for task in found:
        end = ends[task.id].kind if task.id in ends else ""
        stuck = end if task.id in ends and ends[task.id].needs_pm else ""
        tasks[task.id] = TaskFacts.of(task, (), has_branch=end == "pending", abandoned=end == "cancelled", stuck=stuck)
    return StartFacts(tasks)


def read_start_facts(project: Project, files: Snapshot) -> StartFacts:
    unaccepted = (files.board[key] for key, state in files.board.states.items() if state not in ACCEPTED)
    return start_facts(files, unaccepted, Outcomes(project, files))
