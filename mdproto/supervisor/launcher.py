"""Starting a run: its worktree, its seat, its prompt and its command."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Sequence

from mdproto.errors import Problem
from mdproto.posix.children import shell_argv
from mdproto.project import forks, storage, submission
from mdproto.project.outcomes import Outcomes
from mdproto.project.seat import Seat
from mdproto.project.settings import Settings
from mdproto.protocol.facts import Run, RunKind
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.task import Task
from mdproto.runners.base import Launch
from mdproto.runners.environment import role_environment
from mdproto.runners.registry import runner
from mdproto.supervisor import landing, prompts, records, secrets
from mdproto.supervisor.copies import copied_files
from mdproto.supervisor.desk import Desk
from mdproto.supervisor.environment import reuse
from mdproto.supervisor.environment.arrangement import Arrangement
from mdproto.supervisor.mending import mend
from mdproto.supervisor.process import RunProcess
from mdproto.supervisor.records import Manifest
from mdproto.supervisor.tools import MDPROTO, with_tools
from mdproto.supervisor.workspace import WORKED, Workspace
from mdproto.wording import environments as words

SET_UP = "set-up"  # marks a worktree whose `setup` has succeeded
TORN_DOWN = "teardown"  # a folder beside the marks, once `teardown` has been started
COMMAND_KINDS = ("test", "verify")  # these run the PM's command, not an agent
_RUN_THE_CODE = ("work", "qa", *COMMAND_KINDS)


def test_command(files: Snapshot, settings: Settings, task: str | None) -> tuple[str, ...]:
    """A task's own test or, with no task, the full suite. `files` are the PM's committed ones."""
    found = files.board.get(task) if task else None
    command = ((found and found.accept) or settings.accept) if task else (settings.verify or settings.accept)
    return shell_argv(command) if command and isinstance(command, str) else tuple(command or ())


def commands_of(desk: Desk, role: str | None, task: str | None) -> dict[str, str]:
    """Digests of what a pass depends on. A record's `argv` will not do, since secrets are masked in it."""
    settings = desk.settings(role)
    commands = {"accept": test_command(desk.files, settings, task), "setup": settings.setup}
    return {name: _digest(argv) for name, argv in commands.items()}


def _digest(argv: tuple[str, ...]) -> str:
    return hashlib.sha256(ascii(argv).encode()).hexdigest()[:16]


def changed_since(desk: Desk, test: Manifest, role: str | None) -> str:
    """The setting that is no longer what this test ran with, if there is one."""
    task = next(iter(test.tasks), None)
    if not test.ran_with:
        command = test_command(desk.files, desk.settings(role), task)
        return "" if test.argv == tuple(map(secrets.Masker(known_secrets(desk)), command)) else "accept"
    return next((name for name, now in commands_of(desk, role, task).items() if test.ran_with.get(name) != now), "")


def rights_of(manifest: Manifest) -> Run:
    """A test has the rights of the work whose submission it carries."""
    kinds: dict[str, RunKind] = {"work": "work", "test": "work", "review": "review"}
    return Run(manifest.tasks, kinds.get(manifest.kind, "read-only"))


def workspace_of(desk: Desk, manifest: Manifest) -> Workspace:
    return Workspace(desk.project, manifest.tasks[0] if manifest.kind == "work" else manifest.id, manifest.worktree)


def known_secrets(desk: Desk) -> list[str]:
    """From the environment, and from the files that are copied into worktrees."""
    found = secrets.secrets_in(os.environ)
    for role in desk.files.roles.values():
        settings = desk.settings(role)
        try:
            found += secrets.secrets_in(role_environment(os.environ, settings.env)) if settings.env else []
            files = [path for path in copied_files(desk.project, settings.copy_files) if "env" in path.name.lower()]
        except Problem:
            continue
        found += [s for path in files[:20] for s in secrets.secrets_in(secrets.dotenv(storage.read_text(path) or ""))]
    return found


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
    return bool(settings.setup) and done not in ("", _digest(settings.setup))


class Launcher:
    def __init__(self, desk: Desk, wake: Callable[[], None]) -> None:
        self.desk, self.wake = desk, wake

    def prepare(self, kind: records.RunKind, role: str, tasks: Sequence[str], commit: str = "") -> RunProcess:
        """Work goes on in its task's worktree. Any other run gets one of its own, at `commit`."""
        desk, settings = self.desk, self.desk.settings(role)
        run_id = records.new_id(tasks[0] if tasks else kind)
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
            note = words.REUSED(run=records.short_id(reused))
            storage.write_text(desk.project.state_path("runs", run_id, records.SETUP_LOG), note + "\n")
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
        if anyway and not space.has(WORKED) and forks.fork_point(space.repo, task.id, tip, head) == head:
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
        return bool(landing.merged(desk.repo, work, tip)[1])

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
            manifest.argv, manifest.ran_with["setup"] = settings.setup, _digest(settings.setup)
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
            storage.write_text(run.folder / records.PROMPT, mask(prompt or self._prompt(files, manifest, space)))
            env |= self._invoke(run, settings, space, env)
        argv, manifest.argv = manifest.argv, tuple(map(mask, manifest.argv))
        run.spawn(argv, env, mask.secrets, seat.folder, settings.timeout)

    def _seat(self, manifest: Manifest, space: Workspace) -> Seat:
        run, land_on = rights_of(manifest), self.desk.land_on(manifest.role)
        folder = space.project.private_dir
        seat = Seat(folder, space.project.root, self.desk.project.root, manifest.role, manifest.id, run, land_on)
        seat.write()
        seat.clear()
        self.desk.project.state_path("runs", manifest.id, records.MANIFEST)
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
        earlier = (records.load(self.desk.project, run) for run in reversed(manifest.earlier))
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
        earlier = (records.load(self.desk.project, run) for run in manifest.earlier)
        refusals = list(dict.fromkeys(refusal for run in earlier if run for refusal in run.refusals))
        return prompts.relay(files, manifest.role, tasks[0], self.desk.history, refusals[:20], space.conflicts())
