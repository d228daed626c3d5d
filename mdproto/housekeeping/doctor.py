"""Is this checkout fit to work in? Each check says what it found and, if that is wrong, the fix."""

from __future__ import annotations

import shlex
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from mdproto.errors import Problem
from mdproto.git import on_disk, survey
from mdproto.housekeeping.doctor_settings import check_runners, check_settings
from mdproto.housekeeping.form import findings_as_it_stands
from mdproto.housekeeping.results import Result, failed
from mdproto.project import requirements, trailers
from mdproto.project.actor import resolve
from mdproto.project.hooks import installer
from mdproto.project.project import Project
from mdproto.project.run_context import RunContext
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.project.verbs.transaction import readable_files, require_role
from mdproto.protocol.findings import errors
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import DONE
from mdproto.wording import repository as words

_LONGEST_INDEX_LOCK = 60


def examine(as_role: str | None = None) -> list[Result]:
    """Changes nothing, and runs no agent CLI."""
    results = _attempt("git", _git)
    if results[0].status == "error":
        return results
    try:
        project = Project.of_caller()
        # First, since it may be why the files cannot be read.
        results += _attempt(
            "repository", lambda: (failed("repository", fault) for fault in requirements.problems(project))
        )
        files = readable_files(project)
    except Problem as problem:
        return [*results, failed("files", problem)]
    checks: dict[str, Callable[[], Iterator[Result]]] = {
        "files": lambda: _files(project, files),
        "hook": lambda: (failed("hook", problem) for problem in installer.problems(Project(project.caller))),
        "role": lambda: _role(project, files, as_role),
        "settings": lambda: check_settings(project, files),
        "runners": lambda: check_runners(project, files),
        "worktrees": lambda: _worktrees(project, files),
        "index": lambda: _index_locks(project),
    }
    for name, check in checks.items():
        results += _attempt(name, check) or [Result(name, "ok", _ALL_WELL[name])]
    return results + _attempt("submodules", lambda: _submodules(project))


_ALL_WELL = {
    "hook": "installed",
    "settings": "valid",
    "runners": "no card has a runner, so `mdproto supervise` starts nobody",
    "worktrees": "none is stale",
    "index": "no stale lock",
}


def _attempt(name: str, check: Callable[[], Iterator[Result]]) -> list[Result]:
    try:
        return list(check())
    except Problem as problem:
        return [failed(name, problem)]


def _git() -> Iterator[Result]:
    yield Result("git", "ok", requirements.git_version())


def _files(project: Project, files: Snapshot) -> Iterator[Result]:
    found = [finding for finding in errors(findings_as_it_stands(project, files)) if finding.rule != "bad-setting"]
    if found:
        more = f" `mdproto check` lists all {len(found)} errors." if len(found) > 1 else ""
        raise Problem(found[0].headline(), found[0].fix + more)
    yield Result("files", "ok", f"{len(files.board.spans)} tasks, {len(files.cards)} cards")


def _role(project: Project, files: Snapshot, as_role: str | None) -> Iterator[Result]:
    if not (roles := resolve(project, as_role).roles):
        fix = "A person who is the PM runs `git config mdproto.role PM`. An agent sets MDPROTO_ROLE or passes `--as`."
        raise Problem("it is not known who is writing here", fix)
    yield Result("role", "ok", ", ".join(require_role(files, role) for role in roles))


def _worktrees(project: Project, files: Snapshot) -> Iterator[Result]:
    for tree in survey.linked_worktrees(project.repo.common_dir):
        run_context = RunContext.read(tree.git_dir / "mdproto")
        on_a_task_branch = bool(tree.branch and tree.branch.startswith(trailers.TASK_BRANCHES))
        if not (run_context or on_a_task_branch) or (
            run_context and (run_context.home / ".mdproto/live" / f"{run_context.run_id}.json").exists()
        ):
            continue
        # A review or a test has a worktree for the length of its run; a task, until it lands.
        own = run_context.run.tasks if run_context and run_context.run.rights == "work" else ()
        tasks = [tree.branch.removeprefix(trailers.TASK_BRANCHES)] if tree.branch and on_a_task_branch else own
        name = ", ".join(tasks) or f"the run {run_context and run_context.run_id}"
        remove = f"git worktree remove --force {shlex.quote(str(tree.path))}"
        if not tree.path.is_dir():
            fix = f"Run `{remove}`. Its commits stay on its branch."
            yield Result("worktrees", "error", f"the worktree of {name} is gone: {tree.path}", fix)
        elif all(_is_over(project, files, task) for task in tasks):
            fix = f"Save anything that you want from it, then run `{remove}`."
            yield Result("worktrees", "error", f"{name} is over, but still has a worktree", fix)


def _is_over(project: Project, files: Snapshot, task_id: str) -> bool:
    task = files.board.get(task_id)
    if not task or task.state is not DONE:
        return not task
    return bool(Outcomes(project, files, save=False).of_tasks([task])[task.id].public)


def _submodules(project: Project) -> Iterator[Result]:
    for path in on_disk.submodules_behind(project.repo):
        fix = words.UPDATE_THE_SUBMODULE(quoted=shlex.quote(path), root=project.root)
        yield Result("submodules", "warning", words.SUBMODULE_BEHIND(path=path), fix)


def _index_locks(project: Project) -> Iterator[Result]:
    common = project.repo.common_dir
    for lock in [*common.glob("index.lock"), *common.glob("worktrees/*/index.lock")]:
        if (age := _age(lock)) > _LONGEST_INDEX_LOCK:
            fix = f"If no git command is open (an editor for a commit message?), run `rm {shlex.quote(str(lock))}`."
            yield Result("index", "error", f"{lock} has locked git's index for {age // 60:.0f} min", fix)
        else:
            yield Result("index", "warning", f"{lock} is new: git may be at work", "Run `mdproto doctor` in a minute.")


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0
