from __future__ import annotations

import time
from typing import TYPE_CHECKING

import click

from mdproto.cli.options import TASK, json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project
from mdproto.protocol.fields import task_id
from mdproto.protocol.vocabulary import STATE_WORDS, Lang, word

if TYPE_CHECKING:
    from mdproto.project.history import Move


@click.command("log")
@click.argument("task", metavar="[ID]", type=TASK, required=False)
@json_option
def command(task: str | None, as_json: bool) -> None:
    """Tell a task's story from git, or every task's: who moved it, when and why."""
    from mdproto.project.history import History
    from mdproto.project.verbs.transaction import readable_files
    from mdproto.protocol.verbs import NoSuchTask

    project = Project.of_caller()
    files = readable_files(project)
    history = History(project, files.layout).at(project.home.repo.head())
    moves = history.by_task.get(task_id(task), []) if task else history.moves
    if task and not moves and not files.find(task_id(task)):
        raise NoSuchTask(files, task)
    if as_json:
        say_json([move.as_json() for move in moves])
    else:
        lang = files.lang
        say(table([_row(move, lang) for move in moves]) or "Nothing has been committed yet.")


def _row(move: Move, lang: Lang) -> list[str]:
    old, new = (word(STATE_WORDS, state, lang) if state else "" for state in (move.old, move.new))
    what = "edited" if old == new else f"added as {new}" if not old else f"{old} → {new or 'off the board'}"
    who = (move.roles or "?") + " (supervisor)" * move.by_supervisor
    why = " ".join(filter(None, (move.reason, move.override and f"[override: {move.override}]")))
    return [time.strftime("%Y-%m-%d %H:%M", time.localtime(move.time)), move.commit[:7], move.task, who, what, why]
