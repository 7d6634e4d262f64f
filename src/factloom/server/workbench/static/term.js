// What the ontology says of one class or property, and how much of it the graph has.

import { call } from "./api.js";
import { h } from "./dom.js";
import { entityLink, load, localName, number, pagedTable, percent, tag, termLink } from "./parts.js";
import { link } from "./routes.js";

const MOST_EXAMPLES = 30;
const TRAITS = {
  functional: "one value at most",
  inverse_functional: "identifies its subject",
  transitive: "transitive",
  deprecated: "deprecated",
};

export function term(one, terms) {
  const named = (iri) => (terms.get(iri) ? termLink(terms.get(iri)) : tag(localName(iri)));
  // Every group of a domain or range must be met, by any one of its classes.
  const required = (groups) =>
    joined(
      groups.map((group) => joined(group.map(named), "or")),
      "and",
    );
  const range = (property) => {
    const parts = [
      ...(property.range.length ? [required(property.range)] : []),
      ...property.values.map(({ datatype }) => tag(localName(datatype))),
    ];
    return parts.length ? joined(parts, "or") : [h("span.soft", "anything")];
  };
  const restriction = ({ property, inverse, classes, only, minimum, maximum }) =>
    h(
      ".row",
      inverse && "inverse of",
      named(property),
      [only && "only", minimum && `at least ${minimum}`, maximum !== null && `at most ${maximum}`]
        .filter(Boolean)
        .join(", "),
      required(classes),
    );
  const isClass = one.kind === "classes";
  const facts = [
    ["Also called", one.names.filter((name) => name !== one.label).map((name) => tag(name))],
    ["A kind of", one.parents.map(named)],
    ["The same as", one.equivalents.map(named)],
    ...(isClass
      ? [
          ["Never also", one.disjoint.map(named)],
          ["Rules", one.restrictions.map(restriction)],
        ]
      : [
          ["Said of", required(one.domain)],
          ["Takes", range(one)],
          ["Inverse", one.inverses.map(named)],
        ]),
  ];
  return h(
    ".stack",
    h(
      "section.card.padded.stack",
      h(
        ".stack.tight",
        h(
          ".row",
          h("h2.headline", one.label),
          Object.keys(TRAITS).map((key) => one[key] && tag(TRAITS[key], "warn")),
        ),
        h("code.soft", one.iri),
      ),
      one.description && h("p.description", one.description),
      figures(one),
      h(
        "dl",
        facts.map(([title, parts]) => parts.length > 0 && [h("dt", title), h("dd.row", parts)]),
      ),
    ),
    isClass && properties(one, terms, range),
    isClass && one.used > 0 && load(h(""), () => members(one)),
  );
}

const joined = (parts, word) => parts.flatMap((part, i) => (i ? [h("small", word), part] : [part]));

function figures({ used, coverage }) {
  const figure = (value, what) => h("p", h("span.headline", value), h("small", what));
  return h(
    ".figures",
    figure(number(used), "in the graph"),
    figure(number(coverage?.held ?? 0), "held for review"),
    coverage?.filled != null && figure(percent(coverage.filled), "of its subjects have a value"),
  );
}

/** Its own, and then those that it inherits. The figures are those of the whole graph. */
function properties(one, terms, range) {
  const lineage = new Set([one]);
  for (const known of lineage)
    for (const iri of [...known.parents, ...known.equivalents]) lineage.add(terms.get(iri) ?? one);
  const fits = ({ domain }) =>
    domain.length && domain.every((group) => group.some((iri) => lineage.has(terms.get(iri))));
  const filled = (share) =>
    share ? h(".filled", h("progress", { value: share, "aria-label": "Filled" }), h("small", percent(share))) : null;
  const order = [...lineage].map((known) => known.iri);
  const distance = ({ domain }) => order.findIndex((iri) => domain.flat().includes(iri));
  const rows = terms.properties
    .filter(fits)
    .sort((a, b) => distance(a) - distance(b))
    .map((property) => [
      h("a", { href: link("ontology", { term: property.iri }) }, property.label),
      h(".row", range(property)),
      property.used,
      filled(property.coverage?.filled),
    ]);
  return rows.length > 0 && pagedTable(["Property", "Takes", "Facts in all", "Filled"], rows, undefined, 12);
}

async function members({ iri, used }) {
  const query = `SELECT ?thing (MIN(?name) AS ?label) {
    { SELECT ?thing { ?thing a <${iri}> FILTER isIRI(?thing) } LIMIT ${MOST_EXAMPLES} }
    OPTIONAL { ?thing rdfs:label ?name }
  } GROUP BY ?thing ORDER BY ?label`;
  const { rows } = await call("sparql", { query });
  const links = rows.map(([thing, label]) => h("li", entityLink({ iri: thing, label: label ?? localName(thing) })));
  return h(
    "section.card",
    h("h2.eyebrow.bar", used > rows.length ? "Some of its entities" : "Its entities"),
    h("ul.padded.members", links),
  );
}
