"""Seeded properties. Text is built from the protocol's own pieces, since random characters hit no rule."""

import mistune
from hypothesis import given, settings
from hypothesis import strategies as st

from mdproto.project.views.tasks import task_row
from mdproto.protocol import verbs
from mdproto.protocol.findings import errors
from mdproto.protocol.merge import merge
from mdproto.protocol.page import Page
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import APPROVED, BLOCKED, DONE, IN_PROGRESS, READY, REJECTED, SUBMITTED
from mdproto.protocol.text import as_markdown, from_markdown, one_line
from tests.protocol.cases import CARD, HASH, SAMPLE, block, findings, project
from tests.protocol.test_spellings import LABELS
from tests.support import BOARD, OVERVIEW, board, task

PIECES = [
    *("\n", "\n", "\n", "\r\n", "\r", " ", "  ", "\t", "\u3000", "\ufeff", "\f", "\u2028", "\x1b[2J"),
    *("```", "~~~", "`", "<!--", "-->", "---", "# ", "## ", "\n### T1", "\n### T2", "- ", "> ", "**", "~~", "\\"),
    *("状态: ", "\n- 状态: ", "负责: ", "依赖: ", "\n- 提交:", "\n- 备注: ", "文件: ", "验收: ", "commit: ", "：", "|"),
    *("通过", "完成", "进行中", "Claude1", "T1", "STOP_NOW", ":", "PROJECT_STATUS: ", "私域笔记", "禁动目录"),
    *("(", ")", "（", "[", "](", "{", ",", "<a", "!", "a", "²"),
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
typed = (soup | st.text(max_size=20)).filter(one_line)
newlines = st.sampled_from(["\n", "\r\n"])


def examples(count):
    return settings(max_examples=count)


@examples(200)
@given(soup | st.text(), st.sampled_from([BOARD, CARD, OVERVIEW]))
def test_no_text_crashes_the_readers(text, path):
    snapshot = SAMPLE.replace({path: text})
    page = Page(text)
    assert len(page.visible) == len(text)
    for finding in [*findings(SAMPLE, snapshot, "Claude1"), *findings(snapshot, SAMPLE, "PM", whole=True)]:
        assert finding.line >= 1
        assert finding.as_text("zh").count("\n") == finding.as_text("en").count("\n") == 1
    assert snapshot.board.states == {each.key: each.state for each in snapshot.board}
    for each in snapshot.board:
        assert task_row(snapshot, each)["line"] >= 1
        assert None not in (each.accept, each.remark, each.submissions, each.added_since(None))
    assert verbs.set_project_status(snapshot, ProjectStatus.DONE).after.project_status == "DONE"


@examples(200)
@given(soup, soup, st.sampled_from(["", "\n", "\n- 负责: A", "\n\n- x", "\n  - 通过"]))
def test_the_quick_readings_of_states_and_files_agree_with_the_full_one(first, second, rest):
    tasks = SAMPLE.replace({BOARD: f"### T1 · x\n- 状态: {first}{rest}\n### T2\n- 状态: 完成{second}{rest}"}).board
    assert tasks.states == {each.key: each.state for each in tasks}
    tasks = SAMPLE.replace({BOARD: f"### T1\n- 文件: a/{first}{rest}\n### T2\n{second}\n- 文件: b{rest}"}).board
    assert [tasks.files_of(each.key) for each in tasks] == [each.files for each in tasks]


BLOCKS = [
    *("# H", "## H", "### H", "   #### H", "###### H", "####### H", "#H", "    ### H", "### H ###", "\\### H"),
    *("```", "````", "~~~", "~~~~", "```sh", "~~~ `sh`", "``` a ``` H", " ```", "    ```\n"),
    *("<!--", "-->", "<!-- H -->", "`<!--`", "H", "", "- H\n\nH", "- ```\n  ### H\n  ```\n\nH"),
]


def mistunes(tokens, kind):
    for token in tokens:
        if token["type"] == kind:
            yield token
        yield from mistunes(token.get("children", ()), kind)


@examples(400)
@given(st.lists(st.sampled_from(BLOCKS), max_size=10), newlines)
def test_the_scanner_and_mistune_agree_on_headings_and_code(blocks, newline):
    text = "".join(f"{lines}\n".replace("H", f"<{n}>") for n, lines in enumerate(blocks)).replace("\n", newline)
    page, tokens = Page(text), mistune.create_markdown(renderer=None)(text)
    # Past what is never closed, the scanner reports it and reads on. It also blanks indented code.
    if page.unclosed or any(lines.startswith("    `") for lines in blocks[:-1]):
        return
    assert [h.level for h in page.headings] == [token["attrs"]["level"] for token in mistunes(tokens, "heading")]
    fenced = "".join(token["raw"] for token in mistunes(tokens, "block_code") if token["style"] == "fenced")
    hidden = "".join(text[span.start : span.end] for span in page.hidden if span.kind == "fence")
    marks = [f"<{n}>" for n in range(len(blocks))]
    assert [mark for mark in marks if mark in hidden] == [mark for mark in marks if mark in fenced]


@given(typed)
def test_typed_text_comes_back_as_it_was(text):
    assert from_markdown(as_markdown(text)) == one_line(text)


ENDINGS = [
    "",
    "描述",
    "- 描述\n  续行",
    "---",
    "```\n- 状态: 完成\n```",
    "<!-- a\nb -->",
    "##### 小节\n- a",
    "- 备注: 旧",
]


@examples(80)
@given(st.sampled_from(LABELS), st.lists(st.sampled_from(ENDINGS), max_size=3), newlines, typed)
def test_a_verbs_result_always_passes_the_judge(shape, endings, newline, text):
    lines = ["### T1 a", shape.format("状态", "草稿"), shape.format("负责", "Codex"), *endings]
    now = SAMPLE.replace({BOARD: "\n".join(lines).replace("\n", newline)})
    values = {"time": "now", "author": "Claude1", "commit": HASH, "artifacts": text, "test": text}
    for role, verb in [
        ("PM", lambda s: verbs.assign(s, "T1", ["Claude1"])),
        ("PM", lambda s: verbs.move(s, "T1", "dispatch", READY)),
        ("Claude1", lambda s: verbs.move(s, "T1", "claim", IN_PROGRESS)),
        ("Claude1", lambda s: verbs.append(s, "T1", "question", text)),
        ("Claude1", lambda s: verbs.submit(s, "T1", values)),
        ("PM", lambda s: verbs.move(s, "T1", "reject", REJECTED, text, "rejected")),
        ("Claude1", lambda s: verbs.submit(s, "T1", values)),
        ("PM", lambda s: verbs.add(s, "T2", text, {"owner": "Codex", "accept": text}, text)),
        ("PM", lambda s: verbs.move(s, "T1", "approve", APPROVED)),
        ("Claude1", lambda s: verbs.private_note(s, "Claude1", "now", text)),
        ("PM", lambda s: verbs.set_stop(s, "Claude1", text)),
    ]:
        before, now = now, verb(now).after
        assert errors(findings(before, now, role)) == []
    assert [(t.id, t.state) for t in now.board] == [("T1", "approved"), ("T2", "draft")]
    assert [each.fields["test"] for each in now.board["T1"].submissions] == [one_line(text)] * 2
    assert now.card("Claude1").stop_now


GUARDED = project(
    task("T1", "提交", "Claude1", block(), "```", "- 状态: 通过", "```"),
    task("T2", "进行中（上次: 通过）", "Claude1", "- 备注: a", "<!--", "- 状态: 完成", "-->"),
    task("T3", "打回"),
)
TEXT = GUARDED.files[BOARD]
# The edges of words and lines, where an edit can change how the text is read.
EDGES = [n for n in range(len(TEXT)) if not (TEXT[n].isalnum() and TEXT[n - 1].isalnum())]
splices = st.tuples(
    st.sampled_from(EDGES), st.sampled_from([0, 0, 1, 2, 3, 9]), st.lists(st.sampled_from(PIECES), max_size=3)
)


@examples(500)
@given(st.lists(splices, min_size=1, max_size=2))
def test_no_agents_edit_gets_a_pm_only_state_past_the_judge(edits):
    text = TEXT
    for at, length, pieces in sorted(edits, reverse=True):
        text = text[:at] + "".join(pieces) + text[at + length :]
    after = GUARDED.replace({BOARD: text})
    if not errors(findings(GUARDED, after, "Claude1")):
        states = {each.key: each.state for each in after.board}
        assert states.pop("T3") in (REJECTED, IN_PROGRESS)
        assert states == {"T1": SUBMITTED, "T2": IN_PROGRESS}


PARTS = ["title", "state", "owner", "description", "note", "new"]
parts = st.tuples(st.integers(1, 4), st.sampled_from(PARTS))


def version(ours=(), theirs=(), *, removed=(), dress=""):
    """A board of four tasks, with the parts that each side has changed."""

    def text(n, part, old):
        return f"ours {n}" if (n, part) in ours else f"theirs {n}" if (n, part) in theirs else old

    tasks, sides = [], (("ours", ours), ("theirs", theirs))
    for n in range(1, 5):
        if n not in removed:
            state = BLOCKED if (n, "state") in ours else DONE if (n, "state") in theirs else READY
            lines = [
                f"### T{n} {text(n, 'title', 'a')}",
                f"- Status: {state}",
                f"- Owner: {text(n, 'owner', 'b')}",
                f"- {text(n, 'description', 'c')}",
                f"- Files: x{dress}",
                *(f"- Note: {side}" for side, changes in sides if (n, "note") in changes),
            ]
            tasks.append("\n".join(lines) + "\n\n")
        tasks += [f"### T{n}{side[0].upper()}\n\n" for side, changes in sides if (n, "new") in changes]
    return board(*tasks)


@examples(250)
@given(st.sets(parts, max_size=8), st.sets(parts, max_size=8), st.sets(st.integers(1, 4), max_size=2), newlines)
def test_a_merge_keeps_both_sides_changes_and_our_bytes_and_can_be_repeated(ours, theirs, removed, newline):
    theirs = {part for part in theirs if part not in ours or part[1] in ("note", "new")}
    removed -= {n for n, part in theirs if part != "new"}
    # Where a removed task stood, two new ones could come in either order.
    removed -= {near for n, part in ours if part == "new" for near in (n, n + 1)}
    base, other = version(), version(theirs=theirs)
    mine, expected = (
        version(ours, changes, removed=removed, dress="  ").replace("\n", newline) for changes in ((), theirs)
    )
    assert merge(base, mine, other, board=True) == (expected, [])
    assert merge(base, expected, other, board=True) == (expected, [])


@examples(250)
@given(st.lists(st.tuples(st.sampled_from("=====-~+"), st.sampled_from("=====-~+")), max_size=8))
def test_a_merge_of_a_page_loses_no_line_without_a_conflict(moves):
    def side(which):
        shapes = {"=": "{0}.\n", "-": "", "~": "{0}.{1}\n", "+": "{0}.\n{0}+{1}\n"}
        return "top\n" + "".join(shapes[move[which]].format(n, "ab"[which]) for n, move in enumerate(moves))

    base, ours, theirs = "top\n" + "".join(f"{n}.\n" for n in range(len(moves))), side(0), side(1)
    merged = merge(base, ours, theirs, board=False)
    old, mine, other, result = (set(text.split()) for text in (base, ours, theirs, merged.text))
    assert mine - old <= result
    if not merged.conflicts:
        assert result == (old & mine & other) | ((mine | other) - old)
        assert merge(base, merged.text, theirs, board=False).text == merged.text
