from __future__ import annotations

import time
from typing import TYPE_CHECKING

import click

from mdproto import wording
from mdproto.cli.options import TASK, json_option
from mdproto.cli.output import say, say_json, table
from mdproto.project.project import Project
from mdproto.protocol.fields import task_id
from mdproto.protocol.vocabulary import STATE_WORDS, Lang, word
from mdproto.wording import monitoring as words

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
        board_lang, lang = files.lang, wording.language()
        say(table([_row(move, board_lang, lang) for move in moves]) or words.NOTHING_COMMITTED())


def _row(move: Move, board_lang: Lang, lang: str) -> list[str]:
    old, new = (word(STATE_WORDS, state, board_lang) if state else "" for state in (move.old, move.new))
    if old == new:
        what = words.EDITED.in_language(lang)
    elif old and new:
        what = f"{old} → {new}"
    else:
        what = (words.REMOVED if old else words.ADDED_AS).in_language(lang, state=old or new)
    roles = move.roles or "?"
    who = words.BY_SUPERVISOR.in_language(lang, roles=roles) if move.by_supervisor else roles
    why = " ".join(filter(None, (move.reason, move.override and words.OVERRIDE.in_language(lang, why=move.override))))
    return [time.strftime("%Y-%m-%d %H:%M", time.localtime(move.time)), move.commit[:7], move.task, who, what, why]
