"""The merge driver, and how a merge commit is judged."""

import pytest

from mdproto.project.actor import Actor
from mdproto.project.check.commits import check_range
from mdproto.project.check.staged import check_staged
from mdproto.project.history import History
from mdproto.project.hooks import installer, scripts
from mdproto.project.hooks.merge_driver import merge_file
from mdproto.project.project import Project
from mdproto.protocol.vocabulary import ZH
from tests.project.commits import append, dispatch_t113, git_as, move_t111, note, trailer
from tests.support import BIN, BOARD, CARDS, OVERVIEW, board, task


def diverge(repo, pm, ours, role="Codex"):
    """`pm` happens on the branch `side`, and `ours` on main."""
    repo.git("checkout", "-qb", "side")
    pm(repo)
    repo.commit("Theirs")
    repo.git("checkout", "-q", "main")
    ours(repo)
    repo.commit("Ours", role)


def staged_rules(repo, role):
    repo.git("add", "-A")
    return [f.rule for f in check_staged(Project.at(repo.root), Actor((role,))) if f.severity == "error"]


def audited_rules(repo):
    return [f.rule for verdict in check_range(Project.at(repo.root), "HEAD") for f in verdict.findings]


def block_t111(repo):
    move_t111(repo, "阻塞（等接口）")
    dispatch_t113(repo)


def claim_t111(repo):
    move_t111(repo, "进行中")


@pytest.mark.parametrize("how", [("merge", "side"), ("rebase", "side"), ("pull", "--no-rebase", ".", "side")])
def test_other_fields_and_notes_on_both_sides_merge_cleanly(repo, how):
    def pm(repo):
        repo.edit("文章列表接口", "文章接口")
        note(repo, "Codex", "from the PM")
        repo.write("apps/web/a", "forbidden to Codex")

    def agent(repo):
        claim_t111(repo)
        note(repo, "Codex", "from Codex")

    diverge(repo, pm, agent)
    installer.install(Project.at(repo.root))
    git_as(repo, "Codex", *how)
    assert "T111 · 文章接口\n- 状态: 进行中" in repo.read()
    assert {"- from the PM", "- from Codex"} <= set(repo.read(CARDS["Codex"]).split("\n"))
    assert (trailer(repo), repo.git("status", "--porcelain")) == ("Codex", "")
    installer.uninstall(Project.at(repo.root))  # as in CI
    assert audited_rules(repo) == []


def test_two_moves_of_one_task_conflict_and_either_side_may_be_taken(repo):
    diverge(repo, block_t111, claim_t111)
    installer.install(Project.at(repo.root))
    assert "both sides changed the status of T111" in git_as(repo, "Codex", "merge", "side", code=1)
    conflict = "<<<<<<< ours\n- 状态: 进行中\n=======\n- 状态: 阻塞（等接口）\n>>>>>>> theirs\n"
    marked = repo.read()
    assert conflict in marked
    assert "conflict-markers" in staged_rules(repo, "PM")
    for status, expected in (("通过", ["pm-only"]), ("阻塞（等接口）", []), ("进行中", [])):
        repo.write(BOARD, marked.replace(conflict, f"- 状态: {status}\n"))
        assert staged_rules(repo, "Codex") == expected
    assert repo.json("check", "--as", "Codex")["ok"]
    git_as(repo, "Codex", "commit", "--no-edit")
    assert audited_rules(repo) == []
    story = History(Project.at(repo.root), ZH).at(repo.git("rev-parse", "HEAD"))
    assert story.last_move("T111").new == "in-progress"


@pytest.mark.parametrize(("side", "state"), [("HEAD", "in-progress"), ("side", "blocked")])
def test_a_tasks_story_ends_where_the_merge_left_it(repo, side, state):
    diverge(repo, block_t111, claim_t111)
    repo.git("merge", "side", code=1)
    repo.git("checkout", side, "--", BOARD)
    story = History(Project.at(repo.root), ZH).at(repo.commit())
    assert story.last_move("T111").new == state


