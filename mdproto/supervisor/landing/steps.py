"""The actions that land a task or give it up: what is done before and after, whichever way the code lands."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from mdproto.errors import Busy, Problem
from mdproto.git.remote import Denied, Rejected, TryAgain
from mdproto.project.submissions import submission, submission_records, tested
from mdproto.project.submissions.submission import ON_A_FORGE, Submission
from mdproto.project.trailers import RETIRED_BRANCHES
from mdproto.protocol.states import ACCEPTED
from mdproto.protocol.text import branch_name, listed
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing import health, review
from mdproto.supervisor.landing.branches import Branches, Merge
from mdproto.supervisor.landing.direct import Direct
from mdproto.supervisor.landing.lander import CannotLand, InProgress, Lander, OnTarget
from mdproto.supervisor.landing.removed_tasks import last_version
from mdproto.supervisor.landing.stacker import Stacker
from mdproto.supervisor.policy import events
from mdproto.supervisor.policy.actions import LandTogether
from mdproto.supervisor.policy.state import Trial
from mdproto.supervisor.records import run_records
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.worktrees.commands import digests, suite_command
from mdproto.wording import landing as words
from mdproto.wording.submissions import LEFT_BEHIND

ChooseLander = Callable[[Checkout, Branches], Lander]
# As `Lander.advance`. It is also given the digest of the code that the suite passed on, if it has run,
# and what to call just before the merge.
MergeOnTheForge = Callable[[Checkout, Submission, str, Callable[[], None]], OnTarget | InProgress]


def _still_landing(task: str, step: InProgress) -> events.StillLanding:
    return events.StillLanding(task, step.reason, time.monotonic() + step.retry_in, step.needs_pm)


class LandingSteps:
    def __init__(
        self,
        checkout: Checkout,
        journal: Journal,
        branches: Branches,
        choose: ChooseLander,
        retire: Callable[[str], None],
        forge: MergeOnTheForge,
    ) -> None:
        self._checkout, self._journal, self._branches = checkout, journal, branches
        self._choose, self._retire, self._forge = choose, retire, forge

    def of_task(self, key: str) -> LandingSteps:
        """These steps, in the task's repository."""
        checkout = self._checkout
        task = last_version(checkout, key) if checkout.files.has_repos else None
        if not task or (there := checkout.within(task.repo)) is checkout:
            return self
        return LandingSteps(there, self._journal, self._branches.within(there), self._choose, self._retire, self._forge)

    def land_at_once(self, keys: Sequence[str]) -> Iterator[events.Event]:
        """Land those that share the first one's branch, in one push. What is left is then landed by itself."""
        checkout = self._checkout
        with suppress(CannotLand, Rejected, Denied):
            beside = [
                key for key in keys if self.of_task(key)._checkout.project.repo_name == checkout.project.repo_name
            ]
            works = list(filter(None, map(self._submission, beside)))
            if len(works := [work for work in works if work.target == works[0].target]) < 2:
                return
            for work in works:
                self._branches.restore(work)
            if works[0].target.startswith(ON_A_FORGE):
                yield from self._merge_on_the_forge(works)
            else:
                yield from self._landed(zip(works, Direct(checkout.project, self._branches).land(works), strict=True))

    def _merge_on_the_forge(self, works: Sequence[Submission]) -> Iterator[events.Event]:
        """It merges one at a time. Their branches are then put away in one push."""
        merged = []
        for number, work in enumerate(works, 1):
            reserve = partial(self._reserve, work.task, [each.task for each in works[number:]])
            if isinstance(step := self._forge(self._checkout, work, "", reserve), InProgress):
                yield _still_landing(work.task, step)
            else:
                merged.append((work, step.commit))
        if merged:
            self._branches.abandon(*(work.task for work, _ in merged))
            yield from self._landed(merged)

    def _reserve(self, key: str, following: Sequence[str] = ()) -> None:
        """A merge cannot be taken back, and the PM may have changed the task while others were merged."""
        checkout = self._checkout
        self._branches.reserve(key, following)
        versions = checkout.project.working(checkout.layout), checkout.disk, checkout.files
        saved, planned, in_force = (files.board.get(key) for files in versions)
        if (saved and saved.text) != (planned and planned.text) or (in_force and in_force.state not in ACCEPTED):
            raise TryAgain(words.CHANGED())

    def _landed(self, landings: Iterable[tuple[Submission, str | None]]) -> Iterator[events.Event]:
        for work, commit in landings:
            yield events.Landed(work.task)
            self._finish(work.task, work, commit)

    def land(self, key: str, trial: LandTogether | None = None) -> Iterator[events.Event]:
        try:
            work = self._submission(key)
            step = self._advance(key, work, trial)
        except CannotLand as cannot:
            if key not in self._checkout.files.board:
                fix = words.MERGE_BY_HAND(task=key)
                raise Problem(words.LEFT_THE_BOARD(why=cannot.message), fix) from None
            yield events.CouldNotLand(key, cannot.message)
            return
        except Busy as busy:
            raise type(busy)(words.PUT_OFF(why=busy.message), busy.fix) from None
        if isinstance(step, InProgress):
            yield _still_landing(key, step)
        else:
            if trial and work and step.commit and self._is_what_was_tested(trial, work, f"{step.commit}^"):
                self._note_green(work.target, step.commit, trial.run)
            yield events.Landed(key)
            self._finish(key, work, step.commit)

    def land_together(self, batch: LandTogether) -> Iterator[events.Event]:
        checkout = self._checkout

        def is_what_was_tested(tip: str) -> None:
            if not self._is_what_was_tested(batch, works[0], tip):
                raise TryAgain(words.PLAN_IS_OLD(what=works[0].target))

        try:
            works = list(map(Stacker(checkout).work, batch.changes))
            if works[0].target.startswith(ON_A_FORGE):  # the queue gives these one at a time
                yield from self.land(works[0].task, batch)
                return
            for work in works:
                self._branches.restore(work)
            commits = Direct(checkout.project, self._branches).land(works, is_what_was_tested)
        except CannotLand as cannot:
            yield events.Tried(Trial("queue", batch.code, batch.changes, conflict=cannot.task, why=cannot.message))
            return
        except Busy as busy:
            raise type(busy)(words.PUT_OFF(why=busy.message), busy.fix) from None
        if tip := next(filter(None, reversed(commits)), None):
            self._note_green(works[0].target, tip, batch.run)
        yield from self._landed(zip(works, commits, strict=True))

    def _is_what_was_tested(self, trial: LandTogether, work: Submission, tip: str) -> bool:
        return health.code_at(self._checkout, work.target, tip) == trial.code

    def _note_green(self, target: str, tip: str, run_id: str) -> None:
        """If the queue's test was the branch's suite, that need not run again."""
        checkout = self._checkout
        settings = checkout.settings(checkout.verifier_of(target))
        run = run_records.load(checkout.project, run_id) if run_id else None
        if run and run.process.ran_with == digests(suite_command(settings), settings):
            health.note(checkout, target, tip, run_id, passed=True)

    def _submission(self, key: str) -> Submission | None:
        """The task's last submission, or None if it never had one."""
        checkout, task = self._checkout, last_version(self._checkout, key)
        found = submission.last_of(checkout.project, checkout.files, task) if task else None
        if task and task.submissions and not found:
            raise CannotLand(words.NO_COMMIT(commit=task.submissions[-1].commit))
        return found

    def _advance(self, key: str, work: Submission | None, trial: LandTogether | None) -> OnTarget | InProgress:
        if not work:
            return OnTarget(self._branches.merge([key], self._checkout.branch, lambda *_: Merge()))
        self._branches.restore(work)  # the owner needs it to go on after a conflict
        if not work.target.startswith(ON_A_FORGE):
            return self._choose(self._checkout, self._branches).advance(work)
        step = self._forge(self._checkout, work, trial.code if trial else "", partial(self._reserve, key))
        if isinstance(step, OnTarget):
            self._branches.abandon(key)  # other machines need to know that its branch is done with
        return step

    def _finish(self, key: str, work: Submission | None, commit: str | None) -> None:
        code = self._checkout.code
        left_behind = review.left_behind(self._checkout, work) if work else []
        if work:
            # From here on, it lands again only after a new approval.
            landing = commit or code.commit_of(work.target) or ""
            submission_records.write(code, key, work.record()._replace(landing=landing, verdict="approved"))
        self._retire(key)
        tested.forget(self._checkout.project, key)
        name = branch_name(self._checkout.project.target_key(work.target)) if work else ""
        message = words.LANDED(task=key, branch=name, commit=commit[:7]) if commit else words.NO_CODE(task=key)
        self._journal.say("landed", message, task=key, commit=commit)
        if left_behind:
            message = LEFT_BEHIND(
                task=key,
                files=listed(left_behind),
                ref=self._checkout.families.branch_of(key) or RETIRED_BRANCHES + key,
            )
            self._journal.say("left-out", message, needs_pm=True, task=key)

    def abandon(self, key: str) -> None:
        self._choose(self._checkout, self._branches).withdraw(key)
        self._branches.abandon(key)
        self._retire(key)
        tested.forget(self._checkout.project, key)
        self._journal.say("retired", words.ABANDONED(task=key, ref=RETIRED_BRANCHES + key), task=key)
