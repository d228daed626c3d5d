"""One task: its heading, and the entries below it."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from mdproto.protocol import fields
from mdproto.protocol.page import HEADING, Page, squeeze
from mdproto.protocol.states import State
from mdproto.protocol.text import from_markdown
from mdproto.protocol.vocabulary import (
    PLAN_WORDS,
    PRIORITIES,
    REASON_WORDS,
    SUBMISSION_LABELS,
    TASK_LABELS,
    Lang,
    fold,
    index,
    role_key,
)

# What an owner may write. All else is the task's definition, which is the PM's.
OWNERS_ENTRIES = ("status", "submission", "note", "question")
APPENDED = OWNERS_ENTRIES[1:]
DEFAULT_PRIORITY = 2

_HEADING = re.compile(HEADING)
_TITLE_LEAD = re.compile(r"(?:[*_`~\]】)）]*+[\s·・•:：.、,，|—–-]*+)")
_PLANS = index(PLAN_WORDS)
_REASON_WORDS = "|".join(word for words in REASON_WORDS.values() for word in words)
_REASON_LEAD = re.compile(rf"(?:{_REASON_WORDS})[:：]\s*")


class Entry:
    """A line of a task, with the lines indented under it."""

    __slots__ = ("end", "indent", "key", "lines", "listed", "start", "value", "value_at")

    def __init__(self, start: int, line: str, indent: int) -> None:
        field = fields.read_field(line)
        self.start, self.end, self.indent = start, start + len(line), indent
        self.key = field.key if field and field.key in TASK_LABELS else None
        self.value = fields.value_of(line, field) if field else ""
        self.value_at = start + field.value_at if field else start
        self.listed = bool(field or fields.BULLET.match(line))
        self.lines: list[str] = []

    def values(self) -> list[str]:
        below = (line[m.end() :] if (m := fields.BULLET.match(line)) else line for line in self.lines)
        return [value for line in (self.value, *below) if (value := line.strip())]


class Submission(NamedTuple):
    entry: Entry
    fields: dict[str, str]

    @property
    def commit(self) -> str:
        return next(iter(self.fields.get("commit", "").split()), "").partition("（")[0].strip("`*").lower()


class Task:
    def __init__(self, page: Page, key: str, start: int, end: int) -> None:
        self.page, self.key, self.start, self.end = page, key, start, end
        self.id = key.partition("#")[0]
        self.heading_end = page.line_end(start)
        self.entries = self._read_entries()
        self.fields: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if entry.key:
                self.fields.setdefault(entry.key, []).append(entry)

    def _read_entries(self) -> list[Entry]:
        entries: list[Entry] = []
        last: Entry | None = None
        start = self.heading_end + 1
        plain = self.page.plain[start : self.end].split("\n")
        for raw, line in zip(plain, self.page.visible[start : self.end].split("\n"), strict=True):
            if body := raw.lstrip():
                margin = raw[: len(raw) - len(body)]
                indent = len(margin.expandtabs(4)) + margin.count("\u3000") if margin else 0
                if last and last.listed and (indent >= last.indent + 2 or _continues(last, line)):
                    last.lines.append(line)
                    last.end = start + len(line)
                else:
                    entries.append(last := Entry(start, line, indent))
            start += len(raw) + 1
        return entries

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.page.line(self.start)

    def line_of(self, key: str) -> int:
        return self.page.line(self.fields[key][0].start) if key in self.fields else self.line

    def raw(self, entry: Entry) -> str:
        return self.page.text[entry.start : entry.end].rstrip("\r")

    def value(self, key: str) -> str:
        return ", ".join([value for entry in self.fields.get(key, ()) for value in entry.values()])

    def texts(self, key: str) -> list[str]:
        return [from_markdown(" ".join(entry.values())) for entry in self.fields.get(key, ())]

    @property
    def title(self) -> str:
        heading = self.page.visible[self.start : self.heading_end]
        found = re.search(fields.ID, heading)
        lead = _TITLE_LEAD.match(heading, found.end() if found else 0)
        title = heading[lead.end() if lead else 0 :].strip()
        if title.endswith("#") and title.rstrip("#").endswith(" "):
            title = title.rstrip("#").rstrip()
        return from_markdown(title.removesuffix("**") if title.count("**") % 2 else title)

    @cached_property
    def status(self) -> fields.Status | None:
        """Offsets are from the entry's `value_at`."""
        if "status" not in self.fields:
            return None
        entry = self.fields["status"][0]
        return fields.read_status(self.page.visible[entry.value_at : entry.end])

    @property
    def state(self) -> State | None:
        return self.status.state if self.status else None

    @property
    def status_word(self) -> str:
        if not self.status:
            return ""
        at = self.fields["status"][0].value_at
        return self.page.visible[at + self.status.start : at + self.status.end]

    @property
    def remark(self) -> str:
        """What follows the state's word: `缺少摘要` in `打回（缺少摘要）`."""
        if not self.status:
            return ""
        entry = self.fields["status"][0]
        rest = " ".join(self.page.visible[entry.value_at + self.status.end : entry.end].split())
        rest = rest.strip("*_` ").lstrip(":：,，-—– ")
        return rest[1:-1] if rest[:1] in "(（" and rest[-1:] in ")）" else rest

    @property
    def lang(self) -> Lang:
        return "en" if self.status_word.isascii() and self.status_word else "zh"

    @property
    def owners(self) -> tuple[str, ...]:
        return fields.read_names(self.value("owner"))

    def is_owned_by(self, role: str) -> bool:
        return role_key(role) in map(role_key, self.owners)

    @property
    def files(self) -> tuple[str, ...]:
        return fields.read_patterns(self.value("files")) if "files" in self.fields else ()

    @cached_property
    def after(self) -> tuple[str, ...]:
        values = (value for entry in self.fields.get("after", ()) for value in entry.values())
        return tuple(dict.fromkeys([found for value in values for found in fields.read_ids(value)[0]]))

    @property
    def priority(self) -> int | None:
        """0 goes first. None: the value cannot be read."""
        if "priority" not in self.fields or not (value := self.value("priority")):
            return DEFAULT_PRIORITY
        first = re.search(r"[^\W_]+", value)
        typed = fold(first[0]).removeprefix("p") if first else ""
        return int(typed) if typed.isdecimal() and len(typed) < 6 else PRIORITIES.get(typed)

    def limit(self, key: str) -> int | None:
        typed = self.value(key).strip("`*")
        return int(typed) or None if typed.isdecimal() and len(typed) < 9 else None

    @property
    def accept(self) -> str:
        """The PM's test command. Text around a code span is commentary."""
        value = " && ".join(v for entry in self.fields.get("accept", ()) for v in entry.values())
        return " && ".join(re.findall(r"`([^`]+)`", value)) or value

    @property
    def plan(self) -> str | None:
        """`needed` or `accepted`. Any other value is description."""
        first = re.search(r"[^\W_]+", self.fields["plan"][0].value) if "plan" in self.fields else None
        return _PLANS.get(fold(first[0])) if first else None

    @cached_property
    def submissions(self) -> list[Submission]:
        found = []
        for entry in self.fields.get("submission", ()):
            values: dict[str, str] = {}
            key = None
            for line in entry.lines:
                field = fields.read_field(line)
                if field and field.key in SUBMISSION_LABELS:
                    key = field.key
                    values[key] = from_markdown(fields.value_of(line, field))
                elif key:
                    values[key] = f"{values[key]} {line.strip()}".strip()
            found.append(Submission(entry, values))
        return found

    @property
    def question(self) -> str | None:
        """The owner's last question, until a note gives it an answer."""
        for entry in reversed(self.entries):
            if entry.key == "question":
                return from_markdown(" ".join(entry.values()))
            if entry.key == "submission" or entry.value.lower().startswith(REASON_WORDS["answer"]):
                break
        return None

    @property
    def description(self) -> str:
        return "\n".join(self.raw(entry) for entry in self.entries if not entry.key)

    @property
    def definition(self) -> tuple[object, ...]:
        """Equal for two versions unless a part that is the PM's was changed."""
        own = [entry for entry in self.entries if entry.key not in OWNERS_ENTRIES]
        text = self.page.text[self.start : self.heading_end] + "".join(map(self.raw, own))
        # White space is free, unless it changes what a field says.
        meaning = self.owners, self.files, self.after, self.priority, self.plan, self.accept.split()
        return squeeze(text), meaning, [entry.key for entry in own if entry.key]

    def subheading_above(self, entry: Entry) -> bool:
        earlier = (e for e in self.entries if e.start < entry.start)
        return any(_HEADING.match(self.page.visible, e.start, e.end) for e in earlier)

    def added_since(self, old: Task | None) -> str:
        """The words added to the task: the reason for a move made by hand."""
        seen = {squeeze(line) for line in old.text.split("\n")} if old else set()
        added = [self.remark] if not old or self.remark != old.remark else []
        for entry in self.entries:
            if entry.key in ("status", "submission"):
                continue
            for line in self.raw(entry).split("\n"):
                if squeeze(line) not in seen:
                    added.append(_without_lead(line))
        return from_markdown("; ".join(filter(None, added)))


def _continues(entry: Entry, line: str) -> bool:
    """A submission's fields belong to it even when they are not indented."""
    if entry.key != "submission":
        return False
    field = fields.read_field(line)
    return bool(field and field.key in SUBMISSION_LABELS)


def _without_lead(line: str) -> str:
    field = fields.read_field(line)
    if field and field.key == "note":
        line = fields.value_of(line, field)
    elif bullet := fields.BULLET.match(line):
        line = line[bullet.end() :]
    lead = _REASON_LEAD.match(line)
    return line[lead.end() if lead else 0 :].strip()
