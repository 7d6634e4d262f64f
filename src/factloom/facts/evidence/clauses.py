"""Where a sentence's clauses begin and end, as far as punctuation and small words show it."""

import re

from factloom.facts.evidence.text_index import Line, Span
from factloom.facts.evidence.tokens import FUNCTION_WORDS, stem, word_set

FARTHEST = 80
"""No clause is followed for more words than this, so that an endless sentence costs no more than a long one."""

AUXILIARIES = word_set("is are was were has have had does do did will can")
PRONOUNS = word_set(
    "it its he his him she her they their them itself himself herself er sie ihr ihre sein seine il elle ils elles "
    "él ella ele ela lui essa esso hij zij ze hun han hon он она оно они его её ее их 它 他 她 其 该 該 彼 同 "
    "그 그는 그녀는 그것은 그의 वह यह इसका इसकी इसके उसका उसकी هو هي وهو وهي"
)
CONTRASTS = word_set(
    "but although though whereas while whilst because aber sondern obwohl mais pero sino aunque mas porém però maar "
    "но а однако хотя लेकिन बल्कि لكن ولكن بل 但 而 却 卻 하지만 그러나"
)
RELATIVES = word_set("which who whose whom where when until till before after since despite so")
ANDS = word_set("and und et y e en og och и और")
_IRREGULAR_PASTS = word_set(
    "became began won lost took went came made wrote left led ran sold built bought held grew gave got met saw spent "
    "fell flew found sank sang kept rose taught"
)
_LINKING_ADVERBS = word_set("instead now currently today later then also still only thus therefore so")
_ECHOES = word_set("also too both same well likewise there respectively former latter")
_PAUSE = re.compile(r"[,，、،()（）\[\]—|]|\s[-–]+\s")
_STOP = re.compile(r"[;；؛|]")
JOINTS = word_set("and but while whereas")


def pauses(line: Line, at: int) -> bool:
    """Whether a comma, a bracket or a dash stands before this word."""
    return line.gaps[at] != " " and _PAUSE.search(line.gaps[at]) is not None


def turns(line: Line, at: int) -> bool:
    """Whether a statement of its own begins at this word."""
    word = line.words[at]
    if word in CONTRASTS or (word in ("yet", "men", "ma") and pauses(line, at)):
        return True
    return line.word(at - 1).endswith("지만") or _STOP.search(line.gaps[at]) is not None


def is_finite(line: Line, at: int) -> bool:
    """Whether the word looks like a verb that can carry a clause."""
    word = line.word(at)
    if not word or line.is_capitalised(at):
        return False
    if word in AUXILIARIES or word in _IRREGULAR_PASTS:
        return True
    return (
        word not in FUNCTION_WORDS and word.endswith(("s", "ed")) and not word.endswith(("ss", "us")) and len(word) > 3
    )


def after_name(line: Line, at: int) -> int:
    """The end of the run of capitalised words and numbers that begins here."""
    end = at
    while end < at + 8 and (line.is_capitalised(end) or line.word(end)[:1].isdigit()):
        if end > at and pauses(line, end):
            break
        end += 1
    return end


def clause_start(line: Line, at: int, over_commas: bool = False) -> int:
    for start in range(at, max(0, at - FARTHEST), -1):
        if turns(line, start):
            return start
        if not over_commas and (pauses(line, start) or (line.words[start] in ANDS and at - start <= 2)):
            return start
    return max(0, at - FARTHEST)


def statement_end(line: Line, at: int) -> int:
    limit = min(len(line.words), at + FARTHEST)
    return next((end for end in range(at, limit) if turns(line, end)), limit)


def clause_end(line: Line, at: int) -> int:
    """Where the clause that is running at this word ends. Lists and asides belong to it."""
    limit = statement_end(line, at)
    aside = at < limit and pauses(line, at)  # "does not, as a rule, call at Oda"
    depth = 0
    for end in range(at, limit):
        gap, word = line.gaps[end], line.words[end]
        opened = depth
        depth += gap.count("(") - gap.count(")")
        if depth < 0:
            return end
        if end == at or depth:
            continue
        if pauses(line, end) and not (opened and "," not in gap):
            if not aside and not _goes_on_listing(line, end, limit):
                return end
            aside = False
        elif word in ("which", "who"):
            continue  # With no comma before it, it narrows what is being spoken of.
        elif not aside and (word in RELATIVES or (word in ANDS and _opens_clause(line, end + 1, at))):
            return end
    return limit


def _goes_on_listing(line: Line, at: int, limit: int) -> bool:
    word = line.words[at]
    if word in RELATIVES or word in PRONOUNS or is_finite(line, at):
        return False
    if word in ANDS:
        return line.is_capitalised(at + 1) and not _opens_clause(line, at + 1, at)
    if "、" in line.gaps[at] or word in ("or", "nor", "including", "even", "not", "that", "dass", "что"):
        return True
    end = after_name(line, at)
    if end > at:
        return end >= limit or pauses(line, end) or not is_finite(line, end)
    rest = line.words[at:limit]
    return ("or" in rest or "nor" in rest) and AUXILIARIES.isdisjoint(rest)


def _opens_clause(line: Line, at: int, since: int) -> bool:
    word = line.word(at)
    if word.endswith("ed") and not {"be", "been"}.isdisjoint(line.words[since:at]):
        return False  # "said to be built in Oda and owned by Norline"
    if word.endswith("s") and line.word(at + 1) == "of":
        return False  # "shares and bonds of Norline"
    if word in _LINKING_ADVERBS or (word in PRONOUNS and word not in ("its", "his", "her", "their")):
        return True
    return is_finite(line, after_name(line, at + (word == "the")) if word != "the" else at + 2)


def are_apart(line: Line, earlier: Span, later: Span, predicate: frozenset[str]) -> bool:
    """Whether a clause about another name begins between the two, as in "Tern calls at Oda, and Gull calls at Vik"."""
    for at in range(max(earlier[1], 1), later[0] + 1):
        word = line.word(at)
        joined = word in JOINTS and at < later[0]
        if word == "where":
            return False  # All that follows is about the place.
        if not (joined or (word and ";" in line.gaps[at])):
            continue
        name = at + joined
        verb = after_name(line, name)
        if not line.is_capitalised(name) or line.words[name] in FUNCTION_WORDS or not is_finite(line, verb):
            continue
        if pauses(line, verb) or not _is_second_clause(line, at, verb, predicate):
            continue
        rest = line.words[name : statement_end(line, verb)]
        if PRONOUNS.isdisjoint(rest) and _ECHOES.isdisjoint(rest) and line.word(earlier[1] - 1) not in rest:
            return len(rest) > verb - name + 1 + (rest[-1] == "not")
    return False


def _is_second_clause(line: Line, joint: int, verb: int, predicate: frozenset[str]) -> bool:
    """After a bare "and", a name may only be the last of a list, so the verb has to show that it is not."""
    start = max(0, joint - FARTHEST)
    if line.words[joint] != "and" or (
        line.words[verb] in line.words[start:joint] and line.words[verb] not in AUXILIARIES
    ):
        return any(is_finite(line, at) for at in range(start, joint))
    first_verb = after_name(line, 0)
    if not is_finite(line, first_verb) or pauses(line, first_verb) or "that" in line.words[start:joint]:
        return False
    lone_comma = pauses(line, joint) and not any(pauses(line, at) for at in range(start + 1, joint))
    return lone_comma or line.words[verb] in AUXILIARIES or stem(line.words[verb]) in predicate
