"""Asking the forges about every wanted pull request. It touches the network and git's objects, and never the board."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, partial
from pathlib import Path

from mdproto.errors import Problem
from mdproto.forges import registry
from mdproto.forges.base import Forge, Rules
from mdproto.forges.client import Declined, Outage
from mdproto.forges.tokens import Refused
from mdproto.git.remote import Denied, Raced, Rejected, Remote, Unreachable, Update
from mdproto.project.project import Project
from mdproto.project.remote.connection import Refusal, refused_again
from mdproto.supervisor.board.obstacles import explain
from mdproto.supervisor.landing.lander import CannotLand
from mdproto.supervisor.pulls.branch import Outbox, PullBranch, Unsent, Waits
from mdproto.supervisor.pulls.look import Look, Report
from mdproto.supervisor.pulls.verdicts import was_acted_on
from mdproto.supervisor.pulls.wanted import Account, Wanted
from mdproto.wording import pulls as words


class Rounds:
    def __init__(self, board: Project, remote: str, give_up: Callable[[], bool]) -> None:
        self._board, self._remote, self._give_up = board, remote, give_up
        self._connections: dict[tuple[Path, str | None, str | None], tuple[Forge, Remote] | Refused] = {}
        self._handled: set[str] = set()
        self._refusals: dict[object, Refusal] = {}  # by the branches and their messages, which name the submissions
        self._own_lock = threading.Lock()

    def _locked(self) -> AbstractContextManager[object]:
        """Two fetches at once would fail on each other's refs."""
        return self._board.remote.locked() if self._board.remote else self._own_lock

    def connection(self, project: Project, account: Account) -> tuple[Forge, Remote]:
        if account.unallowed:
            raise Refused(account.unallowed)
        if (key := (project.code.root, account.kind, account.variable)) not in self._connections:
            try:
                self._connections[key] = registry.connect(project.code, self._remote, account.kind, account.variable)
            except Refused as refused:
                self._connections[key] = refused
        if isinstance(found := self._connections[key], Refused):
            raise found.with_traceback(None)
        return found

    def fetch(self, project: Project, accounts: Sequence[Account]) -> None:
        """With this machine's own login or, if it has none, with a token."""
        with self._locked():
            try:
                Remote(project.code, self._remote).fetch(self._give_up)
            except Denied:
                for account in accounts:
                    with suppress(Refused, Denied):
                        forge, git = self.connection(project, account)
                        if not forge.client.refusal:
                            return git.fetch(self._give_up)
                raise

    def push(self, forge: Forge, git: Remote, updates: Sequence[Update]) -> None:
        """After a refusal, the same push is held back for a while: each round would use up the forge's limit."""
        messages = (each.new and git.repo.about(("log", "-1", "--format=%B"), each.new) for each in updates)
        key = git.repo.root, *(each.ref for each in updates), *messages
        with self._locked():
            if (last := self._refusals.get(key)) and last.until > time.monotonic():
                raise last.problem.with_traceback(None)
            try:
                git.push(updates, self._give_up)
            except Denied as denied:
                raise forge.client.refuse(denied.message) from None
            except Rejected as rejected:
                self._refusals[key] = refused_again(rejected, last)
                raise

    def is_handled(self, key: str, by: str = "") -> bool:
        """`by`: a commit of the board, in place of its latest."""
        repo = self._board.repo
        if by:
            return was_acted_on(repo, key, by)
        if key not in self._handled and was_acted_on(repo, key, repo.head() or "HEAD"):
            self._handled.add(key)
        return key in self._handled

    def _look_at(
        self, project: Project, wanted: Wanted, rules: Callable[[Forge, str], Rules], outbox: Outbox | None
    ) -> Look:
        forge, git = self.connection(project, wanted.account)
        branch = PullBranch(project.code, self._remote, wanted, partial(self.push, forge, git), outbox)
        return Look(wanted, forge, branch, partial(rules, forge), self.is_handled)

    def report(
        self,
        project: Project,
        wanted: Wanted,
        outbox: Outbox | None = None,
        *,
        rules: Callable[[Forge, str], Rules] | None = None,
        catch_up: bool = False,
    ) -> Report:
        look = None
        try:
            if not (wanted.work.paths or wanted.address):
                return Report(wanted.work.commit)
            look = self._look_at(project, wanted, rules or _rules, outbox)
            return look.take(catch_up=catch_up)
        except (Problem, OSError, LookupError, TypeError) as trouble:
            return held_by(trouble, wanted, look.report if look else None)

    def take(
        self, projects: Mapping[str, Project], accounts: Mapping[str, Account], wishes: Sequence[Wanted]
    ) -> tuple[dict[str, Report], dict[str, str]]:
        """Each task's report, and why each repository that could not be fetched could not."""
        reports: dict[str, Report] = {}
        unfetched, rules = {}, cache(_rules)
        for name, project in projects.items():
            own = [each for each in wishes if each.repo == name]
            try:
                self.fetch(project, list(dict.fromkeys([*(each.account for each in own), accounts[name]])))
            except (Problem, OSError) as trouble:
                unfetched[name] = explain(trouble)
                reports |= {each.task: held_by(trouble, each) for each in own if each.stage != "close"}
                continue
            open_ones = [each for each in own if each.stage != "close"]
            reports |= self._in_few_pushes(project, open_ones, partial(self.report, rules=rules))
            # Deleting a branch would close the pull requests that are still stacked on it.
            above = [reports.get(each.task) for each in open_ones]
            bases = {report.pull.base for report in above if report and report.pull and not report.pull.closed_at}
            if all(report and not report.is_trouble for report in above):
                done = [each for each in own if each.stage == "close" and each.prefix + each.task not in bases]
                self._in_few_pushes(project, done, self._put_away)
        return reports, unfetched

    def _put_away(self, project: Project, wanted: Wanted, outbox: Outbox | None) -> Report:
        try:
            self._look_at(project, wanted, _rules, outbox).put_away()
        except (Problem, OSError, LookupError, TypeError) as trouble:  # the next round tries again
            return held_by(trouble, wanted)
        return Report(wanted.work.commit)

    def _in_few_pushes(
        self, project: Project, wishes: Sequence[Wanted], step: Callable[[Project, Wanted, Outbox | None], Report]
    ) -> dict[str, Report]:
        """Those with one token share a push. If that fails, each pushes by itself, and finds its own obstacle."""
        reports: dict[str, Report] = {}
        for group in _by_token(wishes):
            outbox: Outbox = {}
            reports |= {each.task: step(project, each, outbox) for each in group if not self._give_up()}
            unsent = [each for each in group if not self._give_up() and reports[each.task].is_unsent]
            if unsent:
                with suppress(Problem, OSError):
                    self.push(*self.connection(project, unsent[0].account), list(outbox.values()))
            for each in (each for each in unsent if not self._give_up()):
                first, again = reports[each.task], step(project, each, None)
                # The push may have dismissed the approval that the first look found.
                reports[each.task] = again._replace(verdict=again.verdict or first.verdict)
        return reports


