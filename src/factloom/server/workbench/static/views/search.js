import { call } from "../api.js";
import { h } from "../dom.js";
import { empty, entityLink, heading, load, pagedTable, percent, prompt, tabs, tag } from "../parts.js";
import { go, link, route } from "../routes.js";

const MOST_MATCHES = 20;

export default async function search({ follow }) {
  const places = [
    ["Everything", {}],
    ["Entities", { index: "entity" }],
    ["Terms", { index: "term" }],
    ...Object.keys(await call("row_counts")).map((schema) => [schema, { schema }]),
  ];
  const submit = (q) => go("search", { ...route().params, q });
  const { form, input } = prompt("search", "Text to find", "A name or a value, spelt roughly", "Search", submit);
  const [scope, result] = [h(""), h("", { "aria-live": "polite" })];
  follow(({ q = "", schema, index }) => {
    input.value = q;
    const tab = ([text, place]) => ({
      text,
      href: link("search", { q, ...place }),
      current: place.schema === schema && place.index === index,
    });
    scope.replaceChildren(tabs("Where to search", places.map(tab)));
    load(result, async () => {
      if (!q)
        return empty(
          "search",
          "Near enough will do",
          "Rows, entities and terms are found by a rough spelling, or by meaning.",
        );
      const matches = await call("find", { text: q, schema, index, limit: MOST_MATCHES });
      return matches.length
        ? h("ol.card.matches", matches.map(match))
        : empty("search", "Nothing is near that", "Try fewer words, or search everything.");
    });
  });
  return [heading("Search"), form, scope, result];
}

function match({ schema, index_name, text, score, rows, truncated }) {
  const [first] = rows;
  const line = (...parts) => h(".row.apart", h(".row", parts), h("small", `${percent(score)} match`));
  if (schema !== null) {
    const where = h("a.tag", { href: link("tables", { name: schema }) }, `${schema} · ${index_name}`);
    const cut = truncated && h("small", "More rows have this value than are listed.");
    return h(
      "li.stack.tight",
      line(h("strong", text), where),
      first && pagedTable(Object.keys(first), rows.map(Object.values), undefined, 3),
      cut,
    );
  }
  const name =
    index_name === "entity" ? entityLink(first) : h("a", { href: link("ontology", { term: first.iri }) }, first.label);
  const kinds = index_name === "entity" ? first.types : ["term of the ontology"];
  return h(
    "li.stack.tight",
    line(
      h("strong", name),
      kinds.map((kind) => tag(kind)),
    ),
    first.sentences.length > 0 && h("p.quote.soft", first.sentences[0]),
  );
}
