import pytest
from row_samples import INVOICES, SPECIMENS, STAFF, rows_of

from factloom.documents.chunks import split_chunks
from factloom.extract.rows.choice import choose_row_extractor
from factloom.models.embedder import open_embedder
from factloom.settings import Settings
from factloom.tables.schema import parse_schema

SETTINGS = Settings(threads=1)
ADA = "Ada Voss is a senior analyst in the Finance department. She started on 4 May 2021. Her manager is Tom Reed."
PRIYA = "Priya Nair joined Engineering as a developer on 1 February 2023. She works remotely."


def extractor(schema):
    return choose_row_extractor(schema, open_embedder(SETTINGS), SETTINGS)


def values(schema, text):
    return [row.values for row, _ in rows_of(extractor, schema, text)]


def test_each_thing_gets_a_row_that_cites_its_own_sentences():
    (ada, ada_passage), (priya, priya_passage) = rows_of(extractor, STAFF, f"{ADA} {PRIYA}")
    assert ada.values == {
        "name": "Ada Voss",
        "job_title": "senior analyst",
        "department": "Finance",
        "manager": "Tom Reed",
        "start_date": "4 May 2021",
    }
    assert priya.values == {
        "name": "Priya Nair",
        "job_title": "developer",
        "department": "Engineering",
        "start_date": "1 February 2023",
        "works_remotely": "true",
    }
    assert (ada_passage, priya_passage) == (ADA, PRIYA)
    assert all(SETTINGS.min_confidence < row.confidence < 1 for row in (ada, priya))


CASES = {
    "numbers compete": (
        INVOICES,
        "Invoice A-77 was issued on 1 May 2024 by Kestrel Freight. The subtotal is 100.00, tax is 25.00 and the total "
        "amount is 125.00. It is due on 31 May 2024 and remains unpaid.",
        [
            {
                "number": "A-77",
                "supplier": "Kestrel Freight",
                "amt": "125.00",
                "due_date": "31 May 2024",
                "paid": "false",
            }
        ],
    ),
    "what is not said is left out": (
        INVOICES,
        "Norline sent us invoice 7731 for $4,300. Payment is due by 15 June 2025.",
        [{"number": "7731", "supplier": "Norline", "amt": "4,300", "due_date": "15 June 2025"}],
    ),
    "a form": (
        INVOICES,
        "Invoice number: A-1182\nSupplier: Oda Marine AS\nShip to: Quay 4\nDue date: 2024-05-01\nPaid: no",
        [{"number": "A-1182", "supplier": "Oda Marine AS", "due_date": "2024-05-01", "paid": "false"}],
    ),
    "a table": (
        INVOICES,
        "| Supplier | Number | Total amount | Paid |\n|---|---|---|---|\n"
        "| Acme Ltd | B-1 | 40.50 | yes |\n| n/a | B-2 | 12 | no |\n| | | 52.50 | |",
        [
            {"number": "B-1", "supplier": "Acme Ltd", "amt": "40.50", "paid": "true"},
            {"number": "B-2", "amt": "12", "paid": "false"},
        ],
    ),
    "a table of labels and values": (
        INVOICES,
        "| Invoice number | C-9 |\n|---|---|\n| Supplier | Fjord AS |\n| Paid | yes |",
        [{"number": "C-9", "supplier": "Fjord AS", "paid": "true"}],
    ),
    "a denial, and a surname that comes back": (
        STAFF,
        "Tom Reed is an account executive in Sales and does not work remotely.\n\n"
        "Lena Berg works in HR and is happy. Reed earns $58,000.",
        [
            {
                "name": "Tom Reed",
                "job_title": "account executive",
                "department": "Sales",
                "salary": "58,000",
                "works_remotely": "false",
            },
            {"name": "Lena Berg", "department": "Human Resources"},
        ],
    ),
    "a list of names": (
        STAFF,
        "Ada Voss and Tom Reed work in Engineering.",
        [{"name": "Ada Voss", "department": "Engineering"}, {"name": "Tom Reed", "department": "Engineering"}],
    ),
    "two clauses": (
        STAFF,
        "Ada Voss works in Finance, while Tom Reed works in Sales.",
        [{"name": "Ada Voss", "department": "Finance"}, {"name": "Tom Reed", "department": "Sales"}],
    ),
    "a name in a heading": (
        STAFF,
        "# Our team\n\n## Ada Voss\n\nJob title: Controller\n\nShe works from home.",
        [{"name": "Ada Voss", "job_title": "Controller", "works_remotely": "true"}],
    ),
    "a denied choice": (
        STAFF,
        "Jon Dahl no longer works in Sales. He is now in Engineering.",
        [{"name": "Jon Dahl", "department": "Engineering"}],
    ),
    "an enum's own yes and no": (
        SPECIMENS,
        "Specimen MZ-102 is a male from the forest, weighing 19 g. It is damaged.\n\n"
        "We found specimen K7 in open grassland. The specimen was undamaged.",
        [
            {"code": "MZ-102", "weight": "19", "sex": "male", "habitat": "forest", "damaged": "Yes"},
            {"code": "K7", "habitat": "grassland", "damaged": "No"},
        ],
    ),
    "letters that the reader has no token for": (
        STAFF,
        "Bjørn Ødegård is an employee in Sales. His manager is Łucja Šimek.",
        [{"name": "Bjørn Ødegård", "department": "Sales", "manager": "Łucja Šimek"}],
    ),
    "an address and a labelled code": (
        {"name": "customer", "fields": [{"name": "customer_id"}, {"name": "name"}, {"name": "email"}]},
        "Our customer Jane Doe, ID C002, can be reached at jane.doe@example.org.",
        [{"customer_id": "C002", "name": "Jane Doe", "email": "jane.doe@example.org"}],
    ),
    "a row without a name": (
        {
            "name": "meeting",
            "fields": [{"name": "chair"}, {"name": "starts", "type": "timestamp"}, {"name": "room"}],
        },
        "The meeting starts on 3 May 2024 at 14:30 in room B12.",
        [{"starts": "3 May 2024 at 14:30", "room": "B12"}],
    ),
    "nothing but choices": (
        {"name": "ticket", "fields": [{"name": "priority", "enum": ["low", "high"]}]},
        "This ticket has high priority.\n\nThanks for reading.\n\nThe paper jam is a low priority matter.",
        [{"priority": "high"}, {"priority": "low"}],
    ),
}


