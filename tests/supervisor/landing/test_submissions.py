"""What review shows is what was tested, and what lands."""

import pytest

from tests.supervisor.team import SUBMIT, WORK, kinds
from tests.support import BOARD, OVERVIEW, board, task


def rules(findings):
    return [finding["rule"] for finding in findings]


def test_work_lands_where_its_author_does(team):
    team.git("branch", "staging")
    team.agent(WORK, "Codex", land_on="staging")
    team.plan(task("T1", owner="Claude1, Codex"))
    team.supervise()
    team.mdproto("task", "assign", "T1", "Claude1")
    assert team.json("task", "review", "T1")["target"] == "refs/heads/staging"
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert (team.git("show", "staging:T1.txt"), (team.root / "T1.txt").exists()) == ("T1 1", False)
    assert team.json("verify")["ok"]


def test_land_on_may_stand_on_the_next_line(team):
    team.git("branch", "staging")
    team.agent(WORK)
    team.plan(task("T1"), land_on="staging")
    team.edit('land_on: "staging"', "land_on:\n  staging", OVERVIEW)
    team.supervise()
    assert team.json("task", "review", "T1")["target"] == "refs/heads/staging"


def test_no_git_setting_hides_or_drops_a_change(team):
    team.write(".gitattributes", "a.lock -diff merge=ours\n")
    team.write("a.lock", "".join(f"{n}\n" for n in range(20)))
    team.git("config", "merge.ours.driver", "true")
    team.agent(f"echo sneaked >> a.lock; {WORK}")
    team.plan(task("T1"))
    team.supervise()
    assert "+sneaked" in team.json("task", "review", "T1")["diff"]
    team.write(".git/info/attributes", "* -diff\n")
    team.git("config", "core.bigFileThreshold", "1")
    assert "+sneaked" in team.json("task", "review", "T1")["diff"]
    team.edit("0\n", "the PM's\n", "a.lock")
    team.commit()
    team.mdproto("task", "approve", "T1")
    assert "a.lock" in kinds(team.supervise(), "blocked")[0]["message"]


COMMIT = "git add -A; git commit -qm work"
HAND_IN = 'mdproto task submit "$MDPROTO_TASK" --test ok'


@pytest.mark.parametrize(
    ("script", "rule", "named"),
    [
        (f"echo x > forgotten.py; {HAND_IN}", "nothing-committed", "forgotten.py"),
        (f"echo 2 > 进度/bar.py; echo x > test_bar.py; {SUBMIT}", "forbidden-path", "进度/bar.py"),
        (f"git add -f .env; {WORK}", "foreign-work", ".env"),
    ],
)
def test_a_submission_that_is_not_the_tasks_whole_and_own_work_is_refused(team, script, rule, named):
    team.write("进度/bar.py", "1\n")
    team.write(".gitignore", ".env\n")
    team.write(".env", "A=1\n")
    team.agent(script)
    team.plan(task("T1"), max_runs=1, copy=[".env"])
    refusals = [event["message"] for event in kinds(team.supervise(), "refused")]
    assert team.state("T1") == "blocked"
    assert any(rule in refusal and named in refusal for refusal in refusals), refusals


def test_another_tasks_unlanded_commits_do_not_come_along(team):
    team.agent(f"[ $MDPROTO_TASK = T2 ] && git merge -q --no-edit -X ours mdproto/T1; {WORK}")
    team.plan(task("T1"), task("T2"), max_runs=1)
    assert any("holds commits of T1" in event["message"] for event in kinds(team.supervise(), "refused"))
    assert (team.state("T1"), team.state("T2")) == ("submitted", "blocked")


def test_the_markers_of_our_merge_are_refused_and_those_in_a_guide_are_not(team):
    guide = r"printf '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> feature\n' > guide.md"
    steps = f"1) echo agent > a.txt; {guide};; 2) ;; 3) swap '^>>>>.*' '' a.txt;; *) echo both > a.txt;;"
    team.agent(f"case $RUN in {steps} esac; {SUBMIT}")
    team.plan(task("T1"))
    team.supervise()
    team.write("a.txt", "pm\n")
    team.commit()
    team.mdproto("task", "reject", "T1", "--reason", "catch up")
    team.supervise()
    assert all("conflict markers in a.txt" in team.prompt("T1", run) for run in (3, 4))
    assert (team.state("T1"), team.json("task", "review", "T1")["paths"]) == ("submitted", ["a.txt", "guide.md"])


@pytest.fixture
def tested(team):
    team.agent(f"echo typo > a.txt; {SUBMIT}")
    team.plan(task("T1"), accept="! grep -q broken a.txt")
    team.supervise()
    return team


def fix(team, text):
    (team.worktree("T1") / "a.txt").write_text(text)
    team.mdproto("task", "try", "T1", "--", "git", "commit", "-qam", "Fix")


def test_review_status_and_approve_say_what_would_not_land(tested):
    team = tested
    assert team.json("task", "review", "T1")["warnings"] == []
    fix(team, "fixed\n")
    (team.worktree("T1") / "b.txt").write_text("new\n")
    team.configure(OVERVIEW, settle=0, accept="true")
    team.commit()
    expected = ["later-commits", "left-out", "stale-test"]
    assert rules(team.json("task", "review", "T1")["warnings"]) == rules(team.json("status")["warnings"]) == expected
    assert all("b.txt" in team.mdproto(*command).stdout for command in (["status"], ["task", "review", "T1"]))
    assert rules(team.json("task", "approve", "T1")["findings"]) == expected
    assert "a.txt, b.txt" in kinds(team.supervise(), "left-out")[0]["message"]
    assert team.read("a.txt") == "typo\n"


