"""What became of a task stays true whatever people do to branches and history."""

from itertools import pairwise

import pytest

from tests.supervisor.team import WORK, Team, kinds
from tests.support import BOARD, Repo, board, task


@pytest.fixture
def submitted(repo):
    """T1 is submitted, and T2 waits for it."""
    team = Team(repo)
    team.agent(WORK)
    team.plan(task("T1"), task("T2", "待领取", "Codex", "- 依赖: T1"))
    team.start_commit = team.git("rev-parse", "HEAD")
    team.supervise()
    return team


@pytest.fixture
def landed(submitted):
    submitted.mdproto("task", "approve", "T1")
    submitted.supervise()
    submitted.landing = submitted.git("rev-parse", "HEAD")
    return submitted


def standing(repo):
    """T1's outcome, and whether it holds T2."""
    held = repo.json("status")["held"]
    return repo.json("task", "list")[0]["outcome"], [entry["id"] for entry in held] == ["T2"]


def squash(team, onto):
    team.git("reset", "-q", "--soft", onto)
    team.commit("Everything")


def clone(team, *options):
    path = team.root.with_name(f"clone{len(options)}")
    team.git("clone", "-q", "--single-branch", *options, team.root.as_uri(), path)
    return Repo(path, team.env)


def approve_again(team):
    team.mdproto("task", "block", "T1", "--reason", "again")
    team.mdproto("task", "unblock", "T1", "--to", "submitted")
    team.mdproto("task", "approve", "T1")
    team.supervise()


def test_a_landing_stays_one_through_rewrites_and_later_edits(landed):
    team = landed
    assert standing(team) == ("landed", False)
    team.git("rebase", "-q", "--force-rebase", "--signoff", team.start_commit)
    assert standing(team) == ("landed", False)
    team.write("T1.txt", "the PM's own words\n")
    team.commit()
    squash(team, team.start_commit)
    assert standing(team) == ("landed", False)
    team.git("rm", "-q", "T1.txt")
    head = team.commit()
    assert not kinds(team.supervise(), "landed", "blocked", "held")
    assert (team.git("rev-parse", "HEAD"), standing(team)) == (head, ("landed", False))
    assert standing(clone(team)) == ("landed", False)


def test_a_squash_is_known_by_its_change_with_no_reflog(landed):
    squash(landed, landed.start_commit)
    landed.write("T1.txt", "later\n")
    landed.commit()
    landed.git("reflog", "expire", "--expire=now", "--all")
    assert standing(landed) == standing(clone(landed, "--depth=1")) == ("landed", False)


def test_approved_work_lands_although_its_branch_was_tidied_away(submitted):
    team = submitted
    team.git("worktree", "remove", "--force", team.worktree("T1"))
    team.git("branch", "-D", "mdproto/T1")
    team.git("reflog", "expire", "--expire=now", "--all")
    team.git("gc", "-q", "--prune=now")
    team.mdproto("task", "approve", "T1")
    assert standing(team) == standing(clone(team)) == (None, True)
    team.mdproto("task", "claim", "T2", "--as", "Codex", code=1)
    team.supervise()
    assert (team.read("T1.txt"), standing(team)) == ("T1 1\n", ("landed", False))


def test_a_rejected_task_goes_on_from_its_submission_although_its_branch_was_tidied_away(submitted):
    submitted.git("worktree", "remove", "--force", submitted.worktree("T1"))
    submitted.git("branch", "-D", "mdproto/T1")
    submitted.mdproto("task", "reject", "T1", "--reason", "more")
    submitted.supervise()
    assert submitted.git("show", "mdproto/T1:T1.txt") == "T1 1\nT1 2"


@pytest.mark.parametrize("how", ["revert", "rebased revert", "drop"])
def test_what_was_taken_out_holds_its_dependants_and_needs_a_new_approval(landed, how):
    team = landed
    team.git(*(("reset", "-q", "--hard", "HEAD^") if how == "drop" else ("revert", "--no-edit", "HEAD")))
    if how == "rebased revert":
        team.git("rebase", "-q", "--force-rebase", "--signoff", team.start_commit)
    [told] = kinds(team.supervise(), "held")
    assert ("not on main" if how == "drop" else "reverted") in told["message"]
    assert (standing(team), (team.root / "T1.txt").exists()) == ((None, True), False)
    approve_again(team)
    assert (standing(team), team.read("T1.txt")) == (("landed", False), "T1 1\n")
    team.git("revert", "--no-edit", "HEAD")
    team.supervise()
    assert (standing(team), (team.root / "T1.txt").exists()) == ((None, True), False)
    team.git("revert", "--no-edit", "HEAD")
    assert standing(team) == ("landed", False)


