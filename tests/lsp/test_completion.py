import pytest

from tests.support import board, task

BLOCK = ("- 提交:", "    时间: 今天", "    作者: Claude1", "    commit: abc1234", "    工件: a", "    自测: 过")


@pytest.mark.parametrize(
    ("role", "state", "offered"),
    [
        ("PM", "草稿", ["待领取", "阻塞"]),
        ("PM", "提交", ["通过", "打回", "完成", "阻塞"]),
        ("PM", "阻塞", ["草稿", "待领取", "提交", "通过", "打回", "完成"]),
        ("Claude1", "待领取", ["进行中", "提交"]),
        ("Claude1", "提交", []),
        ("Codex", "待领取", []),
        ("", "草稿", []),
    ],
)
def test_only_the_states_that_this_role_may_write_are_offered(opened, role, state, offered):
    document = opened(role, board(task("T1", state, "Claude1", *BLOCK)))
    assert list(document.completions(f"状态: {state}|")) == offered
    document.type(f"状态: {state}", "状态: ")
    assert list(document.completions("状态: |")) == offered


def test_a_task_that_waits_for_another_offers_no_start(opened):
    document = opened("Claude1", board(task("T1", "草稿"), task("T2", "待领取", "Claude1", "- 依赖: T1")))
    assert document.completions("状态: 待领取|") == {}


def test_an_english_key_finds_the_chinese_word(opened):
    document = opened()
    document.type("状态: 草稿", "状态:rea")
    item = document.completions("状态:rea|")["待领取"]
    assert item["filterText"] == "ready"
    document.take(item)
    assert "评论方案\n- 状态: 待领取\n" in document.text


def test_an_english_task_keeps_its_language_while_the_status_is_blank(opened):
    document = opened(text="# Board\n\n## T1 · One\n- **Status**: draft\n- Owner: Codex\n")
    document.type("draft", "")
    assert list(document.completions("**: |")) == ["ready", "blocked"]


@pytest.mark.parametrize("text", ["- 状态: 进行中\n- 负责: Claude1\n", "- 负责: Claude1\n- 状态: 进行中\n"])
def test_submitted_brings_its_block(opened, text):
    document = opened("Claude1", "### T1 · 一\n" + text)
    document.take(document.completions("进行中|")["提交"])
    assert "- 状态: 提交\n" in document.text
    assert document.underlined() == [("incomplete-submission", "- 提交:")]


def test_owners_and_ids_are_completed_in_their_fields(opened):
    document = opened()
    document.type("负责: Claude2", "负责：Codex、Cla\n- 依赖: T110, ")
    owners = document.completions("、Cla|")
    assert sorted(owners) == ["Claude1", "Claude2", "Codex", "PM"]
    document.take(owners["Claude1"])
    ids = document.completions("T110, |")
    assert {label: item["detail"] for label, item in ids.items()} == {
        "T112": "博客正文 · 进行中",
        "T111": "文章列表接口 · 待领取",
    }
    document.take(ids["T111"])
    assert document.text.endswith("- 负责：Codex、Claude1\n- 依赖: T110, T111\n")


def test_prose_completes_an_id_only_once_it_has_a_digit(opened):
    document = opened()
    document.type("## Sprint 3", "先做T11 The\n\n```\n- 状态: \n```")
    assert sorted(document.completions("先做T11|")) == ["T110", "T111", "T112", "T113"]
    assert document.completions(" T|he") == document.completions("```\n- 状态: |") == {}
