import shutil
from types import SimpleNamespace

from mdproto.project.actor import THE_PM
from mdproto.project.project import Project
from mdproto.web.events import Events
from mdproto.web.mirror import Mirror
from mdproto.web.whole_check import LARGE
from tests.support import BOARD, task
from tests.web.served import submit


def states(board):
    return {row["id"]: row["status"] for row in board["tasks"]}


def rules(board):
    return [finding["rule"] for finding in board["findings"]]


def test_a_save_shows_and_only_what_changed_is_sent_again(repo, server):
    first = server.get("board")
    assert states(first) == {"T110": "done", "T111": "ready", "T112": "in-progress", "T113": "draft"}

    repo.write("协作/.swap", "\ufeff" + repo.read().replace("评论方案", "评论 🎉"))
    (repo.root / "协作/.swap").replace(repo.root / BOARD)
    server.until(lambda board: board["tasks"][3]["title"] == "评论 🎉")
    delta = server.get("board", since=first["revision"])
    assert ([(row["id"], row["uncommitted"]) for row in delta["tasks"]], delta["order"]) == ([("T113", True)], None)

    repo.commit()
    server.until(lambda board: not board["tasks"][3]["uncommitted"])
    repo.write(BOARD, repo.read().partition("### T113")[0] + task("T114", "待领取", "Codex", "- 依赖: T110, T112"))
    assert server.until(lambda board: "T114" in states(board))["tasks"][3]["waits_for"] == "T112"
    assert server.get("board")["tasks"][3]["held"] == {
        "reason": "waits for T112",
        "needs_pm": False,
        "kind": "dependency",
    }
    assert server.get("board", since=delta["revision"])["order"] == ["T110", "T111", "T112", "T114"]
    repo.edit("状态: 进行中", "状态: 完成")
    illegal = server.until(lambda board: board["finding_counts"]["error"] and states(board)["T112"] == "done")
    assert (illegal["tasks"][3]["waits_for"], illegal["last_good"]) == (None, False)


def test_an_invalid_board_shows_its_findings_with_the_last_good_one(repo, server):
    repo.edit("评论方案", "saved but not committed")
    good, text = server.until(lambda board: board["tasks"][3]["uncommitted"]), repo.read()
    for rule, broken in {
        "unclosed-fence": text.replace("### T111", "```\n### T111").encode(),
        "unknown-status": text.replace("状态: 待领取", "状态: 待领").encode(),
        "duplicate-id": text.replace("### T113", "### T111").encode(),
        "not-utf8": text.encode("gbk"),
    }.items():
        (repo.root / BOARD).write_bytes(broken)
        board = server.until(lambda board, rule=rule: rule in rules(board))
        assert board["last_good"]
        assert states(board) == states(good)
        assert board["tasks"][3]["title"] == "saved but not committed"
        repo.write(BOARD, text)
        server.until(lambda board: not board["findings"] and not board["last_good"])

    shutil.move(repo.root / "协作", repo.root / "away")
    board = server.until(lambda board: board["problem"])
    assert states(board) == states(good)
    shutil.move(repo.root / "away", repo.root / "协作")
    server.until(lambda board: not board["problem"] and not board["findings"])


def test_a_board_that_was_committed_broken_is_shown_from_history(repo, serve):
    repo.edit("### T111", "<!--\n### T111")
    repo.commit()
    board = serve().get("board")
    assert (list(states(board)), board["last_good"]) == (["T110", "T111", "T112", "T113"], True)
    assert "unclosed-comment" in rules(board)


