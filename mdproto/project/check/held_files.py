"""The warning for starting a task whose files another task holds."""

from __future__ import annotations

from mdproto.project.project import Project
from mdproto.project.submissions.outcomes import Outcomes
from mdproto.protocol.findings import Finding, warning
from mdproto.protocol.overlap import Claims
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import UNDER_WAY
from mdproto.protocol.task import Task


def held_files(project: Project, files: Snapshot, task: Task) -> list[Finding]:
    outcomes, own = Outcomes(project, files), Claims()
    own.add(task.id, task.files)
    started = (key for key, state in files.board.states.items() if state in UNDER_WAY or key in outcomes.branches)
    near = [files.board[key] for key in started if any(own.rivals(files.board.files_of(key)))]
    if not near:
        return []
    # Imported here, since most tasks overlap none that has started.
    from mdproto.project.check.start_facts import start_facts
    from mdproto.project.check.summaries import Summary
    from mdproto.protocol.readiness import why_not

    facts = start_facts(files, {each.key: Summary.of(each) for each in (task, *near)}, outcomes)
    reason = why_not(facts.tasks[task.id], facts)
    if not reason or reason.kind != "files":
        return []
    return [warning("files-held", files.layout.board, task.line_of("files"), task.id, other=reason.other)]
