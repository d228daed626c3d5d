from pathlib import Path

import pytest

from tests.supervisor.team import HANG, SUBMIT, WORK, is_alive, kinds
from tests.support import BOARD, CARDS, OVERVIEW, task, until

ON_REMOTE = ("--remote", "origin")


@pytest.mark.fleet
def test_two_machines_run_each_task_once_and_the_pm_approves_from_a_third(fleet):
    fleet.agent(WORK, slots=2)
    ids = ["T1", "T2", "T3", "T4"]
    fleet.share(*map(task, ids), guarded=True, sync_interval=1, lease=120)
    machines = [fleet.machine(name).serve() for name in ("a", "b")]
    machines[0].until(lambda: sum(len(machine.events("submitted")) for machine in machines) == 4, 120)

    fleet.pull()
    commit = fleet.json("task", "show", "T1")["submissions"][-1]["commit"]
    assert fleet.git("show", f"{commit}:T1.txt") == "T1 1"
    fleet.write(BOARD, fleet.read().replace("状态: 提交", "状态: 通过"))
    fleet.push()
    machines[0].until(lambda: sum(len(machine.events("landed")) for machine in machines) >= 4, 120)
    machines[0].until(lambda: not fleet.refs("refs/heads/mdproto") + fleet.refs("refs/mdproto/leases"))

    assert [fleet.runs(key) for key in ids] == [["Claude1"]] * 4
    assert sorted(subject[:2] for subject in fleet.subjects() if subject[2:6] == ": 任务") == ids
    fleet.pull()
    assert "no warnings" in fleet.mdproto("check", "--range", fleet.news).output
    until(lambda: not any(machine.git("branch", "--list", "mdproto/*") for machine in fleet.machines))
    assert [machine.git("status", "--porcelain") for machine in fleet.machines] == ["", ""]


def test_another_machine_lands_the_work_and_starts_what_depends_on_it(fleet):
    fleet.agent(f'cat T1.txt > "$OUT/$MDPROTO_TASK.saw"; {WORK}', accept='test -s "$MDPROTO_TASK.txt"')
    fleet.share(task("T1"), task("T2", "待领取", "Claude1", "- 依赖: T1"))
    fleet.machine("a").work()
    fleet.mdproto("task", "approve", "T1", *ON_REMOTE)
    for remote in ((), ON_REMOTE):
        assert "land" in fleet.mdproto("task", "claim", "T2", "--as", "Claude1", *remote, code=1).output

    events = fleet.machine("b").work()

    assert [event["task"] for event in kinds(events, "landed")] == ["T1"]
    assert (fleet.out / "T2.saw").read_text() == "T1 1\n"
    assert fleet.shared("T2") == "submitted"


@pytest.mark.fleet
def test_a_rejected_task_goes_on_elsewhere_and_an_amend_forces_nothing(fleet):
    amend = 'echo two >> T1.txt; git reset -q --soft "$(git merge-base HEAD main)"'
    fleet.agent(f"if [ -e T1.txt ]; then {amend}; else echo one > T1.txt; fi; {SUBMIT}")
    fleet.share(task("T1"), land_on="release")
    fleet.git("push", "-q", "origin", "main:release")
    first = fleet.machine("a")
    first.work()
    fleet.mdproto("task", "reject", "T1", "--reason", "more", *ON_REMOTE)
    fleet.machine("b").work()
    fleet.mdproto("task", "approve", "T1", *ON_REMOTE)
    first.work()

    assert fleet.bare.git("show", "release:T1.txt") == "one\ntwo"
    assert "T1.txt" not in fleet.bare.git("ls-tree", "main")
    fleet.pull()  # which moves `origin/release` alone
    assert fleet.json("verify")["tasks"][0]["commit"] == fleet.bare.git("rev-parse", "release")
    for submission in fleet.json("task", "show", "T1")["submissions"]:
        fleet.bare.git("merge-base", "--is-ancestor", submission["commit"], "refs/mdproto/retired/T1")


@pytest.mark.fleet
def test_a_review_run_is_leased_and_its_verdict_passes_the_server(fleet):
    fleet.agent(WORK)
    fleet.agent('mdproto task approve "$MDPROTO_TASK"', "PM")
    fleet.share(task("T1"), guarded=True)
    fleet.machine("a").work("--role", "Claude1")
    reviewers = [fleet.machine(name).start("supervise", "--until-idle", *ON_REMOTE) for name in ("b", "c")]

    assert [reviewer.wait() for reviewer in reviewers] == [0, 0]
    assert fleet.runs("T1") == ["Claude1", "PM"]
    assert fleet.bare.git("show", "main:T1.txt") == "T1 1"
    fleet.pull()
    fleet.git("fetch", "-q", "origin", "refs/mdproto/retired/*:refs/mdproto/retired/*")
    assert fleet.json("log", "T1")[-1]["roles"] == ["PM"]
    assert fleet.json("check", "--range", fleet.news) == {"ok": True, "findings": []}


