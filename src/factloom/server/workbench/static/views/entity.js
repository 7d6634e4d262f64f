import { call, may } from "../api.js";
import { h } from "../dom.js";
import { count, dialog, empty, pager, statement, tag, termLink } from "../parts.js";
import { picture } from "../picture.js";
import { citations } from "../reader.js";
import { go } from "../routes.js";

const PAGE = 20;

export default async function entity({ params: { iri, offset = 0 } }) {
  const found = await call("neighbourhood", { entity: iri, limit: PAGE, offset: +offset });
  const { label, types } = found.entity;
  const classes = found.classes.filter((term) => types.includes(term.iri));
  const header = h(
    "header.heading",
    h("", h(".row", h("h1", label), classes.map(termLink)), h("p", h("code", iri))),
    may("write") && h("button", { onclick: () => unmerge(found.entity) }, "Unmerge…"),
  );
  if (!found.facts.length)
    return [header, empty("search", "No accepted facts", "Facts that wait for review are not shown here.")];

  const entry = (fact) => ({
    evidence: fact.evidence,
    content: h(".row.apart", statement(fact), fact.disputed && tag("Disputed", "warn")),
  });
  const { list, pane } = citations(found.facts.map(entry));
  const pages = () =>
    found.total > PAGE && pager(+offset, PAGE, found.total, (to) => go("entity", { iri, offset: to }));
  const facts = h("section.card", h("h2.eyebrow.bar", count(found.total, "fact")), h(".scroll", list), pages());
  return [header, picture(found, pages()), h(".split", facts, pane)];
}

function unmerge({ iri, label }) {
  const line = h("p", "This undoes its merges or, if it has had none, parts the spellings that were taken for one.");
  dialog(`Unmerge ${label}?`, line, "Unmerge", async () => {
    const [first] = await call("unmerge", { entity: iri });
    go("entity", { iri: first.iri });
  });
}
