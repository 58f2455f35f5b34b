import pytest

from porism.base.errors import BadInput
from porism.base.paths import config_dir
from porism.llm.prompts import load_prompts, render


@pytest.fixture
def load(tmp_path):
    (tmp_path / "main.md").write_text('<% include "rules" %>\n<# why #>\n$x^{{2}}$ {% << name >>\n')
    (tmp_path / "rules.md").write_text("Be exact.\n")

    def load_with(name=None, data=b""):
        if name:
            (config_dir() / "prompts" / "solve").mkdir(parents=True)
            (config_dir() / "prompts" / "solve" / name).write_bytes(data)
        return load_prompts(tmp_path, "solve")

    return load_with


def test_latex_and_values_stay_text(load):
    assert render(load(), "main", name="<< 1 + 1 >> & <b>") == "Be exact.\n$x^{{2}}$ {% << 1 + 1 >> & <b>"


@pytest.mark.parametrize(("name", "encoding"), [("rules.md", "utf-8-sig"), ("Rules.MD.txt", "utf-16")])
def test_an_override_is_read_as_people_save_it(load, name, encoding):
    assert render(load(name, "要严谨。\r\n".encode(encoding)), "main", name="").startswith("要严谨。\n$x")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("rule.md", "x", "Did you mean 'rules.md'"),
        ("rules.md", " \n", "is blank"),
        ("rules.md", "\nIf $a << b$.", "line 2"),
        ("rules.md", "<< missing >>", "'missing' is undefined"),
        ("rules.md", "<< name.__class__.__mro__ >>", "unsafe"),
        ("rules.md", '<% include "main" %>', "cannot be filled in"),
        ("rules.md", "<< name + 1 >>", "cannot be filled in"),
    ],
)
def test_a_bad_override_is_named(load, name, text, words):
    with pytest.raises(BadInput, match=words):
        render(load(name, text.encode()), "main", name="")
