"""The verbs, as the command line, the page and the MCP server call them."""

from __future__ import annotations

import time
from collections.abc import Sequence

from mdproto.errors import Busy, Problem
from mdproto.project import trailers
from mdproto.project.actor import Actor, split_roles
from mdproto.project.judging import landing_ref, submitted_paths
from mdproto.project.project import Project
from mdproto.project.signalling import send_signal
from mdproto.project.transaction import (
    Done,
    Plan,
    commit_edit,
    perform,
    require_role,
)
from mdproto.project.writer import Writer, write
from mdproto.protocol import verbs
from mdproto.protocol.board import next_id
from mdproto.protocol.fields import read_ids, task_id
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import (
    APPROVED,
    BLOCKED,
    DONE,
    DRAFT,
    IN_PROGRESS,
    READY,
    REJECTED,
    SUBMITTED,
    State,
)
from mdproto.protocol.verbs import Edit, required

_MOST_ARTIFACTS = 20


class Verbs:
    """Each verb passes the judge and commits its own change alone, or raises a Problem and changes nothing."""

    def __init__(self, project: Project, actor: Actor) -> None:
        self.project, self.actor = project, actor

    def perform(self, plan: Plan) -> Done:
        return perform(self.project, self.actor, plan)

    def _move(self, task: str, verb: str, state: State, reason: str = "", kind: str = "") -> Done:
        return self.perform(lambda before: verbs.move(before, task, verb, state, reason, kind))

    def add(
        self,
        title: str,
        owner: str,
        files: Sequence[str] = (),
        after: Sequence[str] = (),
        *,
        priority: str = "",
        accept: str = "",
        description: str = "",
    ) -> Done:
        if unread := [value for value in after if not all(read_ids(value))]:
            raise Problem(f"`{unread[0]}` is not a task id", "Give ids such as T12.")

        def plan(before: Snapshot) -> Edit:
            values = {
                "owner": ", ".join(_roles(before, owner)),
                "files": ", ".join(f"`{p}`" if " " in p and "," not in p else p for p in files),
                "after": ", ".join(found for value in after for found in read_ids(value)[0]),
                "priority": priority,
                "accept": accept,
            }
            return verbs.add(before, free_id(self.project, before), title, values, description)

        return self.perform(plan)

    def dispatch(self, task: str) -> Done:
        return self._move(task, "dispatch", READY)

    def claim(self, task: str) -> Done:
        return self._move(task, "claim", IN_PROGRESS)

    def approve(self, task: str, seen: str = "") -> Done:
        return self._verdict(task, "approve", APPROVED, seen)

    def close(self, task: str, seen: str = "") -> Done:
        return self._verdict(task, "close", DONE, seen)

    def reject(self, task: str, reason: str, seen: str = "") -> Done:
        return self._verdict(task, "reject", REJECTED, seen, required(reason, "the reason"))

    def _verdict(self, task: str, verb: str, state: State, seen: str, reason: str = "") -> Done:
        """`seen`: the submitted commit that the caller looked at, if it says."""
        if not seen and (link := self.project.remote):
            shown = self.project.committed(link.shown).board.get(task_id(task.strip()))
            seen = shown.submissions[-1].commit if shown and shown.state is SUBMITTED and shown.submissions else ""

        def plan(before: Snapshot) -> Edit:
            found = verbs.find(before, task)
            last = found.submissions[-1].commit if found.submissions else ""
            if seen and not (last and (last.startswith(seen.lower()) or seen.lower().startswith(last))):
                raise Busy(f"the submission of {found.id} is now {last or 'gone'}", "Look at it again first.")
            return verbs.move(before, task, verb, state, reason, "rejected")

        return self.perform(plan)

    def block(self, task: str, reason: str) -> Done:
        return self._move(task, "block", BLOCKED, required(reason, "the reason"), "blocked")

    def unblock(self, task: str, to: State | None = None, answer: str = "") -> Done:
        def plan(before: Snapshot) -> Edit:
            state = to or self._state_before_block(before, verbs.find(before, task).id)
            return verbs.move(before, task, "unblock", state, answer, "answer")

        return self.perform(plan)

    def _state_before_block(self, before: Snapshot, task: str) -> State:
        from mdproto.project.history import History

        block = History(self.project, before.layout).at(self.project.repo.head()).last_move(task, BLOCKED)
        if block and block.old in (APPROVED, DONE) and block.by_supervisor:
            return REJECTED  # it could not land, which is the owner's to mend
        if block and block.old in (SUBMITTED, APPROVED) and before.board[task].submissions:
            return SUBMITTED
        return block.old if block and block.old and block.old in (DRAFT, REJECTED) else READY

    def cancel(self, task: str, reason: str) -> Done:
        required(reason, "the reason")

        def block(before: Snapshot) -> Edit:
            if (found := verbs.find(before, task)).state is DONE:
                raise verbs.wrong_state(before, found, "cancel")
            return verbs.move(before, task, "block", BLOCKED, reason, "cancelled")

        def both(writer: Writer) -> Done:
            found = writer.before.board.get(task_id(task.strip()))
            was_blocked = bool(found and found.state is BLOCKED)
            if not was_blocked:
                commit_edit(writer, self.actor, block)
            said = reason if was_blocked else ""
            return commit_edit(writer, self.actor, lambda b: verbs.move(b, task, "cancel", DONE, said, "cancelled"))

        return self.perform(block) if self.project.seat else write(self.project, both)

    def assign(self, task: str, owner: str) -> Done:
        return self.perform(lambda before: verbs.assign(before, task, _roles(before, owner)))

    def submit(self, task: str, test: str, commit: str = "HEAD", artifacts: Sequence[str] = ()) -> Done:
        required(test, "the self-test")
        oid = self.project.repo.commit_of(commit)
        if not oid:
            raise Problem(f"`{commit}` is not a commit", "Commit the work first, or name its commit with --commit.")

        def plan(before: Snapshot) -> Edit:
            found = verbs.find(before, task)
            author = next(filter(found.is_owned_by, self.actor.roles), next(iter(self.actor.roles), "?"))
            values = {
                "time": time.strftime("%Y-%m-%d %H:%M"),
                "author": before.spell(author),
                "commit": oid[:12],
            }
            listed = ", ".join(artifacts or self._artifacts(before, oid))
            return verbs.submit(before, task, values | {"artifacts": listed or "-", "test": test})

        return self.perform(plan)

    def _artifacts(self, before: Snapshot, commit: str) -> list[str]:
        land_on, supervised = landing_ref(self.project, before), bool(self.project.seat)
        changed = submitted_paths(self.project, commit, land_on, supervised=supervised)
        paths = [path for path in changed if not before.layout.holds(path)]
        more = len(paths) - _MOST_ARTIFACTS
        return [*paths[:_MOST_ARTIFACTS], f"(+{more})"] if more > 0 else paths

    def ask(self, task: str, text: str) -> Done:
        return self.perform(lambda before: verbs.append(before, task, "question", text))

    def note(self, text: str, task: str | None = None) -> Done:
        """On the caller's card or, with `task`, on that task."""
        if task:
            return self.perform(lambda before: verbs.append(before, task, "note", text))

        def plan(before: Snapshot) -> Edit:
            # With no role known, any card will do: the judge refuses, and says how to give one.
            roles = [role for role in self.actor.roles if before.card(role)] or self.actor.roles
            role = next(iter(roles or before.roles.values()))
            return verbs.private_note(before, role, time.strftime("%Y-%m-%d %H:%M"), text)

        return self.perform(plan)

    def stop(self, role: str, reason: str) -> Done:
        required(reason, "the reason")
        return self._signal(lambda files: verbs.set_stop(files, require_role(files, role), reason))

    def resume(self, role: str | None = None) -> Done:
        if role:
            return self._signal(lambda files: verbs.set_stop(files, require_role(files, role), ""))
        return self.set_project_status(ProjectStatus.ACTIVE)

    def set_project_status(self, status: ProjectStatus) -> Done:
        return self._signal(lambda files: verbs.set_project_status(files, status))

    def _signal(self, plan: Plan) -> Done:
        return self.perform(plan) if self.project.seat else send_signal(self.project, self.actor, plan)


def _roles(snapshot: Snapshot, names: str) -> list[str]:
    return [require_role(snapshot, name) for name in split_roles(required(names, "the owner"))]


def free_id(project: Project, committed: Snapshot) -> str:
    """An id that no task has on the board, in a pending edit, in the archive or as a branch."""
    refs = list(project.repo.refs(trailers.TASK_BRANCHES, trailers.RETIRED_BRANCHES))
    refs += [ref for ref in project.remote.refs if ref.startswith(trailers.RETIRED_BRANCHES)] if project.remote else []
    working = project.working(committed.layout).reusing(committed)
    taken = frozenset(ref.rpartition("/")[2] for ref in refs)
    return next_id(committed.archive, working.archive, committed.board, working.board, taken=taken)
