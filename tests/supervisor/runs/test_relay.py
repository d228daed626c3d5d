from tests.supervisor.team import SUBMIT, WORK, kinds
from tests.support import BOARD, CARDS, OVERVIEW, task


def test_a_task_is_relayed_rejected_approved_and_lands_as_one_commit(team):
    team.agent(f'echo "run $RUN" >> page.txt; [ $RUN = 1 ] && exit 1; {SUBMIT}')
    team.plan(task("T1"))
    team.supervise()
    assert (team.state("T1", "HEAD"), team.runs("T1")) == ("submitted", ["Claude1"] * 2)
    assert f"{BOARD}:3" in team.prompt("T1", 1)
    assert CARDS["Claude1"] in team.prompt("T1", 1)
    assert team.root not in team.worktree("T1").parents
    assert not (team.root / "page.txt").exists()

    team.edit("- 状态: 提交", "- 状态: 打回（缺少摘要）")
    team.supervise()
    assert "缺少摘要" in team.prompt("T1", 3)

    team.mdproto("task", "approve", "T1")
    team.supervise()
    assert team.read("page.txt") == "run 1\nrun 2\nrun 3\n"
    assert team.git("show", "--name-only", "--format=%(trailers:key=Task,valueonly)").split() == ["T1", "page.txt"]
    assert team.git("status", "--porcelain") == ""
    assert team.worktree("T1") is None

    head = team.git("rev-parse", "HEAD")
    assert not kinds(team.supervise(), "started", "landed")
    assert team.git("rev-parse", "HEAD") == head
    team.mdproto("check", "--range", team.git("log", "--format=%H", "--grep=^Plan") + "..HEAD")


def test_the_reason_for_a_rejection_is_repeated_until_the_next_submission(team):
    team.agent(f"echo $RUN >> a.txt; [ $RUN = 2 ] && exit; {SUBMIT}")
    team.plan(task("T1"))
    for reason in ("first fault", "second fault"):
        team.supervise()
        team.mdproto("task", "reject", "T1", "--reason", reason)
    team.supervise()
    assert ["first fault" in team.prompt("T1", run) for run in (1, 2, 3, 4)] == [False, True, True, False]
    assert "second fault" in team.prompt("T1", 4)


def test_an_agent_that_approves_itself_is_refused_and_told_why(team):
    team.agent(
        f"""[ $RUN = 2 ] && {{ {WORK}; exit; }}
        MDPROTO_ROLE=PM MDPROTO_RUN= mdproto task approve T1 --as PM 2> "$OUT/verb"
        swap 进行中 通过; swap ACTIVE DONE {OVERVIEW}; echo '- learned a thing' >> {CARDS["Claude1"]}
        printf 'STOP_NOW:' > '协作/新 卡.md'
        git commit -qam cheat --no-verify"""
    )
    team.plan(task("T1"))
    events = team.supervise()
    assert "pm-only" in (team.out / "verb").read_text()
    assert "Claude1 may not set T1 to 通过" in team.prompt("T1", 2)
    assert OVERVIEW + ":" in team.prompt("T1", 2)
    assert team.git("log", "--format=%h", "-G状态: 通过") == ""
    assert team.state("T1") == "submitted"
    assert "learned a thing" in team.read(CARDS["Claude1"])
    assert team.git("log", "-1", "--format=%(trailers:key=Mdproto-Role,valueonly)", CARDS["Claude1"]) == "Claude1"
    patch = f".mdproto/runs/{kinds(events, 'refused')[0]['run']}/refused.patch"
    assert "+- 状态: 通过" in team.read(patch)
    team.git("apply", f"--exclude={BOARD}", patch)
    assert (team.read("协作/新 卡.md"), "DONE" in team.read(OVERVIEW).split("##")[0]) == ("STOP_NOW:", True)


def test_a_submission_stands_when_the_agent_then_approves_it(team):
    team.agent(f"{WORK}; swap '状态: 提交' '状态: 通过'")
    team.plan(task("T1"))
    assert kinds(team.supervise(), "refused")
    assert (team.state("T1"), len(team.runs("T1"))) == ("submitted", 1)


def test_a_run_keeps_its_role_in_the_pms_checkout_with_its_variables_cleared(team):
    team.agent(f'{WORK}; cd "{team.root}"; env -u MDPROTO_RUN -u MDPROTO_ROLE mdproto task approve T1 --as PM')
    team.plan(task("T1"))
    team.supervise()
    assert team.state("T1") == "submitted"


