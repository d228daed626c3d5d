"""Settings: front matter in the overview, which a card may override."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

import yaml
from frontmatter.default_handlers import YAMLHandler
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from mdproto.errors import Problem
from mdproto.posix.children import shell_argv
from mdproto.protocol.frontmatter import FrontMatter, read_front_matter
from mdproto.protocol.snapshot import Snapshot


def _word(value: object) -> object:
    # YAML reads a bare `off` as false.
    return "off" if value is False else value.lower() if isinstance(value, str) else value


def _argv(value: object) -> object:
    if isinstance(value, str):
        raise ValueError('must be a list, such as ["pnpm", "install"]: it runs with no shell')
    if isinstance(value, list):
        # `[sleep, 5]` and `[true]` are command lines, whatever YAML makes of them.
        return [str(word).lower() if isinstance(word, bool) else word for word in value]
    return value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _shell_line(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _line_or_argv(value: object) -> object:
    if isinstance(line := _shell_line(value), str):
        return shell_argv(line) if line.strip() else ()
    return _argv(value)


Word = BeforeValidator(_word)
Argv = Annotated[tuple[str, ...], BeforeValidator(_argv)]
Step = Annotated[tuple[str, ...], BeforeValidator(_line_or_argv)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
TestCommand = Annotated[str | tuple[str, ...], BeforeValidator(_shell_line)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    role: str | None = None
    lang: Annotated[Literal["zh", "en"], Word] | None = None

    runner: Annotated[Literal["command", "claude", "codex", "gemini", "opencode"], Word] | None = None
    command: Argv = ()
    model: str | None = None
    args: Argv = ()
    network: bool = False
    env: Names = ()
    bypass_permissions: bool = False
    resume: bool = False

    copy_files: Names = Field(default=(), alias="copy")
    setup: Step = ()
    # Left out of the digest that wakes a resting role: it has no part in starting one.
    teardown: Step = Field(default=(), exclude=True)
    settle: Seconds = 3
    pm_saves: Annotated[Literal["commit", "verbs"], Word] = "commit"
    land_on: str | None = None

    stop_grace: Seconds = 60
    timeout: Positive = 3600
    idle_timeout: Positive = 900
    backoff: Seconds = 5
    failure_limit: Count = 3
    max_runs: Count = 20
    slots: Count = 1
    max_parallel: Count = 8
    task_budget: Positive | None = None
    daily_budget: Positive | None = None
    task_token_budget: Count | None = None
    daily_token_budget: Count | None = None
    log_retention_days: Seconds = 30

    parallel: Annotated[Literal["roles", "declared", "off"], Word] = "roles"
    strict_scope: Annotated[Literal["warn", "fail", "off"], Word] = "warn"
    accept: TestCommand | None = None
    verify: TestCommand | None = None
    review: Annotated[Literal["task", "layer"], Word] = "task"
    max_rejections: Count = 3

    sync_interval: Positive = 10
    lease: Positive = 120

    @property
    def setup_line(self) -> str:
        """As it would be typed."""
        return self.setup[-1] if self.setup == shell_argv("".join(self.setup[-1:])) else shlex.join(self.setup)

    @property
    def teardown_timeout(self) -> float:
        return max(self.stop_grace, 5)

    @model_validator(mode="after")
    def _command_runner_has_a_command(self) -> Self:
        if self.runner == "command" and not self.command:
            raise ValueError('`runner: command` needs a line such as `command: ["./agent.sh"]`')
        return self


KEYS = frozenset(field.alias or name for name, field in Settings.model_fields.items())
# Stored files may use this word, or one like it, for another tool. That must stay no error.
_LATE_KEY = "teardown"


class BadSetting(Problem):
    def __init__(self, path: str, line: int, cause: str, fix: str) -> None:
        super().__init__(f"{path}:{line}: {cause}", fix)
        self.path, self.line, self.cause = path, line, cause


def load(snapshot: Snapshot, role: str | None = None) -> Settings:
    """The project's settings, or a role's: its card's over the project's."""
    paths = [snapshot.layout.overview]
    if role and (card := snapshot.card(role)):
        paths.append(card.path)
    sources = [(path, read_front_matter(snapshot.files.get(path, ""))) for path in paths]
    values: dict[str, Any] = {}
    for path, matter in sources:
        own = _values(path, matter)
        if role is None or role.casefold() == "pm":
            # A runner in the overview is a default for the agents. It never makes the PM one.
            own = {key: value for key, value in own.items() if key != "runner" or path != paths[0]}
        values |= own
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = str(error["loc"][0]) if error["loc"] else "runner"
        path, matter = next(source for source in reversed(sources) if key in source[1].lines)
        cause = error["msg"].removeprefix("Value error, ")
        raise BadSetting(
            path, matter.lines[key], f"setting `{key}` is {values[key]!r}: {cause}", f"Correct `{key}`."
        ) from None


def problems(snapshot: Snapshot) -> list[BadSetting]:
    """The first fault in the overview's settings and in each card's."""
    found: dict[str, BadSetting] = {}
    for role in [None, *(card.role for card in snapshot.cards)]:
        try:
            load(snapshot, role)
        except BadSetting as bad:
            found.setdefault(bad.message, bad)
    return list(found.values())


def _values(path: str, matter: FrontMatter) -> Mapping[str, Any]:
    if matter.repeated:
        key, line = matter.repeated
        raise BadSetting(path, line, f"setting `{key}` is given twice", "Keep one of the two lines.")
    try:
        values = YAMLHandler().load(matter.yaml) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"the front matter is not valid YAML: {getattr(error, 'problem', error)}"
        fix = "Write each setting as `key: value`, and quote a value that holds `:` or `#`."
        raise BadSetting(path, mark.line + 1 if mark else 1, cause, fix) from None
    if not isinstance(values, dict):
        raise BadSetting(path, 1, "the front matter is not a set of keys", "Write `key: value` lines.")
    for key, line in matter.lines.items():
        # Other tools keep keys here too (`title`, `tags`), so only a near miss is taken for a typo.
        if key not in KEYS and (near := get_close_matches(key, KEYS - {_LATE_KEY}, n=1, cutoff=0.8)):
            raise BadSetting(path, line, f"`{key}` is not a setting", f"Did you mean `{near[0]}`?")
    return {
        key: value for key, value in values.items() if key in KEYS and value is not None and not _is_foreign(key, value)
    }


def _is_foreign(key: str, value: object) -> bool:
    is_argv = isinstance(value, list) and all(isinstance(word, str | int | float) for word in value)
    return key == _LATE_KEY and not (is_argv or isinstance(value, str) or value is True)


def ignored_keys(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """The place and the name of each key that may have been meant as `teardown`, but is not read as it."""
    for path in (snapshot.layout.overview, *(card.path for card in snapshot.cards)):
        matter = read_front_matter(snapshot.files.get(path, ""))
        with suppress(BadSetting):
            read = _values(path, matter)
            for key, line in matter.lines.items():
                if key not in read and get_close_matches(key, [_LATE_KEY], cutoff=0.8):
                    yield f"{path}:{line}", key
