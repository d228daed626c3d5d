"""Closing a run's record once its processes are gone."""

from __future__ import annotations

import time
from dataclasses import replace

from mdproto.project import storage
from mdproto.protocol.outcome import Outcome
from mdproto.protocol.text import one_line
from mdproto.supervisor.environment.missing import only_in_the_checkout
from mdproto.supervisor.policy.events import Ended
from mdproto.supervisor.records import run_records
from mdproto.supervisor.records.run_records import Manifest
from mdproto.supervisor.runs import reuse
from mdproto.supervisor.runs.agent_work import after_agent
from mdproto.supervisor.runs.arrangement import Arrangement
from mdproto.supervisor.runs.board_edits import BoardEdits
from mdproto.supervisor.runs.process import RunProcess
from mdproto.supervisor.runs.teardown import tear_down
from mdproto.supervisor.worktrees.commands import changed_since, test_command
from mdproto.wording import environments as words

_NOT_A_COMMAND = (126, 127)


def outcome_of(run: RunProcess) -> Outcome:
    """With the totals of the whole conversation, where the CLI counts that way."""
    code, error = run.exit()
    ending, why = run.manifest.process.ending or ("", "")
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
    if ending in ("hopeless", "lingered") or outcome.kind in ("usage-limit", "fatal"):
        return outcome
    if ending:
        return replace(outcome, kind="stopped" if ending == "stopped" else "timed-out", detail=why)
    return outcome


def conclude(edits: BoardEdits) -> Ended:
    """Safe to repeat: if it raises, or the supervisor dies in it, it is called again."""
    run, manifest = edits.run, edits.manifest
    if manifest.result.ended is None:
        totals = _carried_over(outcome_of(run), manifest.process.resumed)
        outcome = _own_share(totals, manifest.process.resumed)
        if manifest.process.phase == "setup":
            outcome = _after_setup(edits, outcome)
        elif not manifest.traits.is_agent:
            outcome = _after_command(edits, outcome)
        else:
            after_agent(edits)
            if manifest.traits.writes_code and not (manifest.result.block or manifest.result.progress):
                manifest.result.block = _not_our_code(edits)
        mask = edits.journal.mask
        manifest.result.outcome, manifest.result.totals = (
            replace(outcome, detail=mask(outcome.detail)),
            replace(totals, detail=""),
        )
        manifest.edits.refusals = list(map(mask, manifest.edits.refusals))
        manifest.result.exit_code, ended = run.exit()[0], time.time()
        storage.write_text(run.folder / run_records.SUMMARY, _summary(manifest, ended, mask(run.reader.answer)))
        run_records.save(
            run.project, manifest.model_copy(update={"result": manifest.result.model_copy(update={"ended": ended})})
        )
        manifest.result.ended = ended
    if not manifest.traits.writes_code:
        _remove_worktree(edits)
    assert manifest.result.outcome
    offered = manifest.traits.writes_code and manifest.edits.offer is not None
    outcome = manifest.result.outcome
    if manifest.edits.refusals and not outcome.detail:
        outcome = replace(outcome, detail=manifest.edits.refusals[0].partition("\n")[0])
    return Ended(manifest.id, outcome, manifest.result.progress, offered, manifest.result.block)


def _remove_worktree(edits: BoardEdits) -> None:
    worktree = edits.worktree
    tear_down(edits.checkout, edits.journal, worktree)
    if (shelf := reuse.Shelf.of(worktree)) and worktree.exists():
        shelf.put_away(worktree)
    worktree.remove()


def _not_our_code(edits: BoardEdits, failure: str = "") -> str:
    """Why the task's code could not be run, if it could not, and the `setup` to add. `failure` is a test's output."""
    worktree, checkout = edits.worktree, edits.checkout
    if not worktree.exists():
        return ""
    arrangement = Arrangement(worktree, checkout.settings(edits.manifest.role))
    if why := arrangement.refused():
        return why
    path = only_in_the_checkout(checkout.project, worktree.path, failure)
    return arrangement.with_the_fix(words.ONLY_IN_THE_CHECKOUT(path=path)) if path else ""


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


def _after_setup(edits: BoardEdits, outcome: Outcome) -> Outcome:
    run = edits.run
    code, error = run.exit()
    if outcome.kind == "stopped" or code == 0:
        return Outcome("stopped", outcome.detail)
    why = outcome.detail if outcome.kind == "timed-out" else error or f"exit {code}"
    cause = _not_our_code(edits) or run_records.tail(run.folder / run_records.SETUP_LOG, 600)
    run.manifest.result.block = f"setup failed ({why}): {cause}"
    return Outcome("failed", run.manifest.result.block)


def _after_command(edits: BoardEdits, outcome: Outcome) -> Outcome:
    run, manifest = edits.run, edits.manifest
    if outcome.kind == "stopped":
        return outcome
    checkout, task = edits.checkout, next(iter(manifest.tasks), None)
    command = test_command(checkout.files, checkout.settings(manifest.role), task)
    if task and command and changed_since(checkout, manifest, manifest.role):
        return Outcome("stopped", "the PM changed the test while it ran")
    # No agent can mend this, so the task waits for the PM.
    if why := manifest.result.block or _not_our_code(edits, "" if outcome.kind == "finished" else _output(run, 64_000)):
        manifest.result.block = why
        return Outcome("failed", why)
    if outcome.kind == "finished":
        manifest.result.progress = not manifest.edits.offer or edits.commit(manifest.edits.offer)
        manifest.edits.refusals = edits.refusals()
        return outcome
    output = _output(run)
    how = outcome.detail if outcome.kind == "timed-out" else run.exit()[1] or f"exit {run.exit()[0]}"
    argv = manifest.process.argv
    failure = f"`{argv[-1] if argv[1:2] == ('-c',) else ' '.join(argv)}` failed ({how})"
    manifest.edits.refusals = [f"The PM's test {failure} on {manifest.commit[:12]}:\n{output}"]
    if task and run.exit()[0] in _NOT_A_COMMAND:
        # The first time, it may be a script that the agent has yet to write.
        tests = (
            m for m in run_records.manifests(run.project, task) if m.traits.tests_submission and m.id != manifest.id
        )
        if (last := next(tests, None)) and (last.process.argv, last.result.exit_code) == (
            manifest.process.argv,
            run.exit()[0],
        ):
            manifest.result.block = f"its test is not a command that can be run: {failure}: {output[-200:]}"
    return Outcome("failed", f"{failure}: {one_line(output[-300:])}")


def _output(run: RunProcess, limit: int = 4000) -> str:
    return "\n".join(
        filter(None, (run_records.tail(run.folder / log, limit) for log in (run_records.OUTPUT, run_records.ERRORS)))
    )


def _summary(manifest: Manifest, ended: float, answer: str) -> str:
    assert manifest.result.outcome
    outcome = manifest.result.outcome
    lines = [
        f"# {manifest.kind} · {', '.join(manifest.tasks) or '-'} · {manifest.role}",
        "",
        f"- outcome: {outcome.kind} {one_line(outcome.detail)}".rstrip(),
        f"- time: {ended - manifest.started:.0f} s",
        f"- progress: {'yes' if manifest.result.progress else 'no'}",
        f"- admitted: {', '.join(commit[:7] for commit in manifest.edits.admitted) or 'nothing'}",
        f"- refused: {len(manifest.edits.refusals)}",
    ]
    if answer.strip():
        lines += ["", "Its last words:", "", *(f"    {line}" for line in answer[-4000:].split("\n"))]
    return "\n".join(lines) + "\n"
