from tests.project.commits import append, dispatch_t113, move_t111, rules, submit_t111
from tests.support import BOARD, OVERVIEW, Repo


def test_each_commit_is_judged_by_its_own_trailer_and_named(repo):
    dispatch_t113(repo)
    repo.commit(role="PM")
    move_t111(repo, "通过")
    wrong = repo.commit(role="Codex")
    append(repo, "more\n", OVERVIEW)
    repo.git("commit", "-qam", "Unsigned")
    unsigned = repo.git("rev-parse", "HEAD")
    repo.write("code", "by a colleague")
    repo.git("add", "code")
    repo.git("commit", "-qm", "Outside the protocol")
    repo.edit("- 状态: 完成", "- 状态: 草稿")
    forced = repo.commit(role="PM\nMdproto-Override: 100% a mistake")

    report = repo.json("check", "--range", "0" * 40 + "..HEAD", code=1)
    found = [(f["commit"], f["rule"], f["severity"]) for f in report["findings"]]
    assert found[:2] == [(wrong, "pm-only", "error"), (unsigned, "no-role", "error")]
    assert set(found[2:]) == {(forced, "override", "warning"), (forced, "illegal-move", "warning")}

    text = repo.mdproto("check", "--range", "HEAD~5..HEAD", code=1).stdout
    assert text.startswith(f"{wrong[:7]} {BOARD}:13: error pm-only: Codex may not set T111 to 通过")
    assert text.endswith("Checked 5 commits: 2 errors, 2 warnings.\n")

    notes = repo.mdproto("check", "--range", "HEAD~..HEAD", "--format", "github").stdout
    assert f"::warning file={BOARD},line=1,title=override::{forced[:7]}: the PM overrode the rules: 100%25 a" in notes


def test_a_submitted_commit_may_be_missing_only_for_a_supervised_run(repo):
    submit_t111(repo, "1234567890ab")
    repo.commit(role="Codex")
    assert rules(repo.json("check", "--range", "HEAD~..", code=1)) == ["unknown-commit"]
    repo.git("commit", "-q", "--amend", "--no-edit", "--trailer", "Mdproto-Run: r1")
    assert repo.json("check", "--range", "HEAD~..")["ok"]


def test_a_submission_is_not_blamed_for_what_others_did_on_its_branch(repo):
    repo.git("checkout", "-qb", "side")
    repo.write("apps/web/a", "a")
    repo.commit(role="Claude1")
    repo.write("apps/api/posts/a", "a")
    submit_t111(repo, repo.commit(role="Codex"))
    repo.commit(role="Codex")
    repo.git("checkout", "-q", "main")
    assert repo.json("check", "--range", "main..side") == {"ok": True, "findings": []}


def test_a_range_that_is_not_all_there_is_an_error_and_never_a_pass(repo):
    move_t111(repo, "通过")
    repo.commit(role="Codex")
    clone = Repo(repo.root.parent / "clone", repo.env)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), clone.root)
    for revisions in ("HEAD", "HEAD~..HEAD", "--all"):
        assert "fetch-depth: 0" in clone.mdproto("check", f"--range={revisions}", code=2).stderr


def test_log_tells_who_moved_a_task_and_why(repo):
    move_t111(repo, "进行中")
    repo.commit(role="Codex\nMdproto-Supervisor: claim")
    repo.edit("- 状态: 进行中", "- 状态: 阻塞（等 \x1b[31m接口）")
    blocked = repo.commit()
    story = repo.json("log", "t111")
    assert [(m["from"], m["to"], m["roles"], m["supervisor"]) for m in story] == [
        (None, "ready", ["PM"], False),
        ("ready", "in-progress", ["Codex"], True),
        ("in-progress", "blocked", ["PM"], False),
    ]
    assert story[-1]["commit"] == blocked
    last = repo.mdproto("log").stdout.splitlines()[-1]
    assert all(part in last for part in (blocked[:7], "T111", "进行中 → 阻塞", "接口"))
    assert "\x1b" not in last
    assert "T999" in repo.mdproto("log", "T999", code=2).stderr
