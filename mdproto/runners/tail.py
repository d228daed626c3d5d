"""The end of an output of any length, in bounded memory."""

from __future__ import annotations

from collections import deque

from mdproto.wording import runners as words

ANSWER_LIMIT = 64 * 1024
DETAIL_LIMIT = 600


class Tail:
    """The last `limit` characters of the lines that it was given."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._lines: deque[str] = deque()
        self._size = 0

    def add(self, line: str) -> None:
        line = line.rstrip("\r\n")[-self._limit :]
        self._lines.append(line)
        self._size += len(line) + 1
        while self._size - len(self._lines[0]) - 1 > self._limit:
            self._size -= len(self._lines.popleft()) + 1

    def __str__(self) -> str:
        return "\n".join(self._lines)[-self._limit :].strip()


def brief(text: str, limit: int = 80) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def exit_words(exit_code: int | None) -> str:
    if exit_code is None:
        return words.NO_EXIT_CODE()
    return words.KILLED(signal=-exit_code) if exit_code < 0 else words.EXITED(exit_code=exit_code)
