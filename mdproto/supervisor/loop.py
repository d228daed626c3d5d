"""The supervisor's loop: look, tell the policy, do what it says, sleep."""

from __future__ import annotations

import os
import queue
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from mdproto.errors import Busy, Problem
from mdproto.git import batch
from mdproto.git.remote import TryAgain
from mdproto.posix.children import STOP_SIGNALS
from mdproto.project.repos import NoSuchRepo
from mdproto.project.watcher import Watcher, project_folders
from mdproto.protocol.states import SUBMITTED, WORKABLE
from mdproto.supervisor.activity import Activity
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.board.obstacles import explain
from mdproto.supervisor.board.saves import SaveCommitter
from mdproto.supervisor.executor import Executor, name_of, say_of
from mdproto.supervisor.mode import Mode, local
from mdproto.supervisor.observer import Observer
from mdproto.supervisor.policy import actions, events, stopping
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.policy.step import step
from mdproto.supervisor.policy.world import Now, Options
from mdproto.supervisor.records import run_records, saved_counters, steps, unreadable
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.records.secrets import Masker
from mdproto.supervisor.runs import reuse, teardown, unstarted
from mdproto.supervisor.runs.billing import Billing
from mdproto.supervisor.runs.board_edits import BoardEdits
from mdproto.supervisor.runs.finish import conclude
from mdproto.supervisor.runs.process import RunProcess, now, tick_of
from mdproto.supervisor.runs.together import admit_together
from mdproto.supervisor.sources import Sources
from mdproto.supervisor.worktrees.commands import known_secrets
from mdproto.wording import supervising as words
from mdproto.wording import terms

RESCAN = 15.0  # an event can be lost, so the files are read now and then without one
_LISTEN = 0.5
_RETRY = 1.0
_PRUNE = 3600.0
_LAST_PUSHES = 5.0  # how long a supervisor that was told to stop goes on trying the network
_TO_BE_TESTED = (*WORKABLE, SUBMITTED)