def test_an_approval_from_before_the_revert_is_not_a_new_one(landed):
    landed.mdproto("task", "block", "T1", "--reason", "look again")
    landed.mdproto("task", "unblock", "T1")
    landed.mdproto("task", "approve", "T1")
    landed.git("revert", "--no-edit", landed.landing)
    landed.supervise()
    assert not (landed.root / "T1.txt").exists()


def by_hand(team, *states):
    for old, new in pairwise(states):
        team.edit(f"状态: {old}", f"状态: {new}")
        team.git("commit", "-qam", "By hand")


def test_only_a_new_approval_lands_reverted_work_and_no_verb_need_give_it(landed):
    team = landed
    team.git("-c", "revert.reference=true", "revert", "--no-edit", "HEAD")
    team.mdproto("task", "block", "T1", "--reason", "again")
    team.mdproto("task", "unblock", "T1", "--to", "submitted")
    team.supervise()
    team.git("reset", "-q", "--hard", "HEAD~2")
    team.supervise()
    assert not (team.root / "T1.txt").exists()
    by_hand(team, "通过", "阻塞", "提交", "通过")
    team.supervise()
    assert team.read("T1.txt") == "T1 1\n"


@pytest.mark.parametrize("how", ["merged", "copied"])
def test_code_that_was_tried_and_taken_out_before_its_approval_still_lands(submitted, how):
    team = submitted
    if how == "merged":
        team.git("merge", "-q", "--no-ff", "-s", "ours", "--no-edit", "mdproto/T1")
    else:
        team.git("checkout", "mdproto/T1", "--", "T1.txt")
        team.commit()
        team.git("rm", "-q", "T1.txt")
        team.commit()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert (team.read("T1.txt"), standing(team)) == ("T1 1\n", ("landed", False))


def test_a_revert_counts_if_it_is_of_the_commit_that_brought_the_code(landed):
    team = landed
    team.write("other.txt", "a\n")
    team.commit("T1: a follow-up")
    team.git("revert", "--no-edit", "HEAD")
    assert standing(team) == ("landed", False)
    team.git("switch", "-qc", "test", team.landing)
    team.git("revert", "--no-edit", "HEAD")
    team.git("switch", "-qC", "main", f"{team.landing}^")
    team.git("merge", "-q", "--squash", "test")
    team.git("commit", "-q", "--no-edit", "--allow-empty")
    assert standing(team) == (None, True)


def test_a_clone_that_saw_the_claim_knows_that_an_edit_has_not_landed(repo):
    team = Team(repo)
    team.write("T1.txt", "old\n")
    team.agent(WORK)
    team.plan(task("T1"), task("T2", "待领取", "Codex", "- 依赖: T1"))
    team.supervise()
    team.mdproto("task", "approve", "T1")
    assert standing(clone(team)) == standing(clone(team, "--depth=3")) == (None, True)


def test_work_that_a_clone_took_for_landed_lands_once_its_branch_is_fetched(repo):
    team = Team(repo)
    team.write("T1.txt", "a\nb\nc\nd\n")
    team.agent(WORK)
    team.plan(task("T1"), task("T2", "待领取", "Codex", "- 依赖: T1"))
    team.supervise()
    team.edit("a\n", "the PM's\n", "T1.txt")
    team.commit()
    team.mdproto("task", "approve", "T1")
    other = clone(team)
    assert standing(other) == ("landed", False)
    other.git("fetch", "-q", "origin", "mdproto/T1:mdproto/T1")
    other.mdproto("supervise", "--until-idle")
    assert other.read("T1.txt") == "the PM's\nb\nc\nd\nT1 1\n"


def test_a_cache_that_cannot_be_used_is_made_again(landed):
    for cache in (".git/mdproto/landings.json", ".mdproto/cache/moves.json"):
        landed.write(cache, '{"version": 99}')
    assert standing(landed) == ("landed", False)


def test_a_cancellation_by_hand_outlasts_a_squash_that_no_supervisor_saw(submitted):
    team, before = submitted, submitted.git("rev-parse", "HEAD")
    team.mdproto("hook", "install")
    by_hand(team, "提交", "阻塞", "完成")
    team.git("reset", "-q", "--soft", before)
    team.git("commit", "-qm", "Everything")
    team.supervise()
    assert (standing(team), (team.root / "T1.txt").exists()) == (("cancelled", True), False)


