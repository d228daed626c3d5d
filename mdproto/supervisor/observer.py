"""Turning the desk into the policy's World."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import takewhile

from mdproto.errors import Problem
from mdproto.project.history import Move
from mdproto.project.judging import started_here
from mdproto.project.settings import Settings
from mdproto.protocol.fields import read_names
from mdproto.protocol.states import BLOCKED, DONE, DRAFT, IN_PROGRESS, REJECTED, SUBMITTED
from mdproto.protocol.task import DEFAULT_PRIORITY, Task
from mdproto.protocol.vocabulary import is_pm
from mdproto.runners.environment import role_environment
from mdproto.runners.registry import runner
from mdproto.supervisor.copies import copied_files
from mdproto.supervisor.departed import last_version, revive_approved
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.policy.world import Limits, RoleView, TaskView, World


class Observer:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._tasks: dict[str, TaskView] = {}
        self._tasks_from: tuple[str | None, frozenset[str]] = None, frozenset()
        self._approvals: set[object] = set()
        self._views: dict[tuple[object, ...], TaskView] = {}

    def unlanded(self) -> frozenset[str]:
        if self.desk.head != self._tasks_from[0] and not self.desk.dry:
            revive_approved(self.desk, self._approvals)
        return started_here(self.desk.project)

    def world(self) -> World:
        desk = self.desk
        branches = self.unlanded()
        if (desk.head, branches) != self._tasks_from:
            self._tasks, self._tasks_from = self._read_tasks(branches), (desk.head, branches)
        tasks = dict(self._tasks)
        for key in desk.pending_tasks() & tasks.keys():
            tasks[key] = replace(tasks[key], held="has edits that are not in force yet")
        for key in desk.files.board.repeats.keys() & tasks.keys():
            tasks[key] = replace(tasks[key], held="its id is on the board twice")
        roles = {name: self._role(name) for name in desk.files.roles.values()}
        settling = (desk.due is not None and not desk.hold) or desk.git_is_at_work()
        world = World(tasks, roles, _limits(desk.settings()), desk.project_status(), desk.hold, settling)
        return replace(world, verifiers=desk.verifiers())

    def _read_tasks(self, branches: frozenset[str]) -> dict[str, TaskView]:
        """A finished task matters only while it has a branch, or another depends on it."""
        files, moves = self.desk.files, self.desk.history.by_task
        board, roles, known = files.board, tuple(files.roles.values()), self._views
        self._views, views = {}, {}
        for key, (start, end) in board.spans.items():
            if "#" not in key:
                source = hash(board.text[start:end]), key in branches, len(moves.get(key, ())), roles
                views[key] = self._views[source] = known.get(source) or self._task(board.read(key), branches)
        for key in branches - views.keys():
            if (gone := last_version(self.desk, key)) and gone.state in (DONE, DRAFT):
                view = self._task(gone, branches)
                views[key] = replace(view, state=DONE, abandoned=view.abandoned or gone.state is DRAFT)
        needed = {other for view in views.values() if view.state is not DONE for other in view.after}
        for key in needed - views.keys():
            if key in files.archive:
                views[key] = self._task(files.archive[key], frozenset())
        return {key: view for key, view in views.items() if view.state is not DONE or view.has_branch or key in needed}

    def _task(self, task: Task, branches: frozenset[str]) -> TaskView:
        history = self.desk.history
        unblocked, rejections = "", 0
        for move in history.by_task.get(task.id, ()):
            if move.old is BLOCKED and move.new is not BLOCKED:
                unblocked, rejections = move.commit, 0
            elif move.new is REJECTED and move.old is not REJECTED:
                rejections += 1
        return TaskView(
            task.id,
            task.state,
            owners=tuple(self.desk.files.owners(task)),
            files=task.files,
            after=task.after,
            priority=DEFAULT_PRIORITY if task.priority is None else task.priority,
            has_branch=task.id in branches,
            abandoned=task.state is DONE and history.is_abandoned(task.id),
            needs_plan=task.plan == "needed",
            failure_limit=task.limit("failure_limit"),
            max_runs=task.limit("max_runs"),
            unblocked=unblocked,
            submissions=len(task.submissions),
            rejections=rejections,
            by_the_pm=task.state is SUBMITTED and any(map(is_pm, _authors(task))),
            question=_new_question(task, history.by_task.get(task.id, ())),
        )

    def _role(self, name: str) -> RoleView:
        card, settings = self.desk.files.card(name), self.desk.settings(name)
        has_runner = bool(card and settings.runner)
        problem = launch_problem(self.desk, name) if has_runner else None
        digest = hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:12]
        words = f"{problem.message}. {problem.fix}" if problem else ""
        return RoleView(name, _limits(settings), has_runner, self.desk.stop_now(card) if card else None, words, digest)


def _new_question(task: Task, moves: Sequence[Move]) -> str:
    """One that was asked since the task last moved. An older one has been before the PM, answered or not."""
    if task.state is not IN_PROGRESS or not (question := task.question):
        return ""
    edits = takewhile(lambda move: move.old is move.new, reversed(moves))
    return question if any(_letters(question)[:40] in _letters(edit.reason) for edit in edits) else ""


def _letters(text: str) -> str:
    """The same, however markdown has escaped it."""
    return "".join(filter(str.isalnum, text))


def _authors(task: Task) -> Sequence[str]:
    return read_names(task.submissions[-1].fields.get("author", "")) if task.submissions else ()


def _limits(settings: Settings) -> Limits:
    return Limits(**{field.name: getattr(settings, field.name) for field in fields(Limits)})


def launch_problem(desk: Desk, role: str) -> Problem | None:
    """What would make every launch of this role fail, found before a task is claimed for it."""
    settings = desk.settings(role)
    try:
        environ = role_environment(os.environ, settings.env)
        copied_files(desk.project, settings.copy_files)
    except Problem as problem:
        return problem
    program = runner(settings.runner or "command").program(settings)
    # A relative path is run from the worktree, where `setup` may yet make it.
    relative = "/" in program and not os.path.isabs(program)
    if not (relative and settings.setup):
        path = os.path.join(desk.project.root, program) if relative else program
        if not shutil.which(path, path=environ.get("PATH")):
            return Problem(f"{program} is not installed, or is not executable", "Install it, or correct the card.")
    if settings.land_on and not desk.repo.commit_of(desk.land_on(role)):
        return Problem(
            f"`land_on` names {settings.land_on}, which is not a branch", f"Run `git branch {settings.land_on}`."
        )
    return None
