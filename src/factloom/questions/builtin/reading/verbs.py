"""A verb that the data has no word for may only be passed over if the joins say all that it can mean."""

from factloom.questions.builtin.items import not_found
from factloom.questions.builtin.reading.parse import Parse


def check_verbs(parse: Parse) -> None:
    lexicon = parse.lexicon
    loose = [parse.items[at] for at in parse.places("VERB") if not _words_a_link(parse, at)]
    # To live or work somewhere is not to have been born there.
    if any(not edge.said and not lexicon.is_nameless(edge.relation) for edge in parse.sketch.edges):
        loose += [item for item in parse.items if item.meaning == "stays"]
    # In "ships that call at Oda", Oda must be a part of the call, and not the ship's home port.
    for match in parse.find_all("(?<= [THAT NAME CLASS NOT]) CLASS IN NOT? NAME"):
        link, end = parse.things[match.start()], parse.things[match.end() - 1]
        named = lexicon.is_name(parse.items[match.end() - 1].attribute, end.classes)
        if lexicon.links(link.classes) and end is not link and end.at < match.start() and not named:
            loose.append(parse.items[match.start()])
    if loose:
        raise not_found(*loose)


def _words_a_link(parse: Parse, at: int) -> bool:
    """In "owners who keep a dog", the verb can only mean the link, as that has no name of its own."""
    if not parse.before(at, "[CLASS ROLE NAME THAT BE NOT] VERB* | [CLASS NAME VERB] IN | [CLASS NAME] .* [AND OR]"):
        return False  # It is no verb here, as in "retired teachers".
    if parse.tag(at + 1) and parse.items[at + 1].meaning == "implied":
        return True  # In "sail from Oda", the preposition says it all.
    nouns = {place: parse.things[place] for place in parse.places("CLASS", "ROLE", "NAME")}
    following = next((thing for place, thing in nouns.items() if place > at), None)
    if len(set(nouns.values())) < 2 or min(nouns) > at:
        return False
    return any(
        following in (None, edge.subject, edge.object)
        and not edge.said
        and parse.lexicon.is_nameless(edge.relation)
        and (edge.subject.said or not parse.lexicon.is_named_link(edge.subject.classes))
        for edge in parse.sketch.edges
    )
