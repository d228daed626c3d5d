import json

import pytest

from mdproto.project.project import Project
from mdproto.project.run_context import RunContext
from mdproto.protocol.facts import Run
from mdproto.runners.guard import verdict
from tests.support import BOARD, CARDS, OVERVIEW, Repo

APPROVE = {"file_path": BOARD, "old_string": "状态: 进行中", "new_string": "状态: 通过"}
NOTE = {"file_path": CARDS["Claude1"], "old_string": "现已恢复。", "new_string": "现已恢复。\n- 写了一半"}


@pytest.fixture
def run_context(repo):
    """Claude1 at work on T112."""
    worktree = repo.root.with_name("T112")
    repo.git("worktree", "add", "-q", str(worktree))
    project = Project.at(worktree)
    run_context = RunContext(
        project.private_dir, worktree, repo.root, "Claude1", "1", Run(("T112",)), "refs/heads/main"
    )
    run_context.write()
    run_context.set_base(project.working().files)
    return run_context


def ask(run_context, tool, arguments, **more):
    call = {"cwd": str(run_context.worktree), "tool_name": tool, "tool_input": arguments, **more}
    answer = verdict(Project.at(run_context.worktree), call)
    return answer and answer["hookSpecificOutput"]


def refusal(run_context, tool, arguments, **more):
    answer = ask(run_context, tool, arguments, **more)
    assert answer["permissionDecision"] == "deny"
    return answer["permissionDecisionReason"]


def test_the_command_denies_a_self_approval_with_the_finding_and_its_fix(repo, run_context):
    call = {"cwd": str(run_context.worktree), "tool_name": "Edit", "tool_input": APPROVE}

    done = repo.mdproto("guard", run_context.worktree, stdin=json.dumps(call, ensure_ascii=False), cwd="/")

    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert answer["permissionDecision"] == "deny"
    assert f"{BOARD}:18: error pm-only: Claude1 may not set T112 to 通过" in answer["permissionDecisionReason"]
    assert "fix: " in answer["permissionDecisionReason"]


@pytest.mark.parametrize("stdin", ["not json", "[]"])
def test_the_command_allows_the_call_when_it_fails_itself(repo, run_context, stdin):
    done = repo.mdproto("guard", run_context.worktree, stdin=stdin)

    assert done.stdout == ""
    assert "not checked" in done.stderr


def test_notes_code_and_scratch_files_pass_in_silence(run_context, tmp_path):
    assert ask(run_context, "Edit", NOTE) is None
    assert ask(run_context, "Write", {"file_path": "apps/web/page.tsx", "content": ""}) is None
    assert ask(run_context, "Write", {"file_path": str(tmp_path / "scratch.md"), "content": ""}) is None
    assert ask(run_context, "Edit", {**APPROVE, "old_string": "not in the file"}) is None


def test_a_forbidden_path_is_denied_by_whatever_way_it_is_named(run_context):
    (run_context.worktree / "apps/api").mkdir(parents=True)
    (run_context.worktree / "link").symlink_to("apps/api")
    move = "*** Begin Patch\n*** Update File: a.py\n*** Move to: apps/api/a.py\n*** End Patch"

    for tool, arguments, cwd in [
        ("Write", {"file_path": str(run_context.worktree / "apps/api/a.py"), "content": ""}, "/"),
        ("Write", {"file_path": "link/a.py", "content": ""}, run_context.worktree),
        ("NotebookEdit", {"notebook_path": "../api/a.py"}, run_context.worktree / "apps/web"),
        ("apply_patch", {"command": move}, run_context.worktree),
    ]:
        assert "apps/api/a.py:1: error forbidden-path" in refusal(run_context, tool, arguments, cwd=str(cwd))


def test_deleting_a_page_is_denied(run_context):
    patch = f"*** Begin Patch\n*** Delete File: {OVERVIEW}\n*** End Patch"

    assert "pm-only" in refusal(run_context, "apply_patch", {"command": patch})


def test_the_pms_own_checkout_is_out_of_bounds(repo, run_context):
    assert "PM's checkout" in refusal(run_context, "Edit", {**NOTE, "file_path": str(repo.root / CARDS["Claude1"])})


def test_an_earlier_violation_blocks_neither_other_edits_nor_its_own_repair(repo, run_context):
    Repo(run_context.worktree, repo.env).edit("状态: 进行中", "状态: 通过")

    assert ask(run_context, "Edit", NOTE) is None
    assert ask(run_context, "Edit", {**APPROVE, "old_string": "状态: 通过", "new_string": "状态: 进行中"}) is None
    assert "T113" in refusal(run_context, "Edit", {**APPROVE, "old_string": "状态: 草稿"})


def test_a_legal_edit_of_a_file_with_crlf_passes(repo, run_context):
    worktree = Repo(run_context.worktree, repo.env)
    for path in (BOARD, CARDS["Claude1"]):
        worktree.write(path, worktree.read(path).replace("\n", "\r\n"))
    run_context.set_base(Project.at(run_context.worktree).working().files)
    remark = {**APPROVE, "old_string": "构建通过\n", "new_string": "构建通过\n- 备注: 一半\n"}

    assert ask(run_context, "Edit", NOTE) is None
    assert ask(run_context, "Edit", remark) is None
    assert "pm-only" in refusal(run_context, "Edit", APPROVE)


def test_a_notice_is_given_once_to_the_main_agent_and_lets_the_call_go_ahead(run_context):
    run_context.leave_notice("stop", "STOP_NOW: 需求变了")
    commit = {"command": "git commit -am Save"}

    assert ask(run_context, "Bash", commit, agent_id="helper") is None
    assert ask(run_context, "Bash", commit) == {
        "hookEventName": "PreToolUse",
        "additionalContext": "mdproto: STOP_NOW: 需求变了",
    }
    assert ask(run_context, "Bash", commit) is None


def test_a_notice_comes_along_with_a_denial(run_context):
    run_context.leave_notice("time", "Time is short.")

    assert "Time is short." in refusal(run_context, "Edit", APPROVE)


def test_outside_a_supervised_run_it_says_nothing(repo):
    assert verdict(Project.at(repo.root), {"tool_name": "Edit", "tool_input": APPROVE}) is None
