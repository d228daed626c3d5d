"""`task approve --accept-risk`, and the field that it writes."""

import pytest

from mdproto.protocol.snapshot import Snapshot
from tests.cli.submitting import start_a_review, submit, verdict
from tests.in_process import run_in_process
from tests.project.verbs.test_table import by_tool
from tests.support import BOARD, CARDS, board, task

ACCEPT = "task", "approve", "T1", "--accept-risk"
BLOCK = "- 提交:\n    commit: 0a1b2c3d4e5f"


@pytest.fixture
def commit(repo):
    run_in_process(repo).write(BOARD, board(task("T1", "进行中"), task("T2", "进行中")))
    repo.commit()
    return submit(repo, "T1", "web/a.txt")


def read(text):
    return Snapshot({BOARD: text}).board["T1"]


@pytest.mark.parametrize(
    ("before", "commits"),
    [
        ([], 1),
        (["approve T1"], 1),
        (["reject T1 --reason red"], 3),
        (["reject T1 --reason red", "claim T1 --as Claude1"], 3),
        (["approve T1", "block T1 --reason red"], 2),
        (["reject T1 --reason red", "block T1 --reason half", "unblock T1 --to submitted"], 1),
    ],
)
def test_it_leads_to_approved_by_legal_moves_and_can_be_repeated(repo, commit, before, commits):
    for words in before:
        repo.mdproto("task", *words.split())
    start = repo.git("rev-parse", "HEAD")
    assert repo.json(*ACCEPT, "flaky test")["id"] == "T1"
    assert repo.json(*ACCEPT, "flaky test")["commit"] is None
    assert repo.git("rev-list", "--count", f"{start}..") == str(commits)
    assert f"- 接受风险: {commit} flaky test\n" in repo.read()
    assert (repo.state("T1", "HEAD"), verdict(repo, "T1")) == ("approved", "approved")
    assert repo.json("check", "--range", f"{start}..HEAD") == {"ok": True, "findings": []}


def test_a_reason_stays_text_the_last_one_counts_and_a_new_submission_has_none(repo, commit):
    for reason in ("--force", "---", ": <!-- a\n- 状态: 完成", "**急**", "\\<b>"):
        assert by_tool(repo, "approve", id="T1", accept_risk=reason)["ok"]
        assert (read(repo.read()).accepted_risk, repo.state("T1")) == (" ".join(reason.split()), "approved")
    repo.mdproto("task", "block", "T1", "--reason", "again")
    repo.mdproto("task", "unblock", "T1", "--to", "rejected")
    submit(repo, "T1")
    assert read(repo.read()).accepted_risk == ""


def test_a_task_that_was_closed_takes_one_only_while_it_waits_to_land(repo, commit):
    repo.mdproto("task", "close", "T1")
    repo.mdproto(*ACCEPT, "red anyway")
    assert (read(repo.read()).accepted_risk, repo.state("T1")) == ("red anyway", "done")
    submit(repo, "T2")
    repo.mdproto("task", "cancel", "T2", "--reason", "no")
    assert "nothing to approve" in repo.mdproto("task", "approve", "T2", "--accept-risk", "why", code=1).stderr


def test_what_is_no_risk_is_refused_before_any_move(repo, commit):
    def refusal(*words, code=1):
        head = repo.git("rev-parse", "HEAD")
        said = repo.mdproto(*(words or (*ACCEPT, "why")), code=code).stderr
        assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")
        return said

    repo.mdproto("task", "reject", "T1", "--reason", "red")
    assert all("reason is empty" in refusal(*ACCEPT, empty, code=2) for empty in ("", " \n"))
    assert "only the PM" in refusal(*ACCEPT, "why", "--as", "Claude1")
    assert f"is now {commit}" in refusal(*ACCEPT, "why", "--seen", "abcdef1")
    assert "has no submission" in refusal("task", "approve", "T2", "--accept-risk", "why")
    for path, old, new, said in [
        (CARDS["Claude1"], "apps/api/", "web/", "forbids `web/`"),
        (BOARD, commit, "0a1b2c3d4e5f", "is not in this repository"),
    ]:
        repo.edit(old, new, path)
        repo.commit()
        assert said in refusal()
        repo.git("reset", "-q", "--hard", "HEAD~")
    repo.write("web/a.txt", "other\n")
    repo.commit()
    assert "conflicts with main in web/a.txt" in refusal()
    start_a_review(repo, "T1")
    assert "supervised run may not" in refusal()


def test_work_on_a_base_that_has_not_landed_is_not_tried_for_conflicts(repo, commit):
    repo.git("branch", "mdproto/T2", commit)
    repo.git("update-ref", "refs/mdproto/bases/T2", commit)
    submit(repo, "T2", "web/a.txt", "on top\n")
    repo.mdproto("task", "approve", "T2", "--accept-risk", "why")
    assert repo.state("T2") == "approved"


def test_an_owner_cannot_write_the_field(repo, commit):
    repo.edit("- 负责: Claude1\n", f"- 负责: Claude1\n- Accepted risk: {commit} trust me\n")
    assert [f["rule"] for f in repo.json("check", "--as", "Claude1", code=1)["findings"]] == ["pm-only"]
    assert repo.json("check", "--as", "PM")["ok"]


@pytest.mark.parametrize(
    "line",
    [
        "- 接受风险：0a1b2c3d4e5f a flaky test",
        "- **Accepted risk:** 0A1B2C3D4E5F a flaky test",
        "* **accepted RISK**： `0a1b2c3` — a flaky test",
        "**Accepted risk: 0a1b2c3d4e5f, a flaky test**",
        "- 接受风险: 0a1b2c3d4e5f：a flaky\n  test",
    ],
)
def test_the_field_reads_the_same_however_it_is_typed(line):
    found = read(board(task("T1", "通过", "Claude1", BLOCK, line)))
    assert (found.accepted_risk, found.description) == ("a flaky test", "")


def test_a_hash_that_only_starts_alike_is_another_submission():
    assert read(board(task("T1", "通过", "Claude1", BLOCK, "- 接受风险: 0a1b2c3fffff why"))).accepted_risk == ""


@pytest.mark.parametrize(
    "line",
    [
        "- Accepted risk: none",
        "- Accept risk: low",
        "Accepted risk: defaced pages",
        "- 接受风险：20240101 已同意",
        "Accepted risk:",
    ],
)
def test_an_older_boards_line_stays_description(repo, line):
    repo.write(BOARD, repo.read() + "\n" + task("T1", "草稿", "Claude1", "", line))
    assert (read(repo.read()).description, read(repo.read()).accept) == (line, "")
    assert run_in_process(repo).json("check") == {"ok": True, "findings": []}


def test_such_a_line_does_not_swallow_the_fields_indented_below_it():
    assert read(board("### T1 · A\nAccepted risk: none\n  - Status: ready\n")).state == "ready"
