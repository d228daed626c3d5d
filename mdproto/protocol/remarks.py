"""Telling a remark beside a state from words that run on from it, and may change what it means."""

from __future__ import annotations

import re
from collections.abc import Container

from mdproto.protocol.fields import without_struck
from mdproto.protocol.states import BLOCKED, REJECTED
from mdproto.protocol.vocabulary import role_key

# Nothing starts or lands on these, and what follows them is the reason.
TAKE_ANY_WORDS = (REJECTED, BLOCKED)

_DRESS = r"[*_`\"'“”‘’\\\u00ad\u200b-\u200f\u2060\ufeff]"  # with what cannot be seen
# What stands between two words of one phrase. Any other sign, or a new line, sets the second one off.
_JOINT = rf"{_DRESS}*+(?:[-‐‑－./]{_DRESS}*+(?=[^\W_])|(?>(?:[^\S\n]|[&+@＠]|{_DRESS})*))"
_PHRASE = rf"(?>(?:{_JOINT}[^\W_]++)*)(?:{_JOINT}[?？])?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_TIME = r"(?:\d{1,2}(?:[:：]\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?|\d{1,2} ?[ap]m)(?:z| ?(?:utc|gmt))?(?: ?[+-]\d\d?:?\d*)?"
_DATES = (
    rf"\d{{1,4}}(?:[-/.－／]\d{{1,4}}){{1,2}}(?:t{_TIME})?",
    r"20\d\d(?:[01]\d[0-3]\d)?",
    rf"{_DAY}[ -]{_MONTH}(?:[ -]\d{{2,4}})?|{_MONTH} (?:\d{{4}}|{_DAY})",
    rf"(?:\d{{1,4}} ?[年月日号號点时分] ?)+(?:{_TIME})?",
    _TIME,
    r"today|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun",
    r"[今昨前][天日]|(?:周|星期)[一二三四五六日天]",
)
_DATE = rf"(?i){_JOINT}(?:(?:on|at|since|as of) ++|[于於自] *+)?{_DRESS}*+(?:{'|'.join(_DATES)})(?![^\W_]|%)"
_NAME = (
    rf"(?P<joint>{_JOINT})(?:(?P<by>(?i:by) ++|由 *+)|and ++|[和与及] *+)?"
    rf"{_DRESS}*+(?P<at>[@＠])?(?P<name>[^\W_]++(?>(?:[-_.][^\W_]++)*))"
)
_LONGEST = 2000


def run_on(rest: str, roles: Container[str]) -> str:
    """Of what follows a state's word, the phrase that is not set off, a date or a role. `roles` are by `role_key`."""
    rest, position = without_struck(rest)[:_LONGEST], 0
    while end := _end_of_date(rest, position) or _end_of_name(rest, position, roles):
        position = end
    phrase = re.compile(_PHRASE).match(rest, position)
    return phrase[0] if phrase else ""


def _end_of_date(rest: str, position: int) -> int:
    found = re.compile(_DATE).match(rest, position)
    return found.end() if found else 0


def _end_of_name(rest: str, position: int, roles: Container[str]) -> int:
    if not (found := re.compile(_NAME).match(rest, position)):
        return 0
    # A person with no card is known by `@`, or by a capital after `by`: `by mistake` names nobody.
    named = found["at"] or found["joint"].endswith(("@", "＠")) or (found["by"] and found["name"][0].isupper())
    return found.end() if named or role_key(found["name"]) in roles else 0
