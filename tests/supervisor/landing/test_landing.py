import pytest

from tests.supervisor.team import SUBMIT, WORK, kinds
from tests.support import BOARD, CARDS, OVERVIEW, task


@pytest.fixture
def submitted(team):
    team.write("a.txt", "one\n")
    team.agent(f"grep -q '<<<<' a.txt && echo resolved > a.txt || echo agent > a.txt; echo new > b.txt; {SUBMIT}")
    team.plan(task("T1"))
    team.supervise()
    return team


@pytest.mark.parametrize(("path", "staged"), [("a.txt", False), ("a.txt", True), ("b.txt", False)])
def test_landing_waits_for_the_pms_uncommitted_work(submitted, path, staged):
    team = submitted
    team.write(path, "mine\n")
    team.write("other.txt", "staged\n")
    team.git("add", "other.txt", *[path] * staged)
    team.mdproto("task", "close", "T1")
    assert path in kinds(team.supervise(), "waiting")[0]["message"]
    assert team.read(path) == "mine\n"
    (team.root / path).unlink()
    team.git("checkout", "HEAD", "--", "a.txt")
    team.supervise()
    assert team.read("a.txt") == "agent\n"
    assert team.git("status", "--porcelain") == "A  other.txt"


def test_a_conflict_blocks_the_task_and_its_owner_resolves_it(submitted):
    team = submitted
    team.write("a.txt", "pm\n")
    team.commit()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert "a.txt" in team.json("task", "show", "T1")["reason"]
    team.mdproto("task", "unblock", "T1")
    assert team.state("T1") == "rejected"
    team.supervise()
    assert "a.txt" in team.prompt("T1", 2)
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert team.read("a.txt") == "resolved\n"


def test_an_abandoned_task_never_lands_and_its_work_is_kept(submitted):
    team = submitted
    team.mdproto("task", "cancel", "T1", "--reason", "not needed")
    team.supervise()
    assert (team.read("a.txt"), team.worktree("T1")) == ("one\n", None)
    assert team.git("show", "refs/mdproto/retired/T1:a.txt") == "agent"


def test_a_landing_whose_clean_up_was_cut_short_does_not_land_twice(submitted):
    team = submitted
    tip = team.git("rev-parse", "mdproto/T1")
    team.mdproto("task", "approve", "T1")
    team.supervise()
    team.git("revert", "--no-edit", "HEAD")
    team.git("branch", "mdproto/T1", tip)
    team.supervise()
    assert team.read("a.txt") == "one\n"


def test_land_on_names_a_staging_branch(team):
    team.agent(WORK)
    team.git("branch", "test")
    team.plan(task("T1"), land_on="test")
    team.supervise()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert team.git("diff", "--name-only", "test^", "test") == "T1.txt"
    assert not (team.root / "T1.txt").exists()


def test_nothing_happens_while_head_is_elsewhere(team):
    team.agent(f"await go; {WORK}")
    team.plan(task("T1"))
    supervisor = team.background()
    supervisor.until(lambda: team.runs("T1"))
    team.git("checkout", "-qb", "elsewhere")
    supervisor.until(lambda: supervisor.events("holding"))
    team.go("go")
    supervisor.until(lambda: "状态: 提交" in (team.worktree("T1") / BOARD).read_text())
    assert [team.state("T1", branch) for branch in ("main", "elsewhere")] == ["in-progress"] * 2
    team.git("checkout", "-q", "main")
    supervisor.until(lambda: team.state("T1") == "submitted")


def test_an_error_in_a_save_holds_only_its_own_task(team):
    team.agent(WORK)
    team.plan(task("T1", "草稿"), task("T2", "草稿"))
    supervisor = team.background()
    team.write(BOARD, team.read().replace("草稿", "通过", 1).replace("草稿", "待领取"))
    supervisor.until(lambda: team.state("T2") == "submitted")
    assert (team.state("T1"), team.state("T1", "HEAD")) == ("approved", "draft")
    assert len(supervisor.events("finding")) == 1


def test_a_started_task_that_gains_a_dependency_goes_on_from_its_landed_code(team):
    team.agent(
        f'[ $RUN = 1 ] && {{ echo half > half.txt; exec mdproto task ask T1 "needs T2"; }}; cp T2.txt b; {SUBMIT}'
    )
    team.agent(WORK, "Codex")
    team.plan(task("T1"), task("T2", owner="Codex"))
    team.supervise()
    team.edit("- 状态: 阻塞", "- 状态: 待领取\n- 依赖: T2")
    team.mdproto("task", "approve", "T2")
    team.supervise()
    assert team.json("task", "review", "T1")["paths"] == ["b", "half.txt"]


def test_a_done_task_lands_even_if_it_has_left_the_board(submitted):
    team = submitted
    team.mdproto("task", "close", "T1")
    team.write(BOARD, "# 任务板\n")
    team.commit()
    team.supervise()
    assert (team.read("a.txt"), team.worktree("T1")) == ("agent\n", None)


def test_blocked_then_done_within_one_settle_abandons_the_task(submitted):
    team = submitted
    team.configure(OVERVIEW, settle=4)
    team.commit()
    supervisor = team.background()
    team.edit("状态: 提交", "状态: 阻塞（不要了）")
    # The signal acts at once, which shows that the supervisor has read the save before it.
    team.edit("STOP_NOW:", "STOP_NOW: seen", CARDS["Codex"])
    supervisor.until(lambda: supervisor.events("stop-now"))
    team.edit("状态: 阻塞", "状态: 完成")
    supervisor.until(lambda: supervisor.events("retired"))
    assert team.read("a.txt") == "one\n"


def test_a_cancelled_task_that_is_taken_up_again_and_approved_lands(submitted):
    team = submitted
    team.mdproto("task", "cancel", "T1", "--reason", "not needed")
    team.supervise()
    team.mdproto("task", "block", "T1", "--reason", "needed after all")
    team.mdproto("task", "unblock", "T1", "--to", "submitted")
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert team.read("a.txt") == "agent\n"


def test_no_protocol_file_lands_and_no_board_in_the_other_language(team):
    team.agent(f"mkdir collab; touch collab/board.md collab/code.py 进度/x.png 协作/x.md; {SUBMIT}")
    team.agent("mdproto task approve T1", "PM")
    team.plan(task("T1"))
    landed = kinds(team.supervise(), "landed")[0]["commit"]
    assert team.git("show", "--name-only", "--format=", landed) == "collab/code.py"


def test_a_task_that_leaves_the_board_while_its_block_is_put_off_does_not_stop_the_supervisor(submitted):
    team = submitted
    team.write("a.txt", "pm\n")
    team.commit()
    team.mdproto("task", "close", "T1")
    committed = team.read()
    team.write(BOARD, committed.replace("任务 T1", "another title"))
    team.git("add", BOARD)  # a staged edit to the task puts its block off
    team.write(BOARD, committed)
    assert "uncommitted edits" in kinds(team.supervise(), "waiting")[0]["message"]

    team.plan()
    assert "it has left the board, and it conflicts" in kinds(team.supervise(), "waiting")[0]["message"]
