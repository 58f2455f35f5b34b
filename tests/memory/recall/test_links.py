import pytest

from tests.support.notes import write_notes


@pytest.mark.parametrize("name", ["Banach", "analysis/banach.md", "Contraction principle", "[[Banach#Proof|it]]"])
def test_backlinks_come_by_name_path_alias_and_markdown_link(root, index, name):
    sources = {"A": "[[banach#Proof]]", "B": "![[Analysis/Banach]]", "C": "[[contraction principle]]"}
    sources["Algebra/D"] = "[it](../Analysis/Banach.md)"
    write_notes(root, {f"{path}.md": text for path, text in sources.items()} | {"E.md": "%% [[Banach]] %%"})
    found = index.links(name)
    assert (found.exists, found.total, found.backlinks) == (True, 4, {"Analysis/Banach": sorted(sources)})
    assert found.aliases == ["Contraction principle"]


def test_outgoing_links_say_where_they_lead(root, index):
    episode = ".deepseek/memory/episodes/2025-01-01-talk.md"
    text = "[[Sums#Gauss|sum]]\n![[plot.png]] [[Nowhere]] [[2025-01-01-talk]]"
    write_notes(root, {"A.md": text, "img/plot.png": b"\x89PNG", episode: "Talk."})
    outgoing = index.links("A").to_json()["outgoing"]
    assert [link["path"] for link in outgoing] == ["Sums.md", "img/plot.png", None, episode]
    assert outgoing[0] == {
        "target": "Sums",
        "path": "Sums.md",
        "heading": "Gauss",
        "label": "sum",
        "embed": False,
        "line": 1,
    }
    missing = index.links("nowhere")
    assert (missing.exists, missing.backlinks) == (False, {"nowhere": ["A"]})


def test_brackets_in_formulas_and_code_are_no_links(index):
    found = index.links()
    assert (found.backlinks, found.total) == ({"Analysis/Cauchy sequence": ["Analysis/Banach"]}, 1)


def test_of_two_notes_with_one_name_the_nearer_is_meant(root, index):
    write_notes(root, {"Algebra/Intro.md": "", "Analysis/Deep/Intro.md": "", "Cafe\u0301.md": ""})
    resolve = index.resolver().resolve
    assert resolve("Intro", "Analysis/Deep/X.md") == resolve("deep/intro") == "Analysis/Deep/Intro.md"
    assert resolve("Intro", "Sums.md") == "Algebra/Intro.md"
    assert resolve("Caf\u00e9") is not None and resolve("Other/Intro") is None


def test_notes_lists_titles_and_stamps_that_follow_the_text(root, index):
    before = {note.path: note for note in index.notes()}
    assert (before["Analysis/Banach.md"].tags, before["概率/贝叶斯.md"].title) == (("analysis/metric",), "贝叶斯公式")
    (root / "Geometry.md").touch()
    write_notes(root, {"Sums.md": "New."})
    assert [note.path for note in index.notes() if note != before[note.path]] == ["Sums.md"]
