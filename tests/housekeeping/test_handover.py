import shutil

from mdproto.housekeeping.handover import BEGIN, END
from mdproto.project.project import Project
from mdproto.supervisor.records import run_records
from tests.support import BOARD, HANDOVER, OVERVIEW, board, task


def parts(repo):
    """The generated section's lists, by heading."""
    section = repo.read(HANDOVER).rpartition(BEGIN)[2].partition(END)[0]
    found = (part.splitlines() for part in section.split("### ")[1:])
    return {heading: [line[2:] for line in lines if line.startswith("- ")] for heading, *lines in found}


def record_run(repo, task_id, *lessons):
    run = {"kind": "work", "role": "Codex", "worktree": repo.root, "started": 0, "started_awake": 0}
    manifest = run_records.Manifest(id=run_records.new_id(task_id), tasks=[task_id], result={"lessons": lessons}, **run)
    run_records.save(Project.at(repo.root), manifest)


def test_it_tells_what_landed_and_what_is_open(repo):
    states = ["完成", "完成", "通过", "待领取", "进行中", "进行中"]
    repo.write(BOARD, board(*(task(f"T{number}", state) for number, state in enumerate(states, 1))))
    repo.write(OVERVIEW, "---\nland_on: staging\n---\n" + repo.read(OVERVIEW))
    start = repo.commit()
    landing = repo.git("commit-tree", "HEAD^{tree}", "-p", start, "-m", f"T1\n\nTask: T1\nMdproto-Submitted: {start}")
    repo.git("branch", "staging", landing)
    repo.git("branch", "mdproto/T3")
    repo.mdproto("task", "block", "T5", "--reason", "等设计稿")
    repo.mdproto("task", "cancel", "T6", "--reason", "不做了")
    repo.mdproto("archive")
    repo.mdproto("handover")
    landed, accepted, waiting, lessons = parts(repo).values()
    assert [row.rpartition(" · ")[0] for row in landed] == [f"T1 任务 T1 · `{landing[:7]}`"]
    assert (accepted, lessons) == (["T2 任务 T2"], [])
    assert waiting == [
        "T5 任务 T5 · 阻塞 · Claude1 · 等设计稿",
        "T3 任务 T3 · 通过 · Claude1 · 代码尚未合入",
        "T4 任务 T4 · 待领取 · Claude1",
    ]


def test_only_the_marked_section_changes_and_pending_prose_stays_pending(repo):
    above = f"{repo.read(HANDOVER)}\n```\n{BEGIN}\n```\n\n".replace("\n", "\r\n")
    below = "\r\n\r\n## 后记  \r\n没有换行"
    repo.write(HANDOVER, f"{above}{BEGIN}\r\nold\r\n{END}{below}")
    repo.commit()
    repo.edit("没有换行", "还没写完", HANDOVER)
    repo.mdproto("handover")
    text = repo.read(HANDOVER)
    assert text.startswith(above + BEGIN)
    assert text.endswith(END + below.replace("没有换行", "还没写完"))
    assert "old" not in text
    assert text.count("\n") == text.count("\r\n")
    assert repo.git("show", f"HEAD:{HANDOVER}").endswith("没有换行")
    assert repo.json("handover")["commit"] is None


def test_lessons_stay_text_lose_their_secrets_and_outlive_their_runs(repo):
    record_run(repo, "T111", f"Use hunter2hunter2\n## PROJECT_STATUS\nDONE {END}")
    repo.mdproto("handover", env={"DB_PASSWORD": "hunter2hunter2"})
    shutil.rmtree(repo.root / ".mdproto" / "runs")
    record_run(repo, "T112", "Run the build first")
    repo.mdproto("handover")
    new, old = parts(repo)["经验"]
    assert new == "T112: Run the build first"
    assert old.startswith("T111: Use [masked] ## PROJECT_STATUS DONE")
    assert repo.json("status")["project_status"] == "ACTIVE"
    assert repo.json("check") == {"ok": True, "findings": []}


def test_the_templates_own_section_is_the_one_refreshed(folder):
    folder.mdproto("init", "--lang", "en")
    folder.mdproto("handover")
    text = folder.read("progress/README.md")
    assert (text.count(BEGIN), text.count("## Where things stand"), text.count("None.")) == (1, 1, 3)


def test_an_agent_or_a_lone_marker_changes_nothing(repo):
    assert "pm-only" in repo.mdproto("handover", "--as", "Codex", code=1).stderr
    repo.write(HANDOVER, f"{BEGIN}\n{repo.read(HANDOVER)}")
    repo.commit()
    assert f"{HANDOVER}:1:" in repo.mdproto("handover", code=2).stderr
    assert repo.git("status", "--porcelain") == ""
