import subprocess
import sys

from tests.support.command import porism


def test_a_usage_error_is_one_json_value_and_one_message():
    done = porism("solve", "--workers", "many", "--json")
    assert (done.code, done.json["status"]) == (2, "failed")
    assert done.err.count("\n") == 1 and "--workers" in done.err and "porism solve --help" in done.err


def test_listing_the_commands_imports_nothing_heavy():
    code = "import sys; from porism.cli.app import build; build(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "sympy", "sqlalchemy", "fastapi", "rich", "porism.prover", "porism.llm"} & set(loaded)
