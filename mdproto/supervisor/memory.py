"""Counters and waits, kept in `.mdproto/counters.json`."""

from __future__ import annotations

from pydantic import TypeAdapter, ValidationError

from mdproto.project import storage
from mdproto.project.project import Project
from mdproto.supervisor.policy.state import Memory

_FILE = "counters.json"
_ADAPTER = TypeAdapter(Memory)


def load(project: Project) -> Memory:
    try:
        return _ADAPTER.validate_python(storage.read_record(project.state_dir / _FILE) or {})
    except ValidationError:
        return Memory()


def save(project: Project, memory: Memory) -> None:
    storage.write_record(project.state_path(_FILE), _ADAPTER.dump_python(memory, mode="json"), durable=True)
