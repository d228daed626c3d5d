"""Who may write what: each row of the table, and the override."""

import pytest

from mdproto.protocol.findings import exit_code
from mdproto.protocol.snapshot import Snapshot
from tests.protocol.cases import CARD, SAMPLE, block, edited, findings, project, verdict
from tests.support import BOARD, HANDOVER, OVERVIEW, task

DRAFT = task("T2", "草稿")
FIRST = task("T1", "进行中", "Claude1", "- 文件: a.py", "- 描述一", block(), "- 备注: 早先")
BEFORE = edited(project(FIRST, DRAFT), "# 前端", "---\ntimeout: 5\n---\n# 前端", CARD)
ARCHIVE = "进度/归档.md"


def appended(path, text):
    return BEFORE.replace({path: BEFORE.files.get(path, "") + text})


PMS_ALONE = {
    "overview": appended(OVERVIEW, "一句话\n"),
    "project status": edited(BEFORE, "ACTIVE", "PAUSED", OVERVIEW),
    "no overview": BEFORE.replace({OVERVIEW: None}),
    "hand-over page": appended(HANDOVER, "一句话\n"),
    "new progress page": appended("进度/周报/一.md", "一句话\n"),
    "board prose": edited(BEFORE, "# 任务板\n", "# 任务板\n一句话\n"),
    "board comment": edited(BEFORE, "# 任务板\n", "# 任务板\n<!-- a -->\n"),
    "board section": appended(BOARD, "## 下一轮\n"),
    "task order": BEFORE.replace({BOARD: project(DRAFT, FIRST).files[BOARD]}),
    "new task": appended(BOARD, task("T3")),
    "removed task": edited(BEFORE, DRAFT, ""),
    "task in a comment": edited(BEFORE, DRAFT, f"<!--\n{DRAFT}-->\n"),
    "title": edited(BEFORE, "任务 T1", "别的"),
    "description": edited(BEFORE, "描述一", "描述二"),
    "description under a note": edited(BEFORE, "- 描述一\n", "- 备注: a\n  - 描述一\n"),
    "new description": edited(BEFORE, "早先\n", "早先\n- 顺便一提\n"),
    "owner": edited(BEFORE, "负责: Claude1", "负责: Codex"),
    "files": edited(BEFORE, "文件: a.py", "文件: **"),
    "files split by a space": edited(BEFORE, "文件: a.py", "文件: a .py"),
    "priority": edited(BEFORE, "- 描述一", "- 优先级: P0\n- 描述一"),
    "test command": edited(BEFORE, "- 描述一", "- 验收: true\n- 描述一"),
    "dependency": appended(BOARD, "- 依赖: T1\n"),
    "front matter": edited(BEFORE, "timeout: 5", "timeout: 50", CARD),
    "STOP_NOW": edited(BEFORE, "STOP_NOW: <", "STOP_NOW: 停 <", CARD),
    "STOP_NOW section in the notes": appended(CARD, "## STOP_NOW\n停\n"),
    "definition": edited(BEFORE, "负责前端", "负责一切", CARD),
    "forbidden paths": edited(BEFORE, "apps/api/", "none/", CARD),
    "new card": appended("协作/测试-Qa.md", "STOP_NOW:\n"),
    "removed card": BEFORE.replace({"协作/后端-Claude2.md": None}),
}


@pytest.mark.parametrize("part", PMS_ALONE)
def test_only_the_pm_writes_these_parts(part):
    assert verdict(BEFORE, PMS_ALONE[part], "PM") == []
    for agent in ("Claude1", "Codex"):
        assert "pm-only" in [f.rule for f in findings(BEFORE, PMS_ALONE[part], agent)]
    assert verdict(BEFORE, PMS_ALONE[part], "") == ["no-role"]


@pytest.mark.parametrize(
    ("after", "by_pm", "by_owner", "by_other"),
    [
        (edited(BEFORE, "早先\n", "早先\n- 备注: 后来\n"), None, None, "owner-only.note"),
        (edited(BEFORE, "早先\n", "早先\n  后来\n"), None, None, "owner-only.note"),
        (edited(BEFORE, "早先\n", "早先\n- 提问: 哪个库?\n"), None, None, "owner-only.note"),
        (edited(BEFORE, "早先", "改口"), None, "append-only.note", "owner-only.note"),
        (edited(BEFORE, "- 备注: 早先\n", ""), None, "append-only.note", "owner-only.note"),
        (edited(BEFORE, "进行中", "进行中（一半）"), None, None, "pm-only.status-line"),
        (edited(BEFORE, "草稿", "草稿（快派）"), None, "pm-only.status-line", "pm-only.status-line"),
        (appended(CARD, "- 新笔记\n"), None, None, "owner-only.card"),
        (appended(CARD, "### 小结\nSTOP_NOW: 只是笔记\n"), None, None, "owner-only.card"),
        (edited(BEFORE, "需求待定", "别的", CARD), None, "append-only.card", "owner-only.card"),
        (edited(BEFORE, "自测: 通过", "自测: 没跑"), *["append-only.submission"] * 3),
        (edited(BEFORE, block() + "\n", ""), *["append-only.submission"] * 3),
        (
            edited(BEFORE, "早先\n", f"早先\n{block()}\n"),
            *("owner-only.submission", "early-submission?", "owner-only.submission"),
        ),
    ],
)
def test_notes_and_submissions_are_appended_by_their_owner(after, by_pm, by_owner, by_other):
    for role, key in (("PM", by_pm), ("Claude1", by_owner), ("Codex", by_other)):
        assert verdict(BEFORE, after, role) == [key] * bool(key)


