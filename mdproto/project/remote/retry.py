"""A verb with `--remote`. If the answer to its push was lost, the same command again finds out, and repeats nothing."""

from __future__ import annotations

from collections.abc import Callable

from mdproto.errors import Problem
from mdproto.git import log
from mdproto.git.remote import Unreachable, Update
from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.project.remote.connection import Connection, connect
from mdproto.project.verbs.transaction import Done
from mdproto.project.write import pull_conflicts
from mdproto.project.write.writer import write
from mdproto.protocol.page import squeeze
from mdproto.protocol.states import ACCEPTED, BLOCKED
from mdproto.wording import remote as words


def perform(project: Project, remote: str, name: str, given: object, verb: Callable[[], Done]) -> Done:
    """`given` is who asks, and with which arguments."""
    if project.run_context:
        return verb()  # the supervisor pushes what it admits
    connection, path = connect(project, remote), project.private_dir / "unanswered.json"
    unanswered, command = storage.read_record(path) or {}, f"{name} {given!r}"
    if command in unanswered and (done := _accepted(connection, name, unanswered[command])):
        storage.write_record(path, {key: commit for key, commit in unanswered.items() if key != command})
        return done
    sent: list[str] = []

    def remember(commit: str) -> None:
        if commit != project.repo.head():
            sent.append(commit)
            storage.write_record(path, unanswered | {command: commit})

    connection.on_unsure = remember
    try:
        done = verb()
    except Unreachable as no_answer:
        if sent:
            fix = words.MAY_BE_ACCEPTED()
            raise Unreachable(no_answer.message, fix) from None
        raise
    if sent or command in unanswered:
        storage.write_record(path, {key: commit for key, commit in unanswered.items() if key != command})
    return done._replace(warnings=[*done.warnings, *pull_conflicts.unsettled(project)])


def go_through(project: Project, remote: str | None) -> Project:
    """For a write that can safely be repeated."""
    if remote and not project.run_context:
        connect(project, remote)
    return project


def _accepted(connection: Connection, name: str, commit: str) -> Done | None:
    project = connection.project
    write(project, lambda writer: None)
    try:
        if not connection.holds(Update(connection.branch, None, commit)):
            return None
    except Problem:
        return None  # git has thrown the commit away, so nothing holds it
    found = next(log.commits(project.repo, "-1", commit))
    if len(found.parents) != 1:
        return None  # that was the merge of local commits, and the verb was still to come
    old, new = (project.committed(side).board for side in (found.parents[0], commit))
    changed = (new[key] for key in new.changed_keys(old) if key in new)
    tasks = [t for t in changed if t.id not in old or squeeze(t.text) != squeeze(old[t.id].text)]
    task = next(iter(tasks), None)
    if task and task.state is BLOCKED and name == "cancel":
        return None  # that was the first of its two commits
    if task and task.state not in ACCEPTED and name == "approve":
        return None  # that was a step towards accepting a risk
    return Done(found.subject, task.id if task else None, commit, [], tuple(t.id for t in tasks))
