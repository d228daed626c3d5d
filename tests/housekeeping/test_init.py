import shutil
from pathlib import Path

import pytest

from mdproto.project import settings
from mdproto.project.project import Project
from mdproto.protocol.states import BLOCKED, Party, State, steps
from mdproto.protocol.vocabulary import EN, STATES, ZH, fold
from mdproto.supervisor.environment import setups
from tests.support import BOARD, CARDS, HANDOVER, OVERVIEW

TOP = Path(__file__).parents[2]
CLEAN = {"ok": True, "findings": []}


def files_in(root):
    return {
        p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file() and ".git" not in p.parts
    }


def install(folder, name):
    """A program that leaves a trace if it is ever run."""
    program = Path(folder.env["HOME"], "bin", name)
    program.write_text(f'#!/bin/sh\ntouch "$HOME/{name}-ran"\n')
    program.chmod(0o755)


def settings_of(folder, role=None):
    return settings.load(Project.at(folder.root).working(), role)


def test_an_empty_folder_becomes_a_clean_project_whose_printed_first_step_works(folder):
    printed = folder.mdproto("init").stdout
    assert set(files_in(folder.root)) == {BOARD, OVERVIEW, HANDOVER, *CARDS.values(), ".mdproto/.gitignore"}
    assert folder.json("check") == CLEAN
    assert folder.json("task", "list") == []
    assert folder.git("config", "mdproto.role") == "PM"
    assert folder.git("rev-list", "--all") == ""
    folder.run("sh", "-c", next(line for line in printed.split("\n") if "task add" in line))
    assert folder.state("T1", "HEAD") is State.READY
    assert folder.git("status", "--porcelain") == ""

    folder.edit("状态: 待领取", "状态: 完成")
    assert "pm-only" in folder.run("git", "commit", "-am", "Mine", env={"MDPROTO_ROLE": "Claude1"}, code=1).output


def test_english_has_english_names_words_and_the_roles_asked_for(folder):
    folder.mdproto("init", "new one", "--lang", "en", "--role", "api-Bob", "--role", "Claude1-frontend-2")
    folder.root /= "new one"
    cards = {"collab/api-Bob.md", "collab/Claude1-frontend-2.md"}
    assert set(files_in(folder.root)) == {EN.board, EN.overview, EN.handover, *cards, ".mdproto/.gitignore"}
    assert folder.json("check") == CLEAN
    assert "You are frontend-2, and your area is Claude1." in folder.read("collab/Claude1-frontend-2.md")
    folder.mdproto("task", "add", "Login", "--owner", "bob")
    assert "- Status: draft\n- Owner: Bob\n" in folder.read(EN.board)


@pytest.mark.parametrize(("layout", "below"), [(ZH, ""), (EN, "en")])
def test_the_templates_work_when_simply_copied_and_teach_the_real_protocol(folder, layout, below):
    for source, target in zip(ZH.dirs, layout.dirs, strict=True):
        shutil.copytree(TOP / f"{source}-template" / below, folder.root / target, ignore=shutil.ignore_patterns("en"))
    folder.git("init", "-q")
    assert folder.json("check") == CLEAN
    files = Project.at(folder.root).working()
    assert sorted((c.role, c.stop_now, c.forbidden) for c in files.cards) == [(r, None, ()) for r in CARDS]
    assert all(card.notes_span for card in files.cards)

    overview = folder.read(layout.overview)
    rows = [line.split("|")[1:5] for line in overview.split("\n") if line.count("|") == 5]
    table = {STATES[fold(row[0])]: row[2:] for row in rows if fold(row[0]) in STATES}
    assert set(table) == set(State)
    for state, cells in table.items():
        for party, cell in zip((Party.OWNER, Party.PM), cells, strict=True):
            said = [word.partition("（")[0].partition("(")[0] for word in cell.replace("、", ",").split(",")]
            assert {STATES[fold(word)] for word in said if word.strip()} == set(steps(state, [party])) - {BLOCKED}

    examples = [part.partition("```")[0] for part in overview.split("```markdown\n")[1:]]
    example = files.replace({layout.board: "".join(examples)}).board["T7"]
    assert (example.state, example.owners, example.after) == (State.READY, ("Claude1",), ("T5",))
    assert len(example.submissions[0].fields) == 5


def test_a_second_run_changes_nothing(folder):
    folder.mdproto("init", "--lang", "en", "--role", "api-Bob")
    folder.edit("## Background", "## Our story", EN.handover)
    before = files_in(folder.root)
    assert "created" not in folder.mdproto("init").stdout
    assert "only one set" in folder.mdproto("init", "--lang", "zh", code=2).stderr
    assert files_in(folder.root) == before


def test_a_hand_written_project_is_adopted_as_it_is_and_only_what_it_lacks_is_added(repo):
    repo.git("config", "mdproto.role", "Codex")
    repo.git("rm", "-q", HANDOVER)
    before = files_in(repo.root)
    printed = repo.mdproto("init", "--role", "测试-Gemini", "--role", "别处-codex").stdout
    after = files_in(repo.root)
    assert before.items() <= after.items()
    assert set(after) - set(before) == {HANDOVER, "协作/测试-Gemini.md", ".mdproto/.gitignore"}
    assert "- [Gemini](测试-Gemini.md)" in printed
    assert repo.git("config", "mdproto.role") == "Codex"


def test_an_agent_does_not_become_the_pm(folder):
    assert "--as PM" in folder.mdproto("init", env={"CLAUDECODE": "1"}).stdout
    folder.git("config", "mdproto.role", code=1)