@pytest.mark.fleet
def test_a_stop_arrives_even_where_the_checkout_cannot_pull(fleet):
    fleet.agent(HANG, stop_grace=0.1)
    fleet.write("code.txt", "old\n")
    fleet.share(task("T1"))
    machine = fleet.machine("a")
    supervisor = machine.serve()
    pid = supervisor.until(lambda: fleet.pid("T1"))
    assert fleet.json("status", *ON_REMOTE)["machines"][0]["machine"] == "a"
    machine.write("code.txt", "being edited\n")

    fleet.pull()
    fleet.write("code.txt", "new\n")
    fleet.edit("STOP_NOW:", "STOP_NOW: enough", CARDS["Claude1"])
    fleet.push()

    supervisor.until(lambda: not is_alive(pid))
    supervisor.expect("would overwrite uncommitted work in code.txt")
    assert machine.read("code.txt") == "being edited\n"


def test_commits_and_saves_made_beside_a_supervisor_are_merged_and_pushed(fleet):
    fleet.share(task("T1", "草稿"), task("T2", "草稿"), task("T3", "草稿"), guarded=True)
    machine = fleet.machine("a")
    machine.edit("任务 T1", "committed here")
    local = machine.commit()
    machine.edit("任务 T2", "saved here")
    fleet.edit("任务 T3", "pushed elsewhere")
    fleet.push()

    machine.work()

    fleet.pull()
    assert [row["title"] for row in fleet.json("task", "list")] == ["committed here", "saved here", "pushed elsewhere"]
    fleet.git("merge-base", "--is-ancestor", local, "HEAD")
    assert machine.git("status", "--porcelain") == ""


