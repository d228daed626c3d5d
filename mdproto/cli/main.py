"""The entry point, and the one place where errors become exit codes."""

from __future__ import annotations

import gc
import io
import os
import sys

import click

from mdproto import __version__, wording
from mdproto.cli.lazy import LazyGroup
from mdproto.errors import Problem

OUR_BUG, INTERRUPTED = 3, 130

cli = click.version_option(__version__, prog_name="mdproto")(
    LazyGroup(
        "mdproto",
        "mdproto.cli.commands",
        help="A checked markdown task board, and a supervisor that keeps coding agents working on it.",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
)


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # The files have Chinese names, and Python settles how it encodes paths when it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Imports and boards make many objects and little garbage, and at the end none of it is worth looking through.
    gc.set_threshold(20_000)
    wording.language = _language
    code = _exit_code()
    gc.freeze()
    sys.exit(code)


def _language() -> str:
    from mdproto.project.language import language_at

    return wording.chosen.get() or language_at()


def _exit_code() -> int:
    try:
        code = cli.main(prog_name="mdproto", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        from mdproto.cli import usage

        usage.show(error)
        return 2
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Problem, OSError) as error:
        from mdproto.cli.output import report
        from mdproto.wording import command_line as words

        problem = error if isinstance(error, Problem) else Problem(str(error), words.CHECK_THE_PATH())
        report(problem)
        return problem.exit_code
    except Exception:
        import traceback

        from mdproto.wording import command_line as words

        traceback.print_exc()
        print(words.OUR_BUG(), file=sys.stderr)
        return OUR_BUG
    return code if isinstance(code, int) else 0
