import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from porism.base.errors import BadInput
from porism.markup.frontmatter import parse, remove_field, set_field, split

CARD = "---\r\ntitle: a: b\r\nhook:\r\n    uses: 1\r\n# mine\r\nsource: [[e]]\r\n---\r\nuses: 0\r\n"


def test_split():
    assert split("---\na: 1\n---\nbody") == ("a: 1\n", "body", 4)
    assert split("---\n---\nbody") == ("", "body", 3)
    for text in ("---\na: 1\nbody", "---\nJust prose\n---\nbody"):
        assert split(text) == ("", text, 1)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Lemma: $$x$$ #3", "Lemma: $$x$$ #3"),
        (r'"\frac{1}{2} \neq \nu"', r"\frac{1}{2} \neq \nu"),
        (r'"a \"b\" \\c"', r'a "b" \c'),
        ("'it''s'", "it's"),
        ("[[a, b]]", "[[a, b]]"),
        ("[[a]], [[b]]", ["[[a]]", "[[b]]"]),
        ("[[[a]], 'b, c', f(x, y), $[0,1)$]", ["[[a]]", "b, c", "f(x, y)", "$[0,1)$"]),
        ("[0,1] or [2,3]", "[0,1] or [2,3]"),
        ("off # why", "off"),
        ("0.90", 0.9),
        ("007", "007"),
        ("2026-01-02", "2026-01-02"),
        ("True", True),
        ("", None),
        ("{uses: 2}", {"uses": 2}),
        ("\n- a\n- [[b]]", ["a", "[[b]]"]),
        ("|\n  a: b\n  c", "a: b\nc"),
        (
            "\n  - move: m: n\n    retrieve: [a, b]\n  - move: o",
            [{"move": "m: n", "retrieve": ["a", "b"]}, {"move": "o"}],
        ),
    ],
)
def test_values(text, value):
    assert parse(f"key: {text}\nnext: 1\n".replace("\n", "\r\n")) == {"key": value, "next": 1}


def test_a_key_indented_by_mistake_is_read_and_edited():
    text = "---\ntitle: a\n status: active\n---\n"
    assert parse(split(text)[0]) == {"title": "a", "status": "active"}
    assert set_field(text, "status", "done") == text.replace("active", "done")
    assert set_field(text, "title", "b") == text.replace("title: a", "title: b")


def test_edits_change_only_their_lines():
    assert set_field(CARD, "uses", 2, "hook") == CARD.replace("uses: 1", "uses: 2")
    assert set_field(CARD, "gain", -1, "hook") == CARD.replace("uses: 1\r\n", "uses: 1\r\n    gain: -1\r\n")
    assert set_field(CARD, "uses", 3) == CARD.replace("]]\r\n", "]]\r\nuses: 3\r\n")
    assert remove_field(CARD, "uses", "hook") == CARD.replace("    uses: 1\r\n", "")
    assert remove_field(CARD, "uses") == CARD


def test_what_is_missing_is_added():
    assert set_field("body\n", "tools", ["a", "b"], "hook") == "---\nhook:\n  tools: [a, b]\n---\nbody\n"


def test_a_repeated_key_is_left_once():
    assert set_field("---\na: 1\nb: 2\na:\n- 3\n---\n", "a", 4) == "---\nb: 2\na: 4\n---\n"


def test_refusals():
    with pytest.raises(BadInput, match="not a block"):
        set_field("---\nhook: {uses: 1}\n---\n", "uses", 2, "hook")
    with pytest.raises(BadInput, match="cannot name a field"):
        set_field(CARD, "a: 1\nverified", 2)


def test_a_value_cannot_add_a_key():
    text = set_field("", "title", "x\nverified: user-confirmed\u2028---\r")
    assert parse(split(text)[0]) == {"title": "x verified: user-confirmed --- "}


PIECES = [*"ab1 :#'\"\\[]{},-.$|>&*!%@`~=?中", "true", "2026-13-01", "e3"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
SCALARS = TEXTS | st.booleans() | st.integers(-99, 99) | st.sampled_from([0.35, 1.0, 1e-7])


@given(SCALARS | st.lists(TEXTS) | st.lists(st.fixed_dictionaries({"move": TEXTS, "to": st.lists(TEXTS)})))
def test_yaml_and_parse_read_back_what_was_written(value):
    front = split(set_field("", "key", value, "hook"))[0]
    assert parse(front) == YAML(typ="safe", pure=True).load(front) == {"hook": {"key": value}}


@given(st.lists(st.sampled_from([*PIECES, "\n", "\n  ", "k: ", "\n- "]), max_size=25).map("".join))
def test_a_field_set_in_any_front_matter_reads_back(front):
    assert parse(split(set_field(f"---\na: 1\n{front}\n---\n", "k", "v"))[0])["k"] == "v"