@pytest.mark.fleet
def test_local_commits_that_conflict_wait_for_a_person(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1", "草稿"), task("T2"))
    machine = fleet.machine("a")
    machine.edit("任务 T1", "mine")
    local = machine.commit()
    fleet.edit("任务 T1", "theirs")
    fleet.push()

    assert "git pull --no-rebase" in kinds(machine.work(code=1), "holding")[0]["message"]
    assert (machine.git("rev-parse", "HEAD"), fleet.runs("T2")) == (local, [])


@pytest.mark.fleet
def test_a_task_is_not_started_beside_a_rival_on_another_machine(fleet):
    fleet.agent(HANG)
    fleet.agent(HANG, "Codex")
    fleet.share(task("T1"), task("T2", "待领取", "Codex"), parallel="off")
    other = fleet.machine("b")
    fleet.machine("a").serve("--role", "Claude1").until(lambda: fleet.pid("T1"))

    plan = other.json("supervise", "--dry-run", *ON_REMOTE)

    assert plan["start"] == []
    assert plan["waiting"] == {"T1": "is leased to a", "T2": "cannot run beside T1, which is leased to a"}


@pytest.mark.fleet
def test_a_cancelled_task_is_put_away_by_any_machine_and_can_land_after_all(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"))
    fleet.machine("a").work()
    fleet.mdproto("task", "cancel", "T1", "--reason", "not needed", *ON_REMOTE)
    fleet.machine("b").work()

    assert fleet.refs("refs/heads") + fleet.refs("refs/mdproto") == ["refs/heads/main", "refs/mdproto/retired/T1"]
    assert fleet.bare.git("show", "refs/mdproto/retired/T1:T1.txt") == "T1 1"

    for verb in (("block", "--reason", "wanted after all"), ("unblock", "--to", "submitted"), ("approve",)):
        fleet.mdproto("task", verb[0], "T1", *verb[1:], *ON_REMOTE)
    fleet.machine("c").work()
    assert fleet.bare.git("show", "main:T1.txt") == "T1 1"


def test_without_the_flag_nothing_touches_the_network(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"))
    requests = fleet.server.requests.total()
    fleet.supervise()
    fleet.mdproto("task", "approve", "T1")
    fleet.mdproto("status")

    assert fleet.server.requests.total() == requests


@pytest.mark.fleet
def test_a_conflict_found_on_one_machine_is_resolved_on_another(fleet):
    fleet.agent(f'if grep -q "<<<" same.txt; then echo both; else echo mine; fi > new; mv new same.txt; {SUBMIT}')
    fleet.share(task("T1"), guarded=True)
    first = fleet.machine("a")
    first.work()
    fleet.pull()
    fleet.write("same.txt", "theirs\n")
    fleet.push()
    fleet.mdproto("task", "approve", "T1", *ON_REMOTE)
    assert "same.txt" in kinds(first.work(), "blocked")[0]["message"]

    fleet.mdproto("task", "unblock", "T1", *ON_REMOTE)
    fleet.machine("b").work()
    fleet.mdproto("task", "approve", "T1", *ON_REMOTE)
    first.work()

    assert fleet.bare.git("show", "main:same.txt") == "both"


@pytest.mark.fleet
def test_work_from_before_there_was_a_remote_is_pushed(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"), guarded=True)
    fleet.supervise()
    fleet.work()
    other = fleet.machine("a")
    other.mdproto("task", "approve", "T1", "--as", "PM", *ON_REMOTE)
    other.work()

    assert fleet.bare.git("show", "main:T1.txt") == "T1 1"


@pytest.mark.fleet
def test_done_reaches_every_machine(fleet):
    fleet.agent(HANG, stop_grace=0.1)
    fleet.share(task("T1"), task("T2"))
    supervisors = [fleet.machine(name).serve() for name in "ab"]
    until(lambda: fleet.pid("T1") and fleet.pid("T2"))
    fleet.mdproto("done", *ON_REMOTE)

    assert [supervisor.wait() for supervisor in supervisors] == [0, 0]
    assert fleet.refs("refs/mdproto/leases") == []


@pytest.mark.fleet
def test_a_fix_pushed_to_the_tasks_branch_is_in_the_next_run_and_lands(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"))
    machine = fleet.machine("a")
    machine.work()
    fleet.git("fetch", "-q")
    fleet.git("switch", "-q", "mdproto/T1")
    fleet.write("fix.txt", "fix\n")
    fleet.push()
    fleet.git("switch", "-q", "main")
    fleet.mdproto("task", "reject", "T1", "--reason", "go on from my fix", *ON_REMOTE)
    machine.work()
    fleet.mdproto("task", "approve", "T1", *ON_REMOTE)
    machine.work()

    assert [fleet.bare.git("show", f"main:{path}") for path in ("fix.txt", "T1.txt")] == ["fix", "T1 1\nT1 2"]


@pytest.mark.fleet
def test_a_machine_that_cannot_pull_lets_go_of_a_task_that_was_reassigned(fleet):
    fleet.agent(HANG)
    fleet.agent(WORK, "Codex")
    fleet.share(task("T1"), lease=4)
    stuck = fleet.machine("a")
    pid = stuck.serve().until(lambda: fleet.pid("T1"))
    stuck.write("code.txt", "in the way\n")
    fleet.pull()
    fleet.write("code.txt", "new\n")
    fleet.edit("负责: Claude1", "负责: Codex")
    fleet.push()

    fleet.machine("b").work()

    assert (fleet.runs("T1"), is_alive(pid)) == (["Claude1", "Codex"], False)


@pytest.mark.fleet
def test_nothing_private_or_withdrawn_is_published(fleet):
    fleet.share(task("T1", "草稿"))
    machine = fleet.machine("a")
    fleet.write("key.txt", "oops\n")
    fleet.push()
    machine.work()
    fleet.bare.git("update-ref", "refs/heads/main", "main^")
    assert "was rewritten" in kinds(machine.work(code=1), "holding")[0]["message"]
    assert "key.txt" not in fleet.bare.git("ls-tree", "main")

    other = fleet.machine("b")
    other.git("branch", "private")
    fleet.edit("---\n", "---\nland_on: private\n", OVERVIEW)
    fleet.push()
    other.work(code=1)
    assert fleet.refs("refs/heads") == ["refs/heads/main"]


@pytest.mark.fleet
def test_work_lands_although_its_branch_was_deleted_and_a_bad_setting_was_pulled(fleet):
    fleet.agent(WORK)
    fleet.share(task("T1"))
    fleet.machine("a").work()
    fleet.mdproto("task", "approve", "T1", *ON_REMOTE)
    fleet.git("push", "-q", "origin", ":mdproto/T1")
    fleet.edit("lease: 30", "lease: 2m", OVERVIEW)
    fleet.push()
    machine = fleet.machine("b")
    fleet.edit("lease: 2m", "lease: 120", OVERVIEW)
    fleet.push()

    machine.work()

    assert fleet.bare.git("show", "main:T1.txt") == "T1 1"


@pytest.mark.fleet
def test_a_nested_repository_outlives_the_worktree_that_another_machines_work_replaces(fleet):
    nest = '[ "$RUN" = 1 ] && { git init -q app; echo precious > app/main.js; }'
    fleet.agent(f'{nest}; echo $RUN > T1.txt; git add T1.txt; git commit -qm T1; mdproto task ask T1 "why $RUN?"')
    fleet.share(task("T1"))
    first = fleet.machine("a")
    for machine in (first, fleet.machine("b")):
        machine.work()
        fleet.mdproto("task", "unblock", "T1", *ON_REMOTE)

    [folder] = [e["message"].partition("kept in ")[2] for e in kinds(first.work(), "kept") if "ref" not in e]

    assert (Path(folder) / "app/main.js").read_text() == "precious\n"
