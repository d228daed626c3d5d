"""The last check of a run's commands: a pull may have changed one since the run was planned."""

from __future__ import annotations

from mdproto.errors import Busy, Problem
from mdproto.project.remote import trust
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.records.run_records import Manifest


def require_allowed(checkout: Checkout, manifest: Manifest) -> None:
    settings = checkout.settings(manifest.role)
    commands = trust.to_prepare(settings)
    if manifest.traits.is_agent:
        commands += trust.to_launch(settings, manifest.role)
    elif manifest.tasks:
        task = checkout.files.board.get(manifest.tasks[0])
        commands += trust.to_test(settings, task.accept if task else None)
    else:
        commands += trust.to_verify(settings)
    if why := checkout.sync.unallowed(commands):
        raise Busy(why) if manifest.tasks else Problem(why)
