#!/usr/bin/env bash
# Prints a folder that holds the Lean 4 that the exports are tested with, installing it from conda-forge if need be.
set -euo pipefail
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/porism-ci/lean"
version=4.33.0

for lean in "$(command -v lean || true)" "$prefix/bin/lean"; do
    if [ -x "$lean" ] && "$lean" --version | grep -qF "version $version"; then
        dirname "$lean"
        exit
    fi
done
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "lean4=$version" >&2
echo "$prefix/bin"
