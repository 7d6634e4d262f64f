import pytest

from factloom.documents.reading import read_document
from factloom.errors import Error


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<h2>The <i>fleet</i></h2><p>Tern\n  calls&nbsp;at <a href=x>Oda</a>.<p>Gull",
            "# The fleet\n\nTern calls at Oda.\n\nGull",
        ),
        ("<title>Fleet</title><p>Tern", "# Fleet\n\nTern"),
        ("Ports:<ul><li>Oda<ol><li><p>North quay</ol><li>Vik</ul>End", "Ports:\n\n- Oda\n- North quay\n- Vik\n\nEnd"),
        ("<p>Tern calls<br>at Oda<br>Gull waits", "Tern calls at Oda\n\nGull waits"),
        ("<pre>a = 1\n  <b>```</b></pre>", "````\na = 1\n  ```\n````"),
        ("<p># of ships", "\\# of ships"),
        ("<p>10<sup>6</sup> t<sup><a href=#n>[3]</a></sup>, <del>not</del>", "10⁶ t,"),
        (
            "<nav>Home</nav><style>p{}</style>Te<!-- x -->rn<script>go()</script> sails<footer>Legal</footer>",
            "Tern sails",
        ),
        ("<p hidden>a<p style='display: none'>b<div role=navigation>c</div><div class='x toc'>d</div>Tern", "Tern"),
        ("<div>Buy now</div><main><header>By Ann</header><p>Tern</main>", "By Ann\n\nTern"),
        ("<header><h1>Fleet</h1></header><form><p>Tern</form>", "# Fleet\n\nTern"),
        (
            "<table><caption>Calls</caption><tr><th>Ship<th>Port<th>Day<tr><td rowspan=2>Tern<td>Oda<br>Vik<td>1|2"
            "<tr><td colspan=2>None</table>",
            "Calls\n\n| Ship | Port | Day |\n| Tern | Oda; Vik | 1\\|2 |\n| Tern | None |",
        ),
        ("<table><tr><td><h1>Fleet</h1><p>Tern<td>Gull</table>", "# Fleet\n\nTern\n\nGull"),
    ],
)
def test_structure_becomes_markdown(html, text):
    assert read_document(html.encode(), "a.html").text == text


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("<meta charset=iso-8859-2>", "iso-8859-2", "Łódź"),
        ("<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>", "koi8-r", "Порт"),
        ("<meta charset='ISO-8859-1'>", "cp1252", "“Sète”"),
        ("<?xml version='1.0' encoding='iso-8859-7'?>", "iso-8859-7", "Λιμάνι"),
        ("<meta charset=iso-8859-1>", "utf-8-sig", "Sète"),
        ("<meta charset=utf-8>", "utf-16", "Sète"),
        ("<meta charset=unheard-of>", "utf-8", "Sète"),
        ("", "utf-8", "Sète"),
    ],
)
def test_charsets(declaration, encoding, text):
    assert read_document(f"{declaration}<p>{text}".encode(encoding), "a.htm").text == text


def test_merged_cells_cannot_multiply_a_page():
    html = "<table><tr>" + f"<td rowspan=9999>{'x' * 900}" * 10 + "<tr><td>a" * 9999
    with pytest.raises(Error, match="Merged cells"):
        read_document(html.encode(), "a.html")
