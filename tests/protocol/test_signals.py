import pytest

from mdproto.protocol import verbs
from mdproto.protocol.signals import ProjectStatus
from tests.protocol.cases import CARD, SAMPLE, form
from tests.support import BOARD, HANDOVER, OVERVIEW

# Each place for a signal, with `@` where its value goes.
PLACES = [
    "# 标题\n\nKEY:@\n\n## 身份\n正文\n",
    "KEY:@ <!-- 注 -->\n",
    "KEY:@ <!-- 注\n第二行 -->\n",
    "# 标题\n> **KEY**：@\n> 别的\n",
    "- **KEY:**@\n- 别的\n",
    "KEY:@\n方向: 前端\n",
    "KEY:@",
    "---\nKEY:@\ntimeout: 5\n---\n# 标题\n",
    "---\nKEY:@ # 注\n---\n",
    "---\ntimeout: [\nKEY:@ <!-- 注 -->\n---\n",
    "---\nKEY:@\n\n# 没有结束的 front matter\n",
    "```\n没有闭合\n\nKEY:@\n",
    "<!-- 没有闭合\n\nKEY:@ <!-- 注 -->\n",
]
SECTIONS = [
    "# 标题\n\n## KEY@\n\n## 身份\n正文\n",
    "## 身份\n正文\n## 2. 🛑 **KEY**（PM 填写）@\n<!-- 注 -->\n\n---\n",
    "# 标题\n### KEY@\n### 身份\n正文\n",
]
SHAPES = [(shape, " {}") for shape in PLACES] + [(shape, "\n\n{}") for shape in SECTIONS]


def page(shape, key, value, newline="\n"):
    return shape[0].replace("KEY", key).replace("@", value and shape[1].format(value)).replace("\n", newline)


def with_card(text):
    return SAMPLE.replace({CARD: text})


def stop_now(text):
    return with_card(text).card("Claude1").stop_now


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_stop_and_resume_change_the_value_alone(shape, newline):
    clear, stopped, again = (page(shape, "STOP_NOW", value, newline) for value in ("", "需求变了", "别的"))
    assert (stop_now(clear), stop_now(stopped)) == (None, "需求变了")
    for before, reason, after in ((clear, "需求变了", stopped), (stopped, "别的", again), (stopped, "", clear)):
        assert verbs.set_stop(with_card(before), "Claude1", reason).after.files[CARD] == after


@pytest.mark.parametrize("shape", SHAPES)
def test_any_reason_stops_and_can_be_cleared(shape):
    for reason in ("no", "# a", "#", "## a", "```", "---", "<!-- a -->", "a: b", "**", "\\", "STOP_NOW:", "a\n## b"):
        stopped = verbs.set_stop(with_card(page(shape, "STOP_NOW", "")), "Claude1", reason).after
        assert stopped.card("Claude1").stop_now.replace("＃", "#") == reason.replace("\n", " ")
        assert verbs.set_stop(stopped, "Claude1", "").after.card("Claude1").stop_now is None


@pytest.mark.parametrize("shape", SHAPES)
def test_pausing_changes_the_word_alone(shape):
    active, paused = (page(shape, "PROJECT_STATUS", f"`{word}`（可改为 DONE）") for word in ("running", "PAUSED"))
    before = SAMPLE.replace({OVERVIEW: active})
    after = verbs.set_project_status(before, ProjectStatus.PAUSED).after
    assert (before.project_status, after.project_status, after.files[OVERVIEW]) == ("ACTIVE", "PAUSED", paused)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("STOP_NOW:\n  第一行\n  第二行\n", "第一行 第二行"),
        ("STOP_NOW:\n- 需求变了\n", "- 需求变了"),
        ("STOP_NOW: <!-- 注 --> 停\n", "停"),
        ("STOP_NOW:\n\n## STOP_NOW\n停\n", "停"),
        ("## STOP_NOW: 停\n", "停"),
        ("## STOP_NOW\n**STOP_NOW:** 停\n", "停"),
        ("## STOP_NOW\n```\n停\n```\n", "停"),
        ("---\nSTOP_NOW: #12 broke prod\n---\n", "#12 broke prod"),
        ("---\nSTOP_NOW: reason: broke\n---\n", "reason: broke"),
        ("---\nSTOP_NOW:\n- 停\n---\n", "- 停"),
        ("---\nSTOP_NOW: 停\nSTOP_NOW:\n---\n", "停"),
        ("STOP_NOW: 停\n你是前端。\n", "停"),
    ],
)
def test_a_reason_is_found_wherever_it_was_typed_and_resume_clears_it(text, reason):
    assert stop_now(text) == reason
    assert verbs.set_stop(with_card(text), "Claude1", "").after.card("Claude1").stop_now is None


