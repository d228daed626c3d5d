from pathlib import Path

import click

from mdproto.cli.output import say

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("merge-driver", hidden=True)
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.argument("marker_size", type=int)
@click.argument("path")
def command(base: Path, ours: Path, theirs: Path, marker_size: int, path: str) -> int:
    """Merge a protocol file by task and field, into OURS. Git calls this."""
    from mdproto.git.run import decode, encode
    from mdproto.project.hooks.merge_driver import merge_file

    old, mine, other = (decode(file.read_bytes()) for file in (base, ours, theirs))
    text, left = merge_file(path, old, mine, other, marker_size)
    ours.write_bytes(encode(text))
    for line in left:
        say(f"mdproto: {line}", err=True)
    return 1 if left else 0
