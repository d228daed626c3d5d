"""The supervisor's side of its pull requests. A thread asks the forge, so that the loop never waits for a round."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from mdproto.errors import Problem
from mdproto.forges.client import Declined
from mdproto.git.remote import HEADS, TryAgain, Update
from mdproto.project.project import Project
from mdproto.project.setting_values import uses_pull_requests
from mdproto.project.submissions import pull_records
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.submissions.pull_records import Standing
from mdproto.project.submissions.submission import ON_A_FORGE, Submission
from mdproto.project.trailers import PULL_BRANCHES
from mdproto.protocol.states import HANDED_IN, WORKABLE
from mdproto.protocol.text import branch_name
from mdproto.protocol.vocabulary import PM
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing import health
from mdproto.supervisor.landing.lander import InProgress, OnTarget
from mdproto.supervisor.policy.state import backoff
from mdproto.supervisor.policy.world import Options, TaskView, World
from mdproto.supervisor.pulls import verdicts
from mdproto.supervisor.pulls.look import Report
from mdproto.supervisor.pulls.rounds import Rounds, held_by
from mdproto.supervisor.pulls.wanted import Account, Wanted, Wishes, account_of, is_for_a_forge
from mdproto.supervisor.records.journal import Journal
from mdproto.wording import landing, waits
from mdproto.wording import pulls as words

_LONGEST_REASON = 50_000
_PASSING = ("try again", "was modified", "out of date")  # the forge is still working out whether it can merge
_QUIET_TRIES = 5  # of a merge that may well work next time, before the PM is told


class _Asked(NamedTuple):
    number: int
    projects: Mapping[str, Project]
    accounts: Mapping[str, Account]  # the PM's in each repository, to fetch with
    wishes: tuple[Wanted, ...]


class _Heard(NamedTuple):
    number: int  # of what was asked
    reports: dict[str, Report]
    unfetched: dict[str, str]


class PullRequests:
    def __init__(self, checkout: Checkout, journal: Journal, wake: Callable[[], None]) -> None:
        self._checkout, self._journal, self._wake = checkout, journal, wake
        self._wishes, self._options, self._world = Wishes(checkout, lambda text: journal.mask(text)), Options(), World()
        self._asked = _Asked(0, {}, {}, ())
        self._latest = self._heard = _Heard(0, {}, {})  # as the thread left it, and as the loop has acted on it
        self._asked_for: object = None
        self._stored = pull_records.read(checkout.project)
        self._said: set[str] = set()
        self._refusals: set[str] = set()
        self._has_checks: dict[str, bool] = {}  # by target
        self._failures: Counter[str] = Counter()
        self._thread = threading.Thread(target=self._keep_asking, daemon=True)
        self._nudge, self._closing, self._interval = threading.Event(), False, 0.0
        self._crash: Exception | None = None

    @cached_property
    def _remote(self) -> str:
        return self._checkout.project.remote.name if self._checkout.project.remote else "origin"

    @cached_property
    def _rounds(self) -> Rounds:
        return Rounds(self._checkout.project, self._remote, lambda: self._closing)

    @property
    def _is_in_use(self) -> bool:
        return uses_pull_requests(self._checkout.files) or bool(self._stored)

    @property
    def is_busy(self) -> bool:
        """Whether the forge has yet to be asked about the board as it is now."""
        return self._heard.number != self._asked.number

    @contextmanager
    def followed(self, options: Options) -> Iterator[None]:
        self._options = options
        if self._is_in_use:
            self._store(self._stored, anyway=True)
            for each in self._checkout.everywhere():  # so that the first task starts from the remote's latest
                with suppress(Problem, OSError):
                    self._rounds.fetch(each.project, [account_of(each, PM)])
        try:
            yield
        finally:
            self._closing = True
            self._nudge.set()
            if self._thread.is_alive():
                self._thread.join(2)

    def _keep_asking(self) -> None:
        tips: object = None
        try:
            while not self._closing:
                self._nudge.clear()
                asked = self._asked
                heard = _Heard(asked.number, *self._rounds.take(*asked[1:]))
                now = [project.code.refs(f"{ON_A_FORGE}{self._remote}/") for project in asked.projects.values()]
                if (heard, now) != (self._latest, tips) or any(report.verdict for report in heard.reports.values()):
                    self._latest, tips = heard, now
                    self._wake()
                self._nudge.wait(self._interval)
        except Exception as crash:
            self._crash = crash
            self._wake()

    def _ask(self, world: World, *, anyway: bool = False) -> None:
        checkout, everywhere = self._checkout, self._checkout.everywhere()
        accounts = {each.project.repo_name: account_of(each, PM) for each in everywhere}
        branches = [each.code.refs(f"{ON_A_FORGE}{self._remote}/{PULL_BRANCHES}").keys() for each in everywhere]
        unallowed = [account_of(checkout, role).unallowed for role in checkout.files.roles.values()]
        if (source := (checkout.head, world.tasks, branches, unallowed)) != self._asked_for or anyway:
            projects, wishes = self._wishes.of(world, self._options, self._remote)
            self._asked_for, self._interval = source, checkout.settings().sync_interval
            if anyway or (accounts, tuple(wishes)) != self._asked[2:]:
                self._asked = _Asked(self._asked.number + 1, projects, accounts, tuple(wishes))
                self._nudge.set()
        if not self._thread.ident:
            self._thread.start()

    def _report(self, task: str, commit: str) -> Report | None:
        report = self._heard.reports.get(task)
        return report if report and commit and report.commit.startswith(commit) else None

    def restrict(self, world: World) -> World:
        """Hold each task until the forge would merge it, and have the forge asked about what has changed."""
        if not self._is_in_use:
            return world
        self._world = world
        self._ask(world)
        tasks = {key: self._view(task) for key, task in world.tasks.items()}
        on_a_forge = (ref for ref in world.targets if ref.rpartition(":")[2].startswith(ON_A_FORGE))
        targets = {ref: replace(world.targets[ref], has_checks=self._has_checks.get(ref, True)) for ref in on_a_forge}
        return replace(world, tasks=tasks, targets=world.targets | targets)

    def _view(self, task: TaskView) -> TaskView:
        if task.state in WORKABLE and task.stack.target and task.stack.target not in self._world.targets:
            why = self._heard.unfetched.get(task.repo) or landing.NO_BRANCH(branch=branch_name(task.stack.target))
            return replace(task, held=task.held or waits.NO_REPO(why=why))
        if not (task.is_to_land and is_for_a_forge(task) and task.stack.commit) or task.stack.landed:
            return task
        if not (report := self._report(task.id, task.stack.commit)):
            return replace(task, pull=words.TO_BE_ASKED())
        if report.merged_as:
            return replace(task, stack=task.stack._replace(landed=True))
        return replace(task, pull=report.waits and _standing(report), pull_needs_pm=report.needs_pm)

    def write_verdicts(self) -> None:
        """Act on the last round. What cannot be written now is tried again."""
        if self._crash:
            raise self._crash
        if not self._is_in_use:
            return
        self._heard = self._latest
        reports = self._heard.reports.items() if not self._checkout.hold else ()
        news = [each for key, report in reports for each in self._news(key, report)]
        troubles = verdicts.write_all(self._checkout, self._journal, news)
        self._tell()
        for obstacle in troubles:
            raise obstacle

    def _news(self, key: str, report: Report) -> Iterator[verdicts.News]:
        """What the board has yet to be told."""
        checkout, task = self._checkout, self._checkout.files.board.get(key)
        if not (task and task.submissions and self._report(key, seen := task.submissions[-1].commit)):
            return
        if report.pull and report.pull.url not in task.value("pull") and uses_pull_requests(checkout.files):
            yield verdicts.Address(key, report.pull.url)
        if (verdict := report.verdict) and not self._rounds.is_handled(verdict.key):
            verdict = verdict._replace(reason=self._journal.mask(verdict.reason)[:_LONGEST_REASON])
            view = self._world.tasks.get(key)
            is_spent = bool(view and view.returns >= checkout.settings(PM).max_rejections)
            yield verdicts.Decision(key, seen, verdict, is_spent)

    def _tell(self) -> None:
        """Each thing is said once, for as long as it stands. A token's or a forge's trouble names no task."""
        to_say: dict[str, tuple[str, bool, str | None]] = dict.fromkeys(
            self._heard.unfetched.values(), ("forge", False, None)
        )
        wanted = {each.task: each for each in self._asked.wishes}
        for key, report in self._heard.reports.items():
            if report.is_trouble:
                to_say[report.waits] = "forge", report.needs_pm, None
            elif (
                report.waits
                and not report.verdict
                and key in wanted
                and wanted[key].stage == "offer"
                and not self.is_busy
            ):
                to_say[words.OF_TASK(task=key, said=_standing(report))] = "pull-request-waits", report.needs_pm, key
            if report.has_checks is not None and (view := self._world.tasks.get(key)):
                self._has_checks[view.stack.target] = report.has_checks
        for ref in (ref for ref, has_checks in self._has_checks.items() if not has_checks):
            has_verify = ref in self._world.targets and self._world.targets[ref].has_verify
            to_say[(words.NO_CHECKS if has_verify else words.NO_CHECKS_NOR_VERIFY)(branch=branch_name(ref))] = (
                "warning",
                False,
                None,
            )
        for message, (event, needs_pm, task) in to_say.items():
            if message not in self._said:
                self._journal.say(event, message, needs_pm=needs_pm, **{"task": task} if task else {})
        # A refused token is not tried again, so it stands even while no task needs it.
        self._refusals.update(r.waits for r in self._heard.reports.values() if r.is_trouble and r.needs_pm)
        self._said = {*to_say, *self._refusals, *(self._said if self.is_busy else ())}
        reports = (
            (key, report)
            for key, report in self._heard.reports.items()
            if key in wanted and wanted[key].state in HANDED_IN
        )
        self._store(
            {key: Standing(r.commit, r.waits and self._journal.mask(_standing(r)), r.needs_pm) for key, r in reports}
        )

    def _store(self, tasks: dict[str, Standing], *, anyway: bool = False) -> None:
        if anyway or (tasks != self._stored and not self.is_busy):
            with suppress(OSError):
                pull_records.write(self._checkout.project, self._remote, tasks)
                self._stored = tasks

    def merge(
        self, checkout: Checkout, work: Submission, tested: str, reserve: Callable[[], None]
    ) -> OnTarget | InProgress:
        """Look once more, and merge the very commit that was looked at."""
        wanted = next((each for each in self._asked.wishes if each.work == work), None)
        report = self._heard.reports.get(work.task)
        if self._world.tasks[work.task].stack.landed and not (report and report.merged_as):
            return OnTarget(self._landing_of(checkout, work))
        if not wanted:
            return self._later(work, words.TO_BE_ASKED())
        try:
            if not (report and report.merged_as):
                report = self._merged(checkout, wanted, tested, reserve)
        except TryAgain:
            raise
        except (Problem, OSError, LookupError, TypeError) as trouble:
            report = held_by(trouble, wanted)
            is_passing = isinstance(trouble, Declined) and any(sign in trouble.message.lower() for sign in _PASSING)
            report = report._replace(needs_pm=False) if is_passing else report
        if report.merged_as or not (report.waits or report.pull):
            del self._failures[work.task]
            return OnTarget(report.merged_as or None)
        self._ask(self._world, anyway=True)
        return self._later(work, _standing(report), needs_pm=report.needs_pm)

    def move_branch(self, checkout: Checkout, ref: str, old: str | None, new: str) -> None:
        """Make a feature's branch on the forge, or bring it up to date."""
        account, name = account_of(checkout, PM), ref.removeprefix(f"{ON_A_FORGE}{self._remote}/")
        try:
            self._rounds.push(*self._rounds.connection(checkout.project, account), [Update(HEADS + name, old, new)])
        finally:
            self._rounds.fetch(checkout.project, [account])

    def _landing_of(self, checkout: Checkout, work: Submission) -> str | None:
        outcome = Outcomes(checkout.project, checkout.files).of_tasks([checkout.files.find(work.task)]).get(work.task)
        return outcome.commit or None if outcome else None

    def _merged(self, checkout: Checkout, wanted: Wanted, tested: str, reserve: Callable[[], None]) -> Report:
        rounds, project, target = self._rounds, checkout.project, wanted.work.target
        rounds.fetch(project, [wanted.account])
        report = rounds.report(project, wanted)
        if report.merged_as or report.waits or not (pull := report.pull):
            return report
        if report.verdict:
            return report._replace(waits=words.TO_BE_ASKED())
        is_tested = tested and health.code_at(checkout, target, target) == tested
        if not report.has_checks and not is_tested:
            self._has_checks[project.target_key(target)] = False
            raise TryAgain(landing.PLAN_IS_OLD(what=target))
        reserve()
        subject, _, body = wanted.message.partition("\n\n")
        try:
            rounds.connection(project, wanted.account)[0].merge(pull, subject, body, squash=not wanted.replay_in)
        except Declined as declined:
            if "behind" not in declined.message.lower():
                raise
            report = rounds.report(project, wanted, catch_up=True)
        else:
            rounds.fetch(project, [wanted.account])
            report = rounds.report(project, wanted)
        return report._replace(waits=report.waits or words.TO_BE_ASKED())

    def _later(self, work: Submission, why: str, *, needs_pm: bool = False) -> InProgress:
        self._failures[work.task] += 1
        times = self._failures[work.task]
        first = self._interval if needs_pm else min(self._interval, 1)
        return InProgress(why, backoff(first, times), needs_pm or times > _QUIET_TRIES)


def _standing(report: Report) -> str:
    return (
        words.PULL_WAITS(url=report.pull.url, why=report.waits)
        if report.pull and not report.is_trouble
        else report.waits
    )
