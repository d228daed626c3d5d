"""Masking secrets in what is kept, written to the board or sent out."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote, unquote

MASK = "[masked]"
_SHORTEST = 8
_SECRET_NAME = re.compile(
    r"KEY(?!BOARD|RING|MAP)|TOKEN(?!IZER)|SECRET|PASS(W|PHRASE)|CREDENTIAL|AUTH(?!OR(?!IZATION))|COOKIE|WEBHOOK|DSN"
    r"|(^|_)(PASS|PAT)(_|$)|_PWD$|^MDPROTO_NOTIFY",
    re.I,
)
_NOT_SECRET_NAME = re.compile(r"GIT_CONFIG_KEY_\d+|.*(MAX|BUDGET|LIMIT).*TOKENS", re.I)


def _word(start: str) -> str:
    """Matches `start` where a word begins: `sk-`, but not `task-`. A JSON escape or colour code ends a word."""
    return rf"{start}(?:(?<![\w-]{start})|(?<=\\[nrt]{start})|(?<=\\u....{start})|(?<=[\d\[]m{start}))"


# Each shape starts with a literal, which keeps a search through megabytes of output quick. None takes in a
# quote, which would break the JSON line that it stands in.
_TOKEN_SHAPES = (
    _word("sk-") + r"[\w-]{16,}",
    r"sk_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{16,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"A[KS]IA[A-Z0-9]{16}",
    r"LTAI[A-Za-z0-9]{12,}",
    r"AIza[\w-]{30,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"hf_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{30,}",
    _word("eyJ") + r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    r"Bearer [\w.~+/-]{16,}=*",
    r'-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:[^"-]|-(?!----))*+(?=-{5,6}END)|(?:\s*+[\w+/=]{16,}|\\n)*+)',
)
_URL_PASSWORD = re.compile(r'(://[^\s/:@"\\]{0,100}:)([^\s/@"\\]{1,200})(?=@)')
_HOOK_KEY = re.compile(r"(hooks\.slack\.com/services/|/bot/v2/hook/|access_token=|/send\?key=)[\w/-]{16,}", re.A)
_JSON_MEMBER = re.compile(r'"([\w-]+)"\s*:\s*("(?:[^"\\]|\\.)*+")')
_ASSIGNMENT = re.compile(r"""^(?:export +)?(\w+) *= *(?:"([^"]*)"|'([^']*)'|(\S*))""", re.M)


def secrets_in(environ: Mapping[str, str]) -> list[str]:
    found = (secret for name, value in environ.items() for secret in _secrets_of(name, value))
    return [secret for secret in dict.fromkeys(found) if len(secret) >= _SHORTEST]


def _secrets_of(name: str, value: str) -> Iterator[str]:
    for _, password in _URL_PASSWORD.findall(value):
        yield from (password, unquote(password))
    for inner, literal in _JSON_MEMBER.findall(value):  # a whole configuration, as in OPENCODE_CONFIG_CONTENT
        with suppress(ValueError):
            yield from _secrets_of(inner, json.loads(literal))
    names_a_file = value.startswith("/") and os.path.exists(value)
    if _SECRET_NAME.search(name) and not (_NOT_SECRET_NAME.fullmatch(name) or names_a_file):
        yield from (value, *value.split())
        if "://" in value:
            yield from re.findall(r"[\w-]{20,}", value)  # the key in a webhook's address


def dotenv(text: str) -> dict[str, str]:
    """The values in a `.env` file. Lines that are commented out count too: an old key may still work."""
    lines = (line.lstrip("\ufeff# \t") for line in text.split("\n"))
    return {name: "".join(value) for name, *value in _ASSIGNMENT.findall("\n".join(lines))}


def _spellings(secret: str) -> tuple[str, ...]:
    """The ways a secret may be written: plain, escaped for JSON, and escaped for a URL."""
    in_json = (json.dumps(secret, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
    return secret, *in_json, quote(secret, safe="", errors="replace")


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self.secrets = sorted(set(secrets), key=len, reverse=True)
        self._spellings = list(dict.fromkeys(spelling for secret in self.secrets for spelling in _spellings(secret)))
        self._shapes = re.compile("|".join(_TOKEN_SHAPES), re.A)

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return _HOOK_KEY.sub(rf"\1{MASK}", _URL_PASSWORD.sub(rf"\1{MASK}", self._shapes.sub(MASK, text)))
