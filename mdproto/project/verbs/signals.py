"""Setting and clearing stop signals. They act from the file, so they are written there first, whatever git is doing."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from functools import partial

from mdproto.errors import Busy, Problem
from mdproto.project import storage
from mdproto.project.actor import Actor
from mdproto.project.board_branch import checkout_of
from mdproto.project.check.judging import judge, require
from mdproto.project.project import Project
from mdproto.project.verbs.transaction import Done, MakeEdit, require_role, signed
from mdproto.project.write.writer import Texts, Writer, write, write_locked
from mdproto.protocol.snapshot import Snapshot

_LOCK_PATIENCE = 3


def send_signal(project: Project, actor: Actor, make_edit: MakeEdit) -> Done:
    if ref := project.away_from:
        from mdproto.project.verbs import signals_on_ref

        # A page that has been open for long may find the branch in another worktree by now.
        if not (other := checkout_of(project.repo, ref)):
            return signals_on_ref.send(project, ref, actor, make_edit)
        project = Project(other)
    with ExitStack() as lock:
        # A supervisor may hold the lock while it waits for a remote. It gives way when it sees the signal.
        locked = False
        with suppress(Busy):
            lock.enter_context(project.locked(_LOCK_PATIENCE))
            locked = True
        files = project.working()
        if not files.has_board:
            raise project.no_board()
        for role in actor.roles:
            require_role(files, role)
        edit = make_edit(files)
        warnings = require(judge(project, files, edit.after, actor))
        written = {
            path: storage.update_text(project.root / path, partial(_signalled, make_edit, files, path))
            for path in edit.after.changed_paths(files)
        }
        try:
            commit = partial(_commit, actor, make_edit, written)
            if locked and not project.remote:
                return Done(str(edit.summary), None, write_locked(project, commit), warnings)
            lock.close()
            if connection := project.remote:
                # The signal replaces whatever value the pull brings, so the two are no conflict.
                committed = project.committed(project.repo.head(), files.layout).files
                own = frozenset(path for path in written if storage.same_text(files.files[path], committed.get(path)))
                lock.enter_context(connection.overruling(own))
            return Done(str(edit.summary), None, write(project, commit), warnings)
        except Problem as problem:
            from mdproto.wording import board_branch as words

            if project.remote:
                problem.message = words.NOT_PUSHED(summary=edit.summary, cause=problem.message)
                raise
            return Done(words.NOT_COMMITTED(summary=edit.summary, cause=problem.message), None, None, warnings)


def _signalled(make_edit: MakeEdit, files: Snapshot, path: str, current: str | None) -> str | None:
    return make_edit(files.replace({path: current or files.files[path]})).after.files[path]


def _commit(actor: Actor, make_edit: MakeEdit, written: dict[str, Texts], writer: Writer) -> str | None:
    before, head = writer.before, writer.head
    if not before.has_board or not written.keys() <= before.files.keys():
        return None
    edit = make_edit(before)
    if not edit.after.changed_paths(before):
        return None
    require(judge(writer.project, before, edit.after, actor))
    # A pull may have come between the writing and this commit.
    pulled = bool(writer.project.remote)
    commit = writer.commit(edit.after, signed(edit.subject, before, actor, body=edit.reason), files=pulled)
    for path, texts in written.items():
        writer.note_replay(path, (head, commit), before.files[path], texts)
    return commit
