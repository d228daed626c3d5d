"""Closing a run's record once its processes are gone."""

from __future__ import annotations

import time
from dataclasses import replace

from mdproto.git import log, worktrees
from mdproto.git.run import GitError
from mdproto.project import forks, storage, trailers
from mdproto.protocol.outcome import Outcome
from mdproto.protocol.text import one_line
from mdproto.supervisor import records
from mdproto.supervisor.admissions import Admissions
from mdproto.supervisor.launcher import COMMAND_KINDS, test_command
from mdproto.supervisor.mending import mend
from mdproto.supervisor.policy.events import Ended
from mdproto.supervisor.process import RunProcess
from mdproto.supervisor.records import Manifest

_NOT_A_COMMAND = (126, 127)


def outcome_of(run: RunProcess) -> Outcome:
    """With the totals of the whole conversation, where the CLI counts that way."""
    code, error = run.exit()
    ending, why = run.manifest.ending or ("", "")
    run.listen()
    if error:
        return Outcome("fatal", error)
    if code is None and run.never_began():
        return Outcome("stopped", "the supervisor ended before the run began")
    if code is None and not storage.read_text(run.folder / "keeper.pid"):
        return Outcome("failed", "the run could not begin: is the disk full, or mdproto being reinstalled?")
    if not ending and run.expired():
        ending, why = "timed-out", "it ran past its timeout while no supervisor was there"
    outcome = run.reader.outcome(None if ending else code)
    if ending == "hopeless" or outcome.kind in ("usage-limit", "fatal"):
        return outcome
    if ending:
        return replace(outcome, kind="stopped" if ending == "stopped" else "timed-out", detail=why)
    return outcome


def conclude(admissions: Admissions) -> Ended:
    """Safe to repeat: if it raises, or the supervisor dies in it, it is called again."""
    run, manifest = admissions.run, admissions.manifest
    if manifest.ended is None:
        totals = _carried_over(outcome_of(run), manifest.resumed)
        outcome = _own_share(totals, manifest.resumed)
        if manifest.phase == "setup":
            outcome = _after_setup(run, outcome)
        elif manifest.kind in COMMAND_KINDS:
            outcome = _after_command(admissions, outcome)
        else:
            _after_agent(admissions)
        mask = admissions.journal.mask
        manifest.outcome, manifest.totals = replace(outcome, detail=mask(outcome.detail)), replace(totals, detail="")
        manifest.refusals = list(map(mask, manifest.refusals))
        manifest.exit_code, ended = run.exit()[0], time.time()
        storage.write_text(run.folder / records.SUMMARY, _summary(manifest, ended, mask(run.reader.answer)))
        records.save(run.project, manifest.model_copy(update={"ended": ended}))
        manifest.ended = ended
    if manifest.kind != "work":
        admissions.space.remove()
    assert manifest.outcome
    offered = manifest.kind == "work" and manifest.offer is not None
    outcome = manifest.outcome
    if manifest.refusals and not outcome.detail:
        outcome = replace(outcome, detail=manifest.refusals[0].partition("\n")[0])
    return Ended(manifest.id, outcome, manifest.progress, offered, manifest.block)


def _carried_over(totals: Outcome, earlier: Outcome | None) -> Outcome:
    """A run that reports nothing has not reset its conversation's totals."""
    if not (earlier and earlier.cumulative and earlier.session == totals.session):
        return totals
    tokens = max(totals.tokens or 0, earlier.tokens or 0) or None
    return replace(totals, tokens=tokens, cost=totals.cost or earlier.cost, cumulative=True)


def _own_share(totals: Outcome, earlier: Outcome | None) -> Outcome:
    if not (totals.cumulative and earlier and earlier.session == totals.session):
        return totals
    tokens = totals.tokens and max(0, totals.tokens - (earlier.tokens or 0))
    return replace(totals, tokens=tokens, cost=totals.cost and max(0, totals.cost - (earlier.cost or 0)))


def _after_setup(run: RunProcess, outcome: Outcome) -> Outcome:
    code, error = run.exit()
    if outcome.kind == "stopped" or code == 0:
        return Outcome("stopped", outcome.detail)
    why = outcome.detail if outcome.kind == "timed-out" else error or f"exit {code}"
    run.manifest.block = f"setup failed ({why}): {records.tail(run.folder / records.SETUP_LOG, 600)}"
    return Outcome("failed", run.manifest.block)


