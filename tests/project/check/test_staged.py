import sys

import pytest

from mdproto.project.hooks import installer
from mdproto.project.project import Project
from mdproto.project.run_context import RunContext
from mdproto.protocol.facts import Run
from tests.project.commits import append, dispatch_t113, git_as, move_t111, note, rules, script, trailer
from tests.support import BOARD, OVERVIEW, Repo


@pytest.fixture
def hooked(repo):
    installer.install(Project.at(repo.root))
    return repo


@pytest.mark.parametrize("how", [(), ("-a",), (BOARD,)], ids=["staged", "all", "path"])
def test_each_way_of_committing_is_judged_on_what_it_commits(hooked, how):
    move_t111(hooked, "通过")
    if not how:
        hooked.git("add", BOARD)
        hooked.edit("通过", "进行中")  # legal on disk, but not what is staged
    assert "pm-only: Codex may not set T111 to 通过" in git_as(hooked, "Codex", "commit", "-m", "x", *how, code=1)


def test_a_legal_commit_is_signed_as_the_card_spells_the_role_whatever_else_is_pending(hooked):
    move_t111(hooked, "进行中")
    append(hooked, "mine\n", OVERVIEW)
    hooked.git("add", OVERVIEW)
    git_as(hooked, "codex", "commit", "-m", "Claim", "--", f"../{BOARD}", cwd=hooked.root / "进度")
    assert trailer(hooked) == "Codex"


def test_the_first_commit_is_checked_for_form_alone(folder):
    folder.git("init", "-q")
    installer.install(Project.at(folder.root))
    folder.write(BOARD, "### T1 · a\n- 状态: 完成了吧\n")
    folder.git("add", "-A")
    assert "unknown-status" in folder.run("git", "commit", "-m", "x", code=1).output
    folder.edit("完成了吧", "完成")
    folder.git("commit", "-am", "x")


def test_someone_with_no_role_commits_code_but_not_the_board(hooked):
    agent = {"CLAUDECODE": "1"}  # so the configured PM does not count
    hooked.write("apps/api/a.py", "a")
    hooked.git("add", "-A")
    hooked.git("commit", "-m", "Code", "-m", "Mdproto-Role: PM", env=agent)
    assert trailer(hooked) == ""
    dispatch_t113(hooked)
    assert "no-role" in hooked.run("git", "commit", "-am", "x", env=agent, code=1).output


def test_forbidden_paths_are_judged_and_a_move_out_of_one_counts(repo):
    repo.write("apps/api/a.py", "a")
    repo.commit()
    repo.git("mv", "apps/api/a.py", "b.py")
    assert rules(repo.json("check", "--staged", "--as", "Claude1", code=1)) == ["forbidden-path"]


def test_a_branch_with_no_board_passes_and_taking_the_board_away_does_not(repo):
    repo.git("rm", "-qr", "协作", "进度")
    assert "pm-only" in rules(repo.json("check", "--staged", "--as", "Codex", code=1))
    repo.git("checkout", "-q", "--orphan", "pages")
    repo.write("index.html", "a")
    repo.git("add", "-A")
    assert repo.json("check", "--staged", "--as", "Codex") == {"ok": True, "findings": []}


def test_bare_check_in_a_hook_written_by_hand_judges_the_commit_and_not_the_disk(repo):
    script(repo, ".git/hooks/pre-commit", "cd 进度 && mdproto check")
    note(repo, "Codex", "fine")
    move_t111(repo, "通过")
    git_as(repo, "Codex", "commit", "-m", "x", "协作/后端-Codex.md")
    assert "pm-only" in git_as(repo, "Codex", "commit", "-am", "x", code=1)


def test_an_override_is_the_pms_alone_and_is_recorded(hooked):
    move_t111(hooked, "完成")
    force = {"MDPROTO_OVERRIDE": "done by hand\nMdproto-Role: Codex"}
    assert "may not use MDPROTO_OVERRIDE" in git_as(hooked, "Codex", "commit", "-am", "x", env=force, code=1)
    git_as(hooked, "PM", "commit", "-am", "x", env=force)
    git_as(hooked, "PM", "commit", "--amend", "-m", "Reworded")
    assert (trailer(hooked), trailer(hooked, "Mdproto-Override")) == ("PM", "done by hand Mdproto-Role: Codex")


