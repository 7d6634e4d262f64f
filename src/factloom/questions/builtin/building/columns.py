"""A measure as the columns that show it, and as the value that is added up, compared or sorted by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from factloom.plans.plan import Column, Expression, Ref, call
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.reading.conditions import as_number
from factloom.questions.builtin.sketch import Measure, Sketch

Samples = Callable[[Attribute], Sequence[object]]

_HEADINGS = {"avg": "average", "sum": "total", "min": "lowest", "max": "highest", "count_distinct": "number of"}


@dataclass(frozen=True)
class Columns:
    sketch: Sketch
    lexicon: Lexicon
    samples: Samples
    alone: bool
    """The plan has one thing, so that each match is another one of them."""

    def showing(self, output: Measure) -> list[Column]:
        """An entity shows itself. A row is shown by its name, or else its key, or else whole."""
        lexicon, id = self.lexicon, max(output.thing.classes, default="")
        label = output.attribute.label if output.attribute else lexicon.vocabulary.classes[id].label if id else "thing"
        if output.aggregate:
            return [
                Column(f"{_HEADINGS[output.aggregate]} {label}" if output.attribute else "count", self.value(output))
            ]
        if output.attribute or not lexicon.vocabulary.tables:
            return [Column(output.period or label, output.ref)]
        shown = lexicon.names_of(id) or lexicon.key_of(id) or (lexicon.attributes_of(id) if output.thing.said else [])
        if not shown:
            raise Unreadable(why="I could not tell what the question asks for.")
        return [Column(attribute.label, Ref(output.thing.var, attribute.id)) for attribute in shown]

    def value(self, measure: Measure) -> Expression:
        attribute, lexicon = measure.attribute, self.lexicon
        if measure.counts:
            return call("count") if self.alone and not attribute else call("count_distinct", measure.ref)
        if attribute is None:
            return self.showing(measure)[0].value if lexicon.vocabulary.tables else Ref(measure.thing.var, "label")
        if measure.aggregate == "sum" and (lexicon.is_time(attribute) or lexicon.refers(attribute)):
            raise Unreadable(why=f"The values of {attribute.label} are not amounts.")
        number = as_number(measure.ref, attribute, self.samples(attribute))
        # Texts can be sorted, but none is the highest.
        if number is None and (measure.adds or (attribute.kind == "text" and measure not in self.sketch.order)):
            raise Unreadable(why=f"The values of {attribute.label} are not numbers.")
        return call(measure.aggregate, number or measure.ref) if measure.aggregate else number or measure.ref
