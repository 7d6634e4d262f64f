import pytest

from factloom import Error
from factloom.decoding import any_text, unicode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["São João,Ação\n", "a\tb\x1b[0m"])
def test_unicode_is_never_guessed_at(text, encoding):
    assert unicode_text(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_code_page_is_refused_and_not_taken_for_utf_16():
    with pytest.raises(Error, match="Line 2 is not UTF-8"):
        unicode_text("Tern\ncalls at Tromsø.\n".encode("cp1252"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("1,Café Tern,900", "cp1252"),
        ("A travessia não é longa, e o capitão João já conhece as condições.", "cp1252"),
        ("Trajekt provozuje společnost Norline. Kapitánem je Jiří Dvořák.", "cp1250"),
        ("A komp először a déli kikötőből indul, és egyszerűen visszatér.", "cp1250"),
        ("Gemi İstanbul'dan Eskişehir'e gidiyor, kaptanı Ayşe Yağız.", "cp1254"),
        ("Паром заходит в порт каждый день.", "cp1251"),
    ],
)
def test_a_sentence_tells_a_documents_code_page(text, encoding):
    assert any_text(text.encode(encoding)) == text


def test_a_damaged_byte_does_not_turn_utf_8_into_a_code_page():
    with pytest.raises(Error, match="Line 6 is not UTF-8"):
        any_text("Tern calls at Tromsø.\n".encode() * 5 + b"Caf\xe9")


def test_utf_8_is_read_whatever_unknown_encoding_is_declared():
    assert any_text("Tromsø".encode(), "no-such-thing") == "Tromsø"