@pytest.mark.parametrize(
    "rest",
    [
        "你是前端。",
        "每轮先看 STOP_NOW: 有字就停。",
        "`STOP_NOW: 原因` 表示停工。",
        "```\nSTOP_NOW: 示例\n## STOP_NOW\n示例\n```",
        "<!--\nSTOP_NOW: 旧的\n-->",
        "## 私域笔记\nSTOP_NOW: 上一轮\n### STOP_NOW\n上一轮",
        "## STOP_NOW 的规则\n有字就停。",
    ],
)
def test_the_word_in_prose_notes_or_code_is_no_signal(rest):
    assert stop_now(f"STOP_NOW:\n\n{rest}\n") is None


@pytest.mark.parametrize("value", ["no", "无", "<reason>", "false", "（空）", '""', "-"])
def test_a_value_that_sounds_like_no_stops_and_warns(value):
    assert stop_now(f"STOP_NOW: {value}") == value
    assert form(f"STOP_NOW: {value}", CARD) == [("stop-now-is-set", 1)]


def test_prose_right_below_an_empty_signal_stops_and_warns():
    assert stop_now("STOP_NOW:\n你是前端。") == "你是前端。"
    assert form("STOP_NOW:\n你是前端。", CARD) == [("stop-now-is-set.below", 2)]


def test_a_pages_only_signal_below_its_first_section_warns():
    assert form("## 状态\nPROJECT_STATUS: PAUSED\n", OVERVIEW) == [("misplaced-signal", 2)]
    assert form("## 信号\nSTOP_NOW:\n", "协作/测试-Qa.md") == [("misplaced-signal", 2)]


@pytest.mark.parametrize(
    ("value", "status"),
    [
        *[("", "ACTIVE"), ("Running", "ACTIVE"), ("ACTIVE (or PAUSED / DONE)", "ACTIVE"), ('"done"', "DONE")],
        *[("~~ACTIVE~~ PAUSED", "PAUSED"), ("⏸ ＰＡＵＳＥＤ", "PAUSED")],
        *[("暂停", "UNKNOWN"), ("⏸", "UNKNOWN"), ("ACTIVE → PAUSED", "UNKNOWN"), ("INACTIVE", "UNKNOWN")],
    ],
)
def test_project_status_is_one_known_word_or_an_error(value, status):
    text = f"PROJECT_STATUS: {value}\n"
    snapshot = SAMPLE.replace({OVERVIEW: text})
    assert snapshot.project_status == status
    assert form(text, OVERVIEW) == [("unknown-project-status", 1)] * (status == "UNKNOWN")
    assert verbs.set_project_status(snapshot, ProjectStatus.ACTIVE).after.project_status == "ACTIVE"


