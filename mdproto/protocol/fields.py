"""`label: value` lines, however they are dressed, and the lists that values hold."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from mdproto.protocol.states import State
from mdproto.protocol.vocabulary import CONJUNCTIONS, LABELS, NOTHING, STATES, fold

_COLON = re.compile("[:：﹕]")
_LONGEST_LABEL = 64
BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,9}[.)、])(?:\s++|$)")
_NUMBERING = re.compile(r"\s*\d+[.)、]")
_REMARK = re.compile(r"[(（][^()（）]*+[)）]")
_STRUCK = re.compile(r"~~[^~]*+~~")
_WORDS = re.compile(r"[^\W_]+")
_ALTERNATIVE = re.compile(r"[\W_]*?(?:[/／|,，、→➡]|[-=]>)[\W_]*|\s+")
_NAME_BREAK = re.compile(r"[\s,，、/／&+;；|@＠]+|(?<=[0-9A-Za-z])[和与及](?=[0-9A-Za-z@])")
_PATTERNS = re.compile(r"`([^`]++)`|(（[^（）]*+）|(?<!\S)\([^()]*+\)(?!/))|((?:\{[^{}]*+\}|[^\s,，、;；`（])++)")

ID = r"[A-Za-zＡ-Ｚａ-ｚ]{1,16}+[-_－]?\d++[A-Za-z0-9]*+(?:[-.](?:[A-Z0-9]++|[a-z])(?![A-Za-z0-9]))*+"
_ID = re.compile(rf"(?<![A-Za-z0-9]){ID}")
_ID_RUN = re.compile(rf"(?:(?:[\W_]|{'|'.join(CONJUNCTIONS)})*+{ID})*+")


class Field(NamedTuple):
    key: str
    value_at: int  # offset in the line
    closer: str  # emphasis that opened before the label and closes after the value


def read_field(line: str, *, quoted: bool = False) -> Field | None:
    colon = _COLON.search(line, 0, _LONGEST_LABEL)
    label = colon and _label(line[: colon.start()], quoted)
    if not colon or not label:
        return None
    key, closer = label
    if closer and line.startswith(closer, colon.end()):
        return Field(key, colon.end() + len(closer), "")
    return Field(key, colon.end(), closer)


def value_of(line: str, field: Field) -> str:
    return line[field.value_at :].strip().removesuffix(field.closer).strip()


@lru_cache(maxsize=1024)
def _label(head: str, quoted: bool) -> tuple[str, str] | None:
    numbering = _NUMBERING.match(head)
    key = LABELS.get(fold(head[numbering.end() :] if numbering else head))
    if not key or head.count("`") % 2 or any(mark in head for mark in ("[|~#" if quoted else "[|~#>")):
        return None
    bullet = BULLET.match(head)
    label = head[bullet.end() :] if bullet else head.lstrip("-> \t")
    marks = label[: len(label) - len(label.lstrip("*_"))]
    return key, "" if label.rstrip().endswith(marks) else marks


class Status(NamedTuple):
    state: State | None
    start: int  # of the state's word in the value
    end: int
    several: bool  # `进行中 / 阻塞`: a legend, or an unfinished edit


@lru_cache(maxsize=1024)
def read_status(value: str) -> Status:
    value = _STRUCK.sub(lambda struck: " " * len(struck[0]), value[:400])
    words = list(_WORDS.finditer(value))

    def state_at(position: int) -> tuple[State | None, int]:
        for count in (2, 1):
            part = words[position : position + count]
            if len(part) == count and (state := STATES.get(fold("".join(word[0] for word in part)))):
                return state, position + count
        return None, position

    state, used = state_at(0)
    if state is None:
        return Status(None, len(value) - len(value.lstrip()), len(value.rstrip()), False)
    start, end = words[0].start(), words[used - 1].end()
    other, after = state_at(used)
    if other and _ALTERNATIVE.fullmatch(value, end, words[used].start()):
        prose_follows = after < len(words) and value[words[after - 1].end() : words[after].start()].isspace()
        if not prose_follows:
            return Status(None, start, len(value.rstrip()), True)
    return Status(state, start, end, False)


def task_id(typed: str) -> str:
    return (typed if typed.isascii() else unicodedata.normalize("NFKC", typed)).upper()


@lru_cache(maxsize=1024)
def read_names(value: str) -> tuple[str, ...]:
    if fold(value) in NOTHING:
        return ()
    names = (name.strip("*_`[]【】.。\"'") for name in _NAME_BREAK.split(_without_remarks(value)))
    return tuple(dict.fromkeys(name for name in names if fold(name) not in NOTHING.union(CONJUNCTIONS)))


def read_ids(value: str) -> tuple[tuple[str, ...], bool]:
    """The ids that a value starts with, and whether that reading is beyond doubt."""
    value = _without_remarks(value)
    run = _ID_RUN.match(value)
    end = run.end() if run else 0
    ids = tuple(dict.fromkeys(map(task_id, _ID.findall(value, 0, end))))
    if ids:
        return ids, not _ID.search(value, end)
    first = _WORDS.search(value)
    return (), fold(value) in NOTHING or not first or fold(first[0]) in NOTHING


def read_patterns(value: str) -> tuple[str, ...]:
    found = (quoted or bare.rstrip("。") for quoted, _remark, bare in _PATTERNS.findall(value))
    return tuple(pattern for pattern in found if "*" in pattern or fold(pattern) not in NOTHING)


def _without_remarks(value: str) -> str:
    return _REMARK.sub(" ", _STRUCK.sub(" ", value))
