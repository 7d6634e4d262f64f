"""A verb that the data has no word for may only be passed over if the joins say all that it can mean."""

from factloom.extract.builtin.english import singular
from factloom.questions.builtin.items import Item, not_found
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.words.likeness import content_words
from factloom.questions.builtin.words.phrases import MEMBERSHIPS, PRIZES, ROUTE_ENDS


def check_verbs(parse: Parse) -> None:
    lexicon = parse.lexicon
    loose = [parse.items[at] for at in parse.places("VERB") if not _words_a_link(parse, at)]
    # To live or work somewhere is not to have been born there.
    guessed = [edge.relation for edge in parse.sketch.edges if not (edge.said or lexicon.is_nameless(edge.relation))]
    if guessed:
        loose += [item for item in parse.items if item.meaning == "stays"]
    if not all(MEMBERSHIPS.issuperset(content_words(relation.label)) for relation in guessed):
        loose += [item for item in parse.items if item.meaning == "works"]
    if not _has_gain(parse):
        loose += [item for item in parse.items if item.meaning == "gains"]
    loose += _lone_halves(parse)
    # In "ships that call at Oda", Oda must be a part of the call, and not the ship's home port.
    for match in parse.find_all("(?<= [THAT NAME CLASS NOT]) CLASS IN NOT? NAME"):
        link, end = parse.things[match.start()], parse.things[match.end() - 1]
        named = lexicon.is_name(parse.items[match.end() - 1].attribute, end.classes)
        if lexicon.links(link.classes) and end is not link and end.at < match.start() and not named:
            loose.append(parse.items[match.start()])
    loose += [parse.items[at] for at in parse.places("IN") if _goes_the_wrong_way(parse, at)]
    if loose:
        raise not_found(*loose)


def _lone_halves(parse: Parse) -> list[Item]:
    """Only beside its own verb, and no other, is "games" the games played: not in "won the most games"."""
    halves = [item for item in parse.items if item.half_of]
    paired = sorted(item.tag for item in halves) == ["ATTRIBUTE", "THAT"] and halves[0].half_of == halves[1].half_of
    return [] if paired and not any(item.tag == "VERB" or item.meaning == "gains" for item in parse.items) else halves


def _goes_the_wrong_way(parse: Parse, at: int) -> bool:
    """What follows "from" is no destination."""
    own = ROUTE_ENDS.get(parse.items[at].text.lower())
    words = {word for names in ROUTE_ENDS.values() if own and names != own for word in names}
    opposite = parse.lexicon.named_any(words)
    following = parse.things.get(at + 1)
    edges = (edge for edge in parse.sketch.edges if not edge.said and following in (None, edge.object))
    as_value = parse.tag(at + 1) == "NAME" and parse.items[at + 1].attribute in opposite
    return as_value or any(edge.relation in opposite for edge in edges)


def _has_gain(parse: Parse) -> bool:
    """As in "won the most gold", "won a prize" and "How much gold did Peru win?"."""
    amounts = (
        "THAT [MOST COMPARE THAN NUMBER COUNT TOTAL]+ (?<amount> ATTRIBUTE) | ^ [COUNT WHAT] (?<amount> ATTRIBUTE) BE"
    )
    attributes = (parse.item(match, "amount").attribute for match in parse.find_all(amounts))
    prize = any(item.of and singular(item.of.label.lower()) in PRIZES for item in parse.items)
    return prize or any(attribute and parse.lexicon.is_amount(attribute) for attribute in attributes)


def _words_a_link(parse: Parse, at: int) -> bool:
    """In "owners who keep a dog", the verb can only mean the link, as that has no name of its own."""
    if not parse.before(at, "[CLASS ROLE NAME THAT BE NOT] VERB* | [CLASS NAME VERB] IN | [CLASS NAME] .* [AND OR]"):
        return False  # It is no verb here, as in "retired teachers".
    if parse.tag(at + 1) and parse.items[at + 1].meaning == "implied":
        return True  # In "sail from Oda", the preposition says it all.
    references = [
        place for place, item in enumerate(parse.items) if item.attribute and parse.lexicon.refers(item.attribute)
    ]
    nouns = {place: parse.things[place] for place in sorted(parse.places("CLASS", "ROLE", "NAME") + references)}
    following = next((thing for place, thing in nouns.items() if place > at), None)
    if len(set(nouns.values())) < 2 or min(nouns) > at:
        return False
    light = parse.items[at].meaning == "light"
    return any(
        following in (None, edge.subject, edge.object)
        and not edge.said
        and parse.lexicon.is_nameless(edge.relation)
        and (light or edge.subject.said or not parse.lexicon.is_named_link(edge.subject.classes))
        for edge in parse.sketch.edges
    )
