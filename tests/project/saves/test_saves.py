import pytest

from mdproto.git.run import decode
from mdproto.project.project import Project
from mdproto.project.saves.commit import commit_saves
from mdproto.project.write.half_written import stops_short
from mdproto.project.write.writer import write
from tests.support import BOARD, CARDS, OVERVIEW, board, sample, task

CARD = CARDS["Claude1"]


def settle(repo):
    project = Project.at(repo.root)
    return write(project, lambda writer: commit_saves(writer, project.working()))


def rules(saves):
    return [finding.rule for finding in saves.findings]


def test_a_legal_save_is_committed_as_the_pm_and_says_what_moved(repo):
    repo.edit("草稿", "待领取")
    repo.write("协作/会议.md", "# Minutes\n")
    saves = settle(repo)
    assert saves.commit == repo.git("rev-parse", "HEAD")
    assert (
        repo.git("log", "-1", "--format=%B") == "Save T113 草稿 → 待领取\n\nMdproto-Role: PM\nMdproto-Supervisor: save"
    )
    assert repo.git("-c", "core.quotepath=off", "status", "--porcelain") == "?? 协作/会议.md"
    assert settle(repo) == (None, [], frozenset())


def held_tasks(repo):
    """Those that are on disk otherwise than they were committed."""
    project = Project.at(repo.root)
    saved, committed = project.working().board, project.committed(project.repo.head()).board
    return {key.partition("#")[0] for key in saved.changed_keys(committed)}


def test_an_error_holds_only_its_task_and_stays_as_typed(repo):
    repo.edit("待领取", "通过")
    repo.edit("草稿", "待领取")
    typed = repo.read()
    saves = settle(repo)
    assert (held_tasks(repo), saves.held_files) == ({"T111"}, set())
    assert (repo.state("T111", "HEAD"), repo.state("T113", "HEAD"), repo.read()) == ("ready", "ready", typed)
    again = settle(repo)
    assert (again.commit, again.findings) == (None, saves.findings)


def test_a_task_that_needs_a_held_one_is_held_with_it(repo):
    more = task("T120", "不明") + task("T121", "草稿", "Codex", "- 依赖: T120") + task("T122", "草稿")
    repo.write(BOARD, f"{repo.read()}\n{more}")
    saves = settle(repo)
    assert (held_tasks(repo), repo.state("T122", "HEAD")) == ({"T120", "T121"}, "draft")
    assert repo.read().split("\n")[saves.findings[-1].line - 1] == "- 依赖: T120"


def test_removing_a_task_that_another_needs_holds_the_removal(repo):
    first, rest = task("T1", "草稿"), task("T2", "草稿", "Codex", "- 依赖: T1")
    repo.write(BOARD, board(first, rest))
    repo.commit()
    repo.write(BOARD, board(rest, task("T3", "草稿")))
    settle(repo)
    assert (held_tasks(repo), repo.state("T3", "HEAD")) == ({"T1"}, "draft")


def test_a_second_task_with_the_same_id_is_held(repo):
    repo.write(BOARD, f"{repo.read()}\n{task('T111')}{task('T120')}")
    settle(repo)
    assert held_tasks(repo) == {"T111"}
    assert repo.git("show", f"HEAD:{BOARD}").count("### T111") == 1


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        (BOARD, "## Sprint 3", "```\n## Sprint 3", "unclosed-fence"),
        (OVERVIEW, "# 协作总览", "---\nsettle: soon\n---\n# 协作总览", "bad-setting"),
    ],
)
def test_unclear_structure_or_a_bad_setting_holds_that_file_alone(repo, path, old, new, rule):
    repo.edit(old, new, path)
    repo.edit("负责前端", "负责整个前端", CARD)
    saves = settle(repo)
    assert (saves.held_files, rule in rules(saves)) == ({path}, True)
    assert repo.git("show", "-z", "--name-only", "--format=").strip("\0") == CARD


def test_text_that_is_not_utf8_is_held(repo):
    (repo.root / BOARD).write_bytes(repo.read().encode("gbk"))
    saves = settle(repo)
    assert (saves.commit, saves.held_files, rules(saves)) == (None, {BOARD}, ["not-utf8"])


@pytest.mark.parametrize("path", [BOARD, CARD, OVERVIEW])
def test_a_missing_emptied_or_half_written_file_is_never_committed(repo, path):
    text = repo.read(path)
    for part in ("", text[: len(text) // 2], text[: text.index("\n## ")]):
        repo.write(path, part)
        saves = settle(repo)
        assert (saves.commit, saves.held_files) == (None, {path})
    (repo.root / path).unlink()
    saves = settle(repo)
    assert (saves.commit, rules(saves)) == (None, ["missing-file"])
    assert path in saves.findings[0].fix


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_board_cut_at_any_byte_inside_a_line_is_half_written_even_with_an_edit_above(newline):
    old = sample().board.text
    data = old.replace("待领取", "阻塞").replace("\n", newline).encode()
    cuts = [at for at in range(len(data) // 2, len(data)) if not {*data[at - 1 : at + 1]} & {*b"\r\n"}]
    assert [at for at in cuts if not stops_short(old, decode(data[:at]), board=True)] == []


def test_deleting_the_last_draft_or_the_last_line_is_a_save_like_any_other(repo):
    repo.write(BOARD, repo.read().partition("\n### T113")[0])
    repo.write(CARD, repo.read(CARD).partition("- 05-12")[0])
    assert settle(repo).findings == []
    assert repo.git("status", "--porcelain") == ""


def test_a_renamed_card_and_a_new_role_with_its_task_are_committed(repo):
    (repo.root / CARD).rename(repo.root / "协作/界面-Claude1.md")
    repo.write("协作/测试-Gemini.md", "STOP_NOW:\n")
    repo.write(BOARD, f"{repo.read()}\n{task('T120', '待领取', 'Gemini')}")
    assert settle(repo).findings == []
    assert repo.git("status", "--porcelain") == ""


def test_the_first_board_is_committed(repo):
    repo.run("rm", "-rf", ".git")
    repo.git("init", "-q")
    assert settle(repo).commit
    assert repo.git("status", "--porcelain") == ""
