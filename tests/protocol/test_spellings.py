"""Files as people write them read the same as clean ones."""

import pytest

from mdproto.protocol.board import Board, next_id
from mdproto.protocol.card import Card
from mdproto.protocol.frontmatter import read_front_matter
from tests.protocol.cases import CARD, SAMPLE, form
from tests.support import DATA, task

SPELLINGS = (DATA / "spellings.md").read_text("utf-8")
SAVES = {
    "as is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
}


def first(*lines):
    return next(iter(Board("\n".join(["### T1", *lines]))))


@pytest.mark.parametrize("save", SAVES)
def test_the_sample_of_spellings_reads_right_however_it_is_saved(save):
    text = SAVES[save](SPELLINGS)
    assert [(t.id, t.state, SAMPLE.owners(t), t.after) for t in Board(text)] == [
        ("TASK-002", "ready", ["Claude1"], ()),
        ("TASK-023C-D", "in-progress", ["Claude1"], ()),
        ("T3", "done", ["Claude1", "Codex"], ()),
        ("T4", "submitted", ["Codex"], ()),
        ("T5", "in-progress", ["Codex"], ("T3", "T4")),
        ("T6", "rejected", ["Codex"], ()),
    ]
    assert form(text) == []


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "## T1 标题",
            "#### T1 · 标题",
            "### T1：标题",
            "### T1: 标题",
            "### T1 — 标题",
            "### T1. 标题",
            "### T1标题",
        ),
        *("### t1 标题", "### Ｔ１ 标题", "### **T1** 标题", "### **T1 标题**", "### [T1] 标题", "### 【T1】标题"),
        *("### `T1` 标题", "### ✅ T1 标题", "   ### T1 标题 ###", "\ufeff### T1 标题", "### T1 标题 <!-- 注 -->"),
    ],
)
def test_a_heading_gives_the_id_and_the_title(heading):
    assert [(t.id, t.title) for t in Board(f"{heading}\n- 状态: 草稿\n")] == [("T1", "标题")]


def test_another_prefix_is_an_id_only_above_fields():
    assert list(Board("## Q3 目标\n### BUG-7 崩溃\n- 状态: 草稿\n### UTF-8\n说明\n").spans) == ["BUG-7"]


LABELS = [
    *("- {}: {}", "- {}:{}", "- {}：{}", "- {} : {}", "* {}: {}", "+ {}: {}", "1. {}: {}", "{}: {}", "-{}: {}"),
    *("- **{}**: {}", "- **{}:** {}", "- **{}：**{}", "- **{}: {}**", "- __{}__: {}", "- *{}*: {}", "- `{}`: {}"),
    *("- 📌 {}: {}", "- {}:\u3000{}", "- {}:\xa0{}", "- {}:\t{}  ", "- {}: {} <!-- 注 -->", " - {}: {}"),
]


@pytest.mark.parametrize("shape", LABELS)
def test_a_field_is_read_however_its_label_is_dressed(shape):
    fields = {"状态": "进行中", "OWNER": "Codex", "文件": "src/a.py", "depends on": "T2", "优先级": "P1"}
    found = first(*(shape.format(*pair) for pair in fields.items()))
    read = found.state, found.owners, found.files, found.after, found.priority
    assert read == ("in-progress", ("Codex",), ("src/a.py",), ("T2",), 1)


@pytest.mark.parametrize("shape", LABELS)
def test_signals_take_the_same_dress_as_fields(shape):
    assert Card(CARD, shape.format("STOP_NOW", "停下") + "\n").stop_now == "停下"
    empty = Card(CARD, shape.format("stop_now", "") + "\n")
    assert (empty.is_card, empty.stop_now) == (True, None)
    assert SAMPLE.replace({SAMPLE.layout.overview: shape.format("Project Status", "paused")}).project_status == "PAUSED"


@pytest.mark.parametrize(
    "value",
    [
        *(
            "进行中",
            "`进行中`",
            "**进行中**",
            "🚧 进行中",
            "进行中。",
            "进行中（等 T2 完成）",
            "~~待领取~~ 进行中",
            "進行中",
        ),
        *("In Progress", "IN_PROGRESS", "in-progress, blocked on nothing", "[进行中]", "\n  进行中"),
    ],
)
def test_a_state_is_its_first_word(value):
    assert first(f"- 状态: {value}").state == "in-progress"


@pytest.mark.parametrize(
    "line", ["- 状态提升: 完成", "> 状态: 完成", "- [ ] 状态: 完成", "- `状态: 完成`", "- ~~状态: 完成~~"]
)
def test_a_line_that_only_mentions_a_label_is_description(line):
    assert first("- 状态: 草稿", line).description == line


@pytest.mark.parametrize(
    "value",
    ["A, B", "A、B", "A / B", "A 和 B", "A和B", "A and B", "@A @B", "`A`；**B**", "A（主）+ B", "\n  - A\n  - B"],
)
def test_owners_are_a_list(value):
    assert first(f"- 负责: {value}").owners == ("A", "B")


@pytest.mark.parametrize("value", ["无", "-", "—", "none", "N/A", "", "（暂无）"])
def test_a_word_for_nothing_is_an_empty_list(value):
    found = first(*(f"- {label}: {value}" for label in ("负责", "文件", "依赖")))
    assert (found.owners, found.files, found.after) == ((), (), ())


