"""The projects that are measured: what `mdproto init` makes, with some code and a board in mid-flight."""

from typing import NamedTuple

from tests.support import BIN, BOARD, OVERVIEW, Repo, clean_environment

MDPROTO = BIN / "mdproto"
OWNERS = ("Claude1", "Claude2", "Codex")
SOLO = "Solo"  # the one role with a runner; `tasks` gives it nothing
SOURCE_FILES = 50

# Of every twenty tasks. The first is what the later ones depend on.
_STATES = ["完成"] * 7 + ["通过", "提交", "打回", "进行中", "进行中", "阻塞"] + ["待领取"] * 4 + ["草稿"] * 3
_SUBMITTED = ("提交", "打回", "通过", "完成")
_SUBJECTS = ("订单导出", "Search filters", "登录页的错误提示", "Retry failed webhooks", "账单 API 分页")


class Task(NamedTuple):
    number: int
    state: str
    owner: str
    after: tuple[int, ...] = ()
    commit: str = ""  # set once it was submitted

    @property
    def id(self):
        return f"T{self.number}"

    @property
    def title(self):
        return f"{_SUBJECTS[self.number % len(_SUBJECTS)]} {self.number}"

    @property
    def folder(self):
        return f"src/feature{self.number}"

    @property
    def description(self):
        return f"按设计稿实现第 {self.number} 项，补上测试。Keep the `v1` API as it is."

    def markdown(self):
        lines = [f"### {self.id} · {self.title}", f"- 状态: {self.state}", f"- 负责: {self.owner}"]
        lines += [f"- 文件: {self.folder}/**, tests/feature{self.number}/*.py"]
        lines += [f"- 依赖: {', '.join(f'T{other}' for other in self.after)}"] * bool(self.after)
        lines += [f"- {self.description}"]
        if self.commit:
            lines += ["- 提交:", "    时间: 2026-05-13 14:30", f"    作者: {self.owner}", f"    commit: {self.commit}"]
            lines += [f"    工件: {self.folder}/main.py", "    自测: pytest 通过"]
        return "\n".join(lines) + "\n\n"


def tasks(count, commit="0123abc"):
    """Half have a submission, and three in ten a dependency."""
    made = []
    for index in range(count):
        place, state = index % len(_STATES), _STATES[index % len(_STATES)]
        after = (index - place + 1,) if place and place % 3 == 0 else ()
        made.append(Task(index + 1, state, OWNERS[index % 3], after, commit if state in _SUBMITTED else ""))
    return made


def repository(folder):
    repo = Repo(folder / "project", clean_environment(folder / "home"))
    repo.root.mkdir()
    repo.git("init", "-q")
    repo.git("config", "--global", "--unset", "core.fsync")  # only the tests go without
    return repo


class Project(Repo):
    def __init__(self, folder, count):
        vars(self).update(vars(repository(folder)))
        for number in range(SOURCE_FILES):
            self.write(f"src/core{number % 5}/module{number}.py", f"VALUE = {number}\n" * 50)
        self.tasks = tasks(count, self.commit("Add the code")[:7])
        self.mdproto("init", *(f"--role=开发-{role}" for role in (*OWNERS, SOLO)))
        self.preface = self.read() + "\n"
        self.save()
        self.commit("Add the board")

    def text(self, *changed):
        others = {task.number: task for task in changed}
        return self.preface + "".join(others.get(task.number, task).markdown() for task in self.tasks)

    def save(self, *changed):
        self.write(BOARD, self.text(*changed))

    def middle(self, state, *, dependent=False):
        half = self.tasks[len(self.tasks) // 2 :]
        return next(task for task in half if task.state == state and bool(task.after) == dependent)

    def give_runner(self, script):
        self.edit("---\n", "---\nsettle: 0\n", OVERVIEW)
        program = self.root.parent / "agent.sh"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        self.edit("---\n", f'---\nrunner: command\ncommand: ["{program}"]\n', f"协作/开发-{SOLO}.md")
        self.commit("Supervise")
