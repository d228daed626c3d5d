"""Tasks' branches on the remote. The push that lands a task deletes its branch, so only one machine can land it."""

from __future__ import annotations

from collections.abc import Sequence

from mdproto.git.remote import HEADS, Raced, TryAgain, Update
from mdproto.project.remote.branches import retirement
from mdproto.project.remote.connection import Purpose
from mdproto.project.submissions.outcomes import Outcomes, started_here
from mdproto.project.submissions.submission import Submission
from mdproto.project.trailers import RETIRED_BRANCHES, TASK_BRANCHES
from mdproto.project.write.writer import Writer
from mdproto.protocol.task import Task
from mdproto.protocol.vocabulary import PM
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing.branches import Build, Merge, tips_on_the_forge
from mdproto.supervisor.remote.heartbeat import Heartbeat
from mdproto.supervisor.remote.holder import require_unchanged
from mdproto.supervisor.runs.process import now
from mdproto.wording import remote as words


class RemoteBranches:
    def __init__(self, checkout: Checkout, heartbeat: Heartbeat) -> None:
        self._checkout, self._heartbeat, self._connection = (
            checkout,
            heartbeat,
            heartbeat.connection.within(checkout.project),
        )

    def read(self) -> tuple[frozenset[str], dict[str, str]]:
        tasks, tips = set(self._connection.unlanded()), dict[str, str]()
        for each in self._checkout.everywhere():
            refs = self._connection.within(each.project).refs
            tasks.update(task for task in started_here(each.project) if RETIRED_BRANCHES + task not in refs)
            others = (
                ref for ref in refs if ref.startswith((HEADS, RETIRED_BRANCHES)) and not ref.startswith(TASK_BRANCHES)
            )
            tips |= {each.project.target_key(ref): refs[ref] for ref in others} | tips_on_the_forge(each)
        return frozenset(tasks), tips

    def within(self, checkout: Checkout) -> RemoteBranches:
        return RemoteBranches(checkout, self._heartbeat)

    def restore(self, work: Submission) -> None:
        connection, files, key = self._connection, self._checkout.files, work.task
        with connection.locked():
            if not self._is_retired(key):
                return
            # Another machine may have landed it since this one last looked.
            outcome = Outcomes(connection.project, files).of_tasks([files.board.get(key)]).get(key)
            if outcome and outcome.kind == "pending":
                try:
                    connection.push([Update(TASK_BRANCHES + key, None, work.commit)], Purpose("landing", key))
                except Raced:
                    raise TryAgain(words.TASK_CHANGED(task=key)) from None

    def _is_retired(self, task: str) -> bool:
        return RETIRED_BRANCHES + task in self._connection.refs and task not in self._connection.unlanded()

    def _still_to_land(self, writer: Writer, task: str) -> Task:
        latest = require_unchanged(self._checkout, self._heartbeat, writer, task)
        if self._is_retired(task):
            raise TryAgain(words.LANDED_ELSEWHERE(task=task))
        return latest

    def merge(self, tasks: Sequence[str], target: str, build: Build) -> str | None:
        connection, board = self._connection, self._heartbeat.connection

        def push(writer: Writer) -> str | None:
            latest = [self._still_to_land(writer, task) for task in tasks]
            updates = [each for task in tasks for each in retirement(connection, task)]
            leases = [each for task in tasks for each in self._heartbeat.to_clear(task)]
            updates += leases if connection is board else []  # or else they are given back later
            tip = connection.refs.get(target)
            commit, is_new = build(writer.before, latest, tip)
            if commit and is_new and target == writer.ref and connection is board:
                with connection.pushing(connection.purpose._replace(other_refs=lambda: updates)):
                    writer.advance(commit, f"land {', '.join(tasks)}")
            elif is_new:
                connection.push([Update(target, tip, commit), *updates], board.purpose)
            elif updates:
                connection.push(updates, board.purpose)
            return commit

        with board.pushing(Purpose("landing", ", ".join(tasks))):
            if target != self._checkout.branch or connection is not board:
                with board.locked():
                    board.fetch()  # this push does not move the board, so it would not notice a newer one
            return self._checkout.write(push)

    def reserve(self, task: str, following: Sequence[str]) -> None:
        """Gitea merges a pull request twice if two machines ask at once."""
        heartbeat, board = self._heartbeat, self._heartbeat.connection

        def lease(writer: Writer) -> None:
            self._still_to_land(writer, task)
            if not heartbeat.leases.may_run(task, now()):
                tasks = [task, *(each for each in following if each not in heartbeat.leases.seen)]
                with heartbeat.timing(tasks):
                    board.push(heartbeat.to_take(tasks, PM, "landing"), board.purpose)

        with board.pushing(Purpose("landing", task, fetch_first=False)):
            with board.locked():
                board.fetch()  # the forge cannot know that the task was blocked a moment ago
            self._checkout.write(lease)

    def abandon(self, *tasks: str) -> None:
        self.merge(tasks, self._checkout.branch, lambda *_: Merge())