def test_typed_trailers_do_not_survive_and_others_do(hooked):
    typed = "mdproto-role : PM\nMdproto-Run: 1\nMdproto-Override: a\n  b\nRefs: #1"
    git_as(hooked, "Codex", "commit", "--allow-empty", "-m", "mdproto-web: x\n\n---\nbody", "-m", typed)
    assert hooked.git("log", "-1", "--format=%B") == "mdproto-web: x\n\n---\nbody\n\nRefs: #1\nMdproto-Role: Codex"


@pytest.mark.parametrize("how", [("-m", ""), ("-v",), ("-s",), ("-m", "Mdproto-Role: PM")])
def test_an_empty_message_still_aborts(hooked, how):
    hooked.write("a", "a")
    hooked.git("add", "a")
    assert "empty commit message" in git_as(hooked, "PM", "commit", *how, env={"GIT_EDITOR": "true"}, code=1)


def test_an_untouched_template_still_aborts(hooked):
    hooked.write("template", "Subject here\n")
    hooked.git("add", "template")
    said = git_as(hooked, "PM", "-c", "commit.template=template", "commit", env={"GIT_EDITOR": "true"}, code=1)
    assert "did not edit" in said


@pytest.mark.parametrize(
    ("how", "editor"), [(("-m", "#12 fixed"), "true"), (("-v",), "echo '#' | sed 's/#/Fix/' | cat - \"$1\" >m; cp m")]
)
def test_a_message_is_signed_however_it_is_written(hooked, how, editor):
    hooked.write("a", "a")
    hooked.git("add", "a")
    git_as(hooked, "PM", "commit", *how, env={"GIT_EDITOR": editor})
    assert trailer(hooked) == "PM"


def test_an_amend_keeps_the_earlier_role_and_lends_none_of_its_rights(hooked):
    dispatch_t113(hooked)
    hooked.commit(role="PM")
    append(hooked, "mine\n", OVERVIEW)
    assert "Codex may not change" in git_as(hooked, "Codex", "commit", "-a", "--amend", "-m", "x", code=1)
    hooked.git("checkout", OVERVIEW)
    move_t111(hooked, "进行中")
    hooked.git("config", "alias.fix", "commit -a --amend")
    git_as(hooked, "Codex", "fix", "-m", "Both")
    assert trailer(hooked) == "PM, Codex"
    assert hooked.json("check", "--range", "HEAD~..HEAD")["ok"]


def test_an_amend_may_not_add_up_to_an_illegal_commit(hooked):
    move_t111(hooked, "阻塞（等接口）")
    hooked.commit(role="PM")
    hooked.edit("阻塞（等接口）", "完成")
    assert "illegal-move" in git_as(hooked, "PM", "commit", "-a", "--amend", "--no-edit", code=1)
    git_as(hooked, "PM", "commit", "-am", "--amend")  # a message, and so a commit of its own


def test_amending_an_unsigned_first_commit_gives_an_agent_no_rights(hooked):
    hooked.git("commit", "--amend", "--no-verify", "-m", "Unsigned")
    move_t111(hooked, "通过")
    assert "pm-only" in git_as(hooked, "Codex", "commit", "-a", "--amend", "--no-edit", code=1)
    git_as(hooked, "PM", "commit", "-a", "--amend", "--no-edit")


def test_an_amend_may_correct_ones_own_commit(hooked):
    note(hooked, "Codex", "tpyo")
    hooked.commit(role="Codex")
    hooked.edit("tpyo", "typo", "协作/后端-Codex.md")
    git_as(hooked, "Codex", "commit", "-a", "--amend", "--no-edit")
    assert trailer(hooked) == "Codex"


def test_a_pick_that_stopped_at_a_conflict_keeps_its_role_and_lends_no_rights(hooked):
    hooked.git("checkout", "-qb", "side")
    dispatch_t113(hooked)
    hooked.write("a", "side")
    hooked.commit(role="PM")
    hooked.git("checkout", "-q", "main")
    hooked.write("a", "main")
    hooked.commit()
    hooked.git("cherry-pick", "side", code=1)
    hooked.write("a", "both")
    append(hooked, "mine\n", OVERVIEW)
    assert "Codex may not change" in git_as(hooked, "Codex", "commit", "-a", "--no-edit", code=1)
    hooked.git("checkout", OVERVIEW)
    git_as(hooked, "Codex", "commit", "-a", "--no-edit")
    assert trailer(hooked) == "PM, Codex"