def test_a_merge_may_not_drop_what_did_not_conflict_or_bring_a_change_of_its_own(repo):
    diverge(repo, block_t111, claim_t111)
    repo.git("merge", "side", code=1)
    repo.git("checkout", "--ours", BOARD)
    assert staged_rules(repo, "Codex") == ["pm-only"]  # T113 would be a draft again
    repo.edit("- 状态: 草稿", "- 状态: 待领取")
    assert staged_rules(repo, "Codex") == []
    append(repo, "mine\n", OVERVIEW)
    repo.write("apps/web/a", "a")
    repo.commit(role="Codex")
    assert sorted(audited_rules(repo)) == ["forbidden-path", "pm-only"]


def test_a_merge_strategy_that_drops_the_other_side_is_refused(repo):
    diverge(repo, dispatch_t113, claim_t111)
    installer.install(Project.at(repo.root))
    assert "Codex may not set T113" in git_as(repo, "Codex", "merge", "-s", "ours", "side", code=1)


def test_a_conflict_in_a_forbidden_path_may_be_settled_for_a_side_but_not_rewritten(repo):
    diverge(repo, lambda r: r.write("apps/web/a", "theirs"), lambda r: r.write("apps/web/a", "ours"), "PM")
    repo.git("merge", "side", code=1)
    for text, expected in (("theirs", []), ("ours", []), ("mine", ["forbidden-path"])):
        repo.write("apps/web/a", text)
        assert staged_rules(repo, "Codex") == expected


def test_two_new_tasks_with_one_id_are_reported_and_both_kept(repo):
    theirs, ours = ("\n" + task("T114", "草稿", owner).rstrip() + "\n" for owner in ("Codex", "Claude1"))
    diverge(repo, lambda r: append(r, theirs), lambda r: append(r, ours), "PM")
    installer.install(Project.at(repo.root))
    assert "both sides added a task T114" in git_as(repo, "PM", "merge", "side", code=1)
    assert repo.read().endswith(ours + theirs)
    assert "duplicate-id" in staged_rules(repo, "PM")
    repo.edit(theirs, theirs.replace("### T114", "### T115"))
    assert staged_rules(repo, "PM") == []


def test_with_mdproto_gone_git_merges_by_line(repo, monkeypatch):
    diverge(repo, block_t111, claim_t111)
    monkeypatch.setattr(scripts, "_installed", lambda: ["/gone/100%A/mdproto"])
    installer.install(Project.at(repo.root))
    repo.git("merge", "side", env={"PATH": repo.env["PATH"].replace(f"{BIN}:", "")}, code=1)
    assert "<<<<<<< ours" in repo.read()
    assert repo.state("T113") == "ready"


def test_an_octopus_is_judged_on_what_it_adds(repo):
    diverge(repo, dispatch_t113, claim_t111)
    repo.git("checkout", "-qb", "third", "HEAD~")
    append(repo, "more\n", OVERVIEW)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-commit", "side", "third")
    assert staged_rules(repo, "Codex") == []
    append(repo, "mine\n", OVERVIEW)
    assert staged_rules(repo, "Codex") == ["pm-only"]


def test_an_unrelated_history_cannot_bring_in_its_own_board(repo):
    repo.git("checkout", "-q", "--orphan", "other")
    move_t111(repo, "通过")
    repo.commit(role="Codex")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--allow-unrelated-histories", "-X", "theirs", "--no-commit", "other")
    assert staged_rules(repo, "Codex") == ["pm-only"]


def test_markers_follow_the_files_line_ends_and_a_removal_conflicts_with_a_change():
    base, ours, theirs = (
        board(*tasks).replace("\n", "\r\n")
        for tasks in ([task("T1", "草稿"), task("T2")], [task("T2")], [task("T1"), task("T2")])
    )
    text, left = merge_file(BOARD, base, ours, theirs, 7)
    assert left == [f"{BOARD}: both sides changed T1. Keep one side, and delete the markers."]
    assert "\r\n<<<<<<< ours\r\n=======\r\n" in text
    assert "### T1" in text
    assert "\n" not in text.replace("\r\n", "")
