"""The files that tools leave in a project, and can make again."""

from __future__ import annotations

import fnmatch
import os
import re
from pathlib import Path


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns.split())))


_CACHES = _any_of("""
    .mdproto .DS_Store .cache .direnv .gradle .terraform .dart_tool .zig-cache .stack-work
    .venv .tox .nox .eggs *.egg-info __pycache__ __pypackages__ *.py[co] .*_cache .hypothesis .ipynb_checkpoints
    .coverage .coverage.* .dmypy.json .pdm-python .pdm-build .pixi .testmondata*
    node_modules bower_components .pnpm-store .pnp.* .npm .*-cache .eslintcache .stylelintcache *.tsbuildinfo
    .nyc_output .next .nuxt .turbo .vite .svelte-kit .angular .astro .docusaurus .wireit .tap
""")
_CACHE_SIGNS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
_OUTPUT = _any_of("""
    _build htmlcov coverage.xml coverage.json lcov.info junit*.xml .benchmarks _version.py next-env.d.ts
    playwright-report test-results storybook-static .output install-state.gz *.log *.whl *.o *.so *.dylib *.class
""")
# Source is kept in folders of these names too, but not beside the file that describes a package.
_OUTPUT_OF_A_PACKAGE = ("build", "dist", "target", "out", "coverage", "site", "vendor")
_PACKAGE_SIGNS = (
    *(".git", "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "composer.json", "Gemfile", "CMakeLists.txt", "Makefile"),
)


def is_cache(path: Path) -> bool:
    """A cache, or a folder of dependencies."""
    return bool(_CACHES.match(path.name)) or (os.path.isdir(path) and _has_any(path, _CACHE_SIGNS))


def is_output(path: Path) -> bool:
    """Whether an ignored path is the output of a build or a test."""
    if path.name in _OUTPUT_OF_A_PACKAGE:
        return _has_any(path.parent, _PACKAGE_SIGNS)
    return bool(_OUTPUT.match(path.name)) or path.parts[-3:-1] == (".husky", "_") or path.match(".husky/_")


def _has_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
