"""Stored names as a person reads them, and the punctuation between phrases. In English, a name stands as it is."""

from collections.abc import Iterable

from mdproto import wording
from mdproto.wording import Words

# The page has the same words, in words.zh.js.
RUN_KINDS = {
    "work": "开发",
    "review": "审核",
    "test": "验收",
    "verify": "整体验证",
    "plan": "计划",
    "breakdown": "拆分",
    "qa": "质检",
    "parent": "父任务测试",
    "chat": "对话",
    "restack": "重新堆叠",
    "combination": "组合测试",
    "queue": "合入测试",
    "landing": "合入",  # no run: the kind of a lease
}
ENDINGS = {
    "finished": "正常结束",
    "out-of-context": "上下文用尽",
    "usage-limit": "用量受限",
    "failed": "失败",
    "fatal": "致命错误",
    "timed-out": "超时",
    "stopped": "已叫停",
    "running": "运行中",
    "interrupted": "已中断",
}
STATES = {
    "draft": "草稿",
    "ready": "待领取",
    "in-progress": "进行中",
    "submitted": "提交",
    "approved": "通过",
    "rejected": "打回",
    "done": "完成",
    "blocked": "阻塞",
}
COMMA = Words(", ", "，")
COLON = Words(": ", "：")
_CAUSE_AND_FIX = Words("{cause}. {fix}", "{cause}。{fix}")


def run_kind(kind: str) -> str:
    return RUN_KINDS.get(kind, kind) if wording.language() == "zh" else kind


def ending(name: str) -> str:
    return ENDINGS.get(name, name) if wording.language() == "zh" else name


def phrases(parts: Iterable[str | None]) -> str:
    """Those that are not empty, with the language's comma between them."""
    return COMMA().join(filter(None, parts))


def with_detail(text: str, detail: str) -> str:
    return COLON().join(filter(None, [text, detail]))


def with_fix(cause: str, fix: str) -> str:
    return _CAUSE_AND_FIX(cause=cause, fix=fix).strip()
