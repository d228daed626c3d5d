import pytest

from tests.lsp.client import Editor
from tests.support import BOARD, CARDS, OVERVIEW, board, task


def test_an_illegal_edit_is_underlined_before_it_is_saved(opened, repo):
    document = opened("Claude1")
    assert document.underlined() == []
    document.type("状态: 进行中", "状态: 通过")
    assert document.underlined() == [("pm-only", "- 状态: 通过")]
    assert document.diagnostics()[0]["message"].startswith("Claude1 may not set T112 to 通过\nSet it back to 进行中.")
    assert repo.git("status", "--porcelain", "--ignored") == ""
    document.type("状态: 通过", "状态: 进行中")
    assert document.underlined() == []


def test_a_committed_error_stays_underlined_as_its_line_moves(opened):
    document = opened(text=board(task("T1"), task("T2", "待领取", "Nobody9")))
    assert document.underlined() == [("unknown-owner", "- 负责: Nobody9")]
    document.type("# 任务板\n", "# 任务板\n\n一行\n")
    assert document.underlined() == [("unknown-owner", "- 负责: Nobody9")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_hold_with_emoji_crlf_and_form_feeds(repo, encoding):
    text = board(task("T1", "待领取", "Claude1", "- 说明\f见\u2028🚀🚀 中文 T2 🎉"), task("T2", "🔥 进行中 🔥"))
    repo.write(BOARD, "\ufeff" + text.replace("\n", "\r\n"))
    repo.commit()
    with Editor(repo.env, "--as", "Claude1", encoding=encoding) as editor:
        document = editor.open(repo.root / BOARD)
        document.type("进行中", "通过")
        assert document.underlined() == [("pm-only", "- 状态: 🔥 通过 🔥")]
        assert document.within(document.ask("hover", "中文 T|2")["range"]) == "T2"
        document.take(document.actions("通|过")["Set T2 back to 进行中"])
        assert document.text == text.replace("\n", "\r\n")


def test_other_markdown_is_left_alone(opened, repo, editor, tmp_path):
    broken = board(task("T1", "乱写"))
    paths = ["README.md", "docs/协作/任务板.md", "../elsewhere/协作/任务板.md"]
    for path in paths:
        repo.write(path, broken)
    others = [opened(path=path) for path in paths]
    assert opened().underlined() == []
    for document in others:
        assert document.ask("completion", "状态: |") is None
        assert document.ask("documentSymbol") is None
        assert document.uri not in editor.published


def test_an_unsaved_card_counts_for_the_board(opened):
    card, document = opened(path=CARDS["Claude2"]), opened()
    assert document.underlined() == []
    card.set("---\nrole: Claude9\n---\n" + card.text)
    assert [found["code"] for found in document.diagnostics(until=bool)] == ["unknown-owner"]


def test_a_commit_made_elsewhere_is_noticed_with_no_keystroke(opened, repo):
    repo.edit("状态: 进行中", "状态: 通过")
    document = opened("Claude1")
    assert document.underlined() == [("pm-only", "- 状态: 通过")]
    repo.commit()
    assert document.diagnostics(until=lambda found: not found) == []


def test_a_buffer_that_is_behind_the_disk_is_told_so_and_not_blamed(opened, repo):
    document = opened()
    document.type("评论方案", "评论方案二")
    assert document.underlined() == []
    repo.mdproto("task", "claim", "T111", "--as", "Codex")
    (found,) = document.diagnostics(until=bool)
    assert (found["severity"], found["message"][:20]) == (3, "T111 changed on disk")
    document.set(repo.read())
    assert document.underlined() == []
    document.type("状态: 进行中", "状态: 待领取")
    assert document.underlined() == [("illegal-move", "- 状态: 待领取")]


def test_findings_and_menus_follow_the_lang_setting(opened, repo):
    repo.write(OVERVIEW, "---\nlang: zh\n---\n" + repo.read(OVERVIEW))
    repo.commit()
    document = opened("Claude1")
    document.type("状态: 进行中", "状态: 通过")
    (found,) = document.diagnostics()
    assert found["code"] == "pm-only"
    assert "may not" not in found["message"]
    assert "将 T112 改回进行中" in document.actions("状态: 通|过")


def test_a_file_saved_in_another_encoding_is_reported(opened, repo):
    (repo.root / BOARD).write_bytes(repo.read().encode("gbk"))
    assert [code for code, _ in opened().underlined()] == ["not-utf8"]


def test_an_english_project_with_no_commit_is_checked_for_form(folder, editor):
    folder.git("init", "-q")
    folder.write("collab/board.md", "# Board\n\n### T1 · One\n- Status: redy\n- Owner: PM\n")
    document = editor.open(folder.root / "collab/board.md")
    assert document.underlined() == [("unknown-status", "- Status: redy")]
    assert next(iter(document.actions("re|dy"))) == "Set T1 to ready"
    document.close()


def test_a_broken_link_is_underlined_and_stays_so_while_typing(opened):
    document = opened(text=board("见[总览](没有.md)。\n\n", task("T1")))
    assert document.underlined() == [("broken-link", "见[总览](没有.md)。")]
    document.type("任务 T1", "任务一")
    assert document.underlined() == [("broken-link", "见[总览](没有.md)。")]


def test_during_a_merge_the_other_sides_moves_are_not_blamed_on_the_pm(opened, repo):
    repo.git("switch", "-qc", "side")
    repo.mdproto("task", "claim", "T111", "--as", "Codex")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    document = opened()
    assert document.underlined() == []
    document.type("状态: 草稿", "状态: 完成")
    assert document.underlined() == [("illegal-move", "- 状态: 完成")]
