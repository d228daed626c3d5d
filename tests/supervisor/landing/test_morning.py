"""What `status` and `task review` say of a night's work."""

import re

from tests.supervisor.landing.night import NIGHT, SUITE, does, job, scripted, set_settings
from tests.support import task

LINES = "".join(f"line {n}\n" for n in range(1, 21))


def changed_lines(patch):
    return re.findall(r"(?m)^[-+](?![-+]).*", patch)


def test_submissions_are_in_the_order_to_read_them_and_the_queue_says_why_each_waits(team):
    scripted(team, slots=2)
    team.plan(job("T3", "T2"), job("T2", "T1"), job("T1"), **NIGHT)
    team.supervise()
    status = team.json("status")
    assert status["submitted"] == ["T1", "T2", "T3"]
    assert [(row["id"], row["stacked_on"]) for row in status["to_review"]] == [
        ("T1", []),
        ("T2", ["T1"]),
        ("T3", ["T2"]),
    ]
    assert re.search(r"T3 +review .* · on T2 · untested\n", team.mdproto("status").stdout)
    assert "Stack:  on T2." in team.mdproto("task", "review", "T3").stdout

    team.mdproto("task", "approve", "T3", "T1")
    assert [(row["id"], row["reason"]) for row in team.json("status")["queue"]] == [
        ("T1", "is in the queue for main"),
        ("T3", "lands after T2, which waits for review"),
    ]
    text = team.mdproto("status").stdout
    assert "Queue (it moves while `mdproto supervise` runs)\n  T1  is in the queue" in text
    assert text.count("T3") == 1


def test_without_the_settings_status_names_the_one_that_holds_the_team_and_no_stack_or_queue(team):
    scripted(team)
    tasks = job("T1", files="T1.txt"), job("T2", "T1"), job("T3", files="T1.txt"), job("T4", "T1, T2"), job("T5")
    team.plan(*tasks, accept="true")
    team.supervise()
    team.mdproto("task", "approve", "T5")
    status, text = team.json("status"), team.mdproto("status").stdout
    assert (status["held_by_reviews"], status["queue"]) == (["T2", "T3"], [])
    assert "With `start_after: submitted` in 协作/协作总览.md, T2, T3 would not wait" in text
    assert not re.search("(?i)stack:|queue|untested", text + team.mdproto("task", "review", "T1").stdout)
    set_settings(team, start_after="submitted")
    assert team.json("status")["held_by_reviews"] == []


def test_a_submission_is_untested_unless_some_test_covers_it(team):
    scripted(team, slots=3)
    team.plan(job("T1"), job("T2"), task("T3", "待领取", "Claude1", "- 验收: true"), tests={"T1.txt": "true"})
    team.supervise()
    assert [row["untested"] for row in team.json("status")["to_review"]] == [False, True, False]
    assert [team.json("task", "review", key)["untested"] for key in ("T1", "T2")] == [False, True]


def test_a_red_branch_is_named_with_a_command_that_shows_why(team):
    team.write("base.txt", "BAD\n")
    team.plan(job("T1"), verify="! grep BAD base.txt")
    team.mdproto("verify", code=1)
    [red] = team.json("status")["red"]
    assert (red["branch"], red["commit"]) == ("main", team.git("rev-parse", "main").strip())
    command = re.search(r"main is red: .* `mdproto (runs tail \w+)`", team.mdproto("status").stdout)[1]
    assert "BAD" in team.mdproto(*command.split()).stdout
    set_settings(team)
    assert team.json("status")["red"] == []


def test_a_resubmission_shows_only_what_the_task_itself_changed_since_the_last_look(team):
    scripted(team)
    team.write("shared.txt", LINES)
    does(team, "T1", 1, "swap '^line 1$' lower shared.txt")
    does(team, "T2", 1, "swap '^line 10$' upper shared.txt")
    does(team, "T1", 2, "swap '^line 5$' 'lower again' shared.txt")
    does(team, "T2", 2, "swap '^line 20$' 'upper again' shared.txt")
    team.plan(job("T1"), job("T2", "T1"), **NIGHT, accept=SUITE)
    team.supervise()
    first = team.json("task", "review", "T2")
    assert first["since"] is None
    for key in ("T1", "T2"):
        team.mdproto("task", "reject", key, "--reason", "more")
    team.write("pm.txt", "by hand\n")
    team.commit("Code by hand")
    team.supervise()
    for _ in range(2):
        assert "Changed since you last looked" in team.mdproto("task", "review", "T2").stdout
    second = team.json("task", "review", "T2")
    assert second["since"]["commit"] == first["commit"]
    assert changed_lines(second["since"]["diff"]) == ["-line 20", "+upper again"]

    team.write("shared.txt", LINES.replace("line 10\n", "the PM's\n"))
    team.commit("Code by hand")
    does(team, "T2", 3, "sed -i.old -e '/^[<=>|]/d' -e '/PM/d' -e '/^line 10/d' shared.txt; rm shared.txt.old")
    team.mdproto("task", "approve", "T1")
    team.supervise()
    team.mdproto("task", "approve", "T2")
    team.supervise()
    third = team.json("task", "review", "T2")
    assert (third["since"]["commit"], third["since"]["in_full"]) == (second["commit"], ["shared.txt"])
    assert changed_lines(third["since"]["diff"]) == ["-the PM's", "+upper", "-line 20", "+upper again"]
    assert "conflict in shared.txt" in third["sent_back"]
    assert "was sent back" in team.mdproto("status").stdout


def test_a_restack_is_the_test_result_and_a_look_counts_without_a_verdict(team):
    scripted(team)
    does(team, "T2", 1, "echo HALF > T2.txt")
    does(team, "T1", 3, "echo HALF > T1.txt")
    team.plan(job("T1"), job("T2", "T1"), **NIGHT, accept=f"cat T1.txt; {SUITE}")
    team.supervise()
    team.mdproto("task", "review", "T2")
    team.mdproto("task", "reject", "T1", "--reason", "more")
    assert team.json("status")["to_review"][0]["waits"]["reason"] == "is paused until T1 is submitted again"
    team.supervise()
    test = team.json("task", "review", "T2")["test"]
    assert (test["result"], test["restacked"], test["output"]) == ("passed", True, "T1 2")

    team.mdproto("task", "reject", "T1", "--reason", "more")
    team.supervise()
    text = team.mdproto("task", "review", "T2").stdout
    assert "The supervisor sent it back." in text
    assert changed_lines(text.partition("you last looked")[2].partition("The whole change")[0]) == ["-HALF", "+T2 2"]
