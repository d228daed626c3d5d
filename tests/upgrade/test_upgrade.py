"""What the released mdproto left in mid-flight opens whole under today's, and goes on to the end."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from mdproto.protocol.states import State
from tests.supervisor.team import is_alive
from tests.support import BOARD
from tests.upgrade import midflight as old
from tests.upgrade.installation import SOURCE, Installation, unpack_release

OUTCOMES = {
    old.LANDED: "landed",
    old.ARCHIVED: "landed",
    old.NO_CODE: "no-code",
    old.CANCELLED: "cancelled",
    old.ABANDONED: "cancelled",
    old.CANCELLED_AND_ARCHIVED: "cancelled",
}
NOT_ON_MAIN = old.REVERTED, old.LOST


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "venv")


@pytest.fixture
def project(folder, installation):
    made = old.Project(folder, installation)
    yield made
    made.go("finish")


@pytest.mark.timeout(600)
def test_a_project_of_the_release_opens_whole_and_goes_on_to_the_end(project, installation, tmp_path):
    installation.install(unpack_release(tmp_path / "released"))
    old.make(project)
    everything_runs_the_installed_code(project, installation)
    assert {row["status"] for row in project.json("task", "list")} == set(State)
    questions = what_to_ask(project)
    before, head = ask(project, questions), project.git("rev-parse", "HEAD")

    installation.install(SOURCE)
    after = ask(project, questions)
    waiters_are_held(before["status"], after["status"])
    assert not (changed := "\n".join(differences(before, after))), changed
    assert project.git("rev-parse", "HEAD") == head
    assert outcomes(after["task list"]) | outcomes(after[f"task show {task}"] for task in OUTCOMES) == OUTCOMES
    every_run_replays(project, after["runs list"])
    the_hooks_still_judge(project)
    nothing_old_lands(project)
    cancellations_are_written_down(project)
    it_goes_on_to_the_end(project)


def everything_runs_the_installed_code(project, installation):
    """The keeper, the hooks and an agent's `mdproto` all start the one Python, which finds the one package."""
    keeper = next(p for p in psutil.Process(project.pid(old.ALIVE)).parents() if "keeper" in " ".join(p.cmdline()))
    assert keeper.cmdline()[:2] == [str(installation.python), "-P"]
    assert f"{installation.python} -P" in project.read(".mdproto/bin/mdproto")
    assert str(installation.command) in project.read(".git/hooks/commit-msg")
    found = project.run(installation.python, "-P", "-c", "import mdproto; print(*mdproto.__path__)")
    assert found.stdout.strip() == str(installation.package)


def what_to_ask(project):
    first = project.git("rev-list", "--max-parents=0", "HEAD")
    shown = *OUTCOMES, *NOT_ON_MAIN, old.SUBMITTED, old.REJECTED, old.ASKING
    return [
        *("task list", "status", "log", "runs list", "check", f"check --range {first}..HEAD", "doctor"),
        *(f"task show {task}" for task in shown),
        *(f"task review {task}" for task in (old.LANDED, old.CANCELLED, old.APPROVED, old.SUBMITTED, old.REJECTED)),
        *(f"runs show {task}" for task in (old.ARCHIVED, old.SUBMITTED, old.ASKING, old.UNFINISHED, old.ALIVE)),
    ]


def ask(project, questions):
    def answer(question):
        # The doctor finds the abandoned task's worktree. It may gain checks, so they go by name.
        done = project.mdproto(*question.split(), "--json", code=int(question == "doctor"))
        assert not done.stderr
        said = json.loads(done.stdout)
        return {check["check"]: check for check in said["checks"]} if question == "doctor" else said

    with ThreadPoolExecutor(4) as pool:
        return dict(zip(questions, pool.map(answer, questions), strict=True))


def waiters_are_held(before, after):
    """The one wrong answer of the release: it took a missing branch for a landing. Both are left without it."""
    waiters = [old.DEPENDANT[task] for task in NOT_ON_MAIN]
    assert [held["id"] for held in after["held"] if held["id"] in waiters and held["needs_pm"]] == waiters
    after["held"] = [held for held in after["held"] if held["id"] not in waiters]
    for waiter in waiters:
        before["roles"][0]["next"].remove(waiter)


