"""Times, money and tokens, as people type and read them."""

from __future__ import annotations

import re
import time
import unicodedata
from contextlib import suppress
from typing import Any

import click

from mdproto.wording import command_line as words

_UNITS = {
    1: "s sec secs second seconds 秒",
    60: "m min mins minute minutes 分 分钟",
    3600: "h hr hrs hour hours 小时",
    86400: "d day days 天",
    604800: "w week weeks 周",
}
_PART = r"(\d{1,9}(?:\.\d+)?) ?([^\d\s.]+) ?"


class Moment(click.ParamType[float]):
    """A length of time ago, a time of day or a date, as epoch seconds."""

    name = "when"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        from datetime import datetime, timedelta

        typed = unicodedata.normalize("NFKC", value).strip()
        seconds = {name: size for size, names in _UNITS.items() for name in names.split()}
        with suppress(KeyError, ValueError, OverflowError):
            if re.fullmatch(f"(?:{_PART})+", typed) and not re.search("[-:]", typed):
                ago = sum(float(count) * seconds[unit.lower()] for count, unit in re.findall(_PART, typed))
                return max(time.time() - ago, 0)
            if re.fullmatch(r"\d\d?:\d\d", typed):
                today = datetime.combine(datetime.now(), datetime.strptime(typed, "%H:%M").time())
                return (today - timedelta(days=today > datetime.now())).timestamp()
            if "-" in typed and (moment := datetime.fromisoformat(typed).timestamp()) <= time.time():
                return max(moment, 0)
        raise click.BadParameter(words.NOT_A_TIME(typed=value))


def clock(moment: float) -> str:
    """With the day, unless it is today."""
    then = time.localtime(moment)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", then)


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(int(seconds), 0), 60)
    return (
        f"{minutes // 60}h{minutes % 60:02}m" if minutes >= 60 else f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
    )


def dollars(cost: float) -> str:
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def tokens(count: float) -> str:
    return f"{count / 1e6:.1f}M" if count >= 999_500 else f"{count / 1e3:.0f}k" if count >= 1000 else f"{count:.0f}"


def spent(cost: float | None, count: float | None) -> str:
    """Not every CLI tells its cost."""
    return dollars(cost) if cost else f"{tokens(count)} tokens" if count else ""
