"""What mdproto says, in English and Chinese. Each module here holds one subject's sentences."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

# The command line points this at the project's language. It is asked only when there is something to say.
language: Callable[[], str] = str


class Words(NamedTuple):
    en: str
    zh: str

    def __call__(self, **fields: object) -> str:
        return self.in_language(language(), **fields)

    def in_language(self, lang: str, /, **fields: object) -> str:
        return (self.zh if lang == "zh" else self.en).format_map(fields)
