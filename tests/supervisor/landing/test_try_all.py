"""`task try --all`."""

from pathlib import Path

from tests.supervisor.landing.night import NIGHT, does, job, landed, scripted


def test_it_has_all_that_fits_together_and_names_the_rest(team):
    scripted(team, slots=3)
    does(team, "T1", 1, "echo one > same.txt")
    does(team, "T2", 1, "echo two > same.txt")
    team.write(".gitignore", "built\n")
    team.plan(job("T1"), job("T2"), job("T3", "T2"), job("T4", "T1"), **NIGHT, setup="ls *.txt > built; true")
    team.supervise()
    done = team.mdproto("task", "try", "--all", "--", "sh", "-c", "cat built; exit 7", code=7)
    assert done.stdout.split() == ["T4.txt", "same.txt"]
    assert done.stderr.splitlines()[:3] == [
        "It has main, with T1, T4.",
        "Left out T2: there is a conflict in same.txt",
        "Left out T3: it is stacked on T2, which is not in it",
    ]
    assert "setup" not in team.mdproto("task", "try", "--all").stderr
    assert team.mdproto("task", "try", "T1", "echo", "--all").stdout == "--all\n"
    assert "ID" in team.mdproto("task", "try", code=2).stderr


def test_it_is_brought_up_to_date_loses_nothing_of_the_pms_and_goes_when_all_has_landed(team):
    scripted(team)
    team.plan(job("T1"), job("T2", state="草稿"), teardown='pwd >> "$HOME/torn"')
    team.supervise()
    path = Path(team.mdproto("task", "try", "--all").stdout.strip())
    (path / "T1.txt").write_text("the PM's\n")
    team.git("commit", "-qam", "A fix", cwd=path)
    (path / "T2.txt").write_text("in the way\n")
    (path / "notes.txt").write_text("notes\n")
    team.mdproto("task", "dispatch", "T2")
    team.supervise()
    assert "T2.txt" in team.mdproto("task", "try", "--all", code=1).stderr
    assert (path / "T2.txt").read_text() == "in the way\n"

    (path / "T2.txt").unlink()
    done = team.mdproto("task", "try", "--all", "cat", "T1.txt", "T2.txt", "notes.txt", cwd=path)
    assert done.stdout == "T1 1\nT2 1\nnotes\n"
    assert "refs/mdproto/tried" in done.stderr
    assert "your uncommitted changes: notes.txt" in done.stderr
    assert team.git("show", "refs/mdproto/tried:T1.txt").strip() == "the PM's"

    team.mdproto("task", "approve", "--all")
    team.supervise()
    assert (landed(team), team.read("T1.txt")) == (["T1", "T2"], "T1 1\n")
    assert "stays" in team.mdproto("task", "try", "--all", code=1).stderr
    (path / "notes.txt").unlink()
    team.mdproto("task", "try", "--all", code=1)
    assert (path.exists(), team.git("worktree", "list").strip().count("\n")) == (False, 0)
    assert (team.out.parent / "torn").read_text().splitlines()[-1] == str(path)
