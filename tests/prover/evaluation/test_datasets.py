import csv
import io
import json

import pytest

from porism.base.errors import BadInput
from porism.prover.evaluation.datasets import Item, read_items, sample
from porism.prover.evaluation.intervals import mean, rate

BENCH = [
    {"Problem ID": "A", "Problem": 'Is "ré", $x;y$\neven?', "Solution": "Yes.", "Grading guidelines": "(Partial)"},
    {"Problem ID": "B", "Problem": "Find $n$.", "Solution": "It is 2.", "Grading guidelines": ""},
]


def table(delimiter):
    text = io.StringIO()
    writer = csv.DictWriter(text, BENCH[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(BENCH)
    return text.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        table(",").encode("utf-8-sig"),
        f"sep=;\nMy copy\n\n{table(';')};;;\n".encode("cp1252"),
        table("\t").encode("utf-16"),
        json.dumps(BENCH, indent=2).encode(),
        "\r\n\r\n".join(map(json.dumps, BENCH)).encode(),
    ],
    ids=["excel", "european", "unicode-text", "json", "json-lines"],
)
def test_a_data_set_is_known_by_its_fields_however_it_was_saved(tmp_path, data):
    (tmp_path / "data.txt").write_bytes(data)
    assert read_items(tmp_path / "data.txt") == [
        Item("proofbench", "A", 'Is "ré", $x;y$\neven?', "Yes.", rubric="(Partial)"),
        Item("proofbench", "B", "Find $n$.", "It is 2."),
    ]


def test_only_falsified_statements_to_prove_are_taken(tmp_path):
    row = {"original_problem": "True.", "is_adversarial": True, "question_type": "proof"}
    changes = [{"problem": "a"}, {"problem": "b", "is_adversarial": False}, {"problem": "c", "question_type": "answer"}]
    (tmp_path / "b.json").write_text(json.dumps([row | change for change in changes]))
    assert read_items(tmp_path / "b.json") == [Item("brokenmath", "1", "a")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ('// mine\n{"problem": "a"}', "not valid JSON .* line 1"),
        ('{"question": "a"}', "no rows"),
        ('{"problem": "a", "proof": "b", "label": "correct"}\n{"problem": "a", "pro', "line 2"),
        ('{"problem": "a", "proof": "b", "label": "maybe"}', "Row 1 .* 'maybe'"),
        ('[{"problem": "a", "proof": null, "label": "correct"}]', 'no "proof"'),
        ('problem,proof,label\na,"cut off', "damaged"),
        ("problem,proof,label\na,b,c,correct", "more cells"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "data").write_text(text)
    with pytest.raises(BadInput, match=message):
        read_items(tmp_path / "data")


def test_a_sample_depends_only_on_the_seed_and_grows_with_the_limit():
    items = [Item(kind, str(n), f"Problem {n}") for kind in ("opc", "brokenmath") for n in range(40)]
    chosen = sample(items, 3, 1)
    assert [item.kind for item in chosen] == ["opc", "brokenmath"] * 3
    assert chosen == sample(items[::-1] * 2, 5, 1)[:6] != sample(items, 3, 2)
    assert len(sample(items * 2, None, 1)) == 80


@pytest.mark.parametrize(
    ("count", "total", "low", "high"), [(0, 10, 0, 0.2775), (5, 10, 0.2366, 0.7634), (81, 263, 0.2553, 0.3662)]
)
def test_wilson_intervals(count, total, low, high):
    estimate = rate(count, total)
    assert (round(estimate.low, 4), round(estimate.high, 4)) == (low, high)


def test_a_mean_gets_an_interval_only_from_enough_items():
    estimate = mean([1, 3] * 50)
    assert (estimate.value, round(estimate.low, 1), round(estimate.high, 1)) == (2, 1.8, 2.2)
    assert (mean([1, 3]).low, mean([]).value, rate(0, 0).value) == (None, None, None)
