import mistune

from tests.support import BOARD, CARDS, HANDOVER, board, task


def test_an_id_shows_its_task_and_leads_to_it_from_another_file(opened, repo):
    document = opened(text="下一步是T112。T999 不存在。\n", path=HANDOVER)
    assert "### T112 · 博客正文\n- 状态: 进行中" in document.ask("hover", "T1|12")["contents"]["value"]
    target = document.ask("definition", "T1|12")
    assert target["uri"] == (repo.root / BOARD).as_uri()
    assert repo.read().split("\n")[target["range"]["start"]["line"]] == "### T112 · 博客正文"
    assert document.ask("hover", "T9|99") is document.ask("definition", "T9|99") is None


def test_an_archived_id_leads_to_the_archive(opened, repo):
    repo.write("进度/归档.md", board(task("T1", "完成")))
    document = opened(text=board(task("T2", "草稿", "Codex", "- 依赖: t1")))
    assert document.ask("definition", ": t|1")["uri"] == (repo.root / "进度/归档.md").as_uri()


def test_an_owner_shows_its_stop_and_open_tasks_and_leads_to_its_card(opened, repo):
    repo.mdproto("stop", "Codex", "等接口")
    document = opened()
    document.type("负责: Claude2", "负责: codex, Claude10")
    lines = document.ask("hover", "co|dex")["contents"]["value"].split("\n")[2:-1]
    assert lines == ["STOP_NOW: 等接口", "T111 待领取 · 文章列表接口", "T113 草稿 · 评论方案"]
    assert document.ask("definition", "co|dex")["uri"] == (repo.root / CARDS["Codex"]).as_uri()
    assert document.ask("definition", "Cla|ude10") is None


def test_what_an_agent_wrote_stays_text_in_a_hover(opened):
    document = opened(text=board(task("T1", "草稿", "Codex", "````", "````", "![x](a.png) <b>粗</b>")))
    blocks = mistune.create_markdown(renderer=None)(document.ask("hover", "# T|1")["contents"]["value"])
    assert [block["type"] for block in blocks] == ["block_code"]
    assert "![x](a.png)" in blocks[0]["raw"]


def test_the_outline_lists_the_unsaved_tasks(opened):
    document = opened(text=board(task("T1")))
    document.set(document.text + "```\n### T8 · 例子\n```\n\n### T2 · 🚀 发布")
    symbols = document.ask("documentSymbol")
    assert [(s["name"], s["detail"]) for s in symbols] == [("T1 任务 T1", "待领取 · Claude1"), ("T2 🚀 发布", "?")]
    assert document.within(symbols[1]["selectionRange"]) == "### T2 · 🚀 发布"
