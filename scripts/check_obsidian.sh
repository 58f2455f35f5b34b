#!/usr/bin/env bash
# Type-checks the Obsidian plugin against the typings pinned in obsidian/package.json. Needs Node.js and npm.
set -euo pipefail
cd "$(dirname "$0")/../obsidian"
npm install --no-package-lock --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
node_modules/.bin/tsc --project .
echo "The Obsidian plugin type-checks."