@pytest.mark.parametrize("path", [BOARD, HANDOVER])
def test_the_most_stopped_page_wins_and_a_verb_overrules_it(path):
    done = SAMPLE.replace({path: "PROJECT_STATUS: DONE\n\n" + SAMPLE.files[path]})
    assert done.project_status == "DONE"
    for status in (ProjectStatus.ACTIVE, ProjectStatus.PAUSED):
        assert verbs.set_project_status(done, status).after.project_status is status


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# 标题\n正文\n", "# 标题\n\nPROJECT_STATUS: DONE\n正文\n"),
        ("\ufeff正文\r\n", "\ufeffPROJECT_STATUS: DONE\r\n\r\n正文\r\n"),
        ("---\nsettle: 1\n---\n", "---\nsettle: 1\n---\n\nPROJECT_STATUS: DONE\n"),
    ],
)
def test_an_absent_status_is_active_and_is_added_at_the_top(before, after):
    snapshot = SAMPLE.replace({OVERVIEW: before})
    assert snapshot.project_status == "ACTIVE"
    assert verbs.set_project_status(snapshot, ProjectStatus.DONE).after.files[OVERVIEW] == after


@pytest.mark.parametrize(
    "line",
    [
        *["PROJECT_STATUS @", "PROJECT_STATUS = @", "**PROJECT_STATUS（全局）**: @", "| PROJECT_STATUS | @ |"],
        *["- 🚦 project_status＝@", "\x1b[1mPROJECT_STATUS\x1b[0m: @"],
    ],
)
def test_a_status_without_the_plain_label_is_read_and_rewritten(line):
    paused = SAMPLE.replace({OVERVIEW: line.replace("@", "PAUSED")})
    assert (paused.project_status, form(paused.files[OVERVIEW], OVERVIEW)) == ("PAUSED", [])
    assert verbs.set_project_status(paused, ProjectStatus.ACTIVE).after.files[OVERVIEW] == line.replace("@", "ACTIVE")


@pytest.mark.parametrize("line", ["STOP_NOW @", "STOP_NOW@", "STOP_NOW（PM）: @", "STOP_NOW = @", "| STOP_NOW | @ |"])
def test_a_cards_only_stop_without_the_plain_label_stops_and_is_cleared(line):
    text = f"{line.replace('@', '需求变了')}\n\n## 私域笔记\n"
    assert stop_now(text) == "需求变了"
    cleared = verbs.set_stop(with_card(text), "Claude1", "").after
    assert cleared.card("Claude1").stop_now is None
    for reason in ("需求变了", "(a)", "(a):", "="):
        assert verbs.set_stop(cleared, "Claude1", reason).after.card("Claude1").stop_now == reason


@pytest.mark.parametrize("rest", [" (the spec is changing)", ", wrong", "!", "—wrong"])
def test_whatever_follows_a_cards_only_stop_is_its_reason(rest):
    assert stop_now(f"STOP_NOW{rest}\n\n## 私域笔记\n") == rest.strip()


@pytest.mark.parametrize("line", ["Stop now (if asked): commit first", "STOP_NOW_RULES: none", "======="])
def test_other_words_below_a_signal_are_no_reason(line):
    assert stop_now(f"STOP_NOW:\n{line}\n") is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (CARD, "STOP_NOW:\n\nSTOP_NOW 有字就停\n\n## 私域笔记\n"),
        ("协作/说明.md", "# 说明\n\nSTOP_NOW 是停工信号\n"),
        (OVERVIEW, "# 总览\n\nPROJECT_STATUS DONE 表示结束\n"),
        (OVERVIEW, "# 总览\n\n| PROJECT_STATUS | 含义 |\n"),
        (OVERVIEW, "PROJECT_STATUS: ACTIVE\n\nPROJECT_STATUS=DONE\n"),
        (HANDOVER, "# 交接\n\n- PROJECT_STATUS DONE (ends the project)\n"),
        (BOARD, "# 任务板\n\nPROJECT_STATUS = PAUSED 时所有人停工\n"),
    ],
)
def test_a_line_that_may_be_prose_stops_nobody_and_warns(path, text):
    files = SAMPLE.replace({path: text})
    assert (files.project_status, [card.stop_now for card in files.cards]) == ("ACTIVE", [None] * len(SAMPLE.cards))
    assert form(text, path) == [("unread-signal", 3)]
