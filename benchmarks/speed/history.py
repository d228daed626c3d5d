"""`check --range` over a long history, in which task after task goes from draft to done."""

import subprocess

from benchmarks.speed.boards import MDPROTO, Task
from benchmarks.speed.timing import require, timed
from tests.support import BOARD

_LIFE = ("待领取", "进行中", "提交", "通过", "完成")


def _data(text):
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())


class _Importer:
    """Commits through `git fast-import`."""

    def __init__(self, project):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.git = subprocess.Popen(["git", "fast-import", "--quiet"], cwd=project.root, env=project.env, **streams)
        self.head = project.git("rev-parse", "HEAD")
        self._from = f"from {self.head}\n".encode()

    def commit(self, role, files):
        parts = [b"commit refs/heads/main\nmark :1\ncommitter Test <test@example.com> 1778682600 +0000\n"]
        parts += [_data(f"Move a task\n\nMdproto-Role: {role}\n"), self._from]
        parts += [f"M 100644 inline {path}\n".encode() + _data(text) for path, text in files.items()]
        self.git.stdin.write(b"".join([*parts, b"\nget-mark :1\n"]))
        self.git.stdin.flush()
        self.head, self._from = self.git.stdout.readline().decode().strip(), b""


def check_range(project, commits):
    """Every commit changes the board. The last one is illegal, and has to be the only one found so."""
    worked = [Task(task.number, "草稿", task.owner) for task in project.tasks[-(commits // len(_LIFE)) :]]
    project.save(*worked)
    start, text = project.commit("Plan"), project.read()
    importer = _Importer(project)
    for task in worked:
        for state in _LIFE:
            moved = task._replace(state=state, commit=importer.head[:10] if state == "提交" else task.commit)
            text, task = text.replace(task.markdown(), moved.markdown()), moved
            code = {f"{task.folder}/main.py": "pass\n"} if state == "进行中" else {}
            by_agent = state in ("进行中", "提交") or (state == "完成" and task.number == worked[-1].number)
            importer.commit(task.owner if by_agent else "PM", {BOARD: text} | code)
    importer.git.communicate()
    argv = [MDPROTO, "check", "--range", f"{start}..main"]
    sample = timed(project, argv)
    expected = f"Checked {commits} commits: 1 error, no warnings", importer.head[:7]
    require(sample.code == 1 and all(part in sample.output for part in expected), argv, sample.output)
    return sample
