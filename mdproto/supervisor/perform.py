"""Performing a row of the table of verbs, for any face. It is here because some verbs need the supervisor's records."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any

from mdproto.project.verbs.operations import Verbs
from mdproto.project.verbs.table import Verb
from mdproto.project.verbs.transaction import Done


def perform(
    verb: Verb, verbs: Verbs, values: Mapping[str, Any], tell: Callable[[str], None] = lambda text: None
) -> Done:
    """`values` are by each argument's own name. `tell` gets the progress of a verb that takes long."""
    run = verb.run
    if isinstance(run, str):
        module, _, function = run.partition(":")
        run = partial(getattr(import_module(module), function), tell=tell)
    if verb.accepts_work:
        from mdproto.supervisor.landing import review_warnings

        return review_warnings.with_verdict(verbs.project, values["task"], partial(run, verbs, **values))
    return run(verbs, **values)
