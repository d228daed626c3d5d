import signal

import pytest

from tests.supervisor.team import HANG, WORK, is_alive, kinds
from tests.support import CARDS, OVERVIEW, task, until

CARD = CARDS["Claude1"]


def test_stop_now_reaches_the_worktree_uncommitted_and_clearing_it_resumes(team):
    team.agent(
        f"[ $RUN = 1 ] && {{ until grep -q 去睡觉 {CARD}; do sleep 0.03; done; exec mdproto note bye; }}; {WORK}"
    )
    team.plan(task("T1"), pm_saves="verbs", failure_limit=1)
    supervisor = team.background()
    supervisor.until(lambda: team.runs("T1"))
    team.edit("STOP_NOW:", "STOP_NOW: 去睡觉", CARD)
    supervisor.until(lambda: supervisor.events("ended"))
    assert "bye" in team.read(CARD)
    assert "去睡觉" not in team.git("show", f"HEAD:{CARD}")
    assert team.json("supervise", "--dry-run")["start"] == []
    team.edit("STOP_NOW: 去睡觉", "STOP_NOW:", CARD)
    supervisor.until(lambda: team.state("T1") == "submitted")
    assert len(team.runs("T1")) == 2


def test_a_run_that_ignores_the_signal_is_killed_with_all_its_descendants(team):
    daemon = "import os, time; os.fork() and os._exit(0); os.setsid(); print(os.getpid(), flush=True); time.sleep(300)"
    team.agent(
        f'trap "" TERM; echo half > half.txt; env -i "$(command -v python)" -c "{daemon}" > "$OUT/d.pid"; {HANG}'
    )
    team.plan(task("T1"), stop_grace=0.1)
    supervisor = team.background()
    pids = supervisor.until(lambda: team.pid("T1") and team.pid("d") and [team.pid("T1"), team.pid("d")])
    team.mdproto("done")
    assert supervisor.wait() == 0
    assert not any(map(is_alive, pids))
    assert (team.worktree("T1") / "half.txt").exists()
    assert team.state("T1") == "in-progress"


def test_nothing_is_launched_while_the_projects_status_is_misspelt(team):
    team.agent(WORK)
    team.plan(task("T1"))
    team.edit("ACTIVE", "PAUSD", OVERVIEW)
    assert kinds(team.supervise(), "project-status")
    assert team.runs("T1") == []


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_a_signal_stops_the_runs_and_keeps_their_work(team, number, code):
    team.agent(f"echo half > half.txt; {HANG}")
    team.plan(task("T1"))
    supervisor = team.background()
    pid = supervisor.until(lambda: team.pid("T1"))
    supervisor.process.send_signal(number)
    assert supervisor.wait() == code
    assert not is_alive(pid)
    assert (team.worktree("T1") / "half.txt").exists()


def test_blocking_a_task_ends_its_run_and_a_late_submission_is_refused(team):
    team.agent(f"until grep -q 阻塞 协作/任务板.md; do sleep 0.03; done; swap '状态: 阻塞' '状态: 提交'; {HANG}")
    team.plan(task("T1"), stop_grace=1)
    supervisor = team.background()
    supervisor.until(lambda: team.runs("T1"))
    team.mdproto("task", "block", "T1", "--reason", "wait")
    supervisor.until(lambda: supervisor.events("ended"))
    assert team.state("T1") == "blocked"
    until(lambda: not is_alive(team.pid("T1")))


def test_a_run_past_its_time_is_ended_and_its_task_is_blocked_in_the_projects_language(team):
    team.agent("while sleep 0.1; do echo; done")
    team.plan(task("T1"), failure_limit=1, timeout=0.5, lang="zh")
    events = team.supervise()
    assert [event["outcome"] for event in kinds(events, "ended")] == ["timed-out"]
    assert team.state("T1") == "blocked"
    assert "连续 1 次运行没有进展。最后一次：它运行超过了 0.5 秒" in team.read()
