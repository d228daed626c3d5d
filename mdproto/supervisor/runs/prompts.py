"""What an agent is told. It is short: the rest is in the files."""

from __future__ import annotations

from collections.abc import Sequence

from mdproto.project.history import History
from mdproto.protocol.run_kinds import KINDS, RunKind
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import BLOCKED, REJECTED
from mdproto.protocol.task import Task
from mdproto.protocol.text import listed
from mdproto.protocol.vocabulary import is_pm

LEAVE = "Stop now ({reason}). Commit what you have, write where you are with `mdproto note TEXT`, and exit."
TIME_IS_SHORT = "90% of this run's time is gone. Commit now, and write where you are with `mdproto note TEXT`."


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.strip().split("\n"))


def place(below: Sequence[str], *, is_red: bool) -> list[str]:
    """What the agent has to know of the code that it builds on."""
    stacked = (
        f"This worktree already holds the submitted work of {listed(below)}, which has not landed. Build on it: only "
        "your own changes are reviewed. Do not rebase, reset or amend past the commits that you found here."
    )
    red = "The suite fails on the landing branch already, so a failing test may not be your doing."
    return [text for text, applies in ((stacked, below), (red, is_red)) if applies]


def relay(
    files: Snapshot,
    role: str,
    task: Task,
    history: History,
    refusals: Sequence[str],
    conflicts: Sequence[str],
    place: Sequence[str] = (),
) -> str:
    layout, card = files.layout, files.card(role)
    parts = [
        f"You are {role}. Work on task {task.id} and on nothing else: {task.title}",
        f"Read first:\n- your card: {card.path if card else '-'} (its private notes are your memory)\n"
        f"- the task: {layout.board}:{task.line}\n- the rules: {layout.overview}",
        "This folder is the task's own git worktree, and the task is already claimed for you. An earlier run may "
        "have left work here: look at `git status` and `git log` before you start again.",
        *place,
    ]
    if words := from_the_pm(task, history):
        parts.append("\n".join(words))
    if refusals:
        parts.append("Refused since the last run, and not recorded:\n" + quoted("\n".join(refusals)))
    if conflicts:
        parts.append(
            f"A merge is open here. Resolve it, and commit it. In conflict:\n{quoted(chr(10).join(conflicts))}"
        )
    parts += [
        "When the work is done and tested, commit it and run:\n"
        f'  mdproto task submit {task.id} --test "what you ran, and what it showed"\n'
        'Keep what a later run needs with `mdproto note "..."`. If you cannot go on without the PM, run '
        f'`mdproto task ask {task.id} "..."`.',
        "Then exit. This overrides any loop on your card: do not wait, sleep or take another task.",
    ]
    return "\n\n".join(parts) + "\n"


def from_the_pm(task: Task, history: History) -> list[str]:
    """Why the task was rejected or blocked, and what the PM added, since the owner last submitted."""
    moves = history.since_submission(task.id)
    if not any(move.new in (REJECTED, BLOCKED) for move in moves):
        return []
    lines = []
    for move in moves:
        turned = move.new if move.new is not move.old else None
        if move.sent_back and move.reason:
            lines.append(f"The supervisor sent the last submission back:\n{quoted(move.reason)}")
        elif turned is REJECTED and move.old is not BLOCKED:
            # A remark beside the status stays there, so it may be an earlier rejection's.
            reason = move.reason or (task.remark if move.old is None else "") or "(no reason was given)"
            lines.append(f"The PM rejected the last submission:\n{quoted(reason)}")
        elif move.reason and any(map(is_pm, move.roles.split(", "))):
            lines.append(f"{'The task was blocked' if turned is BLOCKED else 'The PM wrote'}:\n{quoted(move.reason)}")
    return lines if len(lines) <= 8 else [lines[0], *lines[-7:]]


def review(files: Snapshot, tasks: Sequence[Task], together: Sequence[str] = ()) -> str:
    """`together`: the tasks whose work the reviewer's folder holds, if it reviews several."""
    card = files.card("PM")
    row = "- {0.id} ({1}:{0.line}): {0.title}\n  its change: mdproto task review {0.id}"
    rows = "\n".join(row.format(task, files.layout.board) for task in tasks)
    if together:
        rows += f"\n\nThis folder holds the work of {', '.join(together)} together. Look for what clashes between them."
        if left_out := [task.id for task in tasks if task.id not in together]:
            rows += f" It lacks {', '.join(left_out)}, which could not be merged with the rest."
    return (
        f"You are the PM's reviewer. Read your card, {card.path if card else '-'}, and the rules, "
        f"{files.layout.overview}. Then review:\n\n{rows}\n\n"
        "Judge each change against its task. Change no file: if you do, your verdicts are refused. "
        "Give each task one verdict:\n"
        '  mdproto note --task ID "why it is acceptable" && mdproto task approve ID\n'
        '  mdproto task reject ID --reason "what has to change"\n\n'
        "Then exit. Do not wait, sleep or take other work.\n"
    )


def red_lines(files: Snapshot, role: str, tasks: Sequence[str], kind: RunKind) -> str:
    card, layout = files.card(role), files.layout
    lines = [
        f"You are {role} in an mdproto project, on {', '.join(tasks)} only. Your card is {card.path if card else '-'}."
    ]
    if KINDS[kind].writes_code:
        lines += [
            f"In {layout.team_dir}/ you may only submit your task, append notes to it, and append to your private "
            f"notes. {layout.progress_dir}/ is the PM's.",
            "Only the PM approves, rejects, blocks or closes a task. Never do it yourself.",
            "Move, delete or push no branch but your own, and change nothing in another checkout.",
            f"Commit your work, then run `mdproto task submit {tasks[0]} --test TEXT`, then exit.",
        ]
        if card and card.forbidden:
            lines.append(f"Never touch these paths: {', '.join(card.forbidden[:200])}")
    else:
        lines.append("Change no code and no file by hand.")
    lines.append("If STOP_NOW on your card is set, or PROJECT_STATUS is not ACTIVE, save your state and exit.")
    return "\n".join(f"- {line}" for line in lines)
