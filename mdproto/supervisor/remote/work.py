"""Moving a task's work between its worktree here and the remote."""

from __future__ import annotations

import re
from collections.abc import Callable

from mdproto.git import objects
from mdproto.git.remote import Update
from mdproto.project import trailers
from mdproto.project.remote.branches import HOLDER, KEPT, branch_update, has_commits_by_hand, head_of, was_run_elsewhere
from mdproto.project.remote.connection import Connection
from mdproto.supervisor.worktrees.copies import copied_files
from mdproto.supervisor.worktrees.worktree import Worktree

_TAKEN_UP = "refs/mdproto/taken-up/"  # another machine's work, from which the worktree here was made


class TaskWork:
    """Hold the connection's lock while calling these methods."""

    def __init__(self, connection: Connection, me: str, machine: str) -> None:
        self.connection, self.project, self.repo = connection, connection.project, connection.project.code
        self.me, self.machine = me, machine
        self.private: tuple[str, ...] = ()  # the patterns of `copy`: those files stay here even if git would take them
        self._last: dict[str, tuple[str, str, str]] = {}  # a head and a tree, and the commit made of them
        self._delivered: dict[str, str] = {}

    def _snapshot(self, task: str) -> tuple[str, str] | None:
        """The task's head here, and a commit on it with all that is on disk."""
        worktree = Worktree(self.project, task)
        if not (head := self.repo.commit_of(worktree.branch)):
            return None
        tree = f"{head}^{{tree}}"
        # Files with conflict markers would be no use without the merge that they belong to.
        if worktree.exists() and worktree.has("made") and not worktree.repo.operation():
            tree = worktree.tree_on_disk()
            copies = [path.relative_to(self.repo.root).as_posix() for path in copied_files(self.project, self.private)]
            if copies:
                committed = objects.tree_entries(self.repo, head, copies)
                tree = objects.write_tree(self.repo, tree, {path: committed.get(path) for path in copies})
        elif self.repo.commit_of(f"{trailers.UNFINISHED_WORK}{task}^") == head and not self.private:
            tree = self.repo.text("rev-parse", f"{trailers.UNFINISHED_WORK}{task}^{{tree}}")
        if self._last.get(task, ())[:2] != (head, tree):
            message = trailers.message(f"chore: unfinished work on {task}", [(HOLDER, self.me)])
            self._last[task] = head, tree, objects.write_commit(self.repo, tree, [head], message)
        return head, self._last[task][2]

    def updates(self, task: str, submitted: str | None = None) -> list[Update]:
        """What the remote lacks of the work done here."""
        if self.is_superseded(task) or not (snapshot := self._snapshot(task)):
            return []
        unfinished = Update(
            trailers.UNFINISHED_WORK + task, self.connection.refs.get(trailers.UNFINISHED_WORK + task), snapshot[1]
        )
        updates = branch_update(self.connection, task, snapshot[0], submitted)
        return self.connection.along(updates if unfinished.old == unfinished.new else [*updates, unfinished])

    def is_superseded(self, task: str) -> bool:
        """Whether the latest work is another machine's, and has not been taken up here."""
        pushed = self.connection.refs.get(trailers.UNFINISHED_WORK + task)
        if not pushed or pushed == self._last.get(task, ("",))[-1] or self._taken_up(task) == pushed:
            return False
        return was_run_elsewhere(self.repo, self.connection.refs, task, self.me)

    def _taken_up(self, task: str) -> str | None:
        return self.repo.commit_of(_TAKEN_UP + task)

    def take_up(self, task: str, rescue: Callable[[Worktree], None]) -> str | None:
        """Go on from the last pushed work. Returns where work done here was put, if the remote lacked it."""
        worktree, tip = Worktree(self.project, task), self.connection.refs.get(trailers.TASK_BRANCHES + task)
        pushed, here = self.connection.refs.get(trailers.UNFINISHED_WORK + task), self.repo.commit_of(worktree.branch)
        tip = tip or (pushed and self.repo.commit_of(f"{pushed}^"))
        if not tip or (here and not self.is_superseded(task) and not has_commits_by_hand(self.connection, task, here)):
            return None
        kept = self.keep(task)
        rescue(worktree)
        worktree.remove()
        lines = [f"update {worktree.branch} {head_of(self.repo, tip)}"]
        for ref in (trailers.UNFINISHED_WORK + task, _TAKEN_UP + task):
            lines.append(f"update {ref} {pushed}" if pushed else f"delete {ref}")
        self.repo.call("update-ref", "--stdin", stdin="".join(f"{line}\n" for line in lines).encode())
        return kept

    def keep(self, task: str) -> str | None:
        """Give the work here a ref of its own, unless the remote has had all of it."""
        if not (snapshot := self._snapshot(task)) or self._delivered.get(task) == snapshot[1]:
            return None
        tip = self.connection.refs.get(trailers.TASK_BRANCHES + task)
        if tip and self.repo.is_ancestor(snapshot[0], tip) and not self.repo.paths_between(*snapshot):
            return None
        ref = f"{KEPT}{task}/{re.sub(r'[^A-Za-z0-9_]+', '-', self.machine)}-{snapshot[1][:7]}"
        self.repo.call("update-ref", ref, snapshot[1])
        return ref

    def note_deliveries(self) -> None:
        """Remember which snapshots the remote has had, so that `keep` does not keep them again."""
        refs = self.connection.refs
        self._delivered |= {
            task: last[2] for task, last in self._last.items() if refs.get(trailers.UNFINISHED_WORK + task) == last[2]
        }

    def forget(self, task: str) -> None:
        self._last.pop(task, None)
        self._delivered.pop(task, None)
        self.repo.call("update-ref", "-d", _TAKEN_UP + task)