def test_a_forbidden_path_binds_the_agent_and_not_the_pm():
    facts = {"touched": ("apps/api/a.py",), "forbidden": (("apps/api/a.py", "apps/api/"),)}
    assert verdict(BEFORE, BEFORE, "Claude1", **facts) == ["forbidden-path"]
    assert verdict(BEFORE, BEFORE, "PM,Claude1", **facts) == []


@pytest.mark.parametrize("path", ["进度/图.png", "collab/board.md"])
def test_an_agent_adds_no_other_file_to_the_progress_folder_and_no_second_board(path):
    assert verdict(BEFORE, BEFORE, "Claude1", touched=(path,)) == ["pm-only.page"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "  \n"),
        ("\n", "\n\n"),
        (": ", ":"),
        (": ", ":   "),
        ("    ", "\t"),
        ("    ", "  "),
    ],
)
@pytest.mark.parametrize("role", ["Codex", ""])
def test_white_space_and_line_ends_are_nobodys_violation(old, new, role):
    after = Snapshot({path: "\ufeff" + text.replace(old, new).rstrip() for path, text in BEFORE.files.items()})
    assert verdict(BEFORE, after, role) == []


def test_a_change_cannot_grant_itself_rights():
    before = project(task("T1"))
    assert "owner-only.state" in verdict(before, project(task("T1", "进行中", "Codex")), "Codex")
    with_card = edited(before, "待领取", "进行中").replace({"协作/新-Eve.md": "STOP_NOW:\n"})
    assert verdict(before, with_card, "Eve") == ["unknown-role"]


def test_an_owner_with_no_card_is_still_an_unknown_role():
    assert verdict(project(task("T1", owner="Eve")), project(task("T1", "进行中", "Eve")), "Eve") == ["unknown-role"]


def test_a_list_of_roles_signs_for_each_ones_edits():
    before = project(task("T1"), task("T2", owner="Codex"))
    after = project(task("T1", "进行中"), task("T2", "进行中", "Codex"))
    assert verdict(before, after, "Claude1,Codex") == []
    assert verdict(before, after, "Claude1") == ["owner-only.state"]


def test_colleagues_outside_the_protocol_are_not_bothered():
    assert verdict(BEFORE, appended("协作/会议.md", "纪要\n"), "", touched=("src/a.py", "协作/会议.md")) == []


def test_a_past_commit_with_no_role_is_told_of_the_trailer():
    assert verdict(BEFORE, PMS_ALONE["title"], "", historic=True) == ["no-role.trailer"]


def test_the_first_board_is_checked_for_form_only():
    assert verdict(Snapshot({}), SAMPLE, "") == []
    assert verdict(Snapshot({}), project(task("T1", "做完")), "") == ["unknown-status"]


def test_taking_the_board_away_removes_its_tasks():
    gone = BEFORE.replace({BOARD: None})
    assert verdict(BEFORE, gone) == ["illegal-removal"]
    assert set(verdict(BEFORE, gone, "Claude1")) == {"pm-only.page", "pm-only.remove-task"}


def test_an_archived_id_is_not_reused_but_its_task_may_come_back():
    before = project().replace({ARCHIVE: task("T1", "完成")})
    assert verdict(before, before.replace({BOARD: task("T1", "草稿")})) == ["reused-id"]
    assert verdict(before, before.replace({BOARD: task("T1", "完成")})) == ["reused-id"]
    assert verdict(before, before.replace({BOARD: task("T1", "完成"), ARCHIVE: ""})) == []


def test_the_pms_override_turns_errors_into_warnings_and_records_why():
    found = findings(BEFORE, edited(BEFORE, "进行中", "完成"), override="迁移")
    assert exit_code(found) == 0
    assert [f.rule for f in found] == ["override", "illegal-move"]
    assert "迁移" in found[0].message


@pytest.mark.parametrize("roles", ["Claude1", "PM,Claude1", ""])
def test_nobody_else_may_override(roles):
    assert "pm-only.override" in verdict(BEFORE, edited(BEFORE, "进行中", "完成"), roles, override="急")


def test_an_override_needs_a_reason_and_something_to_force():
    assert verdict(BEFORE, edited(BEFORE, "进行中", "完成"), override=" ") == ["illegal-move"]
    assert verdict(BEFORE, PMS_ALONE["title"], override="急") == []


def test_a_finding_points_at_the_offending_line():
    lines = [findings(BEFORE, PMS_ALONE[part], "Codex")[0].line for part in ("board prose", "title", "description")]
    assert lines == [2, 3, 7]
