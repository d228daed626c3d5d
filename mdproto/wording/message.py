"""A sentence as data: a kind and its fields. It can be compared and stored, and is put into words last."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from mdproto import wording


class Message(NamedTuple):
    kind: str
    fields: tuple[tuple[str, str | int | float | Message], ...] = ()

    def is_a(self, *kinds: Kind) -> bool:
        return any(self.kind == kind.name for kind in kinds)

    def field(self, name: str) -> str | int | float | Message:
        return dict(self.fields)[name]

    def words(self, lang: str) -> str:
        fields = {name: value.words(lang) if isinstance(value, Message) else value for name, value in self.fields}
        kind = _find(self.kind)
        if kind is None:  # a later release stored it
            return " ".join([self.kind, *map(str, fields.values())])
        if lang != "zh":
            return kind.en.format_map(fields)
        return kind.zh.format_map({name: kind.zh_values.get(name, {}).get(str(v), v) for name, v in fields.items()})

    def __str__(self) -> str:
        """In the project's language."""
        return self.words(wording.language())


class Kind:
    """An entry of the catalogue that makes Messages. Its name and fields are stored, so they never change."""

    def __init__(self, name: str, en: str, zh: str, **zh_values: Mapping[str, str]) -> None:
        """`zh_values`: for each field that holds a stored name, such as a state, the Chinese of those names."""
        assert name not in KINDS, name
        self.name, self.en, self.zh, self.zh_values = name, en, zh, zh_values
        KINDS[name] = self

    def __call__(self, **fields: str | int | float | Message) -> Message:
        return Message(self.name, tuple(sorted(fields.items())))


KINDS: dict[str, Kind] = {}
_TEXT = Kind("text", "{text}", "{text}")


def text(words: str) -> Message:
    """What a person, an agent or another program wrote, or what is in words already."""
    return _TEXT(text=words)


def _find(name: str) -> Kind | None:
    if name not in KINDS:
        load_catalogue()
    return KINDS.get(name)


def load_catalogue() -> None:
    """A stored message may be of a kind whose module nothing has imported."""
    from importlib import import_module
    from pkgutil import iter_modules

    for module in iter_modules(wording.__path__):
        import_module(f"{wording.__name__}.{module.name}")
