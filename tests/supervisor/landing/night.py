"""Projects with `start_after: submitted` and `landing: tested`."""

from tests.supervisor.team import SUBMIT, kinds
from tests.support import OVERVIEW, task

NIGHT = {"start_after": "submitted", "landing": "tested"}
# A test fails while any file says BAD, or while two files say HALF.
SUITE = 'echo run >> "$HOME/suite"; ! grep -q BAD *.txt && test "$(grep -l HALF *.txt | wc -l)" -lt 2'


def job(key, after="", files="", owner="Claude1", state="待领取"):
    return task(
        key, state, owner, *(f"- {label}: {value}" for label, value in (("依赖", after), ("文件", files)) if value)
    )


def scripted(team, *roles, **settings):
    """Agents that do what `does` has set for their task and run, or else write a file named after the task."""
    script = (
        'ls *.txt > "$OUT/$MDPROTO_TASK.$RUN.saw" 2>/dev/null\n'
        'if [ -e "$OUT/$MDPROTO_TASK.$RUN.sh" ]; then . "$OUT/$MDPROTO_TASK.$RUN.sh"\n'
        f'else echo "$MDPROTO_TASK $RUN" > "$MDPROTO_TASK.txt"; fi\n{SUBMIT}'
    )
    for role in roles or ["Claude1"]:
        team.agent(script, role, **settings)


def does(team, key, run, script):
    (team.out / f"{key}.{run}.sh").write_text(script + "\n")


def saw(team, key, run=1):
    return (team.out / f"{key}.{run}.saw").read_text().split()


def landed(team, branch="main"):
    subjects = team.git("log", "--reverse", "--format=%s", "--grep=^Mdproto-Submitted", branch)
    return [subject.partition(":")[0] for subject in subjects.splitlines()]


def started(events, kind):
    return [event["task"] for event in kinds(events, "started") if event["kind"] == kind]


def suite_runs(events):
    return len(started(events, "queue") + started(events, "verify"))


def states(team, *keys):
    found = {row["id"]: row["status"] for row in team.json("task", "list")}
    return [found[key] for key in keys]


def is_legal(team):
    first = team.git("log", "--format=%H", "--grep=^Plan$").split()[-1]
    return team.mdproto("check", "--range", f"{first}..HEAD").returncode == 0


def set_settings(team, **settings):
    team.configure(OVERVIEW, **{"settle": 0, "backoff": 0.02, "stop_grace": 5} | settings)
    team.commit("Change the settings")
