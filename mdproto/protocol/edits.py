"""Edits as splices: each changes the bytes that it means to, and no others."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from mdproto.protocol import fields
from mdproto.protocol.board import Board
from mdproto.protocol.card import Card
from mdproto.protocol.page import Page
from mdproto.protocol.signals import Signal, read_signals
from mdproto.protocol.states import DRAFT, State
from mdproto.protocol.task import Task
from mdproto.protocol.text import as_markdown, one_line
from mdproto.protocol.vocabulary import SECTIONS, STATE_WORDS, SUBMISSION_LABELS, TASK_LABELS, Lang, word

Splice = tuple[int, int, str]

_RULE = re.compile(r"\s*(?:[-*_]\s*){3,}")


def apply(text: str, *splices: Splice) -> str:
    pieces, kept = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[kept:start], new]
        kept = end
    return "".join([*pieces, text[kept:]])


def lines_after(page: Page, offset: int, lines: Sequence[str]) -> Splice:
    """New lines below the line that ends at `offset`, with the file's own line ends."""
    offset -= page.text[offset - 1 : offset] == "\r"
    return offset, offset, "".join(page.newline + line.rstrip("\r") for line in lines)


def set_state(task: Task, state: State) -> Splice:
    assert task.status
    at, new = task.fields["status"][0].value_at, word(STATE_WORDS, state, task.lang)
    return (
        at + task.status.start,
        at + task.status.end,
        new.capitalize() if task.status_word.istitle() else new,
    )


def append_lines(task: Task, lines: Sequence[str]) -> Splice:
    """Below the task's last field, and below the list that holds it."""
    end = task.heading_end
    in_list = False
    for entry in task.entries:
        in_list = bool(entry.key) or (in_list and entry.listed and not _RULE.fullmatch(task.raw(entry)))
        if in_list:
            end = entry.end
    return lines_after(task.page, end, lines)


def _bullet(task: Task) -> tuple[str, str]:
    """The margin and the list marker of the task's last field."""
    last = next((entry for entry in reversed(task.entries) if entry.key), None)
    match = re.match(r"([ \t\u3000]*)([-*+] )?", task.raw(last) if last else "")
    assert match
    return match[1], match[2] or "- "


def _field(task: Task, key: str, value: str) -> str:
    return f"{''.join(_bullet(task))}{word(TASK_LABELS, key, task.lang)}: {value}".rstrip()


def append_field(task: Task, key: str, text: str) -> Splice:
    return append_lines(task, [_field(task, key, as_markdown(text))])


def append_submission(task: Task, values: Mapping[str, str]) -> Splice:
    margin = _bullet(task)[0] + "    "
    below = [f"{margin}{word(SUBMISSION_LABELS, k, task.lang)}: {as_markdown(values[k])}" for k in SUBMISSION_LABELS]
    return append_lines(task, [_field(task, "submission", ""), *below])


def set_field(task: Task, key: str, text: str) -> list[Splice]:
    if key not in task.fields:
        return [append_field(task, key, text)]
    first, *others = task.fields[key]
    value = task.page.visible[first.value_at : first.end]
    start = first.value_at + (len(value) - len(value.lstrip()) if first.value else 0)
    end = start + len(first.value) if not first.lines else first.value_at + len(value.rstrip())
    new = as_markdown(text) if first.value else f" {as_markdown(text)}"
    return [(start, end, new), *((e.start, min(e.end + 1, len(task.page.text)), "") for e in others)]


def append_block(page: Page, lines: Sequence[str]) -> Splice:
    """At the end of the file, after one blank line."""
    text, newline = page.text, page.newline
    blank_lines = text[len(text.rstrip()) :].count("\n") if text.strip() else 2
    return len(text), len(text), newline * max(0, 2 - blank_lines) + newline.join(lines) + newline


def add_task(
    board: Board,
    lang: Lang,
    task_id: str,
    title: str,
    values: Mapping[str, str],
    description: Sequence[str] = (),
    state: State = DRAFT,
) -> Splice:
    last = board[next(reversed(board.spans))] if board.spans else None
    hashes = re.search("#+", last.text) if last else None
    lines = [
        f"{hashes[0] if hashes else '###'} {task_id} · {as_markdown(title)}",
        f"- {word(TASK_LABELS, 'status', lang)}: {word(STATE_WORDS, state, lang)}",
    ]
    for key, value in values.items():
        if value:
            # `<slug>` in a pattern, and a command's own signs, have to stay as they are.
            safe = one_line(value).replace("<!--", r"<\!--") if key in ("files", "accept") else as_markdown(value)
            lines.append(f"- {word(TASK_LABELS, key, lang)}: {safe}")
    # As a quotation, no line of a description can be a field or a heading.
    lines += [f"> {as_markdown(line)}".rstrip() for line in description]
    return append_block(board.page, lines)


def append_private_lines(card: Card, lang: Lang, lines: Sequence[str]) -> Splice:
    if not card.notes_span:
        return append_block(card.page, [f"## {word(SECTIONS, 'notes', lang)}", "", *lines])
    _, body, end = card.notes_span
    last = card.page.line_end(body + len(card.text[body:end].rstrip()))
    last_line = card.page.visible[card.page.visible.rfind("\n", 0, last) + 1 : last]
    return lines_after(card.page, last, lines if fields.BULLET.match(last_line) else ["", *lines])


def set_signal(page: Page, key: str, text: str) -> list[Splice]:
    """Put `text` in the page's first signal and, if it is empty, clear all of them. Comments stay."""
    signals = read_signals(page, key)
    value = as_markdown(text)
    if not signals:
        return [_new_signal(page, f"{key.upper()}: {value}")] if value else []
    chosen = [signal for signal in signals if signal.value] or signals[:1]
    return [splice for signal in chosen for splice in _rewrite(page, signal, value)]


def _rewrite(page: Page, signal: Signal, value: str) -> list[Splice]:
    region = page.plain[signal.start : signal.end]
    comments = r"<!--.*?-->|^[ \t]*-{3,}[ \t]*$" + (r"|(?<!\S)#(?!\S)[^\n]*" if signal.place == "front-matter" else "")
    words = re.sub(comments, lambda comment: "\n" * len(comment[0]), region, flags=re.S | re.M)
    spans = [match.span() for match in re.finditer(r"\S(?:[^\n]*\S)?", words)] if signal.value else []
    if signal.place == "front-matter" and value and not value.replace(" ", "").isalnum():
        value = value.replace(" # ", " ＃ ").removeprefix("# ")
    if not spans:
        if not value:
            return []
        if signal.place == "section":
            return [lines_after(page, page.line_end(signal.start), ["", value.lstrip("#`~- ") or "STOP"])]
        return [(signal.start, signal.start, f" {value}")]
    if signal.place == "section" and value:
        value = value.lstrip("#`~- ") or "STOP"
    (start, end), *others = spans
    start -= not value and words[start - 1 : start] == " "
    if signal.place == "line" and words[start:end].strip().startswith(signal.value):
        end = words.index(signal.value, start) + len(signal.value)
    at = signal.start
    return [(at + start, at + end, value), *((at + a, at + b, "") for a, b in others)]


def _new_signal(page: Page, line: str) -> Splice:
    if page.front_matter[1]:
        return lines_after(page, page.line_end(page.front_matter[1]), ["", line])
    if page.headings and page.headings[0].level == 1:
        return lines_after(page, page.headings[0].end, ["", line])
    start = int(page.text.startswith("\ufeff"))
    return start, start, line + page.newline * 2