def test_installed_clis_are_offered_but_neither_run_nor_turned_on(folder):
    install(folder, "codex")
    install(folder, "gemini")
    assert "codex, gemini." in folder.mdproto("init", "--role", "a-Gemini2", "--role", "b-Bob").stdout
    assert settings_of(folder, "Gemini2").runner is None
    folder.edit("# runner: ", "runner: ", "协作/a-Gemini2.md")
    assert settings_of(folder, "Gemini2").runner == "gemini"
    folder.mdproto("init", "--role", "c-Cy", "--runner", "codex")
    assert [settings_of(folder, role).runner for role in ("Cy", "Bob")] == ["codex", None]
    assert not list(Path(folder.env["HOME"]).glob("*-ran"))


def test_copy_and_setup_are_proposed_from_the_repository(folder):
    install(folder, "pnpm")
    for path in ("pnpm-lock.yaml", "package.json", "apps/web/package.json", "examples/a/uv.lock", ".env.example"):
        folder.write(path, "")
    for path in (".env", "apps/my web/.env.local", "node_modules/x/.env", "debug.log"):
        folder.write(path, "secret")
    folder.write(".gitignore", ".env\n.env.local\nnode_modules/\n*.log\n")
    folder.mdproto("init")
    found = settings_of(folder)
    assert found.copy_files == (".env", "apps/my web/.env.local")
    assert found.setup == ("pnpm", "install", "--frozen-lockfile")
    assert folder.json("check") == CLEAN


def test_a_setup_whose_program_is_missing_is_left_off_and_works_once_turned_on(folder):
    folder.write("the app/bun.lock", "")
    folder.write("api/pdm.lock", "")
    assert "commented out" in folder.mdproto("init").stdout
    assert settings_of(folder).setup == ()
    install(folder, "bun")
    install(folder, "pdm")
    folder.edit("# setup: ", "setup: ", OVERVIEW)
    folder.run(*settings_of(folder).setup)
    assert len(list(Path(folder.env["HOME"]).glob("*-ran"))) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--role", "Claude1"], "AREA-NAME"),
        (["--role", "../x-Bob"], "AREA-NAME"),
        (["--role", "管理-pm"], "always exists"),
        (["--role", "a-Bob", "--role", "b-bob"], "two roles"),
        (["--runner", "opencode"], "not on the PATH"),
    ],
)
def test_bad_arguments_change_nothing(folder, arguments, cause):
    assert cause in folder.mdproto("init", *arguments, code=2).stderr
    assert not list(folder.root.iterdir())


def test_it_refuses_a_second_board_below_the_top_and_a_blank_one_over_a_deleted_one(repo):
    assert "belong at its top" in repo.mdproto("init", cwd=repo.root / "进度", code=2).stderr
    (repo.root / BOARD).unlink()
    restore = repo.mdproto("init", code=2).stderr.split("`")[1]
    repo.run("sh", "-c", restore)
    assert repo.git("status", "--porcelain") == ""


def test_it_and_doctor_speak_chinese_when_asked(folder):
    folder.write("requirements.txt", "")
    printed = folder.mdproto("init", "--role", "前端-Sam", env={"LANG": "zh_CN.UTF-8"}).stdout
    assert "新建  协作/任务板.md" in printed
    assert "下一步：" in printed
    assert settings_of(folder).setup_line == "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"
    folder.edit("---\n", "---\nlang: zh\nland_on: staging\n", OVERVIEW)
    printed = folder.mdproto("doctor", code=1).stdout
    assert "0 个任务，1 张角色卡" in printed
    assert "修复：请运行 `git branch staging`" in printed


def test_files_that_git_ignores_are_reported(folder):
    folder.write(".gitignore", "进度/\n")
    assert "ignored-file" in folder.mdproto("init").stderr


def test_it_starts_no_repository_inside_another(repo):
    (repo.root / "empty").mkdir()
    for name in ("empty", "not/there"):
        assert "git init" in repo.mdproto("init", name, code=2).stderr
    assert not [*repo.root.glob("empty/*"), *repo.root.glob("not")]


def test_it_says_when_its_folders_hold_other_files(folder):
    folder.write("progress/bar.py", "")
    assert "progress/bar.py" in folder.mdproto("init", "--lang", "en").stdout
    (folder.root / "progress/bar.py").unlink()
    assert "other files" not in folder.mdproto("init").stdout


@pytest.mark.parametrize(
    ("files", "installed"),
    [
        (
            {"pyproject.toml": '[build-system]\n[project.optional-dependencies]\ntest = ["pytest"]\ndocs = []'},
            "-e '.[test]'",
        ),
        ({"setup.py": "", "requirements-dev.txt": "", "tests/test_a.py": ""}, "-e . -r requirements-dev.txt pytest"),
        ({"pyproject.toml": "[tool.ruff]", "requirements.txt": ""}, "-r requirements.txt"),
        ({"pyproject.toml": "[build-system]\n[dependency-groups]\ndev = []"}, "-e . --group dev"),
    ],
)
def test_a_python_project_with_no_lock_file_gets_a_virtual_environment(folder, files, installed):
    for path, text in files.items():
        folder.write(path, text)
    folder.git("init", "-q")
    line = setups.propose(Project.at(folder.root).code).line
    assert (line.startswith("python3 -m venv .venv && "), line.rpartition("pip install ")[2]) == (True, installed)
