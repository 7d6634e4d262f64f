import pytest

from factloom.facts.evidence.source_text import SourceText


def doubt(text, subject="Tern", object="Oda", predicate="calls at", quote=None):
    return SourceText(text).support([subject], [object], quote, predicate=predicate).doubt


NEGATED = """
Tern does not call at Oda.
Tern doesn’t call at Oda.
Tern does NOT call at Oda.
Tern never calls at Oda.
Tern no longer calls at Oda.
Tern calls at Oda no longer.
Tern calls at neither Vik nor Oda.
Neither Tern nor Gull calls at Oda.
Tern calls at Vik but not at Oda.
Tern calls at Vik, not Oda.
Gull, not Tern, calls at Oda.
Gull calls at Oda, but Tern does not.
Tern does not call at Vik, Sund or Oda.
Tern does not call at Vik, Sund, and Oda.
Tern does not call at the islands, the fjords or Oda.
Tern does not, as a rule, call at Oda.
Tern does not call at Vik (a small port) or Oda.
Tern does not call at Oda, although Oda is near.
Oda is not served by Tern.
Norline denied that Tern, its oldest ferry, calls at Oda.
It is false that Tern calls at Oda.
It is not true that Tern calls at Vik and Oda.
That Tern calls at Oda is false.
There is no evidence that Tern calls at Oda.
Tern's call at Oda was cancelled.
Tern's call at Oda did not take place.
Tern and Oda are not connected.
Tern sails without calling at Oda.
Tern calls at every port except Oda.
Tern calls at Vik instead of Oda.
Unlike Tern, Gull calls at Oda.
Tern failed to call at Oda.
Tern stopped calling at Oda.
Tern used to call at Oda.
Tern has yet to call at Oda.
Tern Does Not Call At Oda
Tern has nothing to do with Oda.
Tern does not call at the port which is named Oda.
Tern does not serve the quays and docks of Oda.
Reports that Tern calls at Oda, a small port, turned out to be false.
Tern called at Oda, but this was later denied.
Tern läuft Oda nicht an.
Tern hält in Vik, aber nicht in Oda.
Tern ne dessert pas Oda.
Tern n'a pas visité Oda.
Tern no hace escala en Oda.
Tern não para em Oda.
Tern non ferma a Oda.
Tern doet Oda niet aan.
Tern anløper ikke Oda.
Tern angör inte Oda.
Tern не заходит в Oda.
Tern不停靠Oda。
TernはOdaに寄港しない。
TernはOdaに寄港しません。
Tern은 Oda에 기항하지 않는다.
Tern Oda में नहीं रुकता है।
لا تتوقف Tern في Oda.
"""
HEDGED = """
Tern may call at Oda.
Tern might, in summer, call at Oda.
Tern could call at Oda.
Tern plans to call at Oda.
Tern plans to leave Vik and call at Oda.
Tern is rumoured to call at Oda.
Tern is said to be built in Vik and based at Oda.
Tern is expected to call at Oda.
Tern allegedly calls at Oda.
Allegedly, Tern calls at Oda.
Tern calls at Oda, reportedly.
If Tern calls at Oda, we will board.
If the ice melts, Tern calls at Oda.
Tern calls at Oda if the ice melts.
Tern calls at Oda, unless it snows.
It is unclear whether Tern calls at Oda.
Some claim that Tern calls at Oda.
Had Tern called at Oda, we would know.
Tern almost called at Oda.
Tern's proposed route to Oda drew fire.
Some believe Tern calls at Oda.
Tern calls at Oda, according to unconfirmed reports.
Tern läuft angeblich Oda an.
Tern pourrait desservir Oda.
Tern quizás llegue a Oda.
Tern, возможно, заходит в Oda.
Tern可能停靠Oda。
TernはOdaに寄港するかもしれない。
Tern은 Oda에 기항할 예정이다.
"""
ASSERTED = """
Tern calls at Oda but not at Vik.
Tern calls at Oda, not Vik.
Tern calls at Oda and not at Vik.
Tern calls not at Vik but at Oda.
Tern, not Gull, calls at Oda.
Tern not only calls at Oda but also at Vik.
Tern, which is not new, calls at Oda.
Tern (not a tug) calls at Oda.
Although it is not new, Tern calls at Oda.
Tern is not new and calls at Oda.
Tern has no cabins and calls at Oda.
Tern, a ferry with no cabins, calls at Oda.
Gull does not call at Vik; Tern calls at Oda.
Gull does not call at Oda, but Tern calls at Oda.
Gull may be sold, and Tern calls at Oda.
Tern calls at Oda and may be sold.
Tern calls at Oda, which has no hotel.
Tern calls at Oda and does not carry cars.
Tern calls at Oda without a pilot.
Unlike Gull, Tern calls at Oda.
Tern did not call at Oda until 1990.
In May Tern calls at Oda.
May 2020 saw Tern call at Oda.
From 5 may 2020 Tern calls at Oda.
Tern, ferry No. 5, calls at Oda.
No. 5 ferry Tern calls at Oda.
Tern calls no fewer than five times at Oda.
Tern, once called Never Again, calls at Oda.
Tern runs non-stop to Oda.
Tern is a not-for-profit ferry to Oda.
Tern is used to carry cars to Oda.
Tern stopped at Oda.
Tern would later call at Oda.
Tern carries plant and sans serif signs to Oda.
Tern is late due to ice at Oda.
Tern calls at Oda and will stay there if it snows.
Tern called at Oda after the races were cancelled.
Tern had called at almost every quay in Oda.
Tern hält in Oda, aber nicht in Vik.
Tern hält nicht nur in Oda.
O Tern faz escala no porto de Oda.
Tern不仅停靠Oda。
Tern停靠Oda，但不停靠Vik。
TernはOdaに寄港するが、Vikには寄港しない。
"""


@pytest.mark.parametrize("text", NEGATED.strip().splitlines())
def test_negated(text):
    assert "negates" in doubt(text)


@pytest.mark.parametrize("text", HEDGED.strip().splitlines())
def test_hedged(text):
    assert "hedges" in doubt(text)


@pytest.mark.parametrize("text", ASSERTED.strip().splitlines())
def test_asserted(text):
    assert doubt(text) is None


@pytest.mark.parametrize(
    "text", ["Does Tern call at Oda?", "Why Is Tern At Oda?", "¿Llega Tern a Oda?", "Tern停靠Oda吗？"]
)
def test_a_question(text):
    assert doubt(text) == "the sentence is a question"


@pytest.mark.parametrize(
    ("text", "subject", "object", "predicate"),
    [
        ("Never Again calls at Oda.", "Never Again", "Oda", "calls at"),
        ("Anna wrote Who Goes There?", "Anna", "Who Goes There?", "author"),
        ("Tern plans to call at Oda.", "Tern", "Oda", "plannedPort"),
        ("Tern used to call at Oda.", "Tern", "Oda", "former port"),
        ("Norline's ferry Tern does not call at Oda.", "Tern", "Norline", "operated by"),
    ],
)
def test_words_of_the_fact_itself_are_no_cues(text, subject, object, predicate):
    assert doubt(text, subject, object, predicate) is None


def test_a_quote_cannot_leave_the_cue_out():
    found = doubt("It is false that Tern calls at Oda.", quote="Tern calls at Oda")
    assert found == 'the sentence negates it ("false that")'
