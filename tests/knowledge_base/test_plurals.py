import pytest
from helpers import NS, TURTLE, state

import factloom

ONTOLOGY = f"""{TURTLE}
:Person a owl:Class . :Category a owl:Class .
:expertIn a owl:ObjectProperty ; rdfs:range :Category .
:knows a owl:ObjectProperty ; rdfs:range :Person .
"""
DATA = f"""{TURTLE}
:c1 a :Category ; rdfs:label "Capacitor" . :c2 a :Category ; rdfs:label "Car Battery" .
:p1 a :Person ; rdfs:label "Ann Edward" .
"""


@pytest.mark.parametrize("data_first", [True, False])
def test_a_plural_is_the_declared_individual_while_that_is_declared(tmp_path, data_first):
    (tmp_path / "skills.ttl").write_text(ONTOLOGY)
    (data := tmp_path / "data.ttl").write_text(DATA)
    with factloom.open(tmp_path / "kb", search_embeddings=False) as kb:
        kb.add_ontology(tmp_path / "skills.ttl")
        if data_first:
            kb.add(data)
        state(kb, "memo", "Ada expertIn Capacitors", "Ada expertIn Car_Batteries", "Ada knows Ann_Edwards")
        kb.add(data)
        declared = {fact.object.iri for fact in kb.facts(source="memo") if fact.object.iri.startswith(NS)}
        assert declared == {NS + "c1", NS + "c2"}
        kb.remove(str(data))
        assert {fact.object.label for fact in kb.facts()} == {"Capacitors", "Car Batteries", "Ann Edwards"}