@pytest.mark.parametrize("by", ["verb", "hand"])
def test_a_cancellation_is_written_on_the_task_and_outlasts_a_squash(submitted, by):
    team, before = submitted, submitted.git("rev-parse", "HEAD")
    if by == "verb":
        team.mdproto("task", "cancel", "T1", "--reason", "no")
    else:
        by_hand(team, "提交", "阻塞", "完成")
        team.supervise()
    assert "- 结果: 已取消\n" in team.read()
    squash(team, before)
    team.supervise()
    assert not (team.root / "T1.txt").exists()
    assert standing(team) == standing(clone(team, "--depth=1")) == ("cancelled", True)
    team.mdproto("task", "block", "T1", "--reason", "perhaps")
    team.mdproto("task", "unblock", "T1")
    assert (team.state("T1"), standing(team)) == ("done", ("cancelled", True))


def test_unblocking_finished_work_leaves_it_finished(landed):
    landed.mdproto("task", "close", "T1")
    landed.mdproto("task", "block", "T1", "--reason", "a doubt")
    shallow = clone(landed, "--depth=1")
    shallow.mdproto("task", "unblock", "T1", "--as", "PM")
    assert shallow.state("T1") == "submitted"
    landed.mdproto("task", "unblock", "T1")
    landed.supervise()
    assert (landed.state("T1"), standing(landed), len(landed.runs("T1"))) == ("done", ("landed", False), 1)


def test_closing_work_that_could_not_land_is_refused(submitted):
    submitted.write("T1.txt", "the PM's\n")
    before = submitted.commit()
    submitted.mdproto("task", "approve", "T1")
    submitted.supervise()
    submitted.mdproto("task", "close", "T1", code=1)
    squash(submitted, before)
    assert "task cancel T1" in submitted.mdproto("task", "close", "T1", code=1).stderr
    assert submitted.state("T1") == "blocked"


def test_each_face_tells_the_outcomes_apart(landed):
    team = landed
    team.agent('mdproto task submit "$MDPROTO_TASK" --test "nothing to do"', "Codex")
    team.commit()
    team.mdproto("task", "add", "Third", "--owner", "Codex")
    team.mdproto("task", "cancel", "T3", "--reason", "no")
    team.supervise()
    team.mdproto("task", "close", "T2")
    team.supervise()
    assert [row["outcome"] for row in team.json("task", "list")] == ["landed", "no-code", "cancelled"]
    assert team.json("status")["outcomes"] == {"landed": 1, "no-code": 1, "cancelled": 1}
    for command in (("task", "list"), ("status",), ("graph",)):
        assert all(word in team.mdproto(*command).stdout for word in ("landed", "no code", "cancelled")), command


def test_work_from_a_side_branch_waits_until_the_pm_merges_it_or_vouches_for_it(repo):
    repo.write(BOARD, board(task("T1", "进行中"), task("T2", "待领取", "Codex", "- 依赖: T1")))
    repo.commit()
    repo.git("switch", "-qc", "side")
    repo.write("a.txt", "a\n")
    repo.commit(role="Claude1")
    repo.git("switch", "-q", "main")
    repo.mdproto("task", "submit", "T1", "--as", "Claude1", "--test", "ok", "--commit", "side")
    repo.mdproto("task", "approve", "T1")
    assert standing(repo) == (None, True)
    repo.edit("- 状态: 通过", "- 状态: 通过\n- **Outcome**：Landed")
    assert standing(repo) == ("landed", False)
    repo.git("restore", BOARD)
    repo.git("merge", "-q", "--squash", "side")
    repo.commit()
    assert standing(repo) == ("landed", False)


def test_any_other_outcome_line_is_description(repo):
    repo.write(BOARD, board(task("T1", "完成", "Claude1", "- 结果: 取消按钮可用")))
    repo.commit()
    shown = repo.json("task", "show", "T1")
    assert (shown["outcome"], shown["description"]) == ("no-code", "- 结果: 取消按钮可用")


def test_starting_a_dependant_reads_no_history_of_the_board(landed):
    landed.mdproto("task", "close", "T1")
    landed.edit("状态: 待领取", "状态: 进行中")
    landed.git("add", BOARD)
    imports = landed.mdproto("check", "--staged", "--as", "Codex", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "submissions.outcomes" in imports
    assert "project.history" not in imports
