import pytest

from tests.support import BOARD, board, task

ARCHIVE = "进度/归档.md"


def with_board(repo, text):
    repo.write(BOARD, text)
    return repo.commit()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_finished_tasks_move_byte_for_byte_in_one_commit(repo, newline):
    first = "\ufeff### T1：登录\n* **状态**：已完成  \n* 负责: Codex\n\n```\n### T5 code\n```\n\n"
    parts = [first, task("T2", "待领取", "Codex", "- 依赖: T9"), "## 二\n\n", task("T9", "完成").rstrip()]
    first, open_task, prose, last = (part.replace("\n", newline) for part in parts)
    start = with_board(repo, first + open_task + prose + last)
    assert repo.json("archive", "--dry-run")["archived"] == ["T1", "T9"]
    assert repo.git("rev-parse", "HEAD") == start

    repo.mdproto("archive")
    assert repo.read() == "\ufeff" + open_task + prose
    assert repo.read(ARCHIVE).endswith(newline * 2 + first[1:] + last)
    assert repo.git("rev-parse", "HEAD~") == start
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("check", "--range", f"{start}..HEAD") == {"ok": True, "findings": []}
    assert "Nothing to archive" in repo.mdproto("archive").stdout


def test_archived_ids_resolve_are_not_reused_and_a_later_archive_appends(repo):
    with_board(repo, board(task("T1", "待领取", "Codex", "- 依赖: T9"), task("T9", "完成").rstrip()))
    repo.mdproto("archive")
    earlier = repo.read(ARCHIVE)
    assert repo.json("task", "show", "T9")["archived"]
    repo.mdproto("task", "claim", "T1", "--as", "Codex")
    assert repo.mdproto("task", "add", "Next", "--owner", "Codex").stdout.strip() == "T10"
    repo.mdproto("task", "cancel", "T10", "--reason", "no need")
    repo.mdproto("archive")
    assert repo.read(ARCHIVE).startswith(earlier + "\n\n### T10 · Next")


def test_a_task_stays_until_its_branch_lands_unless_it_was_abandoned(repo):
    with_board(repo, board(task("T1", "完成"), task("T2", "进行中")))
    repo.git("branch", "mdproto/T1")
    repo.git("branch", "mdproto/T2")
    repo.mdproto("task", "cancel", "T2", "--reason", "no need")
    result = repo.json("archive")
    assert (result["archived"], result["staying"]) == (["T2"], {"T1": "its code has not landed"})


def test_pending_edits_stay_pending_and_keep_their_tasks_on_the_board(repo):
    with_board(repo, board(task("T1", "完成"), task("T2", "完成"), task("T3", "通过"), task("T4", "草稿")))
    repo.edit("任务 T2", "新标题")
    repo.edit("通过", "完成")
    repo.edit("草稿", "待领取")
    result = repo.json("archive")
    assert (result["archived"], list(result["staying"])) == (["T1"], ["T2", "T3"])
    assert repo.read() == board(task("T2", "完成").replace("任务 T2", "新标题"), task("T3", "完成"), task("T4"))
    assert repo.state("T4", "HEAD") == "draft"


def test_a_task_stays_if_moving_it_would_change_another(repo):
    text = board(task("T1").replace("###", "##"), task("T2", "完成"), "### 说明\n\n", task("T3", "完成"), task("T3"))
    with_board(repo, text)
    assert set(repo.json("archive")["staying"]) == {"T2", "T3"}
    assert repo.read() == text


def test_an_agent_may_not_archive(repo):
    assert "pm-only" in repo.mdproto("archive", "--as", "Codex", code=1).stderr
    assert repo.git("status", "--porcelain") == ""
