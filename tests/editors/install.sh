#!/usr/bin/env bash
# Installs the editors and shells that the `faces` tests drive into .editors/, which git ignores.
# Helix and code-server are not in Debian, so their tests need micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."

from_conda=(nvim=0.12 helix=25.07 code-server=4.114 zsh fish)
folder=$PWD/.editors

apt_install() {
    local missing=() as_root=()
    for package in "$@"; do
        command -v "${package/neovim/nvim}" >/dev/null || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
}

mkdir -p "$folder"
echo '*' >"$folder/.gitignore"

if ! command -v micromamba >/dev/null; then
    apt_install chromium vim neovim zsh fish
    echo "No micromamba: the tests of Helix and VS Code will fail. Leave them out with -k 'not helix and not vscode'." >&2
    exit 0
fi

if [ "$(cat "$folder/installed" 2>/dev/null)" != "${from_conda[*]}" ]; then
    rm -rf "$folder/conda"
    micromamba create -q -y -p "$folder/conda" --override-channels -c conda-forge "${from_conda[@]}"
    echo "${from_conda[*]}" >"$folder/installed"
fi
apt_install chromium vim

# The extension is built from a copy, with the Node.js that came with code-server.
sources=$(cat editors/vscode/{package.json,extension.js,.vscodeignore} | cksum)
if [ "$(cat "$folder/built" 2>/dev/null)" != "$sources" ]; then
    mkdir -p "$folder/vscode"
    cp editors/vscode/{package.json,extension.js,README.md,.vscodeignore} "$folder/vscode"
    (cd "$folder/vscode" && export PATH="$folder/conda/bin:$PATH" &&
        npm install --no-package-lock --no-audit --no-fund && npm run package)
    echo "$sources" >"$folder/built"
fi
