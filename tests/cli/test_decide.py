"""`porism decide`, as a user runs it."""

import json

from tests.support.command import porism


def test_a_true_statement_in_a_utf16_file(tmp_path):
    (tmp_path / "claim.md").write_text("证明：对任意整数 n，\r\nn^3-n 能被 6 整除。", encoding="utf-16")
    done = porism("decide", "--file", tmp_path / "claim.md")
    assert (done.code, done.out.splitlines()[0]) == (0, "已证明。")


def test_a_false_statement_that_starts_with_a_minus_sign():
    done = porism("decide", "-(x+1) = -x+1", "--json")
    assert (done.code, done.json["verdict"], done.json["counterexample"]) == (4, "refuted", {"x": "1"})


def test_unknown_says_why():
    done = porism("decide", stdin="Every group of prime order is cyclic.")
    assert done.code == 1 and "“group”" in done.out


def test_no_statement_is_bad_input():
    assert porism("decide", stdin=" ").code == 2


def test_a_batch_answers_every_line():
    lines = '{"id": 7, "statement": "1+1=2"}\nnot json\n\n{"statement": "1+1=3"}\n'
    done = porism("decide", "--batch", "-", stdin=lines)
    rows = [json.loads(line) for line in done.out.splitlines()]
    assert (done.code, [row["verdict"] for row in rows]) == (0, ["proved", "unknown", "refuted"])
    assert rows[0]["id"] == 7 and "Line 2" in rows[1]["error"]