class Supervisor:
    def __init__(
        self,
        checkout: Checkout,
        journal: Journal,
        options: Options,
        mode: Mode | None = None,
        *,
        poll: float | None = None,
    ) -> None:
        mode = mode or local(checkout, journal)
        self._holder, self._fleet = mode.holder, mode.fleet
        self.checkout, self.journal, self.project = checkout, journal, checkout.project
        self.state = PolicyState(options, memory=saved_counters.load(checkout.project))
        self.activity = Activity(self.project, journal, mode.fleet)
        self._wakes: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._watcher = Watcher(self.wake, poll=poll)
        self._observer = Observer(checkout, mode)
        self._saves = SaveCommitter(checkout, journal)
        self._executor = Executor(checkout, journal, mode, self.wake)
        self._sources = Sources(checkout, journal, options, self.wake)
        self._billing = Billing(checkout, journal)
        self._saved_memory = self.state.memory
        self._accounted: list[RunProcess] = []  # ended runs, to be marked as closed once the counters are saved
        self._stop_with: int | None = None
        self._stopped_at: float | None = None
        self._has_more_to_push = self._has_more_to_adopt = False
        self._look_at = self._prune_at = 0.0
        self._next_wake: float | None = None
        self._at_rest: tuple[PolicyState, events.Tick, str] | None = None  # the last input that left nothing to do
        self._cache_is_clear = False
        self._troubles: dict[str, str] = {}

    def wake(self) -> None:
        self._wakes.put(None)

    def stop(self, exit_code: int) -> None:
        """Ask the loop to exit. Safe in a signal handler, and from another thread."""
        self._stop_with = exit_code
        self.wake()

    @contextmanager
    def stopped_by_signals(self) -> Iterator[None]:
        def stop(number: int, _: object) -> None:
            self.stop(STOP_SIGNALS[signal.Signals(number)])

        before = {number: signal.signal(number, stop) for number in STOP_SIGNALS}
        yield
        for number, handler in before.items():
            signal.signal(number, handler)

    def run(self) -> int:
        with self._fleet.joined(self.wake, self._is_urgent), self._executor.pulls.followed(self.state.options):
            return self._run()

    def _is_urgent(self) -> bool:
        """Whether a stop signal or a run's deadline needs the loop, while that waits for the network."""
        if self._stop_with is not None:
            self._stopped_at = self._stopped_at or time.monotonic()
            if self.state.shutdown is None or time.monotonic() > self._stopped_at + _LAST_PUSHES:
                return True
        state, running = self.state, [tracked.run for tracked in list(self._executor.runs.values())]
        live = [state.live[run.manifest.id] for run in running if run.manifest.id in state.live and run.alive]
        if not live:
            return False
        tick = self._tick()
        due = (action for run in live for action in stopping.watch(state, run, tick, now())[1])
        has_to_stop = any(isinstance(action, actions.Terminate | actions.Kill) for action in due)
        return has_to_stop or self._fleet.has_new_signal()

    def _run(self) -> int:
        self.journal.mask = Masker(known_secrets(self.checkout))
        unreadable.listen(lambda message: self.journal.say("warning", message, needs_pm=True))
        teardown.is_stopping = lambda: self._stop_with is not None
        try:
            self._look()
            self._adopt()
            name = self.checkout.branch.removeprefix("refs/heads/")
            self._announce("supervising", words.SUPERVISING(branch=name, root=self.project.root), pid=os.getpid())
            while (code := self._turn()) is None:
                self._sleep()
        finally:
            self._watcher.close()
            self._sources.close()
        self._announce("exit", words.STOPPED(), code=code)
        return code

    def _announce(self, event: str, message: str, **details: int) -> None:
        if not self.state.options.lands_only:
            self.journal.say(event, message, needs_pm=False, **details)

    def _adopt(self) -> None:
        """A run in a repository that is not there is left until that is back."""
        self._has_more_to_adopt = False
        for run in RunProcess.unfinished(self.project, self.wake):
            is_known = run.manifest.id in self._executor.runs or any(
                r.manifest.id == run.manifest.id for r in self._accounted
            )
            if run.manifest.supervised and (run.manifest.code or not self.state.options.lands_only) and not is_known:
                try:
                    started = self._executor.track(run)
                except NoSuchRepo:
                    self._has_more_to_adopt = True
                    continue
                steps.record_state(run.folder, self.state, self.journal.mask)
                self._feed(started)
                if run.alive:
                    run.follow()
                    say_of(self.journal, run.manifest, "adopted", words.ADOPTED(run=name_of(run.manifest)))

    def _turn(self) -> int | None:
        if self._stop_with is not None and self.state.shutdown is None:
            self._feed(events.Shutdown(self._stop_with))
        runs = list(self._executor.runs.values())
        for tracked in runs:
            self._attempt("listen", tracked.run.listen)
            self._billing.watch(tracked.run)
        if time.monotonic() >= self._look_at:
            self._look_at = time.monotonic() + RESCAN
            self._attempt("watch", self._watch)
            self._attempt("look", self._read_checkout)
            if self.state.options.lands_only:
                self.checkout.due = None
            else:
                self._attempt("save", self._saves.settle)
            if runs and self.checkout.sync.pulls and not self.checkout.hold:
                admit_together(self.checkout, self._holder, runs)
            for tracked in runs:
                self._attempt(tracked.manifest.id, lambda tracked=tracked: self._attend(tracked))  # type: ignore[misc]
            self._attempt("forge", self._executor.pulls.write_verdicts)
            self._attempt("world", self._look)
            if self._has_more_to_adopt:
                self._adopt()
            if self.checkout.due is not None:
                self._look_soon(self.checkout.due - time.monotonic() if not self.checkout.hold else _RETRY * 2)
            if self.checkout.hold:
                self._look_soon(_RETRY * 2)
        code = self._decide()
        self._attempt("memory", self._remember)
        self._attempt("prune", self._prune)
        self._attempt("environments", self._clear_cached_environments)
        self.activity.publish(self.state, (tracked.run for tracked in self._executor.runs.values()))
        return code

    def _attempt(self, name: str, action: Callable[[], None]) -> None:
        """Run `action`. An error such as a full disk is reported once, and the action is tried again soon."""
        try:
            action()
        except (Problem, OSError) as trouble:
            offline = self.checkout.sync.is_offline()
            if isinstance(trouble, TryAgain) or (offline and isinstance(trouble, Problem)):
                self._has_more_to_push = not offline
                self._troubles.pop(name, None)
                self._look_soon(0.05)  # the next look sees the new board, or holds everything
                return
            if self._troubles.get(name) != explain(trouble):
                message = explain(trouble)
                if run := self._executor.runs.get(name):
                    message = words.WAITS(
                        task=", ".join(run.manifest.tasks) or terms.run_kind(run.manifest.kind), why=message
                    )
                self.journal.say("waiting", message, needs_pm=not isinstance(trouble, Busy))
            self._troubles[name] = explain(trouble)
            self._look_soon(_RETRY)
        else:
            self._troubles.pop(name, None)

    def _look_soon(self, seconds: float) -> None:
        self._look_at = min(self._look_at, time.monotonic() + seconds)

    def _watch(self) -> None:
        agents = (t.manifest for t in self._executor.runs.values() if t.manifest.traits.writes_code)
        copies = [manifest.worktree / self.checkout.layout.team_dir for manifest in agents]
        self._watcher.watch([*project_folders(self.project, self.checkout.layout), *copies])

    def _read_checkout(self) -> None:
        self._has_more_to_push = False
        self._fleet.pull()

    def _look(self) -> None:
        world = self._executor.pulls.restrict(self._executor.upkeep.restrict(self._observer.world()))
        world = self._sources.restrict(world)
        if world != self.state.world:
            if world.roles != self.state.world.roles:
                self.journal.mask = Masker(known_secrets(self.checkout))
            self._feed(events.Saw.between(self.state.world, world))
        problem = self.checkout.role_settings.problem
        if problem and self._troubles.get("settings") != problem:
            self.journal.say("finding", problem, needs_pm=True)
        self._troubles["settings"] = problem
        self._fleet.report()

    def _attend(self, tracked: BoardEdits) -> None:
        run, manifest = tracked.run, tracked.manifest
        live = self.state.live[manifest.id]
        if run.alive:
            if manifest.process.baseline:
                tracked.exchange()
            if manifest.traits.writes_code and (manifest.edits.offer or manifest.edits.question) and not live.offered:
                self._feed(events.Offered(manifest.id))
            return
        run.sweep()
        if manifest.process.phase == "setup" and run.exit()[0] == 0 and tracked.worktree.exists() and not live.exited:
            self._executor.launcher.within(tracked.checkout).after_setup(run)
            if not (live.leaving or live.ending or self.state.shutdown is not None) and self._start_main(tracked):
                return
        if not live.exited:
            self._feed(events.Exited(manifest.id))
        if not self.checkout.hold:
            self._end(tracked)

    def _start_main(self, tracked: BoardEdits) -> bool:
        tracked.manifest.process.phase = "main"
        try:
            self._executor.launcher.within(tracked.checkout).spawn(tracked.run)
        except (Problem, OSError) as obstacle:
            tracked.manifest.process.ending = "timed-out", words.SETUP_THEN_FAILED(why=explain(obstacle))
        return tracked.run.alive

    def _end(self, tracked: BoardEdits) -> None:
        ended, manifest = conclude(tracked), tracked.manifest
        self._look()
        self._feed(ended)
        del self._executor.runs[manifest.id]
        self._troubles.pop(manifest.id, None)
        self._accounted.append(tracked.run)
        for refusal in () if manifest.traits.tests_branch or manifest.traits.is_trial else manifest.edits.refusals:
            refused = words.SUBMISSION_REFUSED if manifest.traits.tests_submission else words.REFUSED
            text = refused(run=name_of(manifest), tasks=", ".join(manifest.tasks), why=refusal[:1000])
            say_of(self.journal, manifest, "refused", text)
        outcome = manifest.result.outcome or ended.outcome
        text = (words.ENDED_WITH_DETAIL if outcome.detail else words.ENDED)(
            run=name_of(manifest), outcome=terms.ending(outcome.kind), detail=outcome.detail[:300]
        )
        failed_suite = manifest.traits.tests_branch and outcome.kind == "failed"
        spent = {"cost": outcome.cost, "tokens": outcome.tokens, "reset_at": outcome.reset_at}
        say_of(
            self.journal, manifest, "ended", text, failed_suite, outcome=outcome.kind, progress=ended.progress, **spent
        )

    def _tick(self) -> events.Tick:
        tick = tick_of([tracked.run for tracked in self._executor.runs.values()])
        return replace(tick, unleased=self._holder.lost(self.state.live.values()))

    def _decide(self) -> int | None:
        """Returns the exit code, once it is time to exit."""
        self._executor.begin_turn()
        self._attempt("tidy", self._tidy)
        code = self._ask_the_policy()
        is_unfinished = self._has_more_to_push or (self.state.shutdown is None and self._executor.pulls.is_busy)
        if is_unfinished and code is not None and not self._is_urgent():
            code, self._next_wake = None, None
        self._fleet.keep(self.state if code is None else replace(self.state, shutdown=code))
        if code is None or self.state.shutdown is not None:
            return code
        if (code := self._fleet.exit_code(code, self._refresh)) is None:
            self._look_soon(0)
            self._fleet.keep(self.state)
        return code

    def _tidy(self) -> None:
        for event in self._fleet.tidy(self.state):
            self._feed(event)

    def _refresh(self, fetch: Callable[[], None]) -> PolicyState:
        self._attempt("fetch", fetch)
        self._attempt("world", self._look)
        return self.state

    def _ask_the_policy(self) -> int | None:
        tick, before, moment, code = self._tick(), self.state, now(), None
        if self._at_rest == (before, tick, moment.day):
            return None  # to plan a large board again on each rescan would be most of an idle supervisor's work
        decided = self._feed(tick, moment)
        resting = decided == [actions.Sleep(None)] and not before.live
        self._at_rest = (self.state, tick, moment.day) if resting else None
        since: list[tuple[events.Event, list[actions.Action]]] = [(tick, decided)]
        self._executor.expect(decided)
        for action in decided:
            if isinstance(action, actions.Exit):
                code = action.code
            elif isinstance(action, actions.Sleep):
                self._next_wake = None if action.seconds is None else time.monotonic() + action.seconds
                if action.seconds == 0:
                    self._look_soon(0)
            for event in self._executor.execute(action):
                if isinstance(event, events.Started):
                    # A run's record starts with the decision that started it.
                    folder = run_records.folder(self.project, event.run.id)
                    steps.record_state(folder, before, self.journal.mask)
                    for earlier, its_actions in since:
                        steps.record_step([folder], earlier, moment, its_actions, self.journal.mask)
                since.append((event, self._feed(event, moment)))
                if isinstance(event, events.Landed):
                    self._attempt("memory", self._remember)
        return code

    def _feed(self, event: events.Event, moment: Now | None = None) -> list[actions.Action]:
        before, moment = self.state, moment or now()
        self.state, decided = step(before, event, moment)
        if not isinstance(event, events.Tick) or self.state != before or len(decided) > 1:
            folders = [run_records.folder(self.project, run) for run in {*before.live, *self.state.live}]
            steps.record_step(folders, event, moment, decided, self.journal.mask)
        return decided

    def _remember(self) -> None:
        if self.state.memory != self._saved_memory:
            saved_counters.save(self.project, self.state.memory)
            self._saved_memory = self.state.memory
        while self._accounted:
            self._accounted.pop().unmark()

    def _prune(self) -> None:
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + _PRUNE
            counters = self.state.memory.counters.values()
            needed = {*self.state.live, *(run for c in counters for run in (*c.unread, c.offer))}
            run_records.prune(self.project, self.checkout.settings().log_retention_days, needed)
            for each in self.checkout.everywhere():
                reuse.clear_away(each.project, only_old=True)
            unstarted.clear_away(self.project)

    def _clear_cached_environments(self) -> None:
        """Delete the environments that were kept for tests, once no task is left that could be tested."""
        state = self.state
        tasks = state.world.tasks.values()
        if state.live or state.memory.unverified or any(t.has_branch or t.state in _TO_BE_TESTED for t in tasks):
            self._cache_is_clear = False
        elif not self._cache_is_clear:
            for each in self.checkout.everywhere():
                reuse.clear_away(each.project, only_old=False)
            self._cache_is_clear = True

    def _sleep(self) -> None:
        alarms = [self._look_at, self._next_wake, time.monotonic() + _LISTEN if self._executor.runs else None]
        if not self._executor.runs and self._look_at > time.monotonic():
            batch.rest()
        with suppress(queue.Empty):
            self._wakes.get(timeout=max(0, min(alarm for alarm in alarms if alarm is not None) - time.monotonic()))
            self._look_at = 0
            while True:
                self._wakes.get_nowait()
