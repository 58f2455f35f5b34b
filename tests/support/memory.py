"""Small vaults for the tests of memory and chat."""

import asyncio
import json
from datetime import datetime

from porism.llm.messages import ToolCall
from porism.llm.tools import ToolContext, run_tool
from porism.memory.vault import Vault

NOW = datetime(2026, 3, 10, 9, 30)
RECORDS = ".deepseek/memory/records"
STRATEGY = ".deepseek/strategy"
EPISODES = ".deepseek/memory/episodes"
PROOF = "Cover the interval by open sets, take the supremum of the points up to which a finite subcover exists. " * 2

# As dsh-math-memory 0.5 leaves a vault: Chinese literals, invalid YAML, CRLF, and no config.md or strategy/.
OLD_RECORD = (
    "---\r\nid: rec-jin\r\ntype: fact\r\nstatus: active\r\ntitle: 紧性: $$K$$ 上连续函数有界\r\nupdated: 2026-03-01\r\n"
    "source: [[2026-03-01-jin]]\r\ntopic: 分析\r\nhook:\r\n  operator: analysis\r\n  pattern: 紧集: 有界性\r\n"
    "  techniques:\r\n    - 有限覆盖\r\n  verified: cross-referenced  # 已核对\r\n  success_rate: 0.9\r\n---\r\n"
    "# 紧集上的连续函数有界\r\n\r\n## 内容\r\n用有限覆盖。\r\nuses: 0\r\n"
)
OLD_VAULT = {
    "AGENTS.md": "# 协议\n总是先讲直觉。\n",
    ".deepseek/capture-policy.md": "---\nidea: ask\nfact: auto\npreference: auto\n---\n",
    ".deepseek/memory/profile.md": "---\ntype: memory/profile\n---\n## 研究领域\n- 泛函分析\n## 当前关注\n（暂无）\n",
    f"{RECORDS}/jin.md": OLD_RECORD,
    f"{RECORDS}/_README.md": "说明\n",
    f"{RECORDS}/index.md": "## fact（事实）\r\n- [[jin|紧集上连续函数有界]] · 分析 · updated: 2026-03-01\r\n",
    f"{EPISODES}/2026-03-01-jin.md": "## 10:00 紧性\n问了紧性。\n",
    f"{EPISODES}/index.md": "- [[2026-03-01-jin|紧性讨论]] — 分析、拓扑\n",
    ".deepseek/memory/theorems/index.md": "- [[海涅#海涅定理|海涅定理]] · 领域:分析 · 关键词:紧, 连续 · 状态:已证\n",
    "海涅.md": f"# 海涅定理\n{PROOF}\n",
}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def read(vault, path):
    return (vault.root / path).read_bytes().decode()


def snapshot(root):
    """Every file but the caches."""
    files = (file for file in root.rglob("*") if file.is_file() and "cache" not in file.relative_to(root).parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def open_vault(root, files=None, now=NOW):
    root.mkdir(exist_ok=True)
    write(root, files or {})
    return Vault(root, clock=lambda: now)


def new_vault(root, files=None, **policy):
    vault = open_vault(root)
    vault.init("en")
    write(root, files or {})
    for gate, mode in policy.items():
        vault.set_policy(gate, mode)
    return vault


def card(title, hook=None, body="", **fields):
    """A card that the audit has nothing against, unless the arguments give it something. None leaves a field out."""
    fields = {"updated": "2026-03-09", "source": "'[[episodes/index]]'", "origin": "agent"} | fields
    lines = [f"{key}: {value}" for key, value in fields.items() if value is not None]
    lines += ["hook:", *(f"  {key}: {value}" for key, value in hook.items())] if hook else []
    return "\n".join(["---", *lines, "---", f"# {title}", body, ""])


def call(tools, tool, /, **arguments):
    """A tool's result as a model gets it: parsed JSON, or the text of an error."""
    request = ToolCall(id="1", name=tool, arguments=json.dumps(arguments))
    result = asyncio.run(run_tool(tools, request, ToolContext("test", None)))
    return result if result.startswith("Error") else json.loads(result)
