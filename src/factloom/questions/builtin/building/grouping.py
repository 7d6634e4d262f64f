"""What a question's figures are for: each company, each type, or everything at once."""

from factloom.questions.builtin.building.tree import Tree
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.sketch import Measure, Sketch

UNCLEAR_COUNT = "I could not tell what is counted, and for what."


def group_keys(sketch: Sketch, lexicon: Lexicon) -> list[Measure]:
    """What "each" names, and what is shown beside a figure."""
    figures = sketch.figures()
    counted = {figure.thing for figure in figures}
    if not counted and sketch.groups and not sketch.best:
        raise Unreadable(why='I could not tell what is wanted for "each".')
    if len(counted) > 1 and any(figure.adds for figure in figures):
        raise Unreadable(why="I cannot add up one thing while counting another. Ask for one at a time.")
    keys = list(sketch.groups)
    for output in sketch.shown() if counted else ():
        if not output.aggregate and all(output.subject != key.subject for key in keys):
            # "The names of the companies and their number of ships" keeps two companies of one name apart.
            whole = output.thing.said and output.thing not in counted and not (sketch.groups or sketch.by_value)
            keys.append(Measure(output.thing) if whole else output)
    extremes = all(figure.aggregate in ("min", "max") for figure in figures)
    if keys and extremes and not (sketch.groups or sketch.distinct) and {key.thing for key in keys} <= counted:
        raise Unreadable(why='I could not tell whether that is wanted once, or "for each".')  # "type and highest age"
    for figure in (measure for measure in sketch.tested() if measure.aggregate):
        keys = keys or _holder(sketch, figure, lexicon)
        if not keys or any(key.subject == (figure.thing, None) for key in keys):
            raise Unreadable(why=UNCLEAR_COUNT)
        if len({key.thing for key in keys}) > 1 and not sketch.groups and figure not in sketch.order:
            raise Unreadable(why=UNCLEAR_COUNT)
    return keys


def _holder(sketch: Sketch, figure: Measure, lexicon: Lexicon) -> list[Measure]:
    """The company in "the company with the most ships", if there is such a thing."""
    before = [thing for thing in sketch.things if thing.at < figure.at and thing is not figure.thing]
    holders = [thing for thing in before if not lexicon.links(thing.classes)]
    return [Measure(max(holders, key=lambda thing: thing.at))] if holders else []


def check_groups(sketch: Sketch, keys: list[Measure], tree: Tree, lexicon: Lexicon) -> None:
    """Groups that nobody would want show that the question was misread."""
    counted = {figure.thing for figure in sketch.figures()}
    of_things = bool(keys) and all(group.attribute is None for group in sketch.groups or keys)
    for key in keys[len(sketch.groups) :]:
        # "the tonnage and the average age"
        by_amount = key.attribute and lexicon.is_amount(key.attribute) and not (of_things or sketch.tested())
        # "for each company, the ship's name and the number of ships"
        splits = key.thing in counted or (of_things and not tree.is_one(tree.span([key.thing])))
        if by_amount or (splits and sketch.groups):
            raise Unreadable(why=UNCLEAR_COUNT)
    compared = [measure.thing for measure in sketch.tested() if measure.counts]
    if of_things and compared and keys[0].thing not in compared and tree.is_one(tree.span(compared)):
        raise Unreadable(why=f"{UNCLEAR_COUNT} Each would have just one.")  # "the ship with the most home ports"