def test_a_task_has_its_history_and_the_diff_of_its_branch(repo, server):
    assert server.get("tasks/T112/diff")["commit"] is None  # its block says `<hash>`
    repo.write("link", "a file\n")
    repo.commit()
    repo.git("switch", "-qc", "work")
    repo.write("apps/web/content/posts/你 好.mdx", "one\ndiff --git a/x b/x\n")
    repo.commit()
    (repo.root / "link").unlink()
    (repo.root / "link").symlink_to("elsewhere")
    for path, text in {"big.txt": "line\n" * 20_000, "logo.png": "\0\1", "z.txt": "last\n", "进度/a.md": "x"}.items():
        repo.write(path, text)
    tip = repo.commit()
    repo.git("switch", "-q", "main")
    repo.mdproto("task", "submit", "T112", "--test", "ok", "--commit", tip, "--as", "Claude1")
    server.verb("reject", id="T112", reason="缺少摘要")

    details = server.get("tasks/t112")
    moves = [(move["to"], move["role"], move["reason"]) for move in details["history"]]
    assert moves == [("in-progress", "PM", ""), ("submitted", "Claude1", ""), ("rejected", "PM", "缺少摘要")]
    assert (details["reason"], details["runs"], details["test"]) == ("缺少摘要", [], None)

    files = {file["path"]: file for file in server.get("tasks/T112/diff")["files"]}
    post = files.pop("apps/web/content/posts/你 好.mdx")
    assert (post["patch"], post["outside"]) == ("@@ -0,0 +1,2 @@\n+one\n+diff --git a/x b/x", False)
    assert list(files) == ["big.txt", "link", "logo.png", "z.txt"]
    assert (files["big.txt"]["added"], files["big.txt"]["patch"], files["logo.png"]["patch"]) == (20_000, None, "")
    assert (files["z.txt"]["patch"], files["z.txt"]["outside"]) == ("@@ -0,0 +1 @@\n+last", True)

    repo.mdproto("task", "claim", "T112", "--as", "Claude1")
    submit(repo, {"on-main.txt": "x\n"})
    server.until(lambda diff: [file["path"] for file in diff["files"]] == ["on-main.txt"], "tasks/T112/diff")
    assert server.http.get("/api/tasks/T999").status_code == 404


def test_a_large_board_is_checked_in_full_too(repo, serve):
    repo.write(BOARD, repo.read() + "\n" + "".join(task(f"T{n}") for n in range(200, 200 + LARGE)))
    repo.commit()
    repo.edit("状态: 草稿", "状态: 待领取")
    [finding] = serve("Codex").until(lambda board: board["findings"])["findings"]
    assert (finding["rule"], finding["task"]) == ("pm-only", "T113")


def test_a_file_caught_between_being_emptied_and_filled_is_not_shown(repo, monkeypatch):
    mirror, text = Mirror(Project.at(repo.root), THE_PM, Events()), repo.read()
    stages = iter(["", text[:100], text + "\n" + task("T114")])
    repo.write(BOARD, "")
    monkeypatch.setattr(
        "mdproto.web.mirror.time", SimpleNamespace(sleep=lambda _: repo.write(BOARD, next(stages, repo.read())))
    )
    mirror.refresh()
    assert list(mirror.view.rows) == ["T110", "T111", "T112", "T113", "T114"]


def test_a_new_english_project_is_served_before_its_first_commit(folder, serve):
    folder.mdproto("init", "--lang", "en", "--role", "web-Ada")
    server = serve()
    assert [role["name"] for role in server.get("board")["roles"]] == ["Ada"]
    added = server.verb("add", title="First", owner="Ada")["id"]
    assert (server.rows()[added]["status"], server.rows()[added]["uncommitted"]) == ("draft", False)


def test_each_row_says_what_it_needs_of_the_pm(repo, server):
    asks = task("T3", "进行中", "Codex", "- 提问: 用哪个库？")
    tasks = task("T1", "阻塞"), task("T2", "待领取", "Codex", "- 依赖: T1"), asks, task("T4", "提交"), task("T5")
    repo.write(BOARD, "# 任务板\n\n" + "".join(tasks))
    repo.commit()
    rows = server.until(lambda board: "T5" in states(board))["tasks"]
    assert [row["needs"] for row in rows] == ["blocked", "held", "question", "review", None]
