"""Starting a run: its worktree, its seat, its prompt and its command."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable, Sequence

from mdproto.errors import Problem
from mdproto.posix.children import shell_argv
from mdproto.project import storage, task_base
from mdproto.project.run_context import Seat
from mdproto.project.settings import Settings
from mdproto.project.submissions import submission
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.protocol.facts import Run, RunKind
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.runners.base import Launch
from mdproto.runners.environment import role_environment
from mdproto.runners.registry import runner
from mdproto.supervisor.board.checkout import Desk
from mdproto.supervisor.landing import direct
from mdproto.supervisor.records import run_records, secrets
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.runs import prompts, reuse
from mdproto.supervisor.runs.arrangement import Arrangement
from mdproto.supervisor.runs.process import RunProcess
from mdproto.supervisor.runs.tools import MDPROTO, with_tools
from mdproto.supervisor.worktrees.commands import commands_of, digest, known_secrets, test_command
from mdproto.supervisor.worktrees.copies import copied_files
from mdproto.supervisor.worktrees.repair import mend
from mdproto.supervisor.worktrees.worktree import WORKED, Workspace
from mdproto.wording import environments as words

SET_UP = "set-up"  # marks a worktree whose `setup` has succeeded
TORN_DOWN = "teardown"  # a folder beside the marks, once `teardown` has been started
COMMAND_KINDS = ("test", "verify")  # these run the PM's command, not an agent
_RUN_THE_CODE = ("work", "qa", *COMMAND_KINDS)


def rights_of(manifest: Manifest) -> Run:
    """A test has the rights of the work whose submission it carries."""
    kinds: dict[str, RunKind] = {"work": "work", "test": "work", "review": "review"}
    return Run(manifest.tasks, kinds.get(manifest.kind, "read-only"))


def workspace_of(desk: Desk, manifest: Manifest) -> Workspace:
    return Workspace(desk.project, manifest.tasks[0] if manifest.kind == "work" else manifest.id, manifest.worktree)


def launch_problem(desk: Desk, role: str) -> Problem | None:
    """What would make every launch of this role fail, found before a task is claimed for it."""
    settings = desk.settings(role)
    try:
        environ = role_environment(os.environ, settings.env)
        copied_files(desk.project, settings.copy_files)
    except Problem as problem:
        return problem
    program = runner(settings.runner or "command").program(settings)
    # A relative path is run from the worktree, where `setup` may yet make it.
    relative = "/" in program and not os.path.isabs(program)
    if not (relative and settings.setup):
        path = os.path.join(desk.project.root, program) if relative else program
        if not shutil.which(path, path=environ.get("PATH")):
            return Problem(f"{program} is not installed, or is not executable", "Install it, or correct the card.")
    if settings.land_on and not desk.repo.commit_of(desk.land_on(role)):
        return Problem(
            f"`land_on` names {settings.land_on}, which is not a branch", f"Run `git branch {settings.land_on}`."
        )
    return None


def run_environment(desk: Desk, manifest: Manifest, space: Workspace) -> tuple[dict[str, str], secrets.Masker]:
    """The variables of each of a run's commands, and what to hide in their output."""
    settings = desk.settings(manifest.role)
    env = Arrangement(space, settings).variables(role_environment(os.environ, settings.env))
    env |= {"MDPROTO_ROLE": manifest.role, "MDPROTO_TASK": ",".join(manifest.tasks), "MDPROTO_RUN": manifest.id}
    env = with_tools(desk.project, manifest, env | {"PWD": str(space.path)})
    return env, secrets.Masker([*known_secrets(desk), *secrets.secrets_in(env)])


def _needs_setup(space: Workspace, settings: Settings) -> bool:
    """The mark holds a digest of the command, unless an earlier release made it."""
    done = storage.read_text(space.project.private_dir / SET_UP)
    return bool(settings.setup) and done not in ("", digest(settings.setup))