def differences(before, after, where=""):
    """Keys may be added. All else stays."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key, value in before.items():
            yield from differences(value, after.get(key, "<gone>"), f"{where}/{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differences(*pair, f"{where}/{index}")
    elif before != after:
        yield f"{where} was {before}, and is {after}"


def outcomes(rows):
    return {row["id"]: row["outcome"] for row in rows if row["outcome"]}


def every_run_replays(project, runs):
    replays = ask(project, [f"replay {run['id']}" for run in runs])
    assert all(replay["ok"] for replay in replays.values())


def the_hooks_still_judge(project):
    project.edit(f"任务 {old.SUBMITTED}\n- 状态: 提交", f"任务 {old.SUBMITTED}\n- 状态: 通过")
    assert "pm-only" in project.run("git", "commit", "-am", "Mine", env={"MDPROTO_ROLE": "Claude1"}, code=1).output
    project.git("checkout", "--", BOARD)


def nothing_old_lands(project):
    landed = project.landings()
    supervisor = project.background("--until-idle")
    supervisor.until(lambda: supervisor.events("adopted"))
    assert is_alive(project.pid(old.ALIVE))
    project.go("finish")
    supervisor.until(lambda: supervisor.process.poll() is not None, timeout=120)
    assert supervisor.wait() == 0
    assert project.landings() == [old.APPROVED, *landed]
    assert len(project.runs(old.ALIVE)) == 1
    started = [task for task, waiter in old.DEPENDANT.items() if project.runs(waiter)]
    assert started == [old.ARCHIVED, old.APPROVED]
    assert not outcomes(project.json("task", "list")).keys() & NOT_ON_MAIN


def cancellations_are_written_down(project):
    for task in (old.CANCELLED, old.ABANDONED):
        assert project.json("task", "show", task)["text"].count("结果: 已取消") == 1
    assert project.git("show", f"HEAD:{BOARD}").count("结果: 已取消") == 2


def it_goes_on_to_the_end(project):
    assert project.git("show", f"mdproto/{old.UNFINISHED}:half.txt") == "half"
    assert len(project.runs(old.UNFINISHED)) == 3
    assert "Say it twice" in project.prompt(old.REJECTED, 2)
    project.mdproto("task", "unblock", old.ASKING, "--answer", "Teal")
    project.mdproto("task", "dispatch", old.DRAFT)
    # What the release submitted is approved as it stands.
    submitted = project.json("task", "review", old.SUBMITTED)
    assert submitted["test"]["result"] == "passed"
    for task in NOT_ON_MAIN:
        project.mdproto("task", "block", task, "--reason", "It is not on main")
        project.mdproto("task", "unblock", task, "--to", "submitted")
        project.mdproto("task", "approve", task)
    for waiter in (old.DEPENDANT[old.CANCELLED], old.DEPENDANT[old.ABANDONED]):
        project.mdproto("task", "cancel", waiter, "--reason", "Not needed either")
    while waiting := project.json("task", "list", "--status", "submitted"):
        project.write(BOARD, project.read().replace("- 状态: 提交", "- 状态: 通过"))
        project.supervise()
        assert {row["id"] for row in waiting} <= set(project.landings())
    assert "Teal" in project.prompt(old.ASKING, 2)
    assert len(project.runs(old.SUBMITTED)) == 1

    project.write(BOARD, project.read().replace("- 状态: 通过", "- 状态: 完成"))
    project.supervise()
    files = {path.stem for path in project.root.glob("*.txt")}
    rows = project.json("task", "list")
    unlanded = {old.NO_CODE: "no-code"} | {
        task: "cancelled" for on in (old.CANCELLED, old.ABANDONED) for task in (on, old.DEPENDANT[on])
    }
    assert outcomes(rows) == {row["id"]: "landed" for row in rows} | unlanded
    assert files == {"half", old.ARCHIVED} | {row["id"] for row in rows} - unlanded.keys()
    assert project.git("show", f"refs/mdproto/retired/{old.ABANDONED}:{old.ABANDONED}.txt")
    assert {row["status"] for row in rows} == {"done"}
    assert project.git("status", "--porcelain") == project.git("branch", "--list", "mdproto/*") == ""
    assert project.json("doctor")["ok"]