def _after_command(admissions: Admissions, outcome: Outcome) -> Outcome:
    run, manifest = admissions.run, admissions.manifest
    if outcome.kind == "stopped":
        return outcome
    desk, task = admissions.desk, next(iter(manifest.tasks), None)
    command = test_command(desk.files, desk.settings(manifest.role), task)
    if task and command and manifest.argv != tuple(map(admissions.journal.mask, command)):
        return Outcome("stopped", "the PM changed the test while it ran")
    if outcome.kind == "finished":
        manifest.progress = not manifest.offer or admissions.commit(manifest.offer)
        manifest.refusals = admissions.refusals()
        return outcome
    output = "\n".join(filter(None, (records.tail(run.folder / name) for name in (records.OUTPUT, records.ERRORS))))
    how = outcome.detail if outcome.kind == "timed-out" else run.exit()[1] or f"exit {run.exit()[0]}"
    failure = f"`{manifest.argv[-1] if manifest.argv[1:2] == ('-c',) else ' '.join(manifest.argv)}` failed ({how})"
    manifest.refusals = [f"The PM's test {failure} on {manifest.commit[:12]}:\n{output}"]
    if task and run.exit()[0] in _NOT_A_COMMAND:
        # The first time, it may be a script that the agent has yet to write.
        tests = (m for m in records.manifests(run.project, task) if m.kind == "test" and m.id != manifest.id)
        if (last := next(tests, None)) and (last.argv, last.exit_code) == (manifest.argv, run.exit()[0]):
            manifest.block = f"its test is not a command that can be run: {failure}: {output[-200:]}"
    return Outcome("failed", f"{failure}: {one_line(output[-300:])}")


def _after_agent(admissions: Admissions) -> None:
    run, manifest, space, desk = admissions.run, admissions.manifest, admissions.space, admissions.desk

    def keep(name: str, text: str) -> None:
        storage.write_text(run.folder / name, admissions.journal.mask(text))

    advice, touched = None, []
    try:
        advice = mend(space, desk.layout) if manifest.kind == "work" else None
        if manifest.baseline and space.exists():
            code = space.code(desk.layout)
            keep(records.DIFF, worktrees.diff(desk.project.root, manifest.baseline[1], code[1]))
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
    manifest, repo = admissions.manifest, admissions.space.repo
    if manifest.kind != "work":
        return [path for old, new in zip(before, after, strict=True) for path in repo.paths_between(old, new)]
    # Moving HEAD back and forth over the same files is no progress; committing them is.
    manifest.progress = after[1] != before[1] or after[1] == after[0] != before[0]
    kept, land_on = admissions.space.keep_unfinished(), admissions.desk.land_on(manifest.role)
    base = None if repo.operation() else forks.fork_point(repo, manifest.tasks[0], land_on, kept)
    # Git lets an agent check out a `land_on` that is checked out nowhere else. Our refresh commits give it away.
    if base and next(log.commits(repo, f"--grep=^{trailers.SUPERVISOR}: refresh", f"{manifest.commit}..{base}"), None):
        name = land_on.removeprefix("refs/heads/")
        manifest.block = f"its run put unapproved work on {name}, which was at {manifest.commit[:12]} before"
        admissions.journal.say("unapproved", f"{manifest.tasks[0]}: {manifest.block}", needs_pm=True, run=manifest.id)
    elif base:
        forks.note_base(repo, manifest.tasks[0], base)  # the agent may have merged `land_on` itself
    return repo.paths_between(base, kept) if base else []


def _is_still_open(admissions: Admissions) -> bool:
    task = admissions.desk.files.board.get(admissions.manifest.tasks[0])
    return bool(task and task.question)


def _summary(manifest: Manifest, ended: float, answer: str) -> str:
    assert manifest.outcome
    outcome = manifest.outcome
    lines = [
        f"# {manifest.kind} · {', '.join(manifest.tasks) or '-'} · {manifest.role}",
        "",
        f"- outcome: {outcome.kind} {one_line(outcome.detail)}".rstrip(),
        f"- time: {ended - manifest.started:.0f} s",
        f"- progress: {'yes' if manifest.progress else 'no'}",
        f"- admitted: {', '.join(commit[:7] for commit in manifest.admitted) or 'nothing'}",
        f"- refused: {len(manifest.refusals)}",
    ]
    if answer.strip():
        lines += ["", "Its last words:", "", *(f"    {line}" for line in answer[-4000:].split("\n"))]
    return "\n".join(lines) + "\n"
