"""A checkout's connection to its remote: what was last seen there, whether it answers, and when to ask again."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mdproto.errors import Problem
from mdproto.git.remote import HEADS, Denied, Raced, Rejected, Remote, TimedOut, TryAgain, Unreachable, Update
from mdproto.project import board_folder, trailers
from mdproto.project.project import Project
from mdproto.wording import remote as words
from mdproto.wording import supervising

if TYPE_CHECKING:
    from mdproto.project.write.writer import Writer

T = TypeVar("T")
FIRST_REFUSAL_WAIT, _LONGEST_REFUSAL_WAIT = 60.0, 900.0
_REFUSALS_OF_A_KIND = 3
_MOST_FRUITLESS_RACES = 6
_LONGEST_TURN = 3.0
_STILL_CURRENT = 0.5
_GRACE = 2.0  # a call that is this young is left to finish, whatever else is urgent


class Purpose(NamedTuple):
    """What a push is for. `other_refs` gives the refs that are pushed atomically with the board's commit."""

    kind: str = "change"
    subject: str = ""
    other_refs: Callable[[], Sequence[Update]] | None = None
    fetch_first: bool = True
    sends: int = 3  # how often the push is sent, while no answer comes
    overrules: frozenset[str] = frozenset()  # files whose only pending edit is this write's own


class Refusal(NamedTuple):
    problem: Problem
    until: float
    wait: float


def refused_again(problem: Problem, last: Refusal | None) -> Refusal:
    wait = min(last.wait * 2, _LONGEST_REFUSAL_WAIT) if last else FIRST_REFUSAL_WAIT
    return Refusal(problem, time.monotonic() + wait, wait)


