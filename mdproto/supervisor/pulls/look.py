"""Bringing one pull request in step with its task, and reading what has happened to it. Safe to repeat at any point."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from mdproto.forges.base import Forge, Pull, Review, Rules
from mdproto.project.submissions.landings import has_change
from mdproto.protocol.states import HANDED_IN, SUBMITTED
from mdproto.protocol.text import listed
from mdproto.supervisor.pulls import reading
from mdproto.supervisor.pulls.branch import PullBranch, Waits
from mdproto.supervisor.pulls.wanted import Wanted
from mdproto.wording import landing
from mdproto.wording import pulls as words


class Verdict(NamedTuple):
    kind: Literal["approve", "merged", "reject", "send-back", "block"]
    key: str  # what it acts on. The commit keeps it, so that nothing is acted on twice
    reason: str


class Report(NamedTuple):
    commit: str  # the submission that it is about
    pull: Pull | None = None
    waits: str = ""  # what keeps it from being merged
    needs_pm: bool = False
    verdict: Verdict | None = None
    merged_as: str = ""
    has_checks: bool | None = None
    is_trouble: bool = False  # with the forge or the account, and not with this task
    is_unsent: bool = False  # it waits for the outbox


class Look:
    def __init__(
        self,
        wanted: Wanted,
        forge: Forge,
        branch: PullBranch,
        rules: Callable[[str], Rules],
        is_handled: Callable[[str, str], bool],
    ) -> None:
        self._wanted, self._forge, self._branch, self._rules = wanted, forge, branch, rules
        self._is_handled, self._work = is_handled, wanted.work
        self.report = Report(wanted.work.commit)  # what is known so far, should the rest fail

    def _verdict(
        self, kind: Literal["approve", "merged", "reject", "send-back", "block"], key: str, reason: str
    ) -> Verdict | None:
        key = f"{self._wanted.task}/{key}"
        return None if self._is_handled(key, "") else Verdict(kind, key, reason)

    def _known(self) -> Pull | None:
        """The one that the task records, if that is ours. Or else one whose making we never heard the end of."""
        number = re.search(r"\d+$", self._wanted.address)
        pull = self._forge.pull(int(number[0])) if number else None
        if pull and pull.branch == self._branch.name and not self._is_spent(pull):
            return pull
        return self._forge.open_for(self._branch.name)

    def _is_spent(self, pull: Pull) -> bool:
        """A merged one cannot take a newer submission, or land the same one again after a revert."""
        repo, revert = self._branch.repo, self._wanted.reverted_by
        if not pull.merged_as or self._wanted.stage == "close":
            return False
        if pull.base != self._branch.lands_on and not has_change(repo, self._work, self._branch.target):
            # It went into the branch of a task under it. That may have been replaced since, or have landed without it.
            base = self._branch.tip(pull.base)
            if not base or (repo.commit_of(pull.merged_as) and not repo.is_ancestor(pull.merged_as, base)):
                return True
        if revert and repo.commit_of(pull.merged_as) and repo.is_ancestor(pull.merged_as, revert):
            return True
        if repo.commit_of(pull.head):
            return not self._branch.commit_for(self._work, pull.head, also_landed=True)
        return self._work.commit not in pull.body

    def put_away(self) -> None:
        """Its task has landed in another way, or was cancelled."""
        if (pull := self._known()) and not pull.closed_at:
            self._forge.edit(pull, state="closed")
        self._branch.delete()

    def take(self, *, catch_up: bool = False) -> Report:
        wanted, pull = self._wanted, self._known()
        self.report = self.report._replace(pull=pull)
        if pull and pull.merged_as:
            return self._merged(pull)
        if pull and pull.closed_at:
            key = f"closed/{pull.number}/{pull.closed_at}"
            verdict = self._verdict("block", key, words.CLOSED(url=pull.url))
            # `wanted` may be older than the block, so only an unblocking that came after it counts.
            is_lifted = wanted.unblocked and self._is_handled(f"{wanted.task}/{key}", wanted.unblocked)
            if not is_lifted or wanted.stage != "offer":
                return self.report._replace(waits=words.IS_CLOSED(), verdict=verdict)
            self._branch.restore(pull.head)
            pull = self._forge.edit(pull, state="open")
        # The reviews are read first: one that is about an older head counts only while that can be looked at.
        reviews = list(self._forge.reviews(pull)) if pull and wanted.state in HANDED_IN else []
        self.report = self.report._replace(verdict=self._reviewed(pull, reviews) if pull else None)
        if wanted.stage != "offer" or (self.report.verdict and self.report.verdict.kind == "reject"):
            return self.report._replace(waits=words.IS_WORKED_ON() if pull else "")
        if not pull and time.time() < wanted.opens_from:
            raise Waits(words.LEFT_TO_ANOTHER())
        if conflicts := self._branch.conflicts():
            reason = landing.CONFLICTS(branch=self._branch.lands_on, paths=listed(conflicts, 20))
            verdict = Verdict("send-back", f"{wanted.task}/conflict/{self._branch.target[:12]}", reason)
            return self.report._replace(waits=reason, verdict=verdict)
        onto, head = self._branch.bring_up_to_date(catch_up=catch_up or bool(pull and pull.hindrance == "behind"))
        if not head:
            return self.report
        self.report = self.report._replace(pull=(pull := self._published(pull, onto)))
        if pull.head != head:
            raise Waits(words.NOT_SEEN_YET())
        return self._gates(pull, reviews)

    def _published(self, pull: Pull | None, onto: str) -> Pull:
        title, body = self._wanted.message.partition("\n")[0], self._wanted.body
        if not pull:
            return self._forge.create(self._branch.name, onto, title, body)
        changes = {"title": title, "body": body} if self._work.commit not in pull.body else {}
        changes |= {"base": onto} if pull.base != onto else {}
        if changes:
            self._forge.edit(pull, **changes)
        is_current = not changes and pull.head == self._branch.tip(self._branch.name)
        return pull if is_current else self._forge.pull(pull.number) or pull

    def _merged(self, pull: Pull) -> Report:
        repo, tip = self._branch.repo, self._branch.target
        if pull.base == self._branch.lands_on:
            if not (repo.commit_of(pull.merged_as) and repo.is_ancestor(pull.merged_as, tip)):
                raise Waits(words.NOT_FETCHED_YET())
        elif not has_change(repo, self._work, tip):
            raise Waits(words.MERGED_ELSEWHERE(base=pull.base, branch=self._branch.lands_on), needs_pm=True)
        commit = pull.merged_as if pull.base == self._branch.lands_on else tip
        is_open = self._wanted.state not in HANDED_IN or self._wanted.state is SUBMITTED
        verdict = self._verdict("merged", f"merged/{pull.number}", words.MERGED(url=pull.url)) if is_open else None
        return self.report._replace(merged_as=commit, verdict=verdict)

    def _reviewed(self, pull: Pull, reviews: list[Review]) -> Verdict | None:
        """Only a writer counts. An approval is of this very submission. A request counts once, whenever it came."""
        writers = [review for review in reviews if review.is_a_writers]
        standing = reading.standing_reviews(writers)
        last = max((each.id for each in writers if not self._verdict("reject", f"review/{each.id}", "")), default=0)
        if requests := [review for review in standing if review.verdict == "changes" and review.id > last]:
            comments = self._forge.comments(pull, [review for review in writers if review.id > last])
            reason, pushed = reading.in_words(requests, comments), self._branch.pushed_by_others()
            reason += f"\n{words.TAKE_THEM_IN(commits=' '.join(pushed))}" if pushed else ""
            return self._verdict("reject", f"review/{max(review.id for review in requests)}", reason)
        approvals = self._approvals(standing)
        if self._wanted.state is not SUBMITTED or not approvals or self._has_objections(standing):
            return None
        newest = max(approvals, key=lambda review: review.id)
        return self._verdict("approve", f"approval/{newest.id}", words.APPROVED(login=newest.login, url=pull.url))

    def _approvals(self, standing: list[Review]) -> list[Review]:
        return [each for each in standing if each.verdict == "approved" and self._branch.is_the_submission(each.commit)]

    def _has_objections(self, standing: list[Review]) -> bool:
        return any(each.verdict == "changes" and self._branch.commit_for(self._work, each.commit) for each in standing)

    def _withdrawn(self, pull: Pull, reviews: list[Review]) -> Review | None:
        """The approval that the board went by, if a person has dismissed it. A push dismisses only an older head's."""
        for each in reviews if not self._approvals(reading.standing_reviews(reviews)) else ():
            key, since = f"{self._wanted.task}/approval/{each.id}", self._wanted.unblocked
            is_gone = not each.verdict and each.commit == pull.head and self._is_handled(key, "")
            if is_gone and not (since and self._is_handled(key, since)):
                return each
        return None

    def _gates(self, pull: Pull, reviews: list[Review]) -> Report:
        if pull.base != self._branch.lands_on:
            # A check that fails here may be the fault of a task under it.
            return self.report._replace(waits=words.STACKED(base=pull.base))
        if withdrawn := self._withdrawn(pull, reviews):
            return self.report._replace(waits=words.DISMISSED(login=withdrawn.login), needs_pm=True)
        rules = self._rules(pull.base)
        report = self.report._replace(has_checks=bool(rules.checks))
        unmet = reading.unmet(rules, list(self._forge.checks(pull.head)), self._forge.is_named) if rules.checks else []
        if failed := [check for check in unmet if check.state == "failure"]:
            verdict = self._verdict("send-back", f"checks/{pull.head[:12]}", reading.failures(failed))
            report = report._replace(verdict=verdict or report.verdict)
        if unmet:
            goes_on = all(check.state in ("pending", "missing") for check in unmet) or report.verdict
            return report._replace(waits=reading.waits_for(unmet), needs_pm=not goes_on)
        approvals = sum(review.verdict == "approved" for review in reading.standing_reviews(reviews))
        hindrance = pull.hindrance or ("approvals" if approvals < rules.approvals else "")
        waits = words.HINDRANCES[hindrance](count=rules.approvals) if hindrance else ""
        return report._replace(waits=waits, needs_pm=bool(waits) and self._wanted.state is not SUBMITTED)
