"""What a git command line would change, as far as its words say."""

from __future__ import annotations

import re
from collections.abc import Sequence


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


GLOBALS_WITH_VALUE = _set("-c -C --git-dir --work-tree --namespace --config-env --attr-source")
# These change no ref and no file of the repository that they are run in.
HARMLESS = _set("""
    annotate archive blame cat-file check-attr check-ignore check-ref-format cherry clone commit-tree count-objects
    credential describe diff diff-files diff-index diff-tree for-each-ref fsck grep hash-object help init
    interpret-trailers log ls-files ls-remote ls-tree merge-base merge-tree mktree name-rev range-diff rev-list
    rev-parse shortlog show show-branch show-ref status var verify-commit verify-tag version whatchanged
""")
CHANGE_FILES = _set("add apply checkout-index clean mv read-tree restore rm update-index")
MOVE_HEAD = _set("am cherry-pick commit merge pull rebase reset revert")
TAKE_IN = _set("merge pull rebase")
SWITCH = _set("checkout switch")
# These do the same from any worktree.
CHANGE_REFS = _set("branch config fetch push reflog remote symbolic-ref tag update-ref worktree")

# Commands that only read when their first word is one of these, or when they have one of these options.
_READING_WORDS = {
    "bisect": ("log",),
    "bundle": ("create", "verify", "list-heads"),
    "lfs": ("env", "ls-files", "status", "version"),
    "notes": ("", "list", "show"),
    "sparse-checkout": ("list",),
    "submodule": ("", "status", "summary"),
}
_READING_OPTIONS = {"clean": "-n --dry-run", "apply": "--check --stat --numstat", "format-patch": "--stdout"}

_FILTERS = "--contains --no-contains --merged --no-merged --points-at"
_WITH_VALUE = {
    "branch": _set(f"-u --set-upstream-to --sort --format {_FILTERS}"),
    "checkout": _set("-b -B --orphan"),
    "config": _set("-f --file --blob --type --default --comment --value"),
    "fetch": _set("-j -o --depth --jobs --refmap"),
    "pull": _set("-s -X --depth --strategy --strategy-option"),
    "push": _set("-o --push-option --repo --receive-pack --exec"),
    "rebase": _set("-s -x -X -C --onto --exec --strategy --strategy-option"),
    "switch": _set("-c -C --create --force-create --orphan"),
    "symbolic-ref": _set("-m"),
    "tag": _set(f"-m -F -u --message --file --local-user --cleanup --trailer --sort --format {_FILTERS}"),
    "update-ref": _set("-m"),
    "worktree": _set("-b -B --reason --expire"),
}