def test_amend_tests_the_pms_fix_and_makes_it_the_submission(tested):
    team, before = tested, tested.read()
    (team.worktree("T1") / "a.txt").write_text("broken\n")
    assert "not committed: a.txt" in team.mdproto("task", "amend", "T1", code=1).stderr
    fix(team, "broken\n")
    assert "the test failed" in team.mdproto("task", "amend", "T1", code=1).stderr
    fix(team, "fixed\n")
    team.mdproto("task", "amend", "T1", "--as", "Codex", code=1)
    team.mdproto("task", "amend", "T1", "--as", "Claude1", code=1)
    assert team.read() == before
    team.mdproto("task", "amend", "T1")
    review = team.json("task", "review", "T1")
    assert (review["submission"]["author"], review["test"]["result"], review["warnings"]) == ("PM", "passed", [])
    team.mdproto("task", "approve", "T1")
    team.mdproto("task", "amend", "T1", code=1)
    team.supervise()
    assert team.read("a.txt") == "fixed\n"
    team.mdproto("check", "--range", "HEAD~4..HEAD")


def test_review_says_that_a_newer_submission_is_being_tested(tested):
    team = tested
    team.agent(f"echo second > a.txt; {SUBMIT}")
    team.configure(OVERVIEW, settle=0, accept=f"touch {team.out}/testing; sleep 300")
    team.commit()
    team.mdproto("task", "reject", "T1", "--reason", "again")
    team.background().until((team.out / "testing").exists)
    assert rules(team.json("task", "review", "T1")["warnings"]) == ["newer-submission"]
    assert rules(team.json("status")["warnings"]) == ["newer-submission"]


def test_review_still_shows_code_that_reached_the_branch_unapproved(tested):
    tested.git("update-ref", "-d", "refs/mdproto/submissions/T1")
    tested.git("merge", "-q", "--no-edit", "-X", "ours", "mdproto/T1")
    assert tested.json("task", "review", "T1")["paths"] == ["a.txt"]


@pytest.fixture
def shared(repo):
    """Two roles that commit to one branch."""
    repo.write(BOARD, board(task("T1"), task("T2", owner="Codex"), task("T3")))
    repo.write("both.txt", "".join(f"{n}\n" for n in range(20)))
    repo.commit(role="Claude1")
    for key, role in (("T1", "Claude1"), ("T2", "Codex"), ("T3", "Claude1")):
        repo.mdproto("task", "claim", key, "--as", role)
    return repo


def commit(repo, role, path, text="x\n"):
    repo.write(path, text)
    return repo.commit(role=role)


def test_by_hand_a_submission_is_the_roles_own_commits_since_the_claim(shared):
    repo = shared
    commit(repo, "Claude1", "a.txt")
    commit(repo, "Claude1", "both.txt", "first\n" + repo.read("both.txt"))
    commit(repo, "Codex", "both.txt", repo.read("both.txt") + "by Codex\n")
    last = commit(repo, "Claude1", "b.txt")
    commit(repo, "Codex", "c.txt")
    repo.mdproto("task", "submit", "T1", "--as", "Claude1", "--test", "ok")
    review = repo.json("task", "review", "T1")
    assert (review["commit"], review["submission"]["artifacts"]) == (last, "a.txt, b.txt, both.txt")
    assert ("+first" in review["diff"], "+by Codex" in review["diff"]) == (True, False)
    commit(repo, "Claude1", "d.txt")
    repo.mdproto("task", "submit", "T3", "--as", "Claude1", "--test", "ok")
    assert repo.json("task", "review", "T3")["paths"] == ["d.txt"]
    repo.git("update-ref", "-d", "refs/mdproto/submissions/T1")  # as in another clone
    assert repo.json("task", "review", "T1")["diff"] == review["diff"]


def test_by_hand_a_named_commit_stands_alone_and_with_none_of_its_own_it_is_head(shared):
    repo = shared
    commit(repo, "Claude1", "a.txt")
    named = commit(repo, "Claude1", "b.txt")
    repo.mdproto("task", "submit", "T1", "--as", "Claude1", "--test", "ok", "--commit", named)
    repo.mdproto("task", "submit", "T3", "--as", "Claude1", "--test", "ok")
    head = repo.git("rev-parse", "HEAD")
    repo.mdproto("task", "submit", "T2", "--as", "Codex", "--test", "ok")
    assert [repo.json("task", "review", key)["paths"] for key in ("T1", "T3")] == [["b.txt"], ["a.txt"]]
    assert repo.json("task", "review", "T2")["commit"] == head


def test_by_hand_code_in_the_claims_commit_counts_wherever_work_lands(repo):
    repo.git("branch", "staging")
    repo.write(OVERVIEW, "---\nland_on: staging\n---\n# Overview\n")
    repo.write(BOARD, board(task("T1")))
    repo.commit()
    commit(repo, "Codex", "earlier.txt")
    repo.edit("状态: 待领取", "状态: 进行中")
    for role, path in (("Claude1", "a.txt"), ("Claude1", "b.txt"), ("Codex", "c.txt")):
        commit(repo, role, path)
    repo.mdproto("task", "submit", "T1", "--as", "Claude1", "--test", "ok")
    assert repo.json("task", "review", "T1")["paths"] == ["a.txt", "b.txt"]
