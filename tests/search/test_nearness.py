import pytest

VALUES = [
    "CHESTNUT ST", "CHESTNUT HILL RD", "WALNUT ST", "MAIN STREET", "12 OAK ST", "21 OAK ST", "120 OAK ST",
    "7 W 44TH ST", "Block B", "Acme KX-200 kettle", "Acme KX-300 kettle", "Harbour Pilots Association",
    "Café Zoë", "Henry II", "Henry III",
    "C", "C++", "C#", "c", "+", "physician", "北京市朝阳区", "上海市浦东新区", "Невский проспект", "Тверская улица",
    "ถนนสุขุมวิท", "ถนนสีลม", "कमल नगर", "कोमल नगर", "شارع النيل", "서울특별시",
]  # fmt: skip


@pytest.fixture(params=[True, False], ids=["with embeddings", "by spelling alone"])
def find(request, open_kb, load):
    kb = open_kb(ontology=False, search_embeddings=request.param)
    load(kb, VALUES)
    return lambda text: [match.text for match in kb.find(text)]


def test_the_nearest_value_is_first(find):
    expected = {
        "Chestnut Street": "CHESTNUT ST",
        "chesnut street": "CHESTNUT ST",
        "main st.": "MAIN STREET",
        "12 Oak Street": "12 OAK ST",
        "Oak St 21": "21 OAK ST",
        "7 West 44 Street": "7 W 44TH ST",
        "seven west 44th": "7 W 44TH ST",
        "Henry the Second": "Henry II",
        "kx300": "Acme KX-300 kettle",
        "kettle, acme KX 200": "Acme KX-200 kettle",
        "harbor pilots assn": "Harbour Pilots Association",
        "cafe zoe": "Café Zoë",
        "King Henry III": "Henry III",
        "１２ ｏａｋ ｓｔ": "12 OAK ST",
        "朝阳区": "北京市朝阳区",
        "невский пр": "Невский проспект",
        "สุขุมวิท": "ถนนสุขุมวิท",
        "कोमल": "कोमल नगर",
        "النيل": "شارع النيل",
        "서울": "서울특별시",
    }
    assert {text: find(text)[:1] for text in expected} == {text: [value] for text, value in expected.items()}


def test_an_exact_match_is_first(find):
    assert [find(value)[0] for value in VALUES] == VALUES


def test_nothing_is_found_when_nothing_is_near(find):
    far = [
        "zzzzqq",
        "quantum chromodynamics",
        "spaghetti",
        "banana",
        "",
        " ",
        "?!",
        "99887",
        "แมว",
        "猫",
        "кошка",
        "\ud800",
    ]
    assert {text: find(text) for text in far} == {text: [] for text in far}


def test_another_number_is_another_thing(find):
    assert find("12 Oak St") == ["12 OAK ST"]
    assert find("13 Oak St") == find("Henry IV") == []
    assert set(find("Oak St")) >= {"12 OAK ST", "21 OAK ST", "120 OAK ST"}


def test_a_long_text_is_searched_by_its_start(find):
    assert find("physician " * 100_000) == ["physician"]


def test_meaning_finds_what_spelling_cannot(kb, load):
    load(kb, VALUES)
    assert [match.text for match in kb.find("doctor")] == ["physician"]
