"""`porism verify`, as a user runs it."""

import json

from tests.support.command import porism


def test_what_decide_prints_is_verified_and_written_as_lean(tmp_path):
    decided = porism("decide", "For all real x, x^2 + 1 >= 2x.", "--json")
    (tmp_path / "proof.json").write_text(decided.out, encoding="utf-8")
    done = porism("verify", tmp_path / "proof.json", "--lean", tmp_path / "Proof.lean", "--json")
    assert (done.code, done.json["valid"]) == (0, True)
    assert "theorem claim" in done.json["lean"]
    assert (tmp_path / "Proof.lean").read_text(encoding="utf-8") == done.json["lean"]


def test_a_file_that_is_no_certificate_is_not_valid():
    done = porism("verify", "-", stdin="not json")
    assert done.code == 1 and "not valid" in done.out


def test_a_batch_answers_every_line():
    certificate = porism("decide", "1+1=2", "--json").json["certificate"]
    rows = [{"id": 7, "certificate": certificate}, {"certificate": {**certificate, "statement": "1+1=3"}}, {}]
    done = porism("verify", "--batch", "-", stdin="\n".join(map(json.dumps, rows)))
    answers = [json.loads(line) for line in done.out.splitlines()]
    assert (done.code, answers[0]["id"]) == (0, 7)
    assert [(row["valid"], bool(row["lean"])) for row in answers] == [(True, True), (False, False), (False, False)]
