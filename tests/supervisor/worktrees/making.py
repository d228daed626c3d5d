"""A task's worktree, made and removed without a supervisor."""

from pathlib import Path

from mdproto.project.project import Project
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.worktrees import retirement
from mdproto.supervisor.worktrees.worktree import WORKED, Worktree


def sh(repo, script, worktree=None):
    return repo.run("sh", "-ec", script, cwd=worktree.path if worktree else None).stdout


def opened(repo, copies=(), setup=":"):
    worktree = Worktree(Project.at(repo.root), "T1")
    worktree.open(repo.git("rev-parse", "HEAD"), copies)
    sh(repo, setup, worktree)
    worktree.mark(WORKED)
    return worktree


def retired(worktree):
    """What the PM is woken for."""
    journal, events = Journal(worktree.home), []
    journal.listeners.append(events.append)
    retirement.retire(journal, worktree)
    return [event["message"] for event in events if event["needs_pm"]]


def kept_folder(worktree):
    """Retire the worktree, and return the folder that the PM is told of."""
    (message,) = retired(worktree)
    return Path(message.partition("kept in ")[2])


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
