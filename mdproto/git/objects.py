"""Reading and writing blobs, trees and commits, without touching the index or the files."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mdproto.git import batch
from mdproto.git.repository import Repository
from mdproto.git.run import Git, GitError, decode, encode

FILE_MODE = "100644"
TREE_MODE = "040000"
LINK_TO_REPOSITORY = "160000"
_KINDS = {TREE_MODE: "tree", LINK_TO_REPOSITORY: "commit"}
_FALLBACK_IDENTITY = ("-c", "user.name=mdproto", "-c", "user.email=mdproto@localhost")


class Entry(NamedTuple):
    mode: str
    oid: str
    size: int = 0  # known only for a tree's blobs


def tree_entries(git: Git, tree: str, paths: Sequence[str] = (), *, recurse: bool = True) -> dict[str, Entry]:
    if recurse and paths and not any("/" in path or path == "." for path in paths):
        with suppress(batch.Unanswered):
            return dict(_files_below(git, {name: e for name, e in _listing(git, tree).items() if name in paths}))
    entries = {}
    for row in git.items("ls-tree", "-z", "-l", *(["-r"] if recurse else []), tree, "--", *paths):
        details, _, path = row.partition("\t")
        mode, _, oid, size = details.split()
        entries[path] = Entry(mode, oid, int(size) if size.isdigit() else 0)
    return entries


def _found(git: Git, name: str, *, content: bool = False) -> batch.Found:
    if not isinstance(git, Repository) or not (found := git.lookup(name, content=content)):
        raise batch.Unanswered
    return found


def _listing(git: Git, tree: str) -> dict[str, Entry]:
    """A tree's own entries, without their sizes."""
    found, entries, at = _found(git, f"{tree}^{{tree}}", content=True), {}, 0
    while at < len(found.content):
        end = found.content.index(b"\0", at)
        mode, _, name = decode(found.content[at:end]).partition(" ")
        at = end + 1 + len(found.oid) // 2
        entries[name] = Entry(mode.zfill(6).replace("100664", FILE_MODE), found.content[end + 1 : at].hex())
    return entries


def _files_below(git: Git, entries: Mapping[str, Entry], folder: str = "") -> Iterator[tuple[str, Entry]]:
    for name, entry in entries.items():
        if entry.mode == TREE_MODE:
            yield from _files_below(git, _listing(git, entry.oid), f"{folder}{name}/")
        elif entry.mode == LINK_TO_REPOSITORY:
            yield folder + name, entry
        else:
            yield folder + name, entry._replace(size=_found(git, entry.oid).size)


def index_entries(git: Git, paths: Sequence[str], index: Path | None = None) -> dict[str, Entry]:
    """The index's entries under `paths`. For a path in conflict, our side."""
    entries = {}
    for row in git.items("ls-files", "-z", "--stage", "--", *paths, env=index_env(index)):
        details, _, path = row.partition("\t")
        mode, oid, stage = details.split()
        if stage in "02":
            entries[path] = Entry(mode, oid)
    return entries


def index_env(index: Path | None) -> dict[str, str]:
    return {"GIT_INDEX_FILE": str(index)} if index else {}


