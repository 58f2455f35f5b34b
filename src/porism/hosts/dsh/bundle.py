"""The files of the dsh bundle. Its patch is JSON, which dsh reads as YAML."""

import json
import sys
from pathlib import Path
from typing import Any

from porism import __version__
from porism.hosts.dsh.protocol import MARKER, WAKE

PACKAGE, NOTES = "dsh-porism", "notes-assistant"

# The shim hides these too. Turned off here, they stay off even if it fails to load.
_TOOL_ROWS = (
    *("tool-bash", "tool-pwsh", "tool-jobs", "tool-web", "tool-fs", "tool-fs-search", "tool-skill", "tool-todo"),
    *("tool-subagent", "tool-subagent-fork", "tool-subagent-control", "tool-subagent-list-agents", "tool-workflow"),
    *("tool-goal", "tool-working-directory", "plan-mode", "mcp-resources", "agent-instructions"),
)
_PERSONA = "You help the user with their mathematics notes."


def _row(name: str, **more: object) -> dict[str, Any]:
    return {"id": name, "name": f"@deepseek-ai/dsh-{name}", **more}


def _preset() -> dict[str, Any]:
    compaction = {"id": "compaction", "name": "cordis:group", "group": True, "isolate": {"compaction": True}}
    plugins = [
        _row("persona", config={"prefix": _PERSONA}),
        compaction | {"config": [_row("compaction-basic"), _row("command-compact")]},
    ]
    config = {"id": NOTES, "name": "Notes assistant", "order": 10, "plugins": plugins}
    return _row("agent-preset", config=config) | {"id": f"preset-{NOTES}"}


def bundle_files(vault: str | None, *, notes_only: bool, has_presets: bool) -> dict[str, bytes]:
    config = {"python": sys.executable, "wake": WAKE, "marker": MARKER, "preset": NOTES, "notesOnly": notes_only}
    rows = [{"id": "porism", "name": PACKAGE, "config": config | ({"vault": vault} if vault else {})}]
    patch: list[dict[str, Any]] = [{"insert": [*rows, *([_preset()] if vault and has_presets else [])]}]
    if notes_only:
        patch += [{"id": row, "disabled": True} for row in _TOOL_ROWS]
        patch.append({"id": "system-prompt", "config": {"personaPrefix": _PERSONA}})
        patch += [{"id": "agent-preset-registry", "config": {"default": NOTES}}] if has_presets else []
    manifest = {"name": PACKAGE, "version": __version__, "private": True, "type": "module", "main": "index.mjs"}
    manifest |= {"dsh": {"bundle": {"patch": "cordis.patch.yml"}}}
    files = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("shim").glob("*.mjs"))}
    return files | {"package.json": as_json(manifest), "cordis.patch.yml": as_json(patch)}


def as_json(value: object) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"
