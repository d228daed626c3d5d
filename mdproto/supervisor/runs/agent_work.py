"""What an agent's run left in its worktree."""

from __future__ import annotations

from mdproto.git import worktrees
from mdproto.git.run import GitError
from mdproto.project import storage, task_base
from mdproto.supervisor.records import run_records
from mdproto.supervisor.runs.board_edits import Admissions
from mdproto.supervisor.worktrees import oversteps
from mdproto.supervisor.worktrees.repair import mend
from mdproto.wording import worktrees as words

_LONGEST_DIFF = 2 * 1024 * 1024


def after_agent(admissions: Admissions) -> None:
    run, manifest, space, desk = admissions.run, admissions.manifest, admissions.space, admissions.desk

    def keep(name: str, text: str) -> None:
        storage.write_text(run.folder / name, admissions.journal.mask(text))

    advice, touched = None, []
    try:
        oversteps.report(admissions.journal, space, manifest, run.folder, desk.land_on(manifest.role))
        advice = mend(space, desk.layout) if manifest.kind == "work" else None
        if manifest.baseline and space.exists():
            code = space.code(desk.layout)
            patch, is_cut = worktrees.start_of_diff(desk.project.root, manifest.baseline[1], code[1], _LONGEST_DIFF)
            keep(run_records.DIFF, patch + f"{words.DIFF_IS_CUT()}\n" * is_cut)
            touched = _measure(admissions, manifest.baseline, code)
    except GitError as broken:
        if "No space left" in broken.stderr:
            raise
        manifest.block = f"its worktree, {space.path}, is broken: {broken.message}"
        touched = [".git"] * (manifest.kind != "work")
    paths = tuple(path for path in touched if not desk.layout.reads(path))
    manifest.refusals = [*admissions.conclude(paths, keep), *filter(None, [advice])]
    if manifest.question and _is_still_open(admissions):
        manifest.block = f"{manifest.role} asks: {manifest.question}"


def _measure(admissions: Admissions, before: tuple[str, str], after: tuple[str, str]) -> list[str]:
    """Note whether the run made progress, and return the paths that it is answerable for."""
    manifest, space, repo = admissions.manifest, admissions.space, admissions.space.repo
    if manifest.kind != "work":
        return [path for old, new in zip(before, after, strict=True) for path in repo.paths_between(old, new)]
    # Moving HEAD back and forth over the same files is no progress; committing them is.
    manifest.progress = after[1] != before[1] or after[1] == after[0] != before[0]
    kept, land_on = space.keep_unfinished(), admissions.desk.land_on(manifest.role)
    base = None if repo.operation() else task_base.fork_point(repo, manifest.tasks[0], land_on, kept)
    noted = repo.commit_of(task_base.BASES + manifest.tasks[0])
    if base and noted and base != noted and oversteps.holds_any(repo, oversteps.own_commits(space), noted, base):
        base = noted  # its own commits have reached `land_on`, and it still answers for them
    elif base:
        task_base.note_base(repo, manifest.tasks[0], base)  # the agent may have merged `land_on` itself
    return repo.paths_between(base, kept) if base else []


def _is_still_open(admissions: Admissions) -> bool:
    task = admissions.desk.files.board.get(admissions.manifest.tasks[0])
    return bool(task and task.question)
