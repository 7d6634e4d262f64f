from helpers import NS, said


def test_the_stock_sdk_in_all_its_forms(site):
    site.put("ontology", ships=site.ontology)
    site.load_fleet()
    found = site.program("sdk.py")

    assert (found["type"], found["selection"], found["diagnosis"]) == ("json", ["ship"], found["descriptor"])
    assert found["descriptor"]["format"]["options"] == {"root_path": "$.ships"}
    assert {"source_field": "ID", "target_field": "id"} in found["descriptor"]["mappings"]
    assert (found["library"], found["vectors"], found["near"]) == (["A large one"], [384, 384], "Auk")
    assert found["socket"] == found["rest"] == {"data": {"ship": [{"name": "Great Skua"}]}}
    names = [answer["data"]["ship"][0]["name"] for answer in found["together"]]
    assert names == ["Arctic Tern", "Puffin", "Great Skua", "Auk"]

    assert (found["batches"], found["classes"]) == ([2, 2, 1], [NS + "Port", NS + "Ship"])
    assert found["ask"] == {"query-type": "ask", "ask-result": True}
    assert found["construct"]["query-type"] == "construct"
    assert found["construct"]["triples"][0]["o"] == {
        "t": "l",
        "v": "1",
        "dt": "http://www.w3.org/2001/XMLSchema#integer",
    }
    assert found["triples"] == ["7", "An old tug"]

    assert "unknown type 'itn'" in found["bad schema"]
    assert found["bad query"].startswith("RequestError: This is not a valid SPARQL query")
    assert "This token is not known here" in found["bad token"]

    site.jobs("texts")
    assert said(site.open("texts").facts()) == ["Skua | callsAt | Vik", "Tern | callsAt | Odå"]
    assert site.rows("n", "large", "texts") == [(n,) for n in range(3500)]
