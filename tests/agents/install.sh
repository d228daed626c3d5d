#!/usr/bin/env bash
# Installs the agent CLI releases that the `agents` tests drive into .agents-cli/, which git ignores.
set -euo pipefail
cd "$(dirname "$0")/../.."

pinned=(
    @anthropic-ai/claude-code@2.1.358
    @openai/codex@0.177.3
    @google/gemini-cli@0.72.0
    opencode-ai@1.19.5
)
stamp=.agents-cli/installed

if [ "$(cat "$stamp" 2>/dev/null)" = "${pinned[*]}" ]; then
    exit 0
fi
mkdir -p .agents-cli
npm install --prefix .agents-cli --save-exact --no-package-lock --no-audit --no-fund "${pinned[@]}"
echo "${pinned[*]}" >"$stamp"
