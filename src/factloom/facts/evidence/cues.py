"""The words that negate or hedge a statement."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from factloom.facts.evidence.tokens import cleaned, words_of

Reach = Literal["phrase", "clause", "statement", "around", "condition", "verdict"]
"""What a cue covers:

phrase: the next few words ("without Oda").
clause: the rest of its clause ("does not call at Oda").
statement: all that follows, over commas and "and" ("denied that ...").
around: its clause, on both sides, as in languages that put the verb last.
condition: all that follows, and the clause before ("if").
verdict: what stands before it ("... is false").
"""


@dataclass(frozen=True, slots=True)
class Cue:
    negates: bool
    reach: Reach
    foreign: bool = False
    """English texts use the word too, so it counts only in a sentence that is not English."""


_BE = "is|are|was|were|be|been|being"
_SAID = "said|thought|believed|reported|claimed|supposed|expected|assumed|presumed|understood|suspected"
_WISH = (
    "plan|plans|planned|planning|intend|intends|intended|intending|hope|hopes|hoped|hoping|want|wants|wanted|wish|"
    "wishes|wished|aim|aims|aimed|aiming|expect|expects|propose|proposes|proposed|proposal|seek|seeks|sought|seeking|"
    "try|tries|tried|trying|attempt|attempts|attempted|promise|promises|promised|offered|threatens|threatened|"
    "seem|seems|seemed|appear|appears|claim|claims|claimed|purports|purported|scheduled|slated|likely|ought"
)
_CLAIM = (
    "claim|claims|claimed|claiming|allege|alleges|allegation|allegations|believe|believes|believed|belief|think|thinks|"
    "thought|suspect|suspects|suspected|assume|assumes|assumed|suggest|suggests|suggested|speculate|speculates|"
    "speculated|speculation|hope|hopes|hoped|fear|fears|feared|doubt|doubts|doubted|doubtful|possible|possibility|"
    "likely|probable|unclear|uncertain|expected|expects|predicts|predicted|proposed|proposes|seems|appears|idea"
)
_DEAL = "acquisition|takeover|merger|purchase|sale|deal|bid|move|transfer|appointment|route"
_FALSE = "false|untrue|incorrect|wrong|myth|hoax|lie|impossible"

# Phrases are parted by commas, and each | gives alternatives for one word. The longest phrase at a place wins.
_PHRASES: dict[Cue | None, str] = {
    Cue(True, "phrase"): """without, unrelated, except, excluding, unlike, instead of, rather|other than, with no,
        ohne, sauf, zonder, без, кроме""",
    Cue(True, "clause"): """not, never, no, neither, nor, none, nobody, nothing, nowhere, cannot, no longer|more, n't,
        don't|doesn't|didn't|isn't|aren't|wasn't|weren't|hasn't|haven't|hadn't|won't|wouldn't|can't|couldn't,
        shouldn't|mustn't|needn't|ain't,
        fail|fails|failed|failing|refuse|refuses|refused|refusing|declined|declines|unable to,
        cease|ceases|ceased|yet|used to, deny|denies|denied|denying, stopped|ceased|quit, lacks|lacked,
        banned|barred|prevented|prohibited from, wrongly|falsely|mistakenly|erroneously|incorrectly,
        weder, jamais, aucun|aucune, nunca, jamás, tampoco, ningún|ninguna|ninguno, não, nenhum|nenhuma,
        nessun|nessuno|nessuna, neanche, не, нет, ни, никогда,
        لا|لم|لن|ليس|ليست|ولا|ولم|ولن|وليس|وليست,
        不, 没, 沒, 未, 并非, 並非, 无法, 無法, 否认, 否認""",
    Cue(True, "statement"): f"""{_FALSE} that, not true|correct, not the case, no evidence|proof|sign|indication|record,
        deny|denies|denied|denying|denial|refuted|disputed|disputes|disproved that, bestreitet|bestritt, dementiert,
        niega|negó|negou|nega, dément|démenti, отрицает|отрицал|отрицала, неправда, نفى|نفت""",
    Cue(True, "around"): """nicht, kein|keine|keinen|keinem|keiner|keines, niemals, niet, geen, nooit,
        ikke, ikkje, inte, aldri|aldrig, hverken|varken, नहीं, मत,
        ない, ません, なかった, せず, ではなく, おらず, 안, 못, 않, 없, 아니""",
    Cue(True, "verdict"): f"""{_BE}|proved {_FALSE}|denied|cancelled|canceled|scrapped|refuted|disproved|retracted,
        turned out {_FALSE}, turned out to be {_FALSE}, failed, this|which was|is {_FALSE}|denied|disputed,
        this|which was later denied|retracted|disproved,
        {_BE} a myth|hoax|lie, {_BE} called off, fell through, never happened|materialised|materialized,
        not happen|materialise|materialize, not go ahead, never went ahead, not take place, never took place""",
    Cue(True, "clause", foreign=True): "non, ne, pas, ni, nem, né, sin, sem, senza, sans, ingen|inga|inget",
    Cue(True, "around", foreign=True): "nie, ej",
    Cue(False, "clause"): f"""may, might, could, would, should, perhaps, maybe, possibly, probably, presumably,
        apparently, supposedly, allegedly, reportedly, reputedly, purportedly, seemingly, potentially, unlikely,
        alleged, rumoured|rumored, unconfirmed, {_WISH} to, {_SAID} to, plans|planning|plan on|for,
        {_BE} set|about|due|poised|meant to, {_BE} considering, considers|considered buying|calling|acquiring|moving,
        proposed|planned|possible|potential {_DEAL}, believe|believes|think|thinks|suspect|suspects, almost|nearly,
        in talks, accused|suspected of, most|very|will likely, {_BE} likely,
        peut-être, pourrait|pourraient, prétendument, probablement, prévoit|envisage, aurait|auraient|serait,
        quizá|quizás, tal vez, podría|podrían, supuestamente|presuntamente|posiblemente|probablemente, planea,
        talvez, poderia|poderá, supostamente|alegadamente|provavelmente|possivelmente, planeja|pretende,
        forse, potrebbe|potrebbero, presumibilmente|probabilmente, возможно|вероятно|якобы|предположительно,
        может|могут|планирует|планируют|собирается, по слухам, ربما, يقال, يزعم, تخطط|يخطط, من المحتمل,
        可能, 也许, 也許, 或许, 或許, 计划, 計劃, 打算, 预计, 預計""",
    Cue(False, "statement"): f"""{_CLAIM} that, it is|was {_SAID}, whether, rumour|rumours|rumor|rumors, suppose,
        supposing, imagine, hypothetically, according to legend, legend has it,
        据说, 據說, 据传, 據傳, 传闻, 傳聞, 据称""",
    Cue(False, "around"): """vielleicht, möglicherweise, angeblich, vermutlich, wahrscheinlich, könnte|könnten,
        misschien, mogelijk, waarschijnlijk, naar verluidt, kanskje|kanske|måske, muligens|möjligen|muligvis, angivelig,
        angiveligt, planlegger|planerar|planlægger, शायद, कथित, संभवतः, सकता|सकती|सकते,
        かもしれ, らしい, だろう, でしょう, 予定, 噂, 可能性, 아마|아마도, 예정, 수도 있다|있습니다, 모른다""",
    Cue(False, "around", foreign=True): "soll|sollen, plant, zou|zouden",
    Cue(False, "condition"): """if, unless, provided|providing|assuming that, in the event that, on condition,
        had|were, unconfirmed report|reports,
        wenn, sofern, indien, hvis, dersom, если, अगर, यदि, إذا, لو, 如果, 假如, もし, 만약|만일""",
    Cue(False, "condition", foreign=True): "si",
    Cue(False, "verdict"): f"""{_BE}|remains|remain unconfirmed|unproven|unclear|uncertain|doubtful|disputed|unlikely,
        {_BE} planned|proposed|rumoured|rumored|alleged, {_BE} a|only|just rumour|rumor""",
    None: f"""nothing but|less|short, not only|just|merely|least|until|surprisingly|unlike,
        not far|long, not for profit,
        no doubt|wonder|matter,
        no|not fewer|less|later|earlier|more than, none other than, no stranger, if not, as|even if, if any|anything,
        would later|eventually|become|also|remain|continue, would go on, {_BE} used to,
        {_BE} due to the|a|an|its|his|her|their,
        not to mention, nicht nur, niet alleen, ikke bare|kun, inte bara, non seulement|solo|soltanto, pas seulement,
        no solo|sólo, não só|apenas, sin embargo, не только, не менее|более, न केवल, ليس فقط, لا يزال|تزال|سيما,
        不仅, 不僅, 不但, 不少, 不同, 不久, 不过, 不過, 不断, 不斷, 不锈,
        不列, 不動, 不动, 未来, 未來, 少ない, だけではなく,
        ならない, なりません, 뿐만 아니, もしくは""",
}
# How a Korean verb can begin, and the cue that it then is.
_KOREAN_STEMS = {
    **{start: start for start in ("않", "없", "예정")},
    **dict.fromkeys(("아니", "아닌", "아닙"), "아니"),
    **dict.fromkeys(("못하", "못했", "못한"), "못"),
}


def _expand(phrases: str) -> list[tuple[str, ...]]:
    choices = (product(*(word.split("|") for word in phrase.split())) for phrase in phrases.split(","))
    return [tuple(words_of(cleaned(" ".join(choice)))) for phrase in choices for choice in phrase]


CUES = {phrase: cue for cue, phrases in _PHRASES.items() for phrase in _expand(phrases)}
"""None marks a phrase that holds a cue's word and is no cue."""
LONGEST = max(map(len, CUES))
_WEAK_STARTS = frozenset(
    [*_BE.split("|"), "it", "this", "which", "later", "in", "on", "with", "as", "will", "most", "very", "other", "a"]
)
INVERTING = frozenset({"had", "were"})
"""Cues only as a sentence's first word."""
_FIRST_STRONG_WORDS = (
    next((word for word in phrase if word not in _WEAK_STARTS), phrase[0]) for phrase, cue in CUES.items() if cue
)
TRIGGERS = frozenset(_FIRST_STRONG_WORDS) - INVERTING
"""A sentence with none of these words has no other cue."""
STARTS = frozenset(phrase[0] for phrase in CUES)


def cue_form(word: str) -> str:
    """A Korean negative verb without its ending; any other word as it is."""
    if word < "가":
        return word
    return next((cue for start, cue in _KOREAN_STEMS.items() if word.startswith(start)), word)
