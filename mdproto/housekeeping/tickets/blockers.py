"""Which tickets a `Blocked by` names. `02 (copy); can run in parallel with 03` names one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from mdproto.housekeeping.tickets.ticket import NUMBER, Ticket, Unclear, Value
from mdproto.housekeeping.tickets.values import STRUCK
from mdproto.protocol.fields import WORD
from mdproto.protocol.text import one_line
from mdproto.protocol.vocabulary import NOTHING, fold
from mdproto.wording import tickets as words

_LONGEST = 4000
_NONE = re.compile(
    r"[\W_]*+(?:none|nothing|n/?a|null|nil|no blockers?|no dependencies|not blocked"
    r"|(?:暂?无|没有)(?:依赖|阻塞|前置)?)(?![^\W_])"
)
_EXCEPTION = re.compile(r"\b(?:except|but|other than|besides|apart from|beyond)\b|但|除")
_UNDECIDED = ("tbd", "待定")
_LINK = re.compile(r"\[([^\[\]]*+)\]\(([^()]*+)\)")
_REMARK = re.compile(r"\([^()]*+\)")
_CLAUSE_END = re.compile(r"[;。]|\.\s")
_MARK = "ǂ"  # a letter that nobody types, on both sides of what stands for a ticket's name
_ITEM_END = re.compile(
    rf"[,、&+]|\band\b|(?<=[\d{_MARK}])\s?/\s?(?=#?\d+\b(?!-)|{_MARK})"
    rf"|(?<=[\d\s`{_MARK}])[和与及](?=[\s`#]*[\d{_MARK}])"
)
_SUFFIX = r"\.(?:md|markdown|txt)"
_FOLDERS = re.compile(rf"(?<![\w.&+/-])(?:(?:(?!{_MARK})[\w.&+-])*+/)++(?={_MARK})")
_LEAD = re.compile(r"""[\s*_`"'\[【]*+((?:tickets?|issues?|tasks?|工单|票|任务)?\s*+#?)[\s*`]*+""")
_TOKEN = re.compile(r"[\w./-]++")
_RANGE = re.compile(r"\s?(?:[-–~]|\.\.|to|through|至|到)\s?#?(\d{1,9})(?![\w-])")
_ANY_NUMBER = re.compile(r"(?<![a-z0-9.])\d{1,9}(?![a-z0-9]|\.\d)")
_NOT_A_BLOCKER = re.compile(r"parallel|alongside|independent|not blocked|并行|不依赖|不阻塞|无关")
_PLAIN_PREFIXES = (None, "t", "ticket", "issue", "task")


class _Doubt(Exception):
    pass


def in_doubt(value: Value) -> Unclear:
    cause = words.UNKNOWN_BLOCKERS(blockers=one_line(value.text, 80))
    return Unclear(value.line, cause, words.LIST_BLOCKERS())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _is_a_phrase(name: str) -> bool:
    return len(WORD.findall(name)) > 1 and not NUMBER.fullmatch(name)


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


class Folder:
    """The tickets that a blocker may name: by number, by file name or by title."""

    def __init__(self, tickets: Sequence[Ticket]) -> None:
        self._by_stem = {_plain(ticket.stem): ticket for ticket in tickets}
        self._by_number: dict[tuple[int, str], list[Ticket]] = {}
        self._by_title: dict[str, list[Ticket]] = {}
        for ticket in tickets:
            self._by_title.setdefault(fold(ticket.title), []).append(ticket)
            if ticket.number:
                self._by_number.setdefault((int(ticket.number[2]), ticket.number[3]), []).append(ticket)
        self._marks = {ticket: f"{_MARK}{position}{_MARK}" for position, ticket in enumerate(tickets)}
        # One word may be prose, and a number may start a range, unless a suffix makes it a file's name.
        phrases = [stem for stem in self._by_stem if _is_a_phrase(stem)]
        self._file_names = re.compile(
            rf"(?<![a-z0-9_-])(?:({_any_of(self._by_stem)}){_SUFFIX}|({_any_of(phrases)}))(?![a-z0-9_-])"
        )
        titles = [_plain(same[0].title) for same in self._by_title.values() if len(same) == 1]
        self._titles = re.compile(
            rf"(?:^|(?<=[,;、]))\s*+({_any_of(filter(_is_a_phrase, titles))})(?=\s*+(?:[,;、(]|$))"
        )
        self._by_stem |= {mark: ticket for ticket, mark in self._marks.items()}

    def blockers(self, ticket: Ticket) -> list[Ticket]:
        return list(dict.fromkeys(other for value in ticket.values("after") for other in self._named_in(value)))

    def _named_in(self, value: Value) -> list[Ticket]:
        try:
            return list(self._read(value.text))
        except _Doubt:
            raise in_doubt(value) from None

    def _read(self, typed: str) -> Iterator[Ticket]:
        if len(typed) > _LONGEST or fold(typed) in _UNDECIDED or (fold(typed) == "" and "?" in typed):
            raise _Doubt
        text = _LINK.sub(self._link_text, _plain(STRUCK.sub("", typed)))
        if titled := self._titled(text):
            yield titled
            return
        text = self._with_names_marked(text)
        if _NONE.match(text) or fold(text) in NOTHING:
            if _EXCEPTION.search(text) and self._mentions(_REMARK.sub(" ", text)):
                raise _Doubt
            return
        text = self._without_titles(text)
        bare = _REMARK.sub(" ", _REMARK.sub(" ", text))
        for position, clause in enumerate(filter(fold, _CLAUSE_END.split(bare if fold(bare) else text.strip("() ")))):
            yield from self._clause(clause, first=not position)

    def _link_text(self, link: re.Match[str]) -> str:
        target = unquote(link[2]).partition("#")[0].removeprefix("./")
        if "://" in target or not target:
            return link[1]
        ticket = self._by_stem.get(target.rpartition("/")[2].removesuffix(".md"))
        return f"#{ticket.number[0].lower()}" if ticket and ticket.number and " " in target else target

    def _titled(self, text: str) -> Ticket | None:
        found = self._by_title.get(fold(text), []) if fold(text) else []
        return found[0] if len(found) == 1 else self._by_stem.get(text.strip("`* ").removesuffix(".md"))

    def _with_names_marked(self, text: str) -> str:
        """Replace each file name and title with a mark, so that an `and` or `none` inside it is not read as prose."""
        text = self._file_names.sub(lambda name: self._marks[self._by_stem[name[1] or name[2]]], text)
        text = self._titles.sub(lambda title: self._marks[self._by_title[fold(title[1])][0]], text)
        return _FOLDERS.sub("", text)

    def _without_titles(self, text: str) -> str:
        """Drop a title that follows its ticket's number, since it may hold commas and numbers of its own."""
        for number in dict.fromkeys(_ANY_NUMBER.findall(text)):
            for ticket in self._by_number.get((int(number), ""), ()):
                title = rf"(?<!\d)({number})[\s:.·—–-]*\s{re.escape(_plain(ticket.title))}(?!\w)"
                text = re.sub(title, r"\1", text)
        return text

    def _clause(self, clause: str, *, first: bool) -> Iterator[Ticket]:
        aside = bool(_NOT_A_BLOCKER.search(clause))
        in_prose = not first
        for position, item in enumerate(filter(fold, _ITEM_END.split(clause))):
            named, rest = self._leading(item)
            if aside and not named:
                if (
                    first
                    and not position
                    and self._mentions(item.partition(",")[0])
                    and not _NOT_A_BLOCKER.search(item)
                ):
                    raise _Doubt
                return
            remark = bool(_NOT_A_BLOCKER.search(rest))
            if (remark and (position or not first)) or (not remark and self._mentions(rest)):
                raise _Doubt
            if not named and not in_prose:
                raise _Doubt
            yield from named
            if remark:
                return
            in_prose = bool(fold(rest))

    def _mentions(self, text: str) -> bool:
        """Whether prose has a ticket's name, or a number that could be a ticket's."""
        numbers = _ANY_NUMBER.findall(text)
        return _MARK in text or any(
            (int(number), "") in self._by_number or number.startswith("0") for number in numbers
        )

    def _leading(self, item: str) -> tuple[list[Ticket], str]:
        """The tickets that an item starts with, and the words after them."""
        if titled := self._titled(item):
            return [titled], ""
        named: list[Ticket] = []
        while (lead := _LEAD.match(item)) and (token := _TOKEN.match(item, lead.end())):
            whole = _TOKEN.match(item, lead.start(1)) or token
            if by_name := self._by_stem.get(whole[0].rpartition("/")[2].rstrip(".").removesuffix(".md")):
                named, item = [*named, by_name], item[whole.end() :]
                continue
            number = NUMBER.match(item, token.start())
            if not number or (number[1] and " " in number[0]):
                break
            ticket, item = self._numbered(number), item[number.end() :]
            if span := _RANGE.match(item):
                named, item = [*named, *self._between(int(number[2]), int(span[1]))], item[span.end() :]
                continue
            slug = _TOKEN.match(item) if re.match(r"[-_./]\w", item) else None
            # `2 weeks of design` and `01-other-feature` are not tickets 02 and 01.
            counts = not (lead[1].strip() or number[1] or number[2][0] == "0") and re.match(r"\s?[^\W\d]", item)
            if counts or (slug and fold(slug[0].removesuffix(".md")) not in fold(ticket.stem)):
                raise _Doubt
            named.append(ticket)
        return named, item

    def _numbered(self, number: re.Match[str]) -> Ticket:
        found = self._by_number.get((int(number[2]), number[3]), [])
        if number[1] not in _PLAIN_PREFIXES:
            found = [ticket for ticket in found if _plain(ticket.stem).startswith(number[1])]
        if len(found) != 1:
            raise _Doubt
        return found[0]

    def _between(self, first: int, last: int) -> list[Ticket]:
        found = [self._by_number.get((number, ""), []) for number in range(first, min(last, first + 1000) + 1)]
        if last <= first or any(len(tickets) != 1 for tickets in found):
            raise _Doubt
        return [tickets[0] for tickets in found]
