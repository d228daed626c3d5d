"""A project in mid-flight, made by whichever mdproto is installed."""

import signal
from functools import partial
from pathlib import Path

from tests.supervisor.team import SUBMIT, Team
from tests.support import BIN, BOARD, CARDS, Background, task

LANDED, ARCHIVED, NO_CODE, CANCELLED, ABANDONED, REVERTED, LOST = "T1", "T2", "T3", "T4", "T5", "T6", "T7"
APPROVED, SUBMITTED, REJECTED, ASKING, UNFINISHED, ALIVE, DRAFT = "T8", "T9", "T10", "T11", "T12", "T13", "T14"
CANCELLED_AND_ARCHIVED = "T15"
DEPENDANT = {ARCHIVED: "T22", CANCELLED: "T24", ABANDONED: "T25", REVERTED: "T26", LOST: "T27", APPROVED: "T28"}

AGENT = f"""
case $MDPROTO_TASK.$RUN in
{NO_CODE}.*) exec mdproto task submit {NO_CODE} --test "nothing to change" ;;
{ASKING}.1) exec mdproto task ask {ASKING} "Which colour?" ;;
{UNFINISHED}.1) exit 1 ;;
{UNFINISHED}.2) echo half > half.txt; echo $$ > "$OUT/{UNFINISHED}.pid"; exec sleep 300 ;;
{ALIVE}.1) echo $$ > "$OUT/{ALIVE}.pid"; while [ ! -e "$OUT/finish" ]; do sleep 0.2; done ;;
esac
echo "$MDPROTO_TASK $RUN" >> "$MDPROTO_TASK.txt"; {SUBMIT}"""
ACCEPT = 'test -z "$(find . -name broken.txt)"'


class Project(Team):
    def __init__(self, folder, installation):
        super().__init__(folder)
        self.command = installation.command
        self.env = self.env | {"PATH": self.env["PATH"].replace(str(BIN), str(self.command.parent), 1)}

    def mdproto(self, *args, **options):
        done = self.run(self.command, *args, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, *args, env=None):
        log = Path(self.env["HOME"]) / f"{len(self.started)}.log"
        self.started.append(Background([self.command, *args], self.root, self.env | (env or {}), log))
        return self.started[-1]

    def save(self, task_id, old, new):
        """Change a task's state by hand, and commit through the hooks."""
        self.edit(*(f"任务 {task_id}\n- 状态: {state}" for state in (old, new)))
        self.git("commit", "-qm", f"{task_id} by hand", BOARD)

    def landings(self):
        return self.git("log", "--grep=^Mdproto-Submitted:", "--format=%(trailers:key=Task,valueonly)").split()


def make(project):
    project.mdproto("init", "--lang", "zh", "--role", Path(CARDS["Claude1"]).stem)
    project.agent(AGENT, slots=4)
    first = LANDED, ARCHIVED, NO_CODE, CANCELLED, ABANDONED, REVERTED, LOST, APPROVED, SUBMITTED, REJECTED, ASKING
    project.plan(*map(task, first), task(DRAFT, "草稿"), task(CANCELLED_AND_ARCHIVED), accept=ACCEPT)
    project.supervise()
    _decide(project)
    _leave_runs(project)
    project.mdproto("task", "approve", APPROVED)
    project.mdproto("task", "reject", REJECTED, "--reason", "Say it twice")
    # They come last because the release would start those of the reverted and the lost task.
    _add(project, *(task(waiter, "待领取", "Claude1", f"- 依赖: {on}") for on, waiter in DEPENDANT.items()))


def _decide(project):
    for task_id in (LANDED, NO_CODE, REVERTED, LOST):
        project.mdproto("task", "approve", task_id)
    project.mdproto("task", "close", ARCHIVED)
    project.mdproto("task", "cancel", CANCELLED_AND_ARCHIVED, "--reason", "Not needed")
    project.git("worktree", "remove", "--force", project.worktree(LOST))
    project.git("branch", "-D", f"mdproto/{LOST}")
    project.supervise()
    assert project.json("archive")["archived"] == [ARCHIVED, CANCELLED_AND_ARCHIVED]
    project.git("revert", "--no-edit", project.git("log", "--format=%H", "--", f"{REVERTED}.txt"))
    project.mdproto("task", "cancel", CANCELLED, "--reason", "Not needed")
    project.supervise()
    # No supervisor has seen this one, so its branch and worktree are still there.
    project.save(ABANDONED, "提交", "阻塞（不要了）")
    project.save(ABANDONED, "阻塞（不要了）", "完成")


def _leave_runs(project):
    """One run ended by Ctrl-C, and one that outlives a crash of its supervisor."""
    for task_id, number in ((UNFINISHED, signal.SIGINT), (ALIVE, signal.SIGKILL)):
        _add(project, task(task_id))
        supervisor = project.background("--only", task_id)
        supervisor.until(partial(project.pid, task_id))
        supervisor.process.send_signal(number)
        supervisor.wait()


def _add(project, *tasks):
    project.write(BOARD, project.read() + "".join(tasks))
    project.git("commit", "-qm", "Add tasks", BOARD)
