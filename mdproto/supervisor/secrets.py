"""Masking secrets in what is kept, written to the board or sent out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping

MASK = "[masked]"
_SHORTEST = 8
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)|COOKIE|WEBHOOK|DSN|^MDPROTO_NOTIFY", re.I)
# Each shape starts with a literal, which keeps a search through megabytes of output quick.
_TOKEN_SHAPES = (
    r"sk-(?<![\w-]sk-)[\w-]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{16,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"A[KS]IA[A-Z0-9]{16}",
    r"AIza[\w-]{30,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    r"Bearer [\w.~+/-]{16,}=*",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w+/=\s]|\\n)*",
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{1,100}:)[^\s/@]{1,200}(?=@)")


def secrets_in(environ: Mapping[str, str]) -> list[str]:
    named = (value for name, value in environ.items() if _SECRET_NAME.search(name) and not value.startswith("/"))
    return [part for value in named for part in {value, *value.split()} if len(part) >= _SHORTEST]


def dotenv(text: str) -> dict[str, str]:
    pairs = (line.removeprefix("export ").partition("=") for line in text.split("\n"))
    return {name.strip(): value.strip().strip("\"'") for name, equals, value in pairs if equals}


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        self.secrets = sorted(set(secrets), key=len, reverse=True)
        # An agent's stream holds them as JSON strings.
        self._spellings = list(dict.fromkeys(s for secret in self.secrets for s in (secret, json.dumps(secret)[1:-1])))
        self._shapes = re.compile("|".join(_TOKEN_SHAPES), re.A)

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return _URL_PASSWORD.sub(rf"\1{MASK}", self._shapes.sub(MASK, text))