class Connection:
    """Hold `locked()` to fetch or push. Any thread may read `refs`, which is replaced and never changed."""

    def __init__(self, project: Project, name: str, branch: str) -> None:
        self.project, self.name, self.branch = project, name, branch
        self.remote = Remote(project.code, name)
        self.refs = self.remote.refs()
        self.shown = project.repo.head()  # the board that the caller had, before any pull
        self.purpose = Purpose()
        self.attempts = 30
        self.trouble: Problem | None = None  # why the remote cannot be used, until a fetch succeeds
        self.refusals: dict[tuple[str, str], Refusal] = {}
        self.pushes = self.retries = 0
        self.urgent: Callable[[], bool] = bool  # whether the caller has to stop waiting for the network
        self.on_change: Callable[[], None] = lambda: None
        self.on_unsure: Callable[[str], None] = lambda commit: None
        self.also: Callable[[], Sequence[Update]] = tuple  # what waits for any push of the board to take it along
        self._lock = threading.RLock()
        self._others: dict[Path, Connection] = {}  # those of other repositories
        self._board, self._fetch_at = self, 0.0
        self._without_a_board: set[str] = {branch}
        self._stale, self._current_at = True, 0.0
        self._contenders = 0.0  # an estimate of how many others are pushing to the branch
        self._races: tuple[object, int] = (None, 0)

    @property
    def tip(self) -> str | None:
        return self.refs.get(self.branch)

    def within(self, project: Project) -> Connection:
        """The connection for that project's code. Another repository has its own, to its remote of the same name."""
        board = self._board
        if not project.repo_name:
            return board
        if (root := project.code.root) not in board._others:
            other = Connection(project, self.name, "")
            other._board, other._lock, other.urgent = board, board._lock, lambda: board.urgent()
            board._others = board._others | {root: other}
        return board._others[root]

    def along(self, updates: Sequence[Update]) -> list[Update]:
        """Those that can go in the board's push. Another repository's cannot, and are pushed first."""
        if self._board is self:
            return list(updates)
        if updates:
            self.push(updates, Purpose("work in progress"))
        return []

    @property
    def is_fetched(self) -> bool:
        return bool(self._current_at)

    def _fetch_the_others(self) -> None:
        """After the board, since code is pushed before the commit that names it. One that fails is left for a while."""
        for other in self._others.values():
            if time.monotonic() >= other._fetch_at:
                try:
                    other.fetch()
                except Problem:
                    other._fetch_at = time.monotonic() + FIRST_REFUSAL_WAIT

    def _require_the_board_here(self, refs: dict[str, str]) -> None:
        new = {ref for ref in refs if ref.startswith(HEADS) and "/mdproto" not in ref} - self._without_a_board
        if new and self._board is self:
            copies = [f"refs/remotes/{self.name}/{ref.removeprefix(HEADS)}" for ref in sorted(new)]
            board_folder.require_not_moved(self.project.repo, copies)
            self._without_a_board |= new

    def unlanded(self) -> frozenset[str]:
        """The tasks with a branch or with unfinished work, since a reviewer may have deleted the branch."""
        every = (ref for each in (self._board, *self._board._others.values()) for ref in each.refs)
        return frozenset(
            ref.rpartition("/")[2]
            for ref in every
            if ref.startswith((trailers.TASK_BRANCHES, trailers.UNFINISHED_WORK))
        )

    def _give_up_check(self) -> Callable[[], bool]:
        started = time.monotonic()
        return lambda: time.monotonic() - started > _GRACE and self.urgent()

    @contextmanager
    def locked(self) -> Iterator[None]:
        give_up = self._give_up_check()
        while not self._lock.acquire(timeout=0.2):
            if give_up():
                raise TryAgain(words.SLOW(remote=self.name))
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def pushing(self, purpose: Purpose) -> Iterator[None]:
        earlier, self.purpose = self.purpose, purpose
        try:
            yield
        finally:
            self.purpose = earlier

    def overruling(self, paths: frozenset[str]) -> AbstractContextManager[None]:
        return self.pushing(self.purpose._replace(overrules=paths))

    def push_board(self, old: str, new: str) -> None:
        self.push([Update(self.branch, old, new)], self.purpose)

    def fetch(self) -> None:
        try:
            self.remote.fetch(self._give_up_check())
            self._require_the_board_here(refs := self.remote.refs())
        except Problem as trouble:
            self.trouble = trouble
            raise
        else:
            self._fetch_the_others()
            self.refs, self.trouble, self._stale = refs, None, False
            self._current_at = time.monotonic()
        finally:
            self.on_change()

    def push(self, updates: Sequence[Update], purpose: Purpose) -> None:
        """Push all of the updates, or raise. After a refusal, pushes for that purpose are held back for a while."""
        self.require_not_refused(purpose)
        if updates[0].ref == self.branch:
            updates = [*updates, *(each for each in self.also() if all(each.ref != own.ref for own in updates))]
        try:
            self._deliver(updates, purpose.sends)
        except (Rejected, Denied) as problem:
            self.refusals = self.refusals | {purpose[:2]: refused_again(problem, self.refusals.get(purpose[:2]))}
            raise
        self.refusals = {key: refusal for key, refusal in self.refusals.items() if key != purpose[:2]}
        moved = self.refs | {update.ref: update.new for update in updates}
        self.refs = {ref: oid for ref, oid in moved.items() if oid}
        self.pushes += 1
        if updates[0].ref == self.branch:
            self._current_at = time.monotonic()
        self.on_change()

    def refusal(self, purpose: Purpose) -> Problem | None:
        standing = {key: r for key, r in self.refusals.items() if key[0] == purpose.kind and r.until > time.monotonic()}
        if purpose[:2] in standing:
            return standing[purpose[:2]].problem
        return next(iter(standing.values())).problem if len(standing) >= _REFUSALS_OF_A_KIND else None

    def require_not_refused(self, purpose: Purpose) -> None:
        if problem := self.refusal(purpose):
            raise problem.with_traceback(None)

    def _deliver(self, updates: Sequence[Update], sends: int) -> None:
        """If the answer is lost, fetch to see whether the push arrived. Sending the same push again is safe."""
        unsure, refused = False, 0
        for _ in range(sends):
            try:
                return self.remote.push(updates, self._give_up_check())
            except Raced as race:
                self._stale = self._board._stale = True
                if not unsure:
                    raise self._lost_race(updates, race) from None
            except Denied:
                self.fetch()  # a dropped connection can look the same
                if self.holds(updates[0]):
                    return None
                raise
            except Unreachable as trouble:
                unsure, no_answer = True, trouble
                self.on_unsure(updates[0].new or "")
                if self.urgent():
                    break
                refused += not isinstance(trouble, TimedOut)
            self.fetch()
            if self.holds(updates[0]):
                return None
            if any(self.refs.get(update.ref) != update.old for update in updates):
                raise Raced(words.KEEPS_MOVING(remote=self.name), words.TRY_AGAIN())
        if refused == sends > 1:
            raise Rejected(words.TAKES_NO_PUSH(remote=self.name, said=no_answer.output), words.CHECK_PUSH_RIGHTS())
        self.trouble = no_answer
        self.on_change()
        raise no_answer

    def holds(self, update: Update) -> bool:
        """Whether the remote, as last fetched, has this update."""
        found = self.refs.get(update.ref)
        return found == update.new or bool(found and update.new and self.project.code.is_ancestor(update.new, found))

    def _lost_race(self, updates: Sequence[Update], race: Raced) -> Problem:
        """Races that are lost while no ref moves become a refusal: the server has a stale lock or a full disk."""
        expected = [update[:2] for update in updates]
        self._races = expected, self._races[1] + 1 if self._races[0] == expected else 1
        if self._races[1] < _MOST_FRUITLESS_RACES:
            return race
        return Rejected(words.CANNOT_UPDATE_REFS(remote=self.name, said=race.output), words.MEND_THE_SERVER())

    def attempt(self, action: Callable[[], T]) -> T:
        """Call `action` on the remote as last seen, and again each time that another machine gets there first."""
        self.require_not_refused(self.purpose)
        for _ in range(self.attempts):
            if self.trouble:
                raise self.trouble.with_traceback(None)
            if self.urgent():
                break
            with self.locked():
                if self.trouble:
                    continue
                contended = self._contenders > 0.25 and time.monotonic() - self._current_at > _STILL_CURRENT
                if self._stale or (contended and self.purpose.fetch_first):
                    self.fetch()
                started, pushes = time.monotonic(), self.pushes
                try:
                    result = action()
                except Raced:
                    self.retries += 1
                else:
                    self._contenders *= 0.7 if self.pushes > pushes else 1
                    return result
            # Wait a random time, longer when more machines compete, so that they do not collide again.
            self._contenders = min(self._contenders * 1.5 + 1, 16)
            self._pause(random.uniform(0, self._contenders) * min(time.monotonic() - started, _LONGEST_TURN))
        raise TryAgain(words.KEEPS_MOVING(remote=self.name), words.TRY_AGAIN())

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and not self.urgent():
            time.sleep(min(left, 0.25))

    def write(self, plan: Callable[[Writer], T], patience: float) -> T:
        from mdproto.project.remote.writer import write_through

        return self.attempt(lambda: write_through(self, plan, patience))


def connect(project: Project, name: str) -> Connection:
    """From here on, every write to this project counts only once the remote has accepted it."""
    branch = project.board_branch
    if not branch:
        raise Problem(supervising.DETACHED(), supervising.CHECK_OUT_THE_BRANCH())
    connection = Connection(project, name, branch)
    here, board = branch.removeprefix(HEADS), project.repo.config("mdproto.branch")
    default = None if board else project.repo.maybe("symbolic-ref", "-q", f"refs/remotes/{name}/HEAD")
    if default and project.repo.commit_of(default) and project.committed(default).has_board:
        board = default.removeprefix(f"refs/remotes/{name}/")
    if board and board != here:
        raise wrong_branch(name, board, here)
    project.remote = connection
    if project.has_repos:
        project.everywhere(project.working())  # so that the first fetch is for them all
    return connection


def wrong_branch(remote: str, board: str, here: str) -> Problem:
    """The refusal to work on a side branch, where a claim or a stop would reach nobody."""
    fix = words.SWITCH_OR_CHOOSE(board=board, here=here)
    return Problem(words.WRONG_BRANCH(remote=remote, board=board, here=here), fix)