def blob_sizes(git: Git, oids: Collection[str]) -> dict[str, int]:
    with suppress(batch.Unanswered):
        return {oid: _found(git, oid).size for oid in oids}
    sizes = git.text("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(oids).encode()).split("\n")
    return {oid: int(size) for oid, size in zip(oids, sizes, strict=False) if size.isdigit()}


def read_blobs(git: Git, oids: Collection[str]) -> dict[str, bytes]:
    if not oids:
        return {}
    with suppress(batch.Unanswered):
        return {oid: _found(git, oid, content=True).content for oid in oids}
    output = git.call("cat-file", "--batch", stdin="\n".join(oids).encode()).stdout
    blobs, position = {}, 0
    for oid in oids:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            from mdproto.wording import git as words

            raise GitError("cat-file", words.OBJECT_IS_MISSING(oid=oid))
        blobs[oid] = output[start : start + int(size)]
        position = start + int(size) + 1
    return blobs


def write_blob(git: Git, path: str, text: str) -> str:
    # `--path` converts line ends as `git add` would. The text may come from a commit, whose LF `safecrlf` would refuse.
    return git.text("-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", f"--path={path}", stdin=encode(text))


def holds_as_typed(oid: str, text: str) -> bool:
    """Whether no filter came between `text` and its blob, line ends apart. It runs no git."""
    import hashlib

    digest = hashlib.sha1 if len(oid) == 40 else hashlib.sha256
    versions = (encode(version) for version in (text, text.replace("\r\n", "\n")))
    return any(digest(b"blob %d\0%b" % (len(data), data)).hexdigest() == oid for data in versions)


def write_tree(git: Git, base: str | None, changes: Mapping[str, Entry | None]) -> str:
    """The tree `base` with these entries set, or with None removed."""
    return _write_tree(git, base, changes) or empty_tree(git)


def empty_tree(git: Git) -> str:
    return _make_tree(git, b"")


def _make_tree(git: Git, rows: bytes) -> str:
    with suppress(batch.Unanswered):
        return batch.of(git.common_dir if isinstance(git, Repository) else None).make_tree(rows)
    return git.text("mktree", "-z", "--missing", stdin=rows)


def _top_of(git: Git, tree: str) -> dict[str, Entry]:
    with suppress(batch.Unanswered):
        return _listing(git, tree)
    return tree_entries(git, tree, recurse=False)


def _write_tree(git: Git, base: str | None, changes: Mapping[str, Entry | None]) -> str | None:
    entries: dict[str, Entry | None] = {**_top_of(git, base)} if base else {}
    below: dict[str, dict[str, Entry | None]] = {}
    for path, entry in changes.items():
        name, slash, rest = path.partition("/")
        if slash:
            below.setdefault(name, {})[rest] = entry
        else:
            entries[name] = entry
    for name, inner in below.items():
        folder = entries.get(name)
        oid = _write_tree(git, folder.oid if folder and folder.mode == TREE_MODE else None, inner)
        entries[name] = Entry(TREE_MODE, oid) if oid else None
    rows = [f"{e.mode} {_KINDS.get(e.mode, 'blob')} {e.oid}\t{name}\0" for name, e in entries.items() if e]
    return _make_tree(git, encode("".join(rows))) if rows else None


def write_commit(git: Git, tree: str, parents: Sequence[str], message: str, *, scratch: bool = False) -> str:
    """Signed if `commit.gpgsign` says so. `scratch`: it never reaches a branch, and is never signed."""
    args = ("commit-tree", tree, *(f"-p{parent}" for parent in parents))
    if not scratch and git.maybe("config", "--type=bool", "--get", "commit.gpgsign") == "true":
        from mdproto.git.signatures import signed_commit

        known = not git.call("var", "GIT_COMMITTER_IDENT", ok=(0, 128)).returncode
        return signed_commit(git, args if known else (*_FALLBACK_IDENTITY, *args), encode(message))
    try:
        return git.text(*args, stdin=encode(message))
    except GitError as error:
        if "identity unknown" not in error.stderr:
            raise
        # Nobody should lose a night's work because this machine has no user.name.
        return git.text(*_FALLBACK_IDENTITY, *args, stdin=encode(message))


def stage(git: Git, changes: Mapping[str, Entry | None], like: str) -> None:
    """Set or remove index entries. `like` is any object id, for its length."""
    git.call("update-index", "-z", "--index-info", stdin=index_rows(changes, like))


def index_rows(changes: Mapping[str, Entry | None], like: str) -> bytes:
    absent = Entry("0", "0" * len(like))
    rows = (f"{(entry or absent).mode} {(entry or absent).oid}\t{path}\0" for path, entry in changes.items())
    return encode("".join(rows))


def merge_trees(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The tree that merging two commits gives, and the paths in conflict."""
    options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    tree, *paths = git.call("merge-tree", *options, ours, theirs, ok=(0, 1)).stdout.split(b"\0")[:-1]
    return tree.decode(), [path.decode(errors="replace") for path in paths]
