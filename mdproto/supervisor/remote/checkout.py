"""The checkout of a supervisor that shares its board with other machines."""

from __future__ import annotations

from mdproto.errors import Busy, Problem
from mdproto.git import worktrees
from mdproto.git.remote import TryAgain
from mdproto.project.project import Project
from mdproto.project.remote import trust
from mdproto.project.remote.connection import Connection, Purpose
from mdproto.project.remote.trust import Command
from mdproto.project.write.writer import Writer, write
from mdproto.protocol.states import IN_PROGRESS
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.board.saves import Saves
from mdproto.supervisor.executor import words
from mdproto.wording.board_branch import MOVED

ALLOW = "Read it with `mdproto allow --list`, and run `mdproto allow` on this machine to accept it."


class RemoteCheckout(Checkout):
    def __init__(self, connection: Connection, *, trusting: bool, dry: bool = False) -> None:
        self.connection, self.trusting = connection, trusting
        self._pushed_at: object = None
        self._stuck = ""
        self._followed: dict[str, tuple[str | None, str | None]] = {}
        self._trust = trust.read(connection.project)
        super().__init__(connection.project, dry=dry)

    def catch_up(self) -> None:
        """Bring in what was fetched, and push what was committed here by hand."""
        try:
            if self.repo.commit_of(self.branch) != self.connection.tip and not (
                self.connection.trouble or self.obstacle()
            ):
                with self.connection.pushing(Purpose("pull", fetch_first=False)):
                    self.write(lambda writer: None)
            if not self.connection.trouble:
                self.follow_landings()
            self._stuck = ""
        except TryAgain:
            raise
        except Problem as problem:
            self._stuck = "" if self.connection.trouble else words(problem)

    def follow_landings(self) -> None:
        for ref in {self.land_on(role) for role in self.files.roles.values()} - {self.branch}:
            if self._followed.get(ref) != (self.repo.commit_of(ref), self.connection.refs.get(ref)):
                with self.connection.locked():
                    self._follow(ref)
                    self._followed[ref] = self.repo.commit_of(ref), self.connection.refs.get(ref)

    def _follow(self, ref: str) -> None:
        """Keep a `land_on` that is not the board's branch the same here as on the remote."""
        repo, name = self.repo, ref.removeprefix("refs/heads/")
        here, there = repo.commit_of(ref), self.connection.refs.get(ref)
        if here == there:
            return
        # It is never pushed from here unasked: whoever can push could name a private branch in `land_on`.
        if not there or (here and not repo.is_ancestor(here, there)):
            fix = f"Push {name}, after a pull if need be, or correct `land_on`."
            raise Busy(f"{name}, where work lands, has commits here that {self.connection.name} lacks", fix)
        folder = next((path for path, out in worktrees.checkouts(repo.root).items() if out == ref), None)
        if folder and folder.exists():
            write(Project.at(folder), lambda other: other.advance(there, "pull"), patience=1)
        else:
            repo.move_ref(ref, there, here, "pull")

    def pretend_at(self, tip: str) -> None:
        """For a dry run, which does not pull."""
        self.head, self.history = tip, self.history.at(tip)
        self.files = self.disk = self._settled = self.project.committed(tip, self.layout)

    def obstacle(self) -> str:
        if self.branch != self.connection.branch:
            return MOVED(board=self.branch.removeprefix("refs/heads/"))
        return super().obstacle()

    def look(self) -> None:
        super().look()
        tip, trouble = self.connection.tip, self.connection.trouble
        self.hold = self.hold or (words(trouble) if trouble else self._stuck)
        if (self.head, tip) != self._pushed_at:
            behind = tip and tip != self.head and not (self.head and self.repo.is_ancestor(tip, self.head))
            self.pushed = self.project.committed(tip, self.layout).reusing(self.files) if behind else None
            self._pushed_at = self.head, tip
        self._trust = trust.read(self.project)

    @property
    def cannot_sync(self) -> bool:
        """The remote answers, but this checkout needs a person."""
        return bool(self.hold) and not self.connection.trouble

    def has_moved_on(self, task: str, role: str) -> bool:
        """Whether the board that could not be pulled has taken this task from the role."""
        if not (self.pushed and self.cannot_sync):
            return False
        found = self.pushed.board.get(task)
        return not (found and found.state is IN_PROGRESS and found.is_owned_by(role))

    def unallowed(self, commands: list[Command]) -> str:
        """Why these may not run here, if they may not."""
        new = [] if self.trusting else [command for command in commands if command not in self._trust.allowed]
        if unasked := set(new) - self._trust.asked if self.project.remote else None:
            with self.project.locked(on_any_branch=True):
                trust.record(self.project, asked=unasked)
            self._trust = trust.read(self.project)
        return f"{new[0]} has changed, and is not allowed here. {ALLOW}" if new else ""


class RemoteSaves(Saves):
    checkout: RemoteCheckout

    def settle(self) -> None:
        checkout = self.checkout
        if checkout.due is not None and checkout.project.working(checkout.layout).files != checkout.disk.files:
            return  # it is being typed in, and the next look starts the wait again
        with checkout.connection.pushing(Purpose("save", fetch_first=False)):
            super().settle()

    def take_effect(self, writer: Writer) -> None:
        # The pull that came first has changed the files, which is no reason to wait again.
        checkout = self.checkout
        checkout.disk = checkout.project.working(checkout.layout).reusing(checkout.disk)
        super().take_effect(writer)
