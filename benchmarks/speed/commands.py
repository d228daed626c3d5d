"""The commands that people and agents wait for. Each function sets one up in a project."""

import json

from benchmarks.speed.boards import MDPROTO
from benchmarks.speed.timing import Case, require
from tests.support import BOARD


def _start_afresh(project):
    """Commit a board that is new to git and to every cache, as it is in real use."""
    project.preface += "又一轮。\n\n"
    project.save()
    project.commit("Put the task back")


def _stage(project, task, state):
    _start_afresh(project)
    project.save(task._replace(state=state))
    project.git("add", BOARD)


def check_staged(project, state="草稿", to="待领取", *, dependent=False):
    """The PM dispatches a task. A hook that passes is silent, so it is first shown to refuse an illegal move."""
    task = project.middle(state, dependent=dependent)
    argv = [MDPROTO, "check", "--staged", *(["--as", task.owner] if to == "进行中" else [])]
    _stage(project, task, "通过")
    refused = project.run(*argv, code=1).output
    require(task.id in refused, argv, refused)
    return Case(argv, lambda output: not output, lambda: _stage(project, task, to))


def check_staged_start(project):
    return check_staged(project, "待领取", "进行中", dependent=True)


def check_whole(project):
    return Case([MDPROTO, "check"], lambda output: "Checked the project: no errors" in output)


def task_list(project):
    ids = [task.id for task in project.tasks]
    return Case([MDPROTO, "task", "list"], lambda output: [row.split()[0] for row in output.splitlines()] == ids)


def task_list_json(project):
    return Case([MDPROTO, "task", "list", "--json"], lambda output: len(json.loads(output)) == len(project.tasks))


def status(project):
    submitted = sum(task.state == "提交" for task in project.tasks)
    return Case([MDPROTO, "status"], lambda output: f"提交 {submitted} " in output)


def _is_committed(project, task, role):
    text = project.text(task)
    signed = f"Mdproto-Role: {role}" in project.git("log", "-1", "--format=%B")
    return signed and project.read() == text and not project.git("status", "--porcelain")


def claim(project, *, dependent=False):
    task = project.middle("待领取", dependent=dependent)._replace(state="进行中")
    return Case(
        [MDPROTO, "task", "claim", task.id, "--as", task.owner],
        lambda _: _is_committed(project, task, task.owner),
        lambda: _start_afresh(project),
    )


def claim_dependent(project):
    return claim(project, dependent=True)


def git_commit(project):
    task = project.middle("草稿")
    dispatched = task._replace(state="待领取")
    return Case(
        ["git", "commit", "-qm", "Dispatch"],
        lambda _: _is_committed(project, dispatched, "PM"),
        lambda: _stage(project, task, "待领取"),
    )
