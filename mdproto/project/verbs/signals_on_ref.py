"""A stop signal while no checkout has the board's branch. It is committed on the ref, and no file is touched."""

from __future__ import annotations

import os
from functools import partial

from mdproto.errors import Busy, Problem
from mdproto.git import objects
from mdproto.git.remote import HEADS
from mdproto.git.run import GitError
from mdproto.project import other_branch, trailers
from mdproto.project.actor import Actor
from mdproto.project.check.judging import Refused, judge, require
from mdproto.project.project import FOLDERS, Project
from mdproto.project.upstream import Upstream
from mdproto.project.verbs.transaction import Done, MakeEdit, require_role, signed
from mdproto.wording import board_branch as words

_ATTEMPTS = 20


def send(project: Project, ref: str, actor: Actor, make_edit: MakeEdit) -> Done:
    connection = project.remote
    try:
        done = (
            connection.attempt(partial(_push, project, connection, actor, make_edit))
            if connection
            else _commit(project, ref, actor, make_edit)
        )
    except Problem as problem:
        if connection and not isinstance(problem, Refused):
            summary = _commit(project, ref, actor, make_edit).summary
            problem.message = words.NOT_PUSHED(summary=summary, cause=problem.message)
        raise
    board = make_edit(project.committed(project.repo.commit_of(ref))).after
    acting = other_branch.with_saved_signals(project.repo, board)
    if paths := make_edit(acting).after.changed_paths(acting):
        return done._replace(summary=words.SAVED_SIGNAL_STAYS(summary=done.summary, path=paths[0]))
    return done


def _commit(project: Project, ref: str, actor: Actor, make_edit: MakeEdit) -> Done:
    repo = project.repo
    for _ in range(_ATTEMPTS):
        tip = repo.commit_of(ref)
        done = _built_on(project, tip, actor, make_edit)
        try:
            if done.commit:
                _move(project, ref, done.commit, tip, done.summary)
            return done
        except GitError:
            if repo.commit_of(ref) == tip:
                raise
    raise Busy(words.KEEPS_MOVING(board=ref.removeprefix(HEADS)), words.TRY_AGAIN())


def _push(project: Project, connection: Upstream, actor: Actor, make_edit: MakeEdit) -> Done:
    ref, tip = connection.branch, connection.refs.get(connection.branch)
    if not tip:
        raise Busy(words.NOT_ON_REMOTE(remote=connection.name, board=ref.removeprefix(HEADS)))
    done = _built_on(project, tip, actor, make_edit, f"{trailers.PUSH}: {os.urandom(6).hex()}\n")
    if done.commit:
        connection.push_board(tip, done.commit)
    here, there = project.repo.commit_of(ref), done.commit or tip
    if here and here != there and project.repo.is_ancestor(here, there):
        _move(project, ref, there, here, done.summary, "pull")
    else:
        _commit(project, ref, actor, make_edit)  # it has commits of its own, and the next pull joins the two
    return done


def _move(project: Project, ref: str, new: str, old: str | None, reason: str, how: str = "mdproto") -> None:
    # Under a checkout that has just come back, the files would read as an edit that undoes the signal.
    if not project.away_from:
        raise Busy(words.KEEPS_MOVING(board=ref.removeprefix(HEADS)), words.TRY_AGAIN())
    project.repo.move_ref(ref, new, old, reason, how)


def _built_on(project: Project, tip: str | None, actor: Actor, make_edit: MakeEdit, last_trailer: str = "") -> Done:
    repo = project.repo
    entries = objects.tree_entries(repo, tip, FOLDERS) if tip else {}
    before = project.snapshot(entries)
    if not tip or not before.has_board:
        raise project.no_board()
    for role in actor.roles:
        require_role(before, role)
    edit = make_edit(before)
    warnings = require(judge(project, before, edit.after, actor))
    changes = {
        path: objects.Entry(entries[path].mode, objects.write_blob(repo, path, edit.after.files[path]))
        for path in edit.after.changed_paths(before)
    }
    if not changes:
        return Done(str(edit.summary), None, None, warnings)
    message = signed(edit.subject, before, actor, body=edit.reason) + last_trailer
    commit = objects.write_commit(repo, objects.write_tree(repo, tip, changes), [tip], message)
    return Done(str(edit.summary), None, commit, warnings)
