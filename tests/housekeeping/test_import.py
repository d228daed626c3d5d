import shutil

import pytest

from tests.support import BOARD, DATA


@pytest.fixture
def project(repo):
    shutil.copytree(DATA / "tickets", repo.root / "tickets")
    repo.commit()
    return repo


def run(repo, *options, folder="tickets/issues", **expected):
    return repo.json("import", folder, "--owner", "codex", *options, **expected)


def reading(repo):
    return [(t["id"], t["title"], t["status"], t["after"], t["files"]) for t in repo.json("task", "list")[4:]]


def test_the_sample_becomes_five_tasks_in_one_commit_with_a_recorded_override(project):
    start, before = project.git("rev-parse", "HEAD"), project.read()
    dry = run(project, "--dry-run", folder="tickets")
    assert (project.read(), dry["commit"]) == (before, None)
    assert run(project)["tasks"] == dry["tasks"]
    assert reading(project) == [
        ("T114", "Data layer", "done", [], []),
        ("T115", "文案", "done", [], []),
        ("T116", "Page", "ready", ["T114"], ["lib/page/**"]),
        ("T117", "Metrics", "ready", ["T115"], []),
        ("T118", "End to end", "draft", ["T116", "T117"], []),
    ]
    assert project.read().startswith(before)
    assert "Show the list." in project.json("task", "show", "T116")["description"]
    assert project.git("rev-parse", "HEAD~") == start
    assert project.git("log", "-1", "--format=%B").count("Mdproto-Override: tickets imported from tickets/issues") == 1
    assert project.json("check", "--range", f"{start}..HEAD")["ok"]
    project.mdproto("task", "claim", "T116", "--as", "Codex")


def test_a_second_import_adds_only_what_is_new_after_archiving_renaming_and_moving(project):
    run(project)
    project.mdproto("archive")
    issues = project.root / "tickets" / "issues"
    (issues / "03-page.md").rename(issues / "03-list-page.md")
    assert run(project)["commit"] is None
    (issues / "03-list-page.md").rename(issues / "03-page.md")
    issues.rename(project.root / "moved")
    project.write("moved/06-docs.md", "Status: ready\nBlocked by: 01, 05\n")
    assert [(t["id"], t["after"]) for t in run(project, folder="moved")["tasks"]] == [("T119", ["T114", "T118"])]
    assert "Mdproto-Override" in project.git("log", "-1")


def test_another_folder_with_the_same_numbers_is_other_work(project):
    run(project)
    project.write("next/01-data-layer.md", "# Data layer\nStatus: claimed\n")
    project.write("next/02-ui.md", "Status: in review\nBlocked by: 01\nPriority: high\n")
    project.write("next/03-old.md", "Status: wontfix (too dear)\n")
    added = run(project, folder="next")["tasks"]
    assert [(t["status"], t["after"]) for t in added] == [("in-progress", []), ("submitted", ["T119"]), ("blocked", [])]
    assert project.json("task", "show", "T120")["priority"] == 1
    assert project.json("task", "show", "T121")["reason"] == "wontfix (too dear)"


def test_a_blocker_in_another_folder_is_not_taken_for_its_namesake(project):
    project.write("next/01-data-layer.md", "Status: done\n")
    paths = ("tickets/issues", "../tickets/issues", "next", "its/old/place")
    for number, path in enumerate(paths, 2):
        project.write(f"next/0{number}-a.md", f"Status: ready\nBlocked by: {path}/01-data-layer.md\n")
    result = run(project, "--dry-run", folder="next", code=2)
    assert [problem["ticket"] for problem in result["problems"]] == ["02-a.md", "03-a.md"]
    assert [task["after"] for task in result["tasks"]] == [[], ["T114"], ["T114"]]


def test_what_cannot_be_read_stays_out_with_its_dependants_until_it_is_mended(project):
    project.edit("ready-for-agent", "nearly", "tickets/issues/03-page.md")
    project.edit("None — can start immediately", "The contract", "tickets/issues/01-data-layer.md")
    project.write("tickets/issues/06-a.md", "Status: ready\nBlocked by: 07\n")
    project.write("tickets/issues/07-b.md", "Status: ready\nBlocked by: 06\n")
    project.write("tickets/issues/README.md", "Status: ready\n")
    (project.root / "tickets/issues/08-gbk.md").write_bytes("状态: 完成\n".encode("gbk"))
    result = run(project, code=2)
    assert [task["ticket"][:2] for task in result["tasks"]] == ["01", "02", "04"]
    assert result["ignored"] == ["README.md"]
    causes = {
        "01": "The contract",
        "03": "nearly",
        "05": "03-page.md",
        "06": "each other",
        "07": "each other",
        "08": "UTF-8",
    }
    for problem, (number, cause) in zip(result["problems"], causes.items(), strict=True):
        assert (problem["ticket"][:2], problem["imported"]) == (number, number == "01")
        assert cause in problem["message"]
    project.edit("nearly", "ready", "tickets/issues/03-page.md")
    printed = project.mdproto("import", "tickets", "--owner", "Codex", code=2)
    assert "06-a.md:2: not imported" in printed.stderr
    assert reading(project)[-1] == ("T118", "End to end", "draft", ["T117", "T116"], [])


def test_a_tickets_text_stays_text_on_the_board(project):
    project.write(BOARD, project.read().replace("\n", "\r\n"))
    project.commit()
    body = "## More\n### T999 · Fake\n- 负责: Claude1\n- 验收: touch x\n<!-- open\n```\n    indented\n\x1b[2J\n"
    project.write("odd/01-a.md", f"# <b>A <!--\nStatus: ready\n{body}")
    project.write("odd/02-b.md", "Status: ready\n")
    run(project, folder="odd")
    shown = project.json("task", "show", "T114")
    assert (shown["title"], shown["owners"], shown["accept"]) == ("<b>A <!--", ["Codex"], None)
    assert ">     indented" in shown["text"]
    assert [row[0] for row in reading(project)] == ["T114", "T115"]
    assert project.read().count("\n") == project.read().count("\r\n")
    assert project.json("check") == {"ok": True, "findings": []}


def test_an_agent_an_unknown_owner_and_an_empty_folder_change_nothing(project):
    assert "pm-only" in project.mdproto("import", "tickets", "--owner", "Codex", "--as", "Codex", code=1).stderr
    assert "Did you mean Codex" in project.mdproto("import", "tickets", "--owner", "Codx", code=2).stderr
    assert "no tickets" in project.mdproto("import", "进度", "--owner", "Codex", code=2).stderr
    assert len(project.json("task", "list")) == 4


def test_tickets_can_be_the_first_thing_that_a_new_project_commits(folder):
    folder.mdproto("init", "--lang", "en")
    run(folder, folder=DATA / "tickets")
    assert "### T3 · Page\n- Status: ready\n- Owner: Codex\n- Files: lib/page/**\n- After: T1\n" in folder.git(
        "show", "HEAD:collab/board.md"
    )
    assert run(folder, folder=DATA / "tickets")["tasks"] == []
    assert folder.git("status", "--porcelain") == ""
