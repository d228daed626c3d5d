"""What an agent's run left in its worktree."""

from __future__ import annotations

from mdproto.git import worktrees
from mdproto.git.run import GitError
from mdproto.project import storage, task_base
from mdproto.supervisor.records import run_records
from mdproto.supervisor.runs.board_edits import BoardEdits
from mdproto.supervisor.worktrees import shared_git
from mdproto.supervisor.worktrees.repair import repair
from mdproto.wording import worktrees as words

_LONGEST_DIFF = 2 * 1024 * 1024


def after_agent(edits: BoardEdits) -> None:
    run, manifest, worktree, checkout = edits.run, edits.manifest, edits.worktree, edits.checkout

    def keep(name: str, text: str) -> None:
        storage.write_text(run.folder / name, edits.journal.mask(text))

    advice, touched = None, []
    try:
        shared_git.report(edits.journal, worktree, manifest, run.folder, checkout.land_on(manifest.role))
        advice = repair(worktree, checkout.layout) if manifest.traits.writes_code else None
        if manifest.process.baseline and worktree.exists():
            code = worktree.code(checkout.layout)
            patch, is_cut = worktrees.start_of_diff(
                checkout.project.root, manifest.process.baseline[1], code[1], _LONGEST_DIFF
            )
            keep(run_records.DIFF, patch + f"{words.DIFF_IS_CUT()}\n" * is_cut)
            touched = _measure(edits, manifest.process.baseline, code)
    except GitError as broken:
        if "No space left" in broken.stderr:
            raise
        manifest.result.block = f"its worktree, {worktree.path}, is broken: {broken.message}"
        touched = [".git"] * (not manifest.traits.writes_code)
    paths = tuple(path for path in touched if not checkout.layout.reads(path))
    manifest.edits.refusals = [*edits.conclude(paths, keep), *filter(None, [advice])]
    if manifest.edits.question and _is_still_open(edits):
        manifest.result.block = f"{manifest.role} asks: {manifest.edits.question}"


def _measure(edits: BoardEdits, before: tuple[str, str], after: tuple[str, str]) -> list[str]:
    """Note whether the run made progress, and return the paths that it is answerable for."""
    manifest, worktree, repo = edits.manifest, edits.worktree, edits.worktree.repo
    if not manifest.traits.writes_code:
        return [path for old, new in zip(before, after, strict=True) for path in repo.paths_between(old, new)]
    # Moving HEAD back and forth over the same files is no progress; committing them is.
    manifest.result.progress = after[1] != before[1] or after[1] == after[0] != before[0]
    kept, land_on = worktree.keep_unfinished(), edits.checkout.land_on(manifest.role)
    base = None if repo.operation() else task_base.fork_point(repo, manifest.tasks[0], land_on, kept)
    noted = repo.commit_of(task_base.BASES + manifest.tasks[0])
    if base and noted and base != noted and shared_git.holds_any(repo, shared_git.own_commits(worktree), noted, base):
        base = noted  # its own commits have reached `land_on`, and it still answers for them
    elif base:
        task_base.note_base(repo, manifest.tasks[0], base)  # the agent may have merged `land_on` itself
    return repo.paths_between(base, kept) if base else []


def _is_still_open(edits: BoardEdits) -> bool:
    task = edits.checkout.files.board.get(edits.manifest.tasks[0])
    return bool(task and task.question)
