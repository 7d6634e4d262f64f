from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest

from factloom.documents.reading import read_document
from factloom.errors import Error

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(words, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def archive(**parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as packed:
        for name, xml in parts.items():
            packed.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{xml}</w:{name}>")
    return file.getvalue()


BOX = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"


def test_headings_lists_and_tables():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading("Fleet", 0)
    document.add_heading("Ferries", 2)
    document.add_paragraph("Tern calls\tat ").add_run("Oda.").bold = True
    document.add_paragraph("Oda", "List Bullet")
    document.add_paragraph("Vik", "List Number")
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for (row, column), words in {(0, 0): "Ship", (0, 1): "Port", (1, 0): "Tern", (1, 1): "Oda", (2, 1): "Vik"}.items():
        table.cell(row, column).text = words
    document.save(file := BytesIO())
    assert read_document(file.getvalue(), "-").text == (
        "# Fleet\n\n# Ferries\n\nTern calls at Oda.\n\n- Oda\n- Vik\n\n| Ship | Port |\n| Tern | Oda |\n| Tern | Vik |"
    )


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (f"{run('At ')}<w:del>{run('Vik')}</w:del><w:ins>{run('Oda')}</w:ins>", "At Oda"),
        (f"<w:moveFrom>{run('Oda ')}</w:moveFrom>{run('Vik ')}<w:moveTo>{run('Oda')}</w:moveTo>", "Vik Oda"),
        (run("Tern") + run(" secret", "<w:vanish/>"), "Tern"),
        (run("900") + run("1", '<w:vertAlign w:val="superscript"/>'), "900¹"),
        (f"<w:r><w:instrText>PAGE</w:instrText></w:r><w:hyperlink>{run('Tern')}</w:hyperlink>", "Tern"),
        (f"{run('Tern')}<w:r><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></w:r>", "Tern\n\nBoxed"),
    ],
)
def test_only_what_a_reader_sees_is_text(content, text):
    assert read_document(archive(document=f"<w:body><w:p>{content}</w:p></w:body>"), "a.docx").text == text


def test_footnotes_follow_the_text():
    data = archive(document=f"<w:p>{run('Tern')}</w:p>", footnotes=f"<w:footnote><w:p>{run('Sold')}</w:p></w:footnote>")
    assert read_document(data, "a.docx").text == "Tern\n\nSold"


@pytest.mark.parametrize(("parts", "cause"), [({"other": ""}, "ZIP archive"), ({"document": "<w:p>"}, "damaged")])
def test_other_archives_are_refused(parts, cause):
    with pytest.raises(Error, match=cause):
        read_document(archive(**parts), "a.docx")


def test_a_zip_bomb_is_refused_unopened():
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as packed, packed.open("word/document.xml", "w") as part:
        for _ in range(201):
            part.write(bytes(2**20))
    with pytest.raises(Error, match="zip bomb"):
        read_document(file.getvalue(), "a.docx")


def test_a_small_zip_bomb_is_known_by_how_well_it_packs():
    with pytest.raises(Error, match="zip bomb"):
        read_document(archive(document="<w:p/>" * 10**6), "a.docx")


def test_a_run_of_line_breaks_is_read():
    data = archive(document=f"<w:p>{run('Tern')}<w:r>{'<w:br/>' * 50_000}</w:r>{run('Gull')}</w:p>")
    assert read_document(data, "a.docx").text == "Tern\n\nGull"
