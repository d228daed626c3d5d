"""What the demo's PM does."""

from __future__ import annotations

import shlex
import sys

from mdproto.demo.stage import PYTHON, Stage
from mdproto.protocol.vocabulary import ZH
from mdproto.wording import demo as words

_CODEX = "协作/后端-Codex.md"
_FEATURE = (
    ("T1", "posts", "Codex", ""),
    ("T2", "theme", "Claude1", ""),
    ("T3", "index", "Claude1", "T1, T2"),
    ("T4", "feed", "Codex", "T1"),
    ("T5", "site", "Claude2", "T3, T4"),
)


def relay(stage: Stage) -> None:
    stage.set_up()
    stage.supervise()

    stage.narrate(words.WRITES_A_TASK())
    stage.edit(ZH.board, "", "\n### T1 · 第一篇文章\n- 状态: 待领取\n- 负责: Claude1\n- 文件: posts/**\n")
    stage.until("ended", task="T1")

    stage.narrate(words.SELF_APPROVES())
    stage.until("ended", task="T1")

    stage.narrate(words.SUBMITS())
    stage.until("ended", task="T1")

    stage.narrate(words.REJECTS())
    stage.edit(ZH.board, "- 状态: 提交", "- 状态: 打回（缺少摘要）")
    stage.until("ended", task="T1")

    stage.narrate(words.APPROVES())
    stage.show("mdproto", "task", "approve", "T1")
    stage.until("landed")
    stage.show("git", "show", "--stat", "--format=%h %s")

    stage.narrate(words.LONG_TASK())
    stage.edit(ZH.board, "", "\n### T2 · 评论接口\n- 状态: 待领取\n- 负责: Codex\n- 文件: api/**\n")
    stage.until("admitted", task="T2")

    stage.narrate(words.STOPS())
    stage.edit(_CODEX, "STOP_NOW:", "STOP_NOW: 需求待定")
    stage.until("ended", task="T2")
    stage.show("mdproto", "status")

    stage.narrate(words.RESUMES())
    stage.show("mdproto", "resume", "Codex")
    stage.until("ended", task="T2")
    stage.show("mdproto", "task", "close", "T2")
    stage.until("landed")

    stage.narrate(words.DONE())
    stage.show("mdproto", "done")
    stage.until("exit")
    stage.show("mdproto", "log", "T1")
    stage.say(words.SEE_THE_FEATURE())


def feature(stage: Stage) -> None:
    python = shlex.join((sys.executable, "-B", "-c"))
    stage.set_up("--overnight", verify=f"{python} 'from blog.site import FILES; print(FILES)'", strict_scope="fail")

    stage.narrate(words.FIVE_TASKS())
    for task, part, owner, after in _FEATURE:
        fields = f"- 状态: 待领取\n- 负责: {owner}\n- 文件: blog/{part}.py\n"
        if after:
            fields += f"- 依赖: {after}\n"
        stage.edit(ZH.board, "", f"\n### {task} · blog/{part}.py\n{fields}- 验收: {python} 'import blog.{part}'\n")
    stage.show("mdproto", "supervise", "--dry-run")

    stage.narrate(words.GOES_TO_BED())
    stage.unshown.add("ended")
    stage.supervise()
    stage.until("submitted", task="T5")

    stage.narrate(words.MORNING())
    stage.show("mdproto", "status")

    stage.narrate(words.REJECTS_THE_LOWEST())
    stage.show("mdproto", "task", "reject", "T1", "--reason", words.ONE_MORE_POST())
    stage.until("restacked", task="T5")

    stage.narrate(words.APPROVES_ALL())
    stage.show("mdproto", "task", "approve", "--all")
    for _ in _FEATURE:
        stage.until("landed")
    stage.run(*PYTHON, "mdproto", "done")
    stage.until("exit")

    runs = stage.runs
    stage.narrate(words.COUNTED(agents=runs["work"], restacks=runs["restack"], suites=runs["queue"] + runs["verify"]))
    stage.show("git", "log", "--reverse", "--grep=^Task: ", "--format=%h %s")
    stage.say(words.SEE_THE_RELAY())