@pytest.mark.parametrize(
    "value",
    [
        "a/**, b.py",
        "`a/**`、`b.py`",
        "a/** b.py",
        "a/** 和 b.py",
        "a/**（新建），b.py。",
        r"a/\*\*, b.py",
        "\n  - a/**\n  - b.py",
    ],
)
def test_files_are_a_list(value):
    assert first(f"- 文件: {value}").files == ("a/**", "b.py")


def test_brackets_and_braces_stay_in_a_path():
    paths = ("app/(shop)/[id]/*.{ts,tsx}", "posts/<slug>.mdx")
    assert first(f"- 文件: {', '.join(paths)}").files == paths


@pytest.mark.parametrize(
    "value", ["T2, T3", "t2、t3", "T2 和 T3", "`T2` + **T3**", "T2（不等 T9）T3", "~~T9~~ T2 T3", "[T2](#t2), T3"]
)
def test_dependencies_are_a_list(value):
    assert first(f"- 依赖: {value}").after == ("T2", "T3")


@pytest.mark.parametrize("value", ["a && b", "先 `a` 再 `b`", "\n  - a\n  - b", "\n  ```sh\n  # 注\n  a\n  b\n  ```"])
def test_the_test_command_may_be_bare_quoted_listed_or_fenced(value):
    assert first(f"- 验收: {value}").accept == "a && b"


def test_a_form_feed_or_a_line_separator_starts_no_line():
    board = Board("a\f### T7\u2028### T8\n" + task("T1"))
    assert [(t.id, t.line) for t in board] == [("T1", 2)]


@pytest.mark.parametrize("top", ["# 板\n---\n", "---\n", "# 板\n\n---\n更新: 今天\n"])
def test_rules_between_tasks_are_not_front_matter(top):
    assert list(Board(f"{top}### T1\n状态: 草稿\n---\n### T2\n状态: 草稿\n---\n").spans) == ["T1", "T2"]


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("top", ["", "\n", "# 标题\n\n"])
def test_front_matter_is_found_below_a_title_and_its_keys_are_tidied(save, top):
    found = read_front_matter(SAVES[save](f"{top}---\nStop-Grace：5\nSTOP_NOW: a: b\nrole: 'Qa' # 注\n---\n"))
    assert found.yaml.split() == ["stop_grace:", "5", "role:", "'Qa'", "#", "注"]
    assert (found.word("role"), found.lines["role"]) == ("Qa", top.count("\n") + 4)


@pytest.mark.parametrize(
    ("name", "text", "role"),
    [
        ("前端-Claude1", "STOP_NOW:", "Claude1"),
        ("后端-gpt-5", "## STOP_NOW", "gpt-5"),
        ("Solo", "STOP_NOW:", "Solo"),
        ("前端-x", "---\nrole: Qa\n---\n", "Qa"),
        ("PM", "", "PM"),
        ("会议-纪要", "提到 STOP_NOW: 的文章", None),
    ],
)
def test_a_card_is_named_by_its_file_or_its_role_key(name, text, role):
    card = Card(f"协作/{name}.md", text)
    assert (card.role if card.is_card else None) == role


@pytest.mark.parametrize(
    "heading", ["## 禁动目录", "### 🚫 禁动目录（只读）", "## 五、禁动目录", "## **禁动目录**：", "## OFF LIMITS"]
)
@pytest.mark.parametrize(
    "body",
    [
        "- `a/`\n- `*.lock`",
        "* a/\n* *.lock\n\n---",
        "a/、*.lock",
        "1. a/ （后端的）\n2. *.lock # 生成的",
        "- `a/`：请改用 `b/`\n- 锁文件：`*.lock`",
        "不要碰这些：\n```\na/\n*.lock\n```\n<!-- - c/ -->",
        "| 路径 | 原因 |\n|---|---|\n| `a/` | 后端 |\n| `*.lock` | 生成 |",
    ],
)
def test_forbidden_paths_are_read_from_any_kind_of_list(heading, body):
    assert Card(CARD, f"STOP_NOW:\n\n{heading}\n\n{body}\n\n## 私域笔记\n- d/\n").forbidden == ("a/", "*.lock")


@pytest.mark.parametrize(
    ("ids", "following"), [([], "T1"), (["T9", "T2"], "T10"), (["TASK-002", "TASK-023C"], "TASK-024")]
)
def test_the_next_id_follows_the_boards_style(ids, following):
    assert next_id(Board("".join(map(task, ids)))) == following


def test_brackets_around_a_whole_list_are_its_dress():
    assert first("- 依赖: (T1, T2)").after == first("- 依赖：（T1、T2）").after == ("T1", "T2")
    assert first("- 文件: (src/**)").files == ("src/**",)
    assert first("- 依赖: （待定）").after == first("- 文件: （前端/后端待定）").files == ()
    assert first("- 依赖: (T2 no longer needed)").after == first("- 文件: (anywhere but src/old/)").files == ()
    assert form(task("T1", "草稿", "Claude1", "- 依赖: （等 T2 完成）")) == [("unclear-value.after", 4)]


@pytest.mark.parametrize("heading", ["T1 · @", "T1: @", "T1 @", "T1 - @"])
@pytest.mark.parametrize("title", [".gitignore", "--force 的说明", "-v"])
def test_a_title_keeps_the_sign_that_it_starts_with(heading, title):
    assert Board(f"### {heading.replace('@', title)}")["T1"].title == title