def test_an_interrupted_write_is_finished_before_the_index_is_read(repo):
    from mdproto.project import storage

    old = repo.git("rev-parse", "HEAD")
    dispatch_t113(repo)
    new = repo.commit()
    repo.git("read-tree", old)
    intent = {"ref": "refs/heads/main", "old": old, "new": new, "scope": "index"}
    storage.write_record(repo.root / ".git/mdproto/intent.json", intent)
    assert repo.json("check", "--staged", "--as", "Codex")["ok"]
    assert repo.git("status", "--porcelain") == ""


@pytest.fixture
def in_run(hooked):
    """Codex's worktree for T111, refreshed with the PM's newer board and not committed."""
    tree = Repo(hooked.root.parent / "T111", hooked.env)
    hooked.git("worktree", "add", "-qb", "mdproto/T111", tree.root)
    for checkout in (hooked, tree):
        dispatch_t113(checkout)
        move_t111(checkout, "进行中")
    hooked.commit()
    project = Project.at(tree.root)
    run_context = RunContext(
        project.private_dir, tree.root, hooked.root, "Codex", "r1", Run(("T111",)), "refs/heads/main"
    )
    run_context.write()
    run_context.set_base(project.working().files)
    return tree


def test_in_a_run_the_refresh_is_not_the_agents_change_and_the_role_is_the_seats(in_run):
    in_run.write("apps/api/posts/a.py", "a")
    in_run.git("add", "apps")
    assert in_run.json("check", "--staged")["ok"]
    git_as(in_run, "PM", "commit", "-am", "Work")
    assert trailer(in_run) == "Codex"
    in_run.edit("进行中", "通过")
    assert "Codex may not set T111" in git_as(in_run, "PM", "commit", "-am", "x", code=1)


def test_in_a_run_an_amend_is_not_blamed_for_an_older_refresh(in_run):
    in_run.commit(role="Codex")
    in_run.edit("评论方案", "评论系统")
    project = Project.at(in_run.root)
    project.run_context.set_base(project.working().files)
    in_run.git("commit", "--amend", "-m", "Reworded")
    assert trailer(in_run) == "Codex"


def test_in_a_run_a_forbidden_change_can_be_undone(in_run):
    in_run.write("apps/web/a", "a")
    in_run.git("add", "-A")
    assert rules(in_run.json("check", "--staged", code=1)) == ["forbidden-path"]
    in_run.commit(role="Codex")
    in_run.git("rm", "-q", "apps/web/a")
    assert in_run.json("check", "--staged")["ok"]


def test_in_a_run_a_merge_that_the_supervisor_left_open_can_be_resolved(hooked, in_run):
    in_run.write("shared", "task")
    in_run.commit(role="Codex")
    hooked.write("shared", "main")
    hooked.write("apps/web/landed", "by another")
    append(hooked, "newer\n", OVERVIEW)
    hooked.commit()
    in_run.git("merge", "--no-commit", "main", code=1)
    project = Project.at(in_run.root)
    project.run_context.set_base(project.working().files)
    in_run.write("shared", "both")
    in_run.git("commit", "-a", "--no-edit")
    assert trailer(in_run) == "Codex"


def test_the_commit_hook_imports_nothing_heavy(repo):
    move_t111(repo, "进行中")
    repo.git("add", "-A")
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import mdproto.__main__"
    already = repo.run(sys.executable, "-c", "import sys, click; print(*sys.modules)").stdout.split()
    loaded = set(repo.run(sys.executable, "-c", listing, "check", "--staged", "--as", "Codex").stdout.split())
    packages = {name.partition(".")[0] for name in loaded - set(already)}
    assert packages - set(sys.stdlib_module_names) <= {"mdproto", "click"}
    assert not [name for name in loaded if name.startswith("mdproto.wording.")]
    assert not loaded & {
        "difflib",
        "mdproto.wording.findings",
        "mdproto.project.settings",
        "mdproto.project.check.links",
    }