def _by_token(wishes: Sequence[Wanted]) -> list[list[Wanted]]:
    """No task comes in an earlier group than one that is under it."""
    groups: list[list[Wanted]] = []
    places: dict[str, int] = {}
    for each in wishes:
        earliest = max((places.get(lower.task, 0) for lower in each.below), default=0)
        fitting = (n for n in range(earliest, len(groups)) if groups[n][0].account.variable == each.account.variable)
        places[each.task] = place = next(fitting, len(groups))
        if place == len(groups):
            groups.append([])
        groups[place].append(each)
    return groups


def _rules(forge: Forge, branch: str) -> Rules:
    return forge.rules(branch)


def held_by(trouble: Exception, wanted: Wanted, known: Report | None = None) -> Report:
    report = known or Report(wanted.work.commit)
    if isinstance(trouble, Waits):
        return report._replace(waits=trouble.message, needs_pm=trouble.needs_pm, is_unsent=isinstance(trouble, Unsent))
    if isinstance(trouble, CannotLand | Raced):
        return report._replace(waits=trouble.message)
    if isinstance(trouble, Declined):
        return report._replace(waits=words.DECLINED(said=trouble.message), needs_pm=trouble.status != 409)
    if isinstance(trouble, Refused):
        said = words.AS_ROLE(role=wanted.account.role, why=explain(trouble))
    else:
        said = (
            words.ODD_REPLY(error=repr(trouble)) if isinstance(trouble, LookupError | TypeError) else explain(trouble)
        )
    return report._replace(waits=said, needs_pm=not isinstance(trouble, Outage | Unreachable), is_trouble=True)
