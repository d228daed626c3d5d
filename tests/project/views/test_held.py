"""Every face gives the one answer to whether a task may start."""

from tests.support import BOARD, OVERVIEW, board, task


def commit(repo, *tasks):
    repo.write(BOARD, board(*tasks))
    repo.commit()


def test_wait_skips_a_task_whose_files_are_held_and_claim_warns(repo):
    holders = task("T1", "进行中", "Codex", "- 文件: a/**"), task("T2", "阻塞", "Codex", "- 文件: b/**")
    ready = (task(f"T{n}", "待领取", "Claude1", f"- 文件: {path}") for n, path in enumerate(["a/x", "b/x", "c/x"], 3))
    commit(repo, *holders, *ready)
    repo.git("branch", "mdproto/T2")

    assert [row["id"] for row in repo.json("wait", "--as", "Claude1")["tasks"]] == ["T5"]
    assert repo.json("status")["held"] == [
        {"id": "T3", "reason": "waits for the files of T1", "needs_pm": False, "kind": "files"},
        {"id": "T4", "reason": "waits for the files of T2, which is blocked", "needs_pm": True, "kind": "files"},
    ]
    assert repo.json("task", "claim", "T5", "--as", "Claude1")["findings"] == []
    for key, other in (("T3", "T1"), ("T4", "T2")):
        [warning] = repo.json("task", "claim", key, "--as", "Claude1")["findings"]
        assert (warning["rule"], warning["severity"], other in warning["message"]) == ("files-held", "warning", True)


def test_next_is_in_the_order_of_starting_and_a_task_with_no_owner_is_held(repo):
    urgent = task("T2", "待领取", "claude1", "- 优先级: P0")
    commit(repo, task("T1"), urgent, task("T3", "打回"), "### T4 · x\n- 状态: 待领取\n\n")

    status = repo.json("status")

    assert next(role["next"] for role in status["roles"] if role["name"] == "Claude1") == ["T3", "T2", "T1"]
    assert status["held"] == [{"id": "T4", "reason": "has no owner", "needs_pm": True, "kind": "no-owner"}]


def test_with_lang_zh_the_words_are_chinese_and_the_kinds_stay(repo):
    repo.write(OVERVIEW, "---\nlang: zh\n---\n" + repo.read(OVERVIEW))
    commit(repo, task("T1", "阻塞"), task("T2", "待领取", "Claude1", "- 依赖: T1"))

    planned = repo.json("supervise", "--dry-run")

    assert planned["waiting"] == {"T1": "已阻塞", "T2": "在等 T1，它已阻塞"}
    assert planned["waiting_kinds"] == {"T1": "state", "T2": "dependency"}
    assert "等待 PM\n  T2  无法开始  在等 T1，它已阻塞" in repo.mdproto("status").stdout


def test_a_chinese_locale_alone_leaves_the_reasons_in_json_english(repo):
    commit(repo, task("T1", "阻塞"), task("T2", "待领取", "Claude1", "- 依赖: T1"))
    chinese = {"LC_MESSAGES": "zh_CN.UTF-8"}

    assert repo.json("supervise", "--dry-run", env=chinese)["waiting"]["T1"] == "is blocked"
    assert repo.json("status", env=chinese)["held"][0]["reason"].isascii()
    assert "它已阻塞" in repo.mdproto("status", env=chinese).stdout
