import pytest

from porism.base.errors import BadInput
from porism.base.text import MEGABYTE, clean, decode, digest, is_chinese, read_text

CHINESE = "证明：对任意正整数 $n$，$n^3-n$ 能被 6 整除。\n"
WESTERN = "Montrer l’inégalité de Hölder – “x² × y ± 1” à côté.\n"


@pytest.mark.parametrize("text", [CHINESE, WESTERN])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_unicode_files_read_like_clean_ones(text, encoding, line_end):
    assert clean(text.replace("\n", line_end).encode(encoding), "f") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CHINESE, "gbk"), ("求证 x≥0", "gbk"), ("x≥0", "gbk"), (WESTERN, "cp1252"), ("Prove that x² > 0.", "cp1252")],
)
def test_legacy_encodings_are_read_rightly(text, encoding):
    assert clean(text.encode(encoding), "f") == text


@pytest.mark.parametrize(
    "data",
    [
        "x²×y".encode("cp1252"),
        "Prove that x ≥ 0".encode("mac-roman"),
        "Докажите, что число чётно".encode("cp1251"),
        "證明：對任意正整數，此數能被六整除。".encode("big5"),
        "x ≥ 0 ".encode() + "é".encode("cp1252"),
    ],
)
def test_a_doubtful_encoding_is_refused_by_name(data):
    with pytest.raises(BadInput, match=r"Windows-1252.*UTF-8"):
        decode(data, "f")


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"%PDF-1.7", b"\0" * 64, bytes(range(256))])
def test_binary_files_are_refused(data):
    with pytest.raises(BadInput, match=r"not (plain )?text"):
        decode(data, "f")


def test_a_file_is_written_back_in_its_own_encoding():
    data = "a\r\n证\r\n".encode("utf-16")
    decoded = decode(data, "f")
    assert decoded.encode(decoded.text) == data


def test_missing_and_oversized_files_are_named(tmp_path):
    with pytest.raises(BadInput, match=r"nothing\.md does not exist"):
        read_text(tmp_path / "nothing.md")
    (tmp_path / "big.md").write_bytes(b"a" * (MEGABYTE + 1))
    with pytest.raises(BadInput, match="larger than 1 MB"):
        read_text(tmp_path / "big.md")


def test_line_ends_are_no_edit():
    assert digest("a\r\nb\r\n") == digest("a\nb") != digest("a b")


def test_language_is_told_from_the_prose():
    assert is_chinese(CHINESE)
    assert not is_chinese("Prove the remainder theorem of Sunzi (孙子) for all moduli.")
