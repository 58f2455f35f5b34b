#!/usr/bin/env bash
# Prints a folder that holds a Node.js new enough for LoopX, installing one from conda-forge if PATH has none.
set -euo pipefail
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/porism-ci/node"
new_enough='const [a, b, c] = process.versions.node.split(".").map(Number);
process.exit(a * 1e6 + b * 1e3 + c >= 22022003 ? 0 : 1)'

for node in "$(command -v node || true)" "$prefix/bin/node"; do
    if [ -x "$node" ] && "$node" -e "$new_enough"; then
        dirname "$node"
        exit
    fi
done
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'nodejs>=22.22.3,<23' >&2
echo "$prefix/bin"
