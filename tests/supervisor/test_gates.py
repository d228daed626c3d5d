from tests.supervisor.team import SUBMIT, WORK, kinds
from tests.support import task

APPROVE = 'for id in $(echo $MDPROTO_TASK | tr , " "); do mdproto task approve $id; done'


def test_a_failing_test_refuses_the_submission_and_its_output_is_in_the_next_prompt(team):
    team.agent("echo $RUN > n.txt; git add n.txt; git commit -qm n; echo 2 > n.txt; mdproto task submit T1 --test ok")
    team.plan(task("T1", "待领取", "Claude1", "- 验收: `echo saw $(cat n.txt); grep -q 2 n.txt`"))
    team.supervise()
    assert "saw 1" in team.prompt("T1", 2)
    shown = team.json("task", "show", "T1")
    assert (shown["status"], len(shown["submissions"]), len(team.runs("T1"))) == ("submitted", 1, 2)


def test_only_the_pms_committed_test_is_run(team):
    team.agent(f"swap false true; {WORK}")
    team.plan(task("T1", "待领取", "Claude1", "- 验收: false"), max_runs=2)
    team.supervise()
    assert team.state("T1") == "blocked"


def test_strict_scope_refuses_work_outside_the_tasks_files(team):
    team.agent(f"mkdir -p src; echo x > src/x; [ $RUN = 1 ] && echo y > stray || git rm -q stray; {SUBMIT}")
    team.plan(task("T1", "待领取", "Claude1", "- 文件: src/**"), strict_scope="fail")
    team.supervise()
    assert "out-of-scope" in team.prompt("T1", 2)
    assert team.state("T1") == "submitted"


def test_a_reviewer_takes_each_layer_at_once_and_dependants_start_from_landed_code(team):
    team.agent(f'ls T?.txt > "$OUT/$MDPROTO_TASK.saw"; {WORK}', slots=2)
    team.agent(APPROVE, "PM", review="layer")
    team.plan(task("T1"), task("T2"), task("T3", "待领取", "Claude1", "- 依赖: T1, T2"), verify="cat T3.txt")
    assert team.json("supervise", "--dry-run")["layers"] == [["T1", "T2"], ["T3"]]
    events = team.supervise()
    assert (team.runs("T1,T2"), team.runs("T3")) == (["PM"], ["Claude1", "PM"])
    assert (team.out / "T3.saw").read_text().split() == ["T1.txt", "T2.txt"]
    assert [event["outcome"] for event in kinds(events, "ended") if event["kind"] == "verify"] == ["finished"]
    assert [event["ok"] for event in kinds(events, "audit")] == [True]


def test_a_reviewer_is_shown_what_the_pm_would_be(team):
    team.agent(WORK)
    team.agent(f'$(sed -n "s/ *its change: //p" "$OUT/T1.$RUN.prompt") > "$OUT/shown"; {APPROVE}', "PM")
    team.plan(task("T1"))
    team.supervise()
    assert "+T1 1" in (team.out / "shown").read_text()
    assert team.read("T1.txt") == "T1 1\n"


def test_a_reviewer_hands_over_after_its_rejections(team):
    team.agent(WORK)
    team.agent("mdproto task reject T1 --reason 不够", "PM", max_rejections=1)
    team.plan(task("T1"))
    assert len(kinds(team.supervise(), "handover")) == 1
    assert (team.state("T1"), team.runs("T1")) == ("submitted", ["Claude1", "PM", "Claude1"])
    assert "不够" in team.prompt("T1", 3)


def test_a_reviewer_that_changes_code_or_closes_the_task_is_refused(team):
    team.agent(WORK)
    team.agent(f"[ $RUN = 2 ] && {{ echo x > x; {APPROVE}; exit; }}; swap '状态: 提交' '状态: 完成'", "PM")
    team.plan(task("T1"), failure_limit=2)
    events = team.supervise()
    assert (team.state("T1"), len(kinds(events, "handover"))) == ("submitted", 1)
    assert "read-only-run" in kinds(events, "refused")[0]["message"]


def test_a_test_that_is_not_a_command_blocks_the_task_the_second_time(team):
    team.agent(WORK)
    team.plan(task("T1", "待领取", "Claude1", "- 验收: 页面能打开"))
    team.supervise()
    assert (team.state("T1"), len(team.runs("T1"))) == ("blocked", 2)


def test_a_test_that_the_pm_replaces_while_it_runs_does_not_count(team):
    team.agent(f'[ $RUN = 2 ] && exec mdproto task ask T1 "why?"; {WORK}')
    slow = f"touch '{team.out}/testing'; until test -e '{team.out}/go'; do sleep 0.03; done"
    team.plan(task("T1", "待领取", "Claude1", f"- 验收: {slow}"))
    supervisor = team.background("--until-idle")
    supervisor.until((team.out / "testing").exists)
    team.edit(slow, "echo stricter; false")
    supervisor.until(lambda: supervisor.events("saved"))
    team.go("go")
    assert supervisor.wait() == 0
    assert "stricter" in team.prompt("T1", 2)


def test_the_full_suite_runs_on_a_branch_that_a_card_names(team):
    team.agent(WORK, land_on="test")
    team.plan(task("T1"), verify="! test -e T1.txt")
    team.git("branch", "test")
    team.supervise()
    team.mdproto("task", "approve", "T1")
    suites = [event["outcome"] for event in kinds(team.supervise(), "ended") if event["kind"] == "verify"]
    assert sorted(suites) == ["failed", "finished"]
    assert team.json("verify", code=1)["suite"]["commit"] == team.git("rev-parse", "test")


def test_the_reviewer_is_not_launched_on_its_own_work_after_a_reassignment(team):
    team.agent(WORK, "PM")
    team.plan(task("T1", "待领取", "PM"))
    team.supervise()
    team.mdproto("task", "assign", "T1", "Claude1")
    assert "own work" in kinds(team.supervise(), "handover")[0]["message"]
    assert team.runs("T1") == ["PM"]


def test_a_question_from_a_run_that_left_no_counters_here_blocks_its_task_once(team):
    team.agent(WORK)
    team.plan(task("T1", "进行中"))
    team.mdproto("task", "ask", "T1", "red or *blue*?", "--as", "Claude1")
    team.supervise()
    assert (team.state("T1"), team.runs("T1")) == ("blocked", [])
    team.mdproto("task", "unblock", "T1")
    team.supervise()
    assert team.state("T1") == "submitted"


def test_a_task_that_was_taken_out_can_be_tried_again(team):
    team.agent(WORK)
    team.plan(task("T1"))
    team.supervise()
    team.mdproto("task", "approve", "T1")
    landing = kinds(team.supervise(), "landed")[0]["commit"]
    team.mdproto("task", "block", "T1", "--reason", "it broke the build")
    team.git("revert", "--no-edit", landing)
    team.mdproto("task", "unblock", "T1", "--to", "rejected")
    team.supervise()
    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert (team.read("T1.txt"), team.json("verify")["ok"]) == ("T1 2\n", True)
