import pytest

from mdproto.protocol.facts import Run, Work
from tests.protocol.cases import HASH, block, edited, findings, project, verdict
from tests.support import CARDS, task

WORKING = project(task("T1", "进行中"))


def submitted(text, state="提交"):
    return project(task("T1", state, "Claude1", text))


@pytest.mark.parametrize(
    "text",
    [
        block(),
        block().replace("    ", ""),
        block().replace("    ", "- "),
        block().replace("    ", "  - "),
        block().replace("    ", "\t"),
        block().replace("    ", "\u3000"),
        block().replace(": ", "："),
        block(author="@claude1"),
        block(test="\n      第一行\n      第二行"),
        block(test="\n    - 第一条"),
        *(block(commit=c) for c in ("`3f2a9c1`", "3F2A9C1", "3f2a9c1（含测试）", "3f2a9c1 on main", "[3f2a9c1](x)")),
        "- **Submission**:\n  Time: now\n  Author: Claude1\n  Commit: 3f2a9c1\n  Artifacts: a\n  Test: ok",
    ],
)
def test_a_complete_block_submits_however_it_is_dressed(text):
    assert verdict(WORKING, submitted(text), "Claude1") == []


@pytest.mark.parametrize("label", ["时间", "作者", "commit", "工件", "自测"])
@pytest.mark.parametrize("left", [None, "", " <!-- 待填 -->"])
def test_each_of_the_five_fields_is_needed(label, left):
    lines = [line for line in block().split("\n") if label not in line]
    [found] = findings(WORKING, submitted("\n".join(lines + [f"    {label}:{left}"] * (left is not None))), "Claude1")
    assert (found.key, found.details["missing"], found.line) == ("incomplete-submission", label, 6)


@pytest.mark.parametrize("author", ["Codex", "Claude10", "Claude1, Codex", "无"])
def test_the_author_is_an_owner(author):
    assert verdict(WORKING, submitted(block(author)), "Claude1") == ["wrong-author"]


@pytest.mark.parametrize("commit", ["<hash>", "HEAD", "abcdef0", "3f2a9c1~1", "3f2a9c1, abcdef0", "3f2a9c1..abcdef0"])
def test_the_commit_is_one_real_commit(commit):
    assert verdict(WORKING, submitted(block(commit=commit)), "Claude1") == ["unknown-commit"]


def test_a_missing_commit_only_warns_where_history_is_shallow():
    assert verdict(WORKING, submitted(block(commit="abcdef0")), "Claude1", shallow=True) == ["unknown-commit?"]


def test_an_earlier_block_does_not_submit_again():
    assert verdict(submitted(block(), "打回"), submitted(block()), "Claude1") == ["no-submission"]


@pytest.mark.parametrize("state", ["通过", "完成", "阻塞"])
def test_what_lands_cannot_be_swapped_after_the_verdict(state):
    assert verdict(submitted(block(), state), submitted(f"{block()}\n{block()}", state), "Claude1") == ["closed-task"]


def test_a_description_line_below_a_complete_block_is_not_part_of_it():
    assert verdict(submitted(block()), submitted(block() + "\n- 时间: 周五之前")) == []


def test_a_run_may_not_send_its_block_ahead_of_the_status():
    assert verdict(WORKING, submitted(block(), "进行中"), "Claude1", run=Run(("T1",))) == ["early-submission"]


@pytest.mark.parametrize(("scope", "expected"), [("warn", ["out-of-scope?"]), ("fail", ["out-of-scope"]), ("off", [])])
def test_work_outside_the_tasks_files_is_judged_by_the_setting(scope, expected):
    commits = {("T1", HASH): Work(outside=("b.py",))}
    assert verdict(WORKING, submitted(block()), "Claude1", commits=commits, strict_scope=scope) == expected


def test_work_on_a_forbidden_path_cannot_be_submitted():
    commits = {("T1", HASH): Work(forbidden=(("apps/api/a.py", "apps/api/"),))}
    assert verdict(WORKING, submitted(block()), "Claude1", commits=commits) == ["forbidden-path.submitted"]


def test_a_run_changes_only_its_own_task():
    before = project(task("T1"), task("T2"))
    after = project(task("T1", "进行中"), task("T2", "进行中"))
    assert [(f.key, f.task) for f in findings(before, after, "Claude1", run=Run(("T1",)))] == [("not-this-task", "T2")]


def test_a_runs_own_files_in_the_team_folder_are_refused():
    assert verdict(WORKING, WORKING, "Claude1", run=Run(("T1",)), touched=("协作/草稿.txt", "a.py")) == ["stray-file"]


def test_a_read_only_run_changes_nothing():
    run = Run(("T1",), "read-only")
    assert verdict(WORKING, WORKING, "Claude1", run=run) == []
    assert verdict(WORKING, WORKING, "Claude1", run=run, touched=("a.py",)) == ["read-only-run"]
    assert verdict(WORKING, submitted("- 备注: a", "进行中"), "Claude1", run=run) == ["read-only-run"]


REVIEW = Run(("T1",), "review")
STATES = ["草稿", "待领取", "进行中", "提交", "通过", "打回", "完成", "阻塞"]


def test_a_reviewer_only_approves_or_rejects_and_adds_notes():
    allowed = {
        (old, new)
        for old in STATES
        for new in STATES
        if not verdict(submitted(block(), old), submitted(block() + "\n- 备注: 理由", new), run=REVIEW)
    }
    assert allowed == {("提交", "通过"), ("提交", "打回"), *((state, state) for state in STATES)}


def test_a_reviewer_has_none_of_the_pms_other_rights():
    before = submitted(block())
    assert verdict(before, edited(before, "任务 T1", "别的"), run=REVIEW) == ["pm-only.definition"]
    assert verdict(before, before, run=REVIEW, touched=("a.py",)) == ["read-only-run"]
    assert "read-only-run" in verdict(before, edited(before, "前端", "别的", CARDS["Claude1"]), run=REVIEW)
    assert "pm-only.override" in verdict(before, submitted(block(), "完成"), run=REVIEW, override="急")


@pytest.mark.parametrize("owner", ["PM", "Claude1"])
def test_a_reviewer_never_reviews_its_own_work_even_if_it_was_reassigned(owner):
    before = project(task("T1", "提交", owner, block("PM")))
    assert verdict(before, edited(before, "状态: 提交", "状态: 通过"), run=REVIEW) == ["review-only.own"]


@pytest.mark.parametrize(("roles", "run"), [("Codex", REVIEW), ("PM", Run(("T1",)))])
def test_no_other_run_approves(roles, run):
    assert verdict(submitted(block()), submitted(block(), "通过"), roles, run=run) == ["pm-only.state"]
