import pytest

from porism.base.errors import Conflict
from porism.memory.tools import Turn, vault_tools
from tests.support.memory import PROOF, RECORDS, call, card, new_vault, read, snapshot

NOTE = "---\ntags: [a]\n---\nA compact set.\n\n$$\nx = 1\n\ny = 2\n$$\n"


@pytest.fixture
def vault(tmp_path):
    files = {"Compact.md": NOTE, ".obsidian/keys.md": "secret", ".git/config.md": "secret", "../outside.md": "secret"}
    with new_vault(tmp_path / "vault", files, fact="auto") as vault:
        (vault.root / "out.md").symlink_to(tmp_path / "outside.md")
        (vault.root / "settings").symlink_to(vault.root / ".obsidian")
        yield vault


def test_tools_stay_among_the_notes(vault, tmp_path):
    tools, before = vault_tools(vault), snapshot(tmp_path)
    hidden = ["../outside.md", str(tmp_path / "outside.md"), "out.md", "out", ".obsidian/keys.md", ".OBSIDIAN/keys.md"]
    hidden += [".git\\config.md", "settings/keys.md", ".deepseek/cache/x.md", "a\0b", "x" * 400]
    for path in hidden:
        assert call(tools, "note_read", path=path).startswith("Error"), path
        assert call(tools, "note_list", folder=path).startswith("Error"), path
    for path in [
        *hidden,
        "agents",
        ".deepseek/capture-policy.md",
        f"{RECORDS}/new.md",
        "a:b",
        "nul",
        "",
        "Compact.md/x",
    ]:
        assert call(tools, "note_create", path=path, content="x").startswith("Error"), path
        assert call(tools, "note_edit", path=path, new="x").startswith("Error"), path
    assert call(tools, "note_list", folder="settings").startswith("Error")
    assert snapshot(tmp_path) == before


def test_note_create_never_replaces(vault):
    tools = vault_tools(vault)
    assert call(tools, "note_create", path="新\\v1.2", content="x") == {"path": "新/v1.2.md", "operation": "create"}
    assert "exists already" in call(tools, "note_create", path="compact", content="x")
    assert "1 MB" in call(tools, "note_create", path="big", content="x" * 1_048_577)
    assert (read(vault, "新/v1.2.md"), read(vault, "Compact.md")) == ("x", NOTE)
    assert call(tools, "note_list", folder="新") == {"names": ["v1.2.md"], "total": 1}


def test_a_note_is_edited_only_with_consent_and_marked(vault):
    tools = vault_tools(vault)
    assert call(tools, "note_edit", path="Compact", old="y = 2", new="y = 3")["status"] == "proposed"
    call(tools, "note_edit", path="Compact", old="y = 2", new="y = 4")
    assert read(vault, "Compact.md") == NOTE
    first, second = sorted(vault.proposals(), key=lambda proposal: proposal.what)
    vault.accept(first.id)
    assert read(vault, "Compact.md") == NOTE.replace("y = 2", "y = 3").replace("$$\nx", "<!-- AI 补全 -->\n$$\nx")
    with pytest.raises(Conflict):
        vault.accept(second.id)


@pytest.mark.parametrize(
    "extra",
    [
        {"verified": "user-confirmed"},
        {"hook": {"uses": 9}},
        {"source": "[[x]]"},
        {"content": "\frac"},
        {"content": "$\theta$"},
        {"revises": "Compact.md"},
    ],
)
def test_the_model_cannot_write_what_is_not_its_own(vault, extra):
    assert call(vault_tools(vault), "memory_record", title="A fact", **extra).startswith("Error")
    assert vault.cards() == []


def test_a_turn_allows_two_recalls_and_three_reads(vault):
    turn = Turn()
    tools = vault_tools(vault, turn)
    for _ in range(2):
        turn.begin()
        recalls = [call(tools, "note_recall", query="compact", maxResults=1) for _ in range(3)]
        reads = [call(tools, "note_read", path="Compact") for _ in range(4)]
        assert recalls[1]["matches"][0]["path"] == "Compact.md" and reads[2]["text"] == NOTE
        assert "limit is reached" in recalls[2] and "limit is reached" in reads[3]


def test_reading_a_card_counts_as_use_and_carries_the_users_objection(tmp_path):
    vault = new_vault(tmp_path, {f"{RECORDS}/a.md": card("The exam is in June", needs_review="true")})
    for _ in range(2):
        assert "marked this card wrong" in call(vault_tools(vault), "note_read", path="[[a]]")["warning"]
    vault.audit()
    assert vault.card("a").uses == 1


def test_a_model_cannot_call_its_own_proof_proved_unasked(vault):
    tools = vault_tools(vault)
    call(tools, "note_create", path="Goldbach", content=PROOF)
    assert call(tools, "memory_theorem", name="Goldbach", status="open", note="Goldbach")["status"] == "written"
    assert call(tools, "memory_theorem", name="Goldbach", status="proved")["status"] == "proposed"
    assert vault.theorems()[0].status == "open"