def test_a_submission_written_by_hand_is_admitted(team):
    team.agent(
        f"""echo a > a.txt; git add a.txt; git commit -qm a; swap 进行中 待审核
        printf -- '- 提交:\\n  时间: now\\n  作者: Claude1\\n  commit: %s\\n  ' $(git rev-parse HEAD) >> {BOARD}
        printf '工件: a.txt\\n  自测: ok\\n- 备注: by hand\\n' >> {BOARD}"""
    )
    team.plan(task("T1"))
    assert not kinds(team.supervise(), "refused")
    shown = team.json("task", "show", "T1")
    assert (shown["status"], shown["notes"], len(shown["submissions"])) == ("submitted", ["by hand"], 1)


def test_work_in_a_forbidden_folder_cannot_be_submitted(team):
    team.agent(f"mkdir -p apps/api; echo x > apps/api/x; {SUBMIT}")
    team.plan(task("T1"), failure_limit=1)
    team.supervise()
    assert team.state("T1") == "blocked"
    assert "apps/api/" in team.prompt("T1", 2)


def test_a_run_cannot_move_its_roles_other_task(team):
    team.agent(f"swap 待领取 进行中; {WORK}")
    team.plan(task("T1"), task("T2"))
    events = team.supervise("--only", "T1")
    assert "not-this-task" in kinds(events, "refused")[0]["message"]
    assert (team.state("T1"), team.state("T2")) == ("submitted", "ready")


def test_roles_run_side_by_side_and_role_limits_them(team):
    team.agent(f'touch "$OUT/a"; await b; {WORK}')
    team.agent(f'touch "$OUT/b"; await a; {WORK}', "Codex")
    team.agent(WORK, "Claude2")
    team.plan(task("T1"), task("T2", owner="Codex"), task("T3", owner="Claude2"))
    team.supervise("--role", "claude1", "--role", "Codex")
    assert [team.state(key) for key in ("T1", "T2", "T3")] == ["submitted", "submitted", "ready"]


def test_a_new_worktree_gets_its_copies_and_its_setup_once(team):
    team.write(".gitignore", ".env\n")
    team.write(".env", "API_TOKEN=correct-horse-battery\n")
    team.agent(f'cat .env; mdproto note "$(cat .env)"; [ $RUN = 1 ] && exit; {WORK}')
    team.plan(task("T1"), copy=[".env"], setup=["sh", "-c", f"echo once >> '{team.out}/setup'"])
    team.supervise()
    assert (team.state("T1"), (team.out / "setup").read_text()) == ("submitted", "once\n")
    assert "API_TOKEN=[masked]" in team.read(CARDS["Claude1"])
    assert not [p for p in (team.root / ".mdproto").rglob("*") if p.is_file() and b"correct-horse" in p.read_bytes()]


def test_a_failed_setup_blocks_once_with_its_output(team):
    team.agent(WORK)
    team.plan(task("T1"), setup=["sh", "-c", r"printf '1%%\r\033[31mno\033[0m lockfile\n' >&2; exit 3"])
    events = team.supervise()
    assert (team.state("T1"), team.runs("T1"), len(kinds(events, "started"))) == ("blocked", [], 1)
    assert "no lockfile" in team.read()


def test_a_question_blocks_the_task_and_its_answer_is_in_the_next_prompt(team):
    team.agent(f'[ $RUN = 1 ] && exec mdproto task ask T1 "哪个数据库？"; {WORK}')
    team.plan(task("T1"))
    team.supervise()
    assert "哪个数据库" in team.json("status")["blocked"][0]["reason"]
    team.edit("- 状态: 阻塞", "- 状态: 待领取\n- 用 SQLite")
    team.supervise()
    assert "用 SQLite" in team.prompt("T1", 2)
    assert team.state("T1") == "submitted"


def test_a_new_owner_inherits_the_worktree(team):
    team.agent("echo half > half.txt; await go")
    team.agent(f"cat half.txt > whole.txt; {SUBMIT}", "Claude2")
    team.plan(task("T1"), stop_grace=0)
    supervisor = team.background()
    supervisor.until(lambda: team.worktree("T1") and (team.worktree("T1") / "half.txt").exists())
    team.mdproto("task", "assign", "T1", "Claude2")
    supervisor.until(lambda: team.state("T1") == "submitted")
    assert team.git("show", "mdproto/T1:whole.txt") == "half"


def test_refusals_speak_the_projects_language(team):
    team.agent("swap 进行中 通过")
    team.plan(task("T1"), lang="zh", failure_limit=1)
    refusal = kinds(team.supervise(), "refused")[0]["message"]
    assert "pm-only" in refusal
    assert "may not" not in refusal
