from __future__ import annotations

import gc
import signal
from typing import TYPE_CHECKING

import click

from mdproto.cli.options import REMOTE, ROLE, TASK
from mdproto.cli.output import say, say_json, table
from mdproto.project.language import language_of_reasons
from mdproto.project.project import Project
from mdproto.wording import monitoring as words
from mdproto.wording import terms

if TYPE_CHECKING:
    from mdproto.supervisor.policy.schedule import Schedule


@click.command("supervise")
@click.option("--until-idle", is_flag=True, help="Exit once nothing more can happen without a person.")
@click.option("--dry-run", is_flag=True, help="Show what would start, and why the rest waits.")
@click.option("--role", "roles", type=ROLE, multiple=True, help="Launch only this role.")
@click.option("--only", type=TASK, metavar="IDS", multiple=True, help="Only these tasks, such as T1,T2.")
@click.option("--max-tasks", type=click.IntRange(min=0), help="Start no more than this many tasks.")
@click.option("--poll", is_flag=True, help="Look every second, for mounts that send no events.")
@click.option("--remote", type=REMOTE, help="Share the board with other machines through this git remote.")
@click.option("--trust-remote", is_flag=True, help="Run any command that the remote names, without `mdproto allow`.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON event per line.")
def command(
    until_idle: bool,
    dry_run: bool,
    roles: tuple[str, ...],
    only: tuple[str, ...],
    max_tasks: int | None,
    poll: bool,
    remote: str | None,
    trust_remote: bool,
    as_json: bool,
) -> int:
    """Keep the agents working: claim, relay, admit and land, until told to stop."""
    if dry_run:
        gc.disable()  # it makes many objects and little garbage, and is soon over
    from mdproto.git import batch
    from mdproto.supervisor import startup
    from mdproto.supervisor.policy.world import Options
    from mdproto.supervisor.remote import fleet_warning

    project = Project.of_caller()
    click.get_current_context().with_resource(batch.kept_open(project.repo.common_dir))
    if remote:
        from mdproto.supervisor.remote import startup as fleet
    checkout = fleet.preview(project, remote) if remote and not dry_run else startup.preview(project)
    options = startup.checked_options(checkout, Options(until_idle, max_tasks=max_tasks), roles, only)
    if trust_remote and not remote:
        raise click.UsageError(words.TRUST_NEEDS_REMOTE())
    if dry_run and remote:
        _show(
            fleet.dry_run(project, remote, checkout.branch, options, trusting=trust_remote),
            language_of_reasons(checkout.files, as_json=as_json),
            as_json,
        )
        return 0
    elsewhere = None if remote else fleet_warning.warning(project, checkout.files)
    if dry_run:
        if elsewhere:
            say(elsewhere, err=True)
        _show(startup.dry_run(checkout, options), language_of_reasons(checkout.files, as_json=as_json), as_json)
        return 0

    # A dry run needs none of these.
    from mdproto.cli.progress import reporting
    from mdproto.posix.children import STOP_SIGNALS
    from mdproto.project import board_branch, requirements
    from mdproto.supervisor.loop import Supervisor
    from mdproto.supervisor.records import live_status
    from mdproto.supervisor.records.journal import Journal

    for problem in requirements.problems(project):
        raise problem
    if not remote:  # with one, that is asked once its settings and branches are here
        startup.require_a_runner(checkout, options)
    with live_status.alone(project):
        warnings = startup.shared_checkout_warning(checkout), elsewhere, *startup.ignored_settings(checkout)
        journal, checkout, every = Journal(project), startup.open_checkout(project), 1 if poll else None
        if not remote:
            board_branch.record(project.repo, checkout.branch)
        supervisor = (
            fleet.supervisor(checkout, remote, journal, options, trusting=trust_remote, poll=every)
            if remote
            else Supervisor(checkout, journal, options, poll=every)
        )
        for number, code in STOP_SIGNALS.items():
            signal.signal(number, lambda *_, code=code: supervisor.stop(code))
        with reporting(supervisor, as_json=as_json):
            for warning in filter(None, warnings):
                journal.say("warning", warning)
            return supervisor.run()


def _show(plan: Schedule, lang: str, as_json: bool) -> None:
    starts = {task: start for start in plan.start for task in start.tasks}
    waiting = {task: reason.message.words(lang) for task, reason in plan.waiting.items()}
    if as_json:
        kinds = {task: reason.kind for task, reason in plan.waiting.items()}
        say_json({"layers": plan.layers, "start": list(starts), "waiting": waiting, "waiting_kinds": kinds})
        return
    sections: dict[str, list[tuple[str, ...]]] = {
        words.LAYERS(): [(str(number), " ".join(layer)) for number, layer in enumerate(plan.layers, 1)],
        words.WOULD_START(): [(task, start.role, terms.run_kind(start.kind)) for task, start in starts.items()],
        words.WAITING(): list(waiting.items()),
    }
    nothing = f"  {words.NOTHING()}"
    say("\n\n".join(f"{title}\n{table(rows, '  ') or nothing}" for title, rows in sections.items()))
