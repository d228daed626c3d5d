"""A pull request's branch: one commit with only the task's change, on what it builds on."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mdproto.errors import Problem
from mdproto.git import objects
from mdproto.git.remote import HEADS, Update
from mdproto.git.repository import Repository
from mdproto.project import trailers
from mdproto.project.submissions.submission import Submission
from mdproto.supervisor.landing import direct
from mdproto.supervisor.landing.lander import CannotLand
from mdproto.supervisor.landing.replay import replayed
from mdproto.supervisor.pulls.wanted import BASE, Wanted
from mdproto.wording import landing
from mdproto.wording import pulls as words


class Waits(Problem):
    def __init__(self, message: str, *, needs_pm: bool = False) -> None:
        super().__init__(message)
        self.needs_pm = needs_pm


class Unsent(Waits):
    """It needs a branch that is in the outbox. Look again after the push."""

    def __init__(self) -> None:
        super().__init__(words.NOT_SEEN_YET())


Outbox = dict[str, Update]  # what waits to go in one push, by ref


class PullBranch:
    def __init__(
        self,
        repo: Repository,
        remote: str,
        wanted: Wanted,
        push: Callable[[Sequence[Update]], None],
        outbox: Outbox | None,
    ) -> None:
        self.repo, self._wanted, self._work, self._push, self._outbox = repo, wanted, wanted.work, push, outbox
        self._copies = f"refs/remotes/{remote}/"
        self.name, self.lands_on = wanted.prefix + wanted.task, wanted.work.target.removeprefix(self._copies)

    def tip(self, name: str) -> str | None:
        """Where the outbox will put it, so that a whole stack can be built before any of it is pushed."""
        update = (self._outbox or {}).get(HEADS + name)
        return update.new if update else self.repo.commit_of(self._copies + name)

    def _send(self, updates: Sequence[Update]) -> None:
        if self._outbox is not None:
            self._outbox.update((update.ref, update) for update in updates)
            raise Unsent
        self._push(updates)

    @property
    def target(self) -> str:
        if not (tip := self.tip(self.lands_on)):
            raise Waits(landing.NO_BRANCH(branch=self._work.target), needs_pm=True)
        return tip

    def commit_for(self, work: Submission, head: str | None, *, also_landed: bool = False) -> str | None:
        """The commit that we made of this submission, if `head` has it."""
        if not (head and self.repo.commit_of(head)):
            return None
        question = "log", "-1", "--format=%H", "-F", f"--grep={trailers.SUBMITTED}: {work.commit}"
        return self.repo.about(question, head, f"^{work.base if also_landed else self.target}") or None

    def pushed_by_others(self) -> list[str]:
        """The commits that somebody has put on top of ours, the oldest first."""
        own = self.commit_for(self._work, head := self.tip(self.name))
        return (
            self.repo.text("rev-list", "--reverse", "--no-merges", head, f"^{own}", f"^{self.target}").split()
            if own and head
            else []
        )

    def is_the_submission(self, commit: str) -> bool:
        """Whether that is all that it changes, on whichever base."""
        return bool(self._base_of(commit, self.target))

    def _base_of(self, head: str, parent: str) -> str | None:
        """What `head` puts the submission on. None if it has anything else. A merge of its base is nothing else."""
        if not (own := self.commit_for(self._work, head)):
            return None
        is_one = own == head and not self._wanted.replay_in
        base = self.repo.commit_of(f"{own}^") if is_one else self.repo.merge_base(head, parent)
        tree = self._tree(self._work, base) if base else None
        return base if tree and not self.repo.paths_between(tree, head) else None

    def _tree(self, work: Submission, parent: str, tree: str = "") -> str | None:
        tree, conflicts = direct.merged(self.repo, work, parent, tree)
        return None if conflicts else tree

    def conflicts(self) -> list[str]:
        return [] if self._wanted.below else direct.merged(self.repo, self._work, self.target)[1]

    def bring_up_to_date(self, *, catch_up: bool = False) -> tuple[str, str | None]:
        """Returns the branch to merge into, and the head, or None if it would change nothing.

        A head that is still right is kept when its base moves on: a new one would start the checks again.
        """
        onto, parent, updates = self._parent()
        head = self.tip(self.name)
        if head and self.commit_for(self._work, head):
            if not (base := self._base_of(head, parent)):
                raise Waits(words.CHANGED_BY_HAND(task=self._wanted.task), needs_pm=True)
            if not updates and (base == parent if catch_up else self.repo.is_ancestor(base, parent)):
                if HEADS + onto in (self._outbox or ()):
                    raise Unsent
                return onto, head
        if not (tree := self._tree(self._work, parent)):
            raise CannotLand(words.DOES_NOT_FIT())
        if not self.repo.paths_between(parent, tree):
            return onto, None
        if layout := self._wanted.replay_in:
            new = replayed(self.repo, layout, self._work, parent, tree, self._wanted.message)
        else:
            new = objects.write_commit(self.repo, tree, [parent], self._wanted.message)
        self._send([Update(HEADS + self.name, head, new, replaces=True), *updates])
        return onto, new

    def _parent(self) -> tuple[str, str, list[Update]]:
        below = self._wanted.below
        if not below:
            return self.lands_on, self.target, []
        if self._wanted.is_a_chain:
            head = self.tip(name := self._wanted.prefix + below[-1].task)
            if not (head and self.commit_for(below[-1], head)):
                raise Waits(words.AFTER_THE_LOWER(other=below[-1].task))
            if self._tree(self._work, head):
                return name, head, []
        # A pull request has one base, so several tasks under it are put together in a branch of their own.
        name, changes = self.name + BASE, [(trailers.STACKED_ON, f"{work.task}@{work.commit[:12]}") for work in below]
        old, message = self.tip(name), trailers.message(f"chore: the base of {self._wanted.task}", changes)
        if old and self.repo.about(("log", "-1", "--format=%B"), old) == message:
            return name, old, []
        tree: str | None = ""
        for work in below:
            if not (tree := self._tree(work, self.target, tree or "")):
                raise CannotLand(words.DOES_NOT_FIT())
        assert tree
        new = objects.write_commit(self.repo, tree, [self.target], message)
        return name, new, [Update(HEADS + name, old, new, replaces=True)]

    def restore(self, head: str) -> None:
        if not self.tip(self.name) and self.repo.commit_of(head):
            self._push([Update(HEADS + self.name, None, head)])

    def delete(self) -> None:
        tips = {name: self.tip(name) for name in (self.name, self.name + BASE)}
        if updates := [Update(HEADS + name, tip, None) for name, tip in tips.items() if tip]:
            self._send(updates)
