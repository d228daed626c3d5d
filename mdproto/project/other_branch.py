"""The board, from a checkout that is not on its branch: what is read, and why nothing is written."""

from __future__ import annotations

import shlex
import sys
from functools import cache

from mdproto.errors import Busy
from mdproto.git.repository import Repository
from mdproto.project import board_branch
from mdproto.project.project import Project
from mdproto.protocol import verbs
from mdproto.protocol.signals import ProjectStatus, most_stopped
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.text import printable
from mdproto.wording import board_branch as words


def refusal(repo: Repository, ref: str) -> Busy:
    other = board_branch.checkout_of(repo, ref)
    fix = words.GO_THERE(path=other.root) if other else switch_to(ref)
    return Busy(words.AWAY(board=ref.removeprefix(board_branch.HEADS)), fix)


def switch_to(ref: str) -> str:
    return words.SWITCH(board=shlex.quote(ref.removeprefix(board_branch.HEADS)))


@cache
def mention(ref: str) -> None:
    """Say that this checkout is not on the board's branch, at most once per process."""
    print(f"mdproto: {printable(words.AS_COMMITTED(board=ref.removeprefix(board_branch.HEADS)))}", file=sys.stderr)


def with_saved_signals(repo: Repository, board: Snapshot) -> Snapshot:
    """The board plus the stop signals that are saved, but not committed, in this checkout."""
    here = Project(Repository(repo.root, repo.git_dir, repo.common_dir))
    disk, old = here.working(board.layout), here.committed(here.repo.head(), board.layout)
    for card in board.cards:
        saved, committed = (side.card(card.role) for side in (disk, old))
        if saved and saved.stop_now and saved.stop_now != (committed and committed.stop_now) and not card.stop_now:
            board = verbs.set_stop(board, card.role, saved.stop_now).after
    status = ProjectStatus.PAUSED if disk.project_status is ProjectStatus.UNKNOWN else disk.project_status
    is_louder = most_stopped([board.project_status, status]) is not board.project_status
    if board.has_board and is_louder and disk.project_status is not old.project_status:
        board = verbs.set_project_status(board, status).after
    return board
