"""Whether the joined things account for the question's verbs."""

from collections.abc import Iterator

import regex

from factloom.questions.builtin.items import Item
from factloom.questions.builtin.parse import Parse


def loose_verbs(parse: Parse) -> Iterator[Item]:
    yield from (item for at, item in enumerate(parse.items) if item.tag == "v" and not _words_a_link(parse, at))
    # In "ships that call at Oda", Oda must be a part of the call, and not the ship's home port.
    for match in regex.finditer("(?<=[rVCn])Cpn?V", parse.tags):
        link, end = parse.things[match.start()], parse.about(match.end() - 1).thing
        attribute = parse.items[match.end() - 1].attribute
        named = any(attribute in parse.lexicon.names_of(id) for id in end.classes)
        if parse.lexicon.links(link.classes) and end is not link and end.at < match.start() and not named:
            yield parse.items[match.start()]


def _words_a_link(parse: Parse, at: int) -> bool:
    """In "owners who keep a dog", the verb can only mean the link, as that has no name of its own."""
    if not parse.follows("[COVrbn]v*|[CVv]p|[CV].*[&|]", at):
        return False  # It is no verb here, as in "retired teachers".
    if any(item.meaning == "implied" for item in parse.items[at + 1 : at + 2]):
        return True  # In "sail from Oda", the preposition says it all.
    nouns = {place: thing for place, thing in sorted(parse.things.items()) if parse.tags[place] in "COV"}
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
