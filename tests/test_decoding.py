import pytest

from factloom import Error
from factloom.decoding import unicode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["São João,Ação\n", "a\tb\x1b[0m"])
def test_unicode_is_never_guessed_at(text, encoding):
    assert unicode_text(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_code_page_is_refused_and_not_taken_for_utf_16():
    with pytest.raises(Error, match="Line 2 is not UTF-8"):
        unicode_text("Tern\ncalls at Tromsø.\n".encode("cp1252"))