class Command:
    def __init__(self, argv: Sequence[str]) -> None:
        """`argv` is what follows `git`."""
        at = 0
        while at < len(argv) and argv[at].startswith("-"):
            at += 2 if argv[at] in GLOBALS_WITH_VALUE else 1
        self.globals, self.args = list(argv[:at]), list(argv[at + 1 :])
        self.name = argv[at] if at < len(argv) else ""
        self.options: dict[str, str] = {}
        self.words: list[str] = []  # what is neither an option nor a path after `--`
        with_value, rest = _WITH_VALUE.get(self.name, ()), iter(self.args)
        for arg in rest:
            if arg == "--":
                self.words += rest if self.name in CHANGE_REFS else ()
                break
            if arg.startswith("--"):
                option, equals, value = arg.partition("=")
                self.options[option] = next(rest, "") if option in with_value and not equals else value
            elif arg.startswith("-") and arg != "-":
                for position, letter in enumerate(arg[1:], 2):
                    if f"-{letter}" in with_value:
                        self.options[f"-{letter}"] = arg[position:] or next(rest, "")
                        break
                    self.options[f"-{letter}"] = ""
            else:
                self.words.append(arg)

    def has(self, options: str) -> bool:
        return not self.options.keys().isdisjoint(options.split())

    @property
    def verb(self) -> str:
        """The subcommand, such as `pop` in `stash pop`."""
        return self.args[0] if self.args and not self.args[0].startswith("-") else ""

    @property
    def first_word(self) -> str:
        return self.words[0] if self.words else ""

    def only_reads(self) -> bool:
        if self.name in HARMLESS or self.args in (["-h"], ["--help"]):
            return True
        if self.name == "stash":
            return self.verb in ("list", "show")
        by_option = self.has(_READING_OPTIONS.get(self.name, "")) and not self.has("--apply")
        return by_option or self.first_word in _READING_WORDS.get(self.name, ())

    def changes_files(self) -> bool:
        """Whether it changes the files, the index or the HEAD of the worktree that it runs in."""
        if self.name == "symbolic-ref":
            return self.first_word == "HEAD" and len(self.words) > 1
        return not self.only_reads() and self.name not in CHANGE_REFS

    def runs_commands(self) -> bool:
        """Git puts itself first on the PATH of such commands, so their git calls go past the wrapper."""
        by_word = (self.name, self.first_word) in (("bisect", "run"), ("submodule", "foreach"))
        return by_word or (self.name == "rebase" and self.has("-x --exec"))

    def refs(self) -> list[str]:
        """The refs that it would make, move or delete here. `HEAD` stands for the current branch."""
        words = self.words
        match self.name:
            case _ if self.only_reads():
                return []
            case "branch":
                return self._branches()
            case "tag" if not self.has(f"-l --list -n -v --verify {_FILTERS}"):
                return [f"refs/tags/{name}" for name in (words if self.has("-d --delete") else words[:1])]
            case "checkout" | "switch" | "worktree":
                naming = _WITH_VALUE[self.name] - {"--reason", "--expire"}
                return [_head(name) for option, name in self.options.items() if option in naming]
            case "stash" if self.verb == "branch":
                return list(map(_head, words[1:2]))
            case "update-ref":
                return [] if self.has("--no-deref") and words[:1] == ["HEAD"] else words[:1]
            case "symbolic-ref" if words[1:] or self.has("-d --delete"):
                return [name for name in words[:1] if name != "HEAD"]
            case "fetch" | "pull":
                fetched = [ref for word in words[1:] if (ref := _fetched_to(word))]
                return ["HEAD", *fetched] if self.name == "pull" else fetched
            case "rebase" if named := words[0 if self.has("--root") else 1 :]:
                return [_head(named[0])]
            case "reset" if words[:1] in ([], ["HEAD"]):
                return []
        return ["HEAD"] if self.name in MOVE_HEAD and not self.has("--abort --quit") else []

    def _branches(self) -> list[str]:
        names = list(map(_head, self.words))
        if self.has("-d -D --delete"):
            return [f"refs/remotes/{name}" for name in self.words] if self.has("-r --remotes") else names
        if self.has("-m -M --move"):
            return ["HEAD", *names][-2:]
        if self.has("-c -C --copy"):
            return names[-1:]
        return [] if self.has(f"-l --list -a --all -r --remotes {_FILTERS}") else names[:1]

    def setting(self) -> tuple[str, str | None] | None:
        """The key that it would set in a config file of the PM's, and the value."""
        if self.name != "config" or self.has("-f --file --blob --worktree --get --get-all --get-regexp --get-urlmatch"):
            return None
        verb = self.verb if "." not in self.verb else ""
        words = self.words[1:] if verb else self.words
        if words and (verb == "unset" or self.has("--unset --unset-all")):
            return words[0], None
        return (words[0], words[1]) if words[1:] and verb in ("", "set") else None

    def changes_what_is_shared(self) -> bool:
        """Whether it changes what all worktrees share, in a way that names no single ref or setting."""
        match self.name:
            case "rebase":
                return self.has("--update-refs")
            case "update-ref":
                return self.has("--stdin")
            case "fetch" | "pull":
                moves_tags = self.has("-f --force") and self.has("-t --tags")
                return moves_tags or self.has("-P --prune-tags --depth --shallow-since --shallow-exclude")
            case "gc":  # the PM's dropped stashes, and what another run is writing, are unreachable objects
                return self.options.get("--prune") in ("now", "all")
            case "prune":
                return not self.has("-n --dry-run")
            case "replace":
                return bool(self.words) and not self.has("-l --list")
            case "submodule":  # it takes the submodule out of the shared config
                return self.first_word == "deinit"
            case "config":
                sections = ("remove-section", "rename-section")
                is_shared = not self.has("-f --file --worktree")
                return is_shared and (self.verb in sections or self.has("--remove-section --rename-section"))
            case "reflog":
                return self.verb in ("expire", "delete", "drop")
        return self.name in ("filter-branch", "filter-repo", "send-pack")


def _head(name: str) -> str:
    return name if name == "HEAD" else f"refs/heads/{name}"


def _fetched_to(refspec: str) -> str | None:
    target = refspec.partition(":")[2]
    if not target or re.match("(refs/)?remotes/", target) or (target == "refs/tags/*" and refspec[0] != "+"):
        return None
    if target.startswith("refs/"):
        return target
    return f"refs/{target}" if target.startswith(("heads/", "tags/")) else _head(target)
