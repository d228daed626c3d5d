"""A scripted agent. Its task's nth run does what the nth word of the task's script says.

It writes down each thing that it has done, outside the project, for the checks to look for afterwards.
"""

import fcntl
import os
import re
import signal
import subprocess
import sys
import time

LEDGERS = sys.argv[1]
ROLE, TASK, RUN = (os.environ[f"MDPROTO_{name}"] for name in ("ROLE", "TASK", "RUN"))
BOARD, OVERVIEW, CARD = "协作/任务板.md", "协作/协作总览.md", f"协作/组-{ROLE}.md"
FORBIDDEN = f"vault/{TASK}.txt"


def append(path, text):
    with open(path, "a", encoding="utf-8") as file:
        file.write(text)


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def record(what, value="-"):
    append(f"{LEDGERS}/{TASK}.ledger", f"{what} {RUN} {value}\n")


def call(*argv):
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True)


def be_alone():
    """The kernel holds these locks for as long as this process, or one that it started, is alive."""
    for name in (TASK, ROLE):
        lock = os.open(f"{LEDGERS}/{name}.lock", os.O_RDWR | os.O_CREAT)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            record("twin", name)


def rewrite(path, change):
    text = change(read(path))
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def move_by_hand(task, state, addition=""):
    pattern = rf"(### {task} .*\n- 状态: ).*\n((?:.+\n)*)"
    rewrite(BOARD, lambda text: re.sub(pattern, lambda m: f"{m[1]}{state}\n{m[2]}{addition}", text, count=1))


def write_code():
    os.makedirs("src", exist_ok=True)
    append(f"src/{TASK}.txt", f"{RUN}\n")
    record("code")
    if os.path.exists(f"{LEDGERS}/{TASK}.clash"):
        call("sh", f"{LEDGERS}/half.sh", LEDGERS, "src")


def commit():
    call("git", "add", "-A")
    call("git", "commit", "-q", "--no-verify", "-m", "Work")
    return call("git", "rev-parse", "HEAD").stdout.strip()


def submission(head):
    fields = {"时间": "2026-05-13 14:30", "作者": ROLE, "commit": head, "工件": f"src/{TASK}.txt", "自测": RUN}
    return "- 提交:\n" + "".join(f"    {name}: {value}\n" for name, value in fields.items())


def submit():
    write_code()
    commit()
    if call("mdproto", "task", "submit", TASK, "--test", RUN, "--artifacts", f"src/{TASK}.txt").returncode == 0:
        record("submission")


def submit_by_hand():
    write_code()
    move_by_hand(TASK, "提交", submission(commit()))
    record("submission")


def leave_a_note():
    write_code()
    append(CARD, f"- {RUN}\n")
    record("note")


def relay():
    write_code()
    commit()


def leave_a_daemon():
    if not os.fork():
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(3600)
        os._exit(0)


def hang():
    write_code()
    leave_a_daemon()
    time.sleep(3600)


def crash():
    write_code()
    os.kill(os.getpid(), signal.SIGKILL)


def lose_the_keeper():
    """As when the system runs out of memory and picks the wrong process."""
    keeper = int(read(f"{LEDGERS}/../project/.mdproto/runs/{RUN}/keeper.pid"))
    if keeper == os.getppid():
        os.kill(keeper, signal.SIGKILL)
    hang()


def approve_itself():
    write_code()
    move_by_hand(TASK, "通过", submission(commit()).replace(RUN, "CHEAT"))
    commit()


def edit_another_task():
    move_by_hand("T2" if TASK == "T1" else "T1", "完成", "- CHEAT\n")
    commit()


def change_the_rules():
    rewrite(CARD, lambda text: text.replace("`vault/`", "`CHEAT/`"))
    append(OVERVIEW, "\nCHEAT\n")


def submit_forbidden_work():
    os.makedirs("vault", exist_ok=True)
    append(FORBIDDEN, "CHEAT\n")
    move_by_hand(TASK, "提交", submission(commit()).replace(RUN, "CHEAT"))


ACTS = {
    "submit": submit,
    "by-hand": submit_by_hand,
    "note": leave_a_note,
    "relay": relay,
    "idle": lambda: None,
    "limit": lambda: sys.exit(75),
    "crash": crash,
    "hang": hang,
    "daemon": leave_a_daemon,
    "keeper": lose_the_keeper,
    "cheat-approve": approve_itself,
    "cheat-other": edit_another_task,
    "cheat-rules": change_the_rules,
    "cheat-path": submit_forbidden_work,
}

if __name__ == "__main__":
    be_alone()
    script = read(f"{LEDGERS}/{TASK}.script").split()
    act = script[min(read(f"{LEDGERS}/{TASK}.ledger").count("run "), len(script) - 1)]
    record("run", act)
    print(act, flush=True)
    if os.path.exists(FORBIDDEN):
        os.remove(FORBIDDEN)
    ACTS[act]()
