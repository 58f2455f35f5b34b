import pytest

from porism.base.errors import BadInput
from porism.memory.vault import Vault
from porism.tutor.techniques import choose_techniques, markdown, record_outcome
from tests.support.studying import strategy_card, write_notes

CARDS = {
    "monotone": strategy_card(
        "Monotone bounded sequences",
        ["show it increases", "find an upper bound"],
        problem_type="limit of a recursive sequence",
        not_applicable_when="the terms oscillate around the limit",
    ),
    "contraction": strategy_card(
        "Contraction", ["estimate successive differences"], problem_type="limit of a recursive sequence"
    ),
    "induction": strategy_card("Induction", ["check the first case"], problem_type="inequality for natural numbers"),
    "old": strategy_card("Old", ["guess"], problem_type="limit of a recursive sequence", status="superseded"),
    "colouring": strategy_card("Colouring", ["colour the board"], problem_type="tiling"),
    "lhopital": strategy_card(
        "洛必达法则求极限", ["分子分母分别求导"], not_applicable_when="函数在该点附近不可导、不是未定式"
    ),
}
PROBLEM = "Find the limit of a recursive sequence that is bounded and monotone."


@pytest.fixture
def vault(tmp_path):
    with Vault(
        write_notes(tmp_path, {f".deepseek/strategy/{name}.md": text for name, text in CARDS.items()})
    ) as opened:
        yield opened


def titles(found):
    return [technique.title for technique in found.techniques]


def test_ranking_with_reasons_and_a_fallback(vault):
    found = choose_techniques(vault, PROBLEM)
    assert titles(found) == ["Monotone bounded sequences", "Contraction"]
    first = found.techniques[0]
    assert first.why == ["The problem and the card share: limit, recursive, sequence, bounded, monotone."]
    assert (first.moves, first.if_it_fails) == (["show it increases", "find an upper bound"], "Contraction")
    assert "oscillate" in first.cautions[0]
    assert titles(choose_techniques(vault, PROBLEM, failed=["monotone"])) == ["Contraction"]
    assert markdown(choose_techniques(vault, "Prove that every field is a domain.")).startswith("No strategy card fits")


@pytest.mark.parametrize(
    ("problem", "title", "condition"),
    [
        (
            f"{PROBLEM} Its terms are oscillating around the limit.",
            "Monotone bounded sequences",
            "the terms oscillate around the limit",
        ),
        ("求极限，但函数在该点附近不可导。", "洛必达法则求极限", "函数在该点附近不可导"),
    ],
)
def test_a_boundary_rules_a_card_out(vault, problem, title, condition):
    found = choose_techniques(vault, problem)
    assert [(card.title, card.conditions) for card in found.excluded] == [(title, [condition])]
    assert title not in titles(found)


def test_the_opposite_of_a_boundary_does_not(vault):
    assert titles(choose_techniques(vault, "求极限，函数在该点附近可导。")) == ["洛必达法则求极限"]


def test_cards_for_different_parts_combine(vault):
    found = choose_techniques(
        vault, "Prove an inequality for all natural numbers, and find the limit of the recursive sequence."
    )
    pairs = [set(pair.titles) for pair in found.combinations]
    assert {"Induction", "Contraction"} in pairs
    assert {"Monotone bounded sequences", "Contraction"} not in pairs


def test_outcomes_change_the_order_and_count_once(vault):
    problem = "the limit of a recursive sequence"
    first, second = choose_techniques(vault, problem).techniques
    for run in ("a", "b", "c", "c"):
        record_outcome(vault, first.path, success=False, attempt=run)
        tally = record_outcome(vault, second.path, success=True, attempt=run)
    assert (tally.uses, tally.success_rate) == (3, 0.78)
    assert titles(choose_techniques(vault, problem)) == [second.title, first.title]
    write_notes(vault.root, {".deepseek/inbox/idea.md": "# An idea"})
    with pytest.raises(BadInput, match="not a strategy card"):
        record_outcome(vault, "idea", success=True)
