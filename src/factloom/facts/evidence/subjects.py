"""Which name is the subject of a sentence, as far as the order of its words shows it."""

from factloom.facts.evidence.clauses import AUXILIARIES, PRONOUNS, after_name, is_finite, pauses
from factloom.facts.evidence.text_index import Line, Span, TextIndex
from factloom.facts.evidence.tokens import FUNCTION_WORDS, word_set

DEFINITE = word_set("the this these der die das le la les el het det den dette denne")
_ADVERBS = word_set("later today now then meanwhile but and")


def is_subject(line: Line, place: Span) -> bool:
    """Whether the name comes before the verb: "The ferry Tern is", "In 1990, Tern was", "Tern (built in Oda) is"."""
    if place[0] <= 0:
        return True
    start = after_opening(line)
    start = 0 if start > place[0] and not any("," in gap for gap in line.gaps[place[1] : start + 1]) else start
    if not start <= place[0] <= start + 10:
        return False
    aside = any("(" in gap for gap in line.gaps[start + 1 : place[0] + 1])
    verbs = (line.words[at] in AUXILIARIES or line.words[at] in PRONOUNS for at in range(start, place[0]))
    named = after_name(line, start)
    return not aside and not any(verbs) and not (start < named < place[0] and is_finite(line, named))


def named_subject(index: TextIndex, line: Line) -> Span | None:
    """The name that the sentence opens with, after any phrase such as "In 1990,"."""
    start = after_opening(line)
    if line.word(start) in DEFINITE:
        # "The tug Gull" names its subject too.
        for at in range(start + 1, start + 4):
            if line.is_capitalised(at):
                end = after_name(line, at)
                return (at, end) if is_finite(line, end) or pauses(line, end) or at > start + 1 else None
            if line.word(at) in FUNCTION_WORDS or (at > start + 1 and is_finite(line, at)):
                break
        return None
    word, end = line.word(start), after_name(line, start)
    if not line.is_capitalised(start) or word in FUNCTION_WORDS or word in PRONOUNS:
        return None
    return None if end == 1 and _is_common_word(index, line) else (start, end)


def _is_common_word(index: TextIndex, line: Line) -> bool:
    """Whether the first word has a capital only because it is first."""
    word, second = line.words[0], line.word(1)
    plural_subject = word.endswith("s") and line.word(2) in PRONOUNS and not is_finite(line, 1)
    return second in PRONOUNS or plural_subject or word in index.lower_case_words


def after_opening(line: Line) -> int:
    """Where the sentence proper begins, after an opening such as "In 1990," or "Built in Oda,"."""
    word = line.word(0)
    adverbial = (
        word in FUNCTION_WORDS or word.endswith(("ly", "ed", "ing")) or word in ("born", "built", "known", "prior")
    )
    if word in PRONOUNS or word in DEFINITE or not adverbial:
        return 0
    limit = min(len(line.words), 24)
    for at in range(1, limit):
        opens = line.words[at] in PRONOUNS or line.words[at] in DEFINITE
        after_adverb = at == 1 and (word in _ADVERBS or word.endswith("ly"))
        parted = "," in line.gaps[at] or line.words[at - 1].isdigit() or after_adverb
        if parted and (opens or (line.is_capitalised(at) and is_finite(line, after_name(line, at)))):
            return at
    return 0 if is_finite(line, 1) or word in FUNCTION_WORDS else limit
