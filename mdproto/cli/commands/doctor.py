import click

from mdproto.cli.options import as_option, json_option
from mdproto.cli.output import say, say_json
from mdproto.protocol.text import one_line
from mdproto.wording import doctor as words


@click.command("doctor")
@as_option
@json_option
def command(as_role: str | None, as_json: bool) -> int:
    """Check git, the hook, the role, the settings, the runners and the worktrees."""
    from mdproto.housekeeping.doctor import examine

    results = examine(as_role)
    ok = all(result.status != "error" for result in results)
    if as_json:
        say_json({"ok": ok, "checks": [result._asdict() for result in results]})
    else:
        for result in results:
            say(f"{result.status:8} {result.check:10} {one_line(result.message)}")
            if result.fix:
                say(" " * 20 + words.FIX(fix=result.fix))
    return 0 if ok else 1
