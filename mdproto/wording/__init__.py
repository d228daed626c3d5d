"""What mdproto says, in English and Chinese. Each module here holds one subject's sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

chosen = ContextVar("chosen", default="")  # see `speaking`
# The command line points this at `chosen` or else the project's language. It is asked when there is something to say.
language: Callable[[], str] = chosen.get


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Word everything in `lang`, for a server whose requests differ in language or project."""
    token = chosen.set(lang)
    try:
        yield
    finally:
        chosen.reset(token)


class Words(NamedTuple):
    en: str
    zh: str

    def __call__(self, **fields: object) -> str:
        return self.in_language(language(), **fields)

    def in_language(self, lang: str, /, **fields: object) -> str:
        return (self.zh if lang == "zh" else self.en).format_map(fields)