class Launcher:
    def __init__(self, desk: Desk, wake: Callable[[], None]) -> None:
        self.desk, self.wake = desk, wake

    def prepare(self, kind: run_records.RunKind, role: str, tasks: Sequence[str], commit: str = "") -> RunProcess:
        """Work goes on in its task's worktree. Any other run gets one of its own, at `commit`."""
        desk, settings = self.desk, self.desk.settings(role)
        run_id = run_records.new_id(tasks[0] if tasks else kind)
        shelf, claim = (reuse.claim(desk.project, settings) if kind in COMMAND_KINDS else None) or (None, None)
        space = Workspace(desk.project, tasks[0] if kind == "work" else run_id, shelf.worktree if shelf else None)
        tip = desk.repo.commit_of(desk.land_on(role))
        if not tip:
            raise Problem(f"{desk.land_on(role)} does not exist", "Correct `land_on`, or make that branch.")
        if kind == "work":
            if was_there := space.exists() and space.has("made"):
                mend(space, desk.layout)
            space.open(tip, settings.copy_files)
            # The PM mends a failed setup on `land_on` or in `copy`.
            setup_failed = bool(was_there and _needs_setup(space, settings))
            self._catch_up(space, tip, setup_failed)
            if setup_failed:
                space.furnish_again(settings.copy_files)
        else:
            commit = commit or tip
            space.open_scratch(commit, settings.copy_files)
        if reused := shelf and shelf.take_down(space, settings, commit):
            note = words.REUSED(run=run_records.short_id(reused))
            storage.write_text(desk.project.state_path("runs", run_id, run_records.SETUP_LOG), note + "\n")
        manifest = Manifest(
            id=run_id,
            kind=kind,
            role=role,
            tasks=tuple(tasks),
            runner="command" if kind in COMMAND_KINDS else settings.runner or "command",
            worktree=space.path,
            phase="setup" if not reused and _needs_setup(space, settings) else "main",
            started=time.time(),
            started_awake=time.monotonic(),
            commit=commit or tip,
        )
        run = RunProcess(desk.project, manifest, self.wake)
        run.claim = claim
        return run

    def after_setup(self, run: RunProcess) -> None:
        """It has succeeded. Safe to repeat."""
        manifest, space = run.manifest, workspace_of(self.desk, run.manifest)
        if shelf := reuse.Shelf.of(space):
            shelf.note(space, manifest)
        storage.write_text(space.project.private_dir / SET_UP, manifest.ran_with.get("setup", ""))

    def _catch_up(self, space: Workspace, tip: str, anyway: bool) -> None:
        """Merge `land_on` in, if submitted work conflicts with it or a dependency has landed since the start."""
        task, head, layout = self.desk.files.board.get(space.name), space.repo.head(), self.desk.layout
        if not task or not head or head == tip or space.repo.operation():
            return
        if anyway and not space.has(WORKED) and task_base.fork_point(space.repo, task.id, tip, head) == head:
            space.start_again(tip)
            return
        if anyway or self._lacks_a_dependency(task, head) or (task.submissions and self._conflicts(task, head, tip)):
            merged = space.merge(tip)
            if space.repo.operation() and all(map(layout.holds, space.conflicts())):
                space.refresh(self.desk.for_agents())
                space.finish_merge(merged)

    def _lacks_a_dependency(self, task: Task, head: str) -> bool:
        desk = self.desk
        outcomes = Outcomes(desk.project, desk.files).of_tasks(map(desk.files.board.get, task.after)).values()
        return any(
            one.kind == "landed" and one.commit and not desk.repo.is_ancestor(one.commit, head) for one in outcomes
        )

    def _conflicts(self, task: Task, head: str, tip: str) -> bool:
        desk = self.desk
        work = submission.of_commit(desk.project, desk.files, task.id, head, task.submitter, in_a_run=True, target=tip)
        return bool(direct.merged(desk.repo, work, tip)[1])

    def spawn(self, run: RunProcess, prompt: str | None = None) -> None:
        """Start the run's current phase. A work or review run writes its own prompt."""
        desk, manifest = self.desk, run.manifest
        settings, space = desk.settings(manifest.role), workspace_of(desk, manifest)
        if manifest.phase == "main":
            obstacle = Arrangement(space, settings).make_ready()
            manifest.block = obstacle if manifest.kind in _RUN_THE_CODE else ""
        env, mask = run_environment(desk, manifest, space)
        seat = self._seat(manifest, space)
        shutil.rmtree(space.project.private_dir / TORN_DOWN, ignore_errors=True)
        if manifest.kind in COMMAND_KINDS:
            now = commands_of(desk, manifest.role, next(iter(manifest.tasks), None))
            # `setup` counts as it was in the first phase.
            manifest.ran_with = now | {"setup": manifest.ran_with.get("setup", now["setup"])}
        if manifest.phase == "setup":
            manifest.argv, manifest.ran_with["setup"] = settings.setup, digest(settings.setup)
            if shelf := reuse.Shelf.of(space):
                env |= shelf.watch(space, settings)
        elif manifest.kind in COMMAND_KINDS:
            manifest.argv = test_command(desk.files, settings, next(iter(manifest.tasks), None)) or shell_argv(":")
        else:
            files = desk.for_agents()
            space.mark(WORKED)
            space.refresh(files)
            seat.start_from(files.files)
            manifest.baseline = space.code(files.layout)
            storage.write_text(run.folder / run_records.PROMPT, mask(prompt or self._prompt(files, manifest, space)))
            env |= self._invoke(run, settings, space, env)
        argv, manifest.argv = manifest.argv, tuple(map(mask, manifest.argv))
        run.spawn(argv, env, mask.secrets, seat.folder, settings.timeout)

    def _seat(self, manifest: Manifest, space: Workspace) -> Seat:
        run, land_on = rights_of(manifest), self.desk.land_on(manifest.role)
        folder = space.project.private_dir
        seat = Seat(folder, space.project.root, self.desk.project.root, manifest.role, manifest.id, run, land_on)
        seat.write()
        seat.clear()
        self.desk.project.state_path("runs", manifest.id, run_records.MANIFEST)
        return seat

    def _invoke(self, run: RunProcess, settings: Settings, space: Workspace, env: dict[str, str]) -> dict[str, str]:
        manifest = run.manifest
        manifest.resumed = self._conversation(manifest).totals if settings.resume else None
        launch = Launch(
            settings,
            space.path,
            space.repo.git_dir,
            space.repo.common_dir,
            run.folder,
            env,
            prompts.red_lines(self.desk.files, manifest.role, manifest.tasks, manifest.kind),
            MDPROTO,
            session=manifest.resumed.session if manifest.resumed else None,
            # A reviewer runs verbs and QA runs tests, so those two are judged afterwards by what they changed.
            read_only=manifest.kind in ("plan", "breakdown"),
        )
        invocation = runner(manifest.runner).invocation(launch)
        manifest.argv, manifest.interrupt_first = invocation.argv, invocation.interrupt_first
        # The agent's CLI may be installed in the PM's checkout, in a folder that is off the run's PATH.
        program = manifest.argv[0]
        if os.sep not in program and not shutil.which(program, path=env.get("PATH")):
            usual = role_environment(os.environ, settings.env).get("PATH")
            manifest.argv = shutil.which(program, path=usual) or program, *manifest.argv[1:]
        return dict(invocation.env)

    def _conversation(self, manifest: Manifest) -> Manifest:
        """The run whose conversation this one can continue, or else itself."""
        earlier = (run_records.load(self.desk.project, run) for run in reversed(manifest.earlier))
        last = next((run for run in earlier if run and run.kind == "work"), None)
        if not last or (last.role, last.runner) != (manifest.role, manifest.runner) or not last.totals:
            return manifest
        return last if last.totals.session and last.totals.kind != "out-of-context" else manifest

    def _prompt(self, files: Snapshot, manifest: Manifest, space: Workspace) -> str:
        tasks = [files.board[key] for key in manifest.tasks if key in files.board]
        if not tasks:
            raise Problem(f"{manifest.tasks[0]} has left the board")
        if manifest.kind == "review":
            return prompts.review(files, tasks)
        earlier = (run_records.load(self.desk.project, run) for run in manifest.earlier)
        refusals = list(dict.fromkeys(refusal for run in earlier if run for refusal in run.refusals))
        return prompts.relay(files, manifest.role, tasks[0], self.desk.history, refusals[:20], space.conflicts())