@pytest.mark.parametrize(("schema", "text", "expected"), CASES.values(), ids=CASES)
def test_rows(schema, text, expected):
    assert values(schema, text) == expected


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        (INVOICES, "The ferry Tern left Oda on 3 March 2024 with 412 passengers. Ada Voss was the captain."),
        (INVOICES, "Please send all invoices to the finance office. We pay within 30 days."),
        (STAFF, "Norline is a company that sells engineering tools. It was founded on 3 May 1990."),
        (STAFF, "Napoleon Bonaparte was born in Ajaccio on 15 August 1769. He became emperor of France."),
        (STAFF, "Mia Holm might move to Finance next year."),
        (SPECIMENS, "Ada Voss is a senior analyst in the Finance department. She weighs 60 kg."),
    ],
)
def test_a_text_about_something_else_gives_no_rows(schema, text):
    assert values(schema, text) == []


def test_a_table_keeps_its_header_from_chunk_to_chunk():
    first = "| Number | Supplier |\n|---|---|\n" + "".join(f"| A-{n} | Acme Ltd |\n" for n in range(300))
    second = "| Supplier | Number |\n|---|---|\n" + "".join(f"| Fjord AS | B-{n} |\n" for n in range(300))
    assert values(INVOICES, f"{first}\n{second}") == [
        {"number": f"{letter}-{n}", "supplier": supplier}
        for letter, supplier in (("A", "Acme Ltd"), ("B", "Fjord AS"))
        for n in range(300)
    ]


def test_another_language_is_refused():
    staff = extractor(parse_schema(STAFF))
    assert "only English" in staff.refusal("Ada Voss ist seit Mai in der Abteilung für Finanzen und wird bezahlt.")
    assert staff.refusal(ADA) is None


@pytest.mark.parametrize(
    ("change", "same"),
    [({"version": 7}, True), ({"indexes": ["manager"]}, True), ({"fields": STAFF["fields"][:2]}, False)],
)
def test_a_job_is_done_again_only_when_the_fields_change(change, same):
    chunk = split_chunks(ADA, 2000)[0]
    one, other = (extractor(parse_schema(schema)).prepare(chunk, ()).key for schema in (STAFF, STAFF | change))
    assert (one == other) is same
