"""Carrying out the policy's actions. What comes of each goes back to the policy as events."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from mdproto.errors import Busy, Problem
from mdproto.git.remote import Denied, TryAgain
from mdproto.project import task_base, trailers
from mdproto.project.actor import THE_PM
from mdproto.project.check.judging import Refused
from mdproto.project.repos import NoSuchRepo
from mdproto.project.submissions import submission
from mdproto.project.verbs.transaction import Done, MakeEdit, commit_edit
from mdproto.protocol import verbs
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import ACCEPTED, BLOCKED, WORKABLE
from mdproto.protocol.text import listed, one_line
from mdproto.protocol.vocabulary import PM
from mdproto.supervisor.board import written_outcomes
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.board.obstacles import explain
from mdproto.supervisor.landing import health
from mdproto.supervisor.landing.audit import audit
from mdproto.supervisor.landing.lander import CannotLand
from mdproto.supervisor.landing.send_back import send_back
from mdproto.supervisor.landing.steps import LandingSteps
from mdproto.supervisor.landing.together import all_submitted
from mdproto.supervisor.mode import Mode
from mdproto.supervisor.policy import actions, events
from mdproto.supervisor.policy.state import Trial
from mdproto.supervisor.pulls.requests import PullRequests
from mdproto.supervisor.records import run_records
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.runs.board_edits import BoardEdits
from mdproto.supervisor.runs.launcher import Launcher, settings_of, worktree_of
from mdproto.supervisor.runs.process import RunProcess, as_live
from mdproto.supervisor.runs.trials import commit_to_test
from mdproto.supervisor.upkeep import Upkeep
from mdproto.supervisor.worktrees.commands import suite_command
from mdproto.wording import Words, prompts, terms
from mdproto.wording import supervising as words
from mdproto.wording.submissions import OUTCOME_WRITTEN

Chore = actions.Block | actions.Land | actions.Retire | actions.SendBack | actions.Tend
_LONGEST_REASON = 1000
# Git does not always give the system's reason.
_FULL_DISK = ("No space left", "quota exceeded", "unable to write", "couldn't write", "could not write")


def _writes(action: actions.Action) -> bool:
    if isinstance(action, actions.Start):
        return not action.traits.tests_branch
    return isinstance(action, Chore | actions.LandTogether | actions.WriteOutcomes)


def _needs_on_the_board(action: actions.Action) -> tuple[str, ...]:
    """The tasks that must still be on the board for this action. One may have gone since the policy decided."""
    if isinstance(action, actions.Start):
        return () if action.traits.is_trial else action.tasks
    return (action.task,) if isinstance(action, actions.Block | actions.SendBack | actions.Tend) else ()


class Executor:
    def __init__(self, checkout: Checkout, journal: Journal, mode: Mode, wake: Callable[[], None]) -> None:
        self.checkout, self.journal = checkout, journal
        self._holder, self._branches = mode.holder, mode.branches
        self.pulls = PullRequests(checkout, journal, wake)
        self._landing = LandingSteps(
            checkout, journal, mode.branches, mode.choose_lander, mode.holder.retire, self.pulls.merge
        )
        self.upkeep = Upkeep(checkout, journal, mode.branches, self.pulls)
        self.launcher = Launcher(checkout, wake)
        self.runs: dict[str, BoardEdits] = {}
        self.begin_turn()

    def begin_turn(self) -> None:
        self._planned_on = self.checkout.files  # each start reads the checkout again, and may find the board changed
        self._expected: Sequence[actions.Action] = ()
        self._seen_to: set[str] = set()  # tasks whose landing was tried with others
        self._overtaken = False  # by another machine: the rest of this turn's writes are dropped, and planned again

    def expect(self, decided: Sequence[actions.Action]) -> None:
        """These are about to be executed. Their writes are tried together, when the first of them comes."""
        self._expected = decided

    def _together(self) -> Iterator[events.Event]:
        """Do in one push what would take several. Whatever fails here is then tried by itself, and explained there."""
        decided, self._expected = self._expected, ()
        starts = [action for action in decided if isinstance(action, actions.Start)]
        lands = [action.task for action in decided if isinstance(action, actions.Land)]
        with suppress(Problem, OSError):
            if self._holder.take_together(starts, self._planned_on):
                self._planned_on = self.checkout.files
            if lands[1:] and self.checkout.sync.pulls:
                for event in self._landing.of_task(lands[0]).land_at_once(lands):
                    self._seen_to.update([event.task] if isinstance(event, events.Landed | events.StillLanding) else ())
                    yield event

    def track(self, run: RunProcess) -> events.Started:
        self.runs[run.manifest.id] = BoardEdits(self.checkout, self.journal, run, self._holder)
        return events.Started(as_live(run.manifest))

    def execute(self, action: actions.Action) -> Iterator[events.Event]:
        if self._expected and _writes(action):
            yield from self._together()
        if (self._overtaken and _writes(action)) or (isinstance(action, actions.Land) and action.task in self._seen_to):
            return
        if gone := [task for task in _needs_on_the_board(action) if task not in self.checkout.files.board]:
            yield from (events.Deferred(task, words.LEFT_THE_BOARD()) for task in gone)
            return
        match action:
            case actions.Start():
                yield from self._start(action)
            case (
                actions.Block(task)
                | actions.Land(task)
                | actions.Retire(task)
                | actions.SendBack(task)
                | actions.Tend(task)
            ):
                try:
                    yield from self._chore(action)
                except (Problem, OSError) as obstacle:
                    yield from self._put_off(task, obstacle)
            case actions.LandTogether():
                try:
                    yield from self._landing.of_task(action.tasks[0]).land_together(action)
                except (Problem, OSError) as obstacle:
                    yield from (event for task in action.tasks for event in self._put_off(task, obstacle))
            case actions.WriteOutcomes(tasks):
                try:
                    self._write_outcomes(tasks)
                except (Problem, OSError) as obstacle:
                    yield from (event for task in tasks for event in self._put_off(task, obstacle))
            case actions.AskToLeave(run, reason):
                self._tell(run, "leave", prompts.LEAVE(reason=reason))
                manifest = self.runs[run].manifest
                leaving = words.LEAVING_ITS_TASK if manifest.traits.writes_code else words.LEAVING
                self._say("leaving", run, leaving, role=manifest.role, tasks=", ".join(manifest.tasks), why=reason)
            case actions.WarnOfTimeout(run):
                self._tell(run, "time", prompts.TIME_IS_SHORT())
            case actions.Terminate(run, ending, reason):
                process = self.runs[run].run
                if process.alive:
                    process.terminate(ending, self.journal.mask(str(reason)))
                    self._say("terminating", run, words.TERMINATING, why=reason)
            case actions.Kill(run):
                self.runs[run].run.kill()
            case actions.Say(event, message, needs_pm):
                about = {key: value for key, value in message.fields if key == "task"}
                self.journal.say(event, message, needs_pm=needs_pm, **about)

    def _put_off(self, task: str, obstacle: Exception) -> Iterator[events.Event]:
        if isinstance(obstacle, TryAgain) or self.checkout.sync.is_offline():
            self._overtaken = True
        else:
            yield events.Deferred(task, explain(obstacle))

    def _say(self, event: str, run: str, sentence: Words, **fields: object) -> None:
        manifest = self.runs[run].manifest
        say_of(self.journal, manifest, event, sentence(run=name_of(manifest), **fields))

    def _tell(self, run: str, name: str, text: str) -> None:
        with suppress(Problem, OSError):
            if run_context := self.runs[run].run_context():
                run_context.leave_notice(name, text)

    def _start(self, start: actions.Start) -> Iterator[events.Event]:
        run, commit = None, ""
        try:
            checkout = self._checkout_for(start)
            if (
                start.traits.tests_branch
                and not start.code
                and not self._audit_and_need_the_suite(checkout, start.role)
            ):
                return
            launcher = self.launcher.within(checkout)
            self._holder.take(start, self._planned_on)
            if start.traits.is_trial:
                found = commit_to_test(checkout, self.journal, launcher.stacker, start)
                if isinstance(found, Trial):
                    yield events.Tried(found)
                    return
                commit = found
            run = self._prepare(launcher, start, commit)
            launcher.spawn(run)
        except (Problem, OSError) as obstacle:
            if not (run and run.alive):
                yield from self._not_started(start, run, obstacle)
                return
        assert run
        yield self.track(run)
        manifest = run.manifest
        text = (words.STARTED_SETUP if manifest.process.phase == "setup" else words.STARTED)(run=name_of(manifest))
        if manifest.fallback:
            name = words.FALLBACK(number=manifest.fallback, runner=settings_of(self.checkout, manifest).runner_name)
            text = words.UNDER(started=text, fallback=name)
        say_of(self.journal, manifest, "started", text, runner=manifest.runner, fallback=manifest.fallback)

    def _checkout_for(self, start: actions.Start) -> Checkout:
        return self.checkout.of_task(start.tasks[0]) if start.tasks else self.checkout.within(start.repo)

    def _not_started(self, start: actions.Start, run: RunProcess | None, obstacle: Exception) -> Iterator[events.Event]:
        if run:
            run.unmark()
            if not start.traits.writes_code:
                with suppress(Problem, OSError):
                    worktree_of(self.checkout, run.manifest).remove()
        # A busy repository, a refused login or a full disk is nothing that the task should be blocked for.
        passes = isinstance(obstacle, Busy | Refused | Denied | NoSuchRepo) or any(
            sign in str(obstacle) for sign in _FULL_DISK
        )
        if start.traits.tests_branch and start.code:
            yield events.Tried(Trial(start.kind, start.code, (), why=explain(obstacle)))
        if isinstance(obstacle, CannotLand):
            # Its base was sound when it was tested, and the branch has moved since.
            checkout = self._checkout_for(start)
            code = health.code_at(checkout, target := checkout.land_on(start.role, start.tasks[0]), target)
            yield events.Tried(Trial("combination", code, start.changes, conflict=obstacle.task, why=obstacle.message))
        elif passes or start.traits.is_trial:
            yield from (event for task in start.tasks for event in self._put_off(task, obstacle))
        else:
            message = words.NOT_STARTED(
                tasks=", ".join(start.tasks) or terms.run_kind(start.kind), why=explain(obstacle)
            )
            self.journal.say("not-started", message, needs_pm=not start.tasks, role=start.role)
            yield events.CouldNotStart(start.kind, start.tasks, start.role, explain(obstacle))

    def _prepare(self, launcher: Launcher, start: actions.Start, commit: str) -> RunProcess:
        checkout = launcher.checkout
        board, changes, offer = checkout.files.board, start.changes, None
        if start.traits.writes_code:
            self._go_on_from_submission(checkout, start.tasks[0])
        elif start.traits.tests_submission:
            submitter = run_records.load(checkout.project, start.earlier[0])
            if not submitter or not (offer := submitter.edits.offer):
                raise Problem(words.RECORD_IS_GONE())
            commit = checkout.code.commit_of(offer.commit) or offer.commit
        elif start.traits.tests_parent:
            commit = self.upkeep.commit_to_test(start.tasks[0])
        elif start.target:
            commit = checkout.code.commit_of(start.target) or ""
        elif start.traits.gives_verdicts and len(start.tasks) == 1:
            work = submission.last_of(checkout.project, checkout.files, board[start.tasks[0]])
            commit = work.commit if work else ""
        elif start.traits.gives_verdicts:
            commit, changes, _ = all_submitted(
                checkout, checkout.land_on(board[start.tasks[0]].submitter, start.tasks[0])
            )
        run = launcher.prepare(
            start.kind, offer.role if offer else start.role, start.tasks, commit, changes, start.fallback
        )
        run.manifest.earlier, run.manifest.edits.offer, run.manifest.code = start.earlier, offer, start.code
        run.manifest.target = start.target
        if start.traits.gives_verdicts:
            run.manifest.reviewing = {task: len(board[task].submissions) for task in start.tasks}
        return run

    def _go_on_from_submission(self, checkout: Checkout, key: str) -> None:
        """Make the task's branch again from its submission, if it was deleted and not retired."""
        repo, task = checkout.code, checkout.files.board.get(key)
        if task and task.submissions and not repo.refs(trailers.TASK_BRANCHES + key, trailers.RETIRED_BRANCHES + key):
            work = repo.commit_of(task_base.BASES + key) and submission.last_of(checkout.project, checkout.files, task)
            if work:
                self._branches.within(checkout).restore(work)

    def _audit_and_need_the_suite(self, checkout: Checkout, role: str) -> bool:
        if role == PM and not checkout.project.repo_name:
            self._audit()
        has_passed = checkout.settings().landing != "direct" and health.is_green(checkout, checkout.land_on(role))
        return bool(suite_command(checkout.settings(role))) and not has_passed

    def _audit(self) -> None:
        try:
            audited = list(audit(self.checkout))
        except Problem as problem:
            self.journal.say("audit", words.AUDIT_FAILED(why=explain(problem)), needs_pm=True)
        else:
            faults = [terms.with_detail(task.task, task.problem) for task in audited if task.problem]
            message = "; ".join(faults[:10]) or words.AUDIT_PASSED(count=len(audited))
            ok = not any(task.is_error for task in audited)
            self.journal.say("audit", words.AUDIT(result=message), needs_pm=not ok, ok=ok)

    def _chore(self, action: Chore) -> Iterator[events.Event]:
        if isinstance(action, actions.Block):
            self._block(action)
        elif isinstance(action, actions.SendBack):
            self._send_back(action)
        elif isinstance(action, actions.Tend):
            self.upkeep.do(action.task, action.due)
        elif isinstance(action, actions.Land):
            yield from self._landing.of_task(action.task).land(action.task)
        else:
            self._landing.of_task(action.task).abandon(action.task)

    def _block(self, block: actions.Block) -> None:
        reason = one_line(self.journal.mask(str(block.reason)), _LONGEST_REASON)
        planned = self.checkout.files.board[block.task].state

        def plan(before: Snapshot) -> verbs.Edit:
            if verbs.find(before, block.task).state is not planned or planned not in (*WORKABLE, *ACCEPTED):
                raise Busy(words.CHANGED_WHILE_BLOCKING())
            return verbs.move(before, block.task, "block", BLOCKED, reason, "blocked")

        with self._holder.blocking(block.task):
            done = self._commit(plan, "block")
        message = words.BLOCKED(task=block.task, why=reason)
        self.journal.say("blocked", message, needs_pm=True, task=block.task, commit=done.commit)

    def _send_back(self, action: actions.SendBack) -> None:
        task, reason = action.task, one_line(self.journal.mask(str(action.reason or "")), _LONGEST_REASON)
        with self._holder.blocking(task):
            done = send_back(self.checkout, action, reason)
        self.checkout.look()
        event, said = ("blocked", words.BLOCKED) if action.stays_blocked else ("sent-back", words.SENT_BACK)
        message = said(task=task, why=reason or self.checkout.files.board[task].last_words or "")
        self.journal.say(event, message, needs_pm=action.stays_blocked, task=task, commit=done.commit)

    def _write_outcomes(self, tasks: tuple[str, ...]) -> None:
        plan = partial(written_outcomes.brought_in_step, self.checkout.project, keys=list(tasks))
        with self.checkout.sync.pushing("landing", tasks[0]):
            done = self._commit(plan, "outcome")
        self.checkout.look()
        if done.commit:
            self.journal.say("outcome", OUTCOME_WRITTEN(tasks=listed(tasks)), commit=done.commit)

    def _commit(self, make_edit: MakeEdit, why: str) -> Done:
        return self.checkout.write(lambda writer: commit_edit(writer, THE_PM, make_edit, [(trailers.SUPERVISOR, why)]))


def name_of(manifest: Manifest) -> str:
    """A run, as the subject of a sentence."""
    name = words.RUN_NAMES.get(manifest.kind, words.OTHER_RUN)
    return name(role=manifest.role, kind=terms.run_kind(manifest.kind), tasks=", ".join(manifest.tasks))


def say_of(journal: Journal, manifest: Manifest, event: str, text: str, needs_pm: bool = False, **more: object) -> None:
    details = {
        "run": manifest.id,
        "kind": manifest.kind,
        "role": manifest.role,
        "task": ", ".join(manifest.tasks) or None,
    }
    journal.say(event, text, needs_pm=needs_pm, **details, **more)
