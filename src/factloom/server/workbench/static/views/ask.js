import { call } from "../api.js";
import { h } from "../dom.js";
import { count, empty, entityLink, heading, load, notice, pagedTable, percent, prompt, tag } from "../parts.js";
import { citations } from "../reader.js";
import { go, link } from "../routes.js";
import { LANGUAGES } from "./query.js";

const LONGEST_HEADLINE = 160;

export default function ask({ follow }) {
  const { form, input } = prompt("ask", "Question", "Ask in plain language", "Ask", (q) => go("ask", { q }));
  const result = h("", { "aria-live": "polite" });
  follow(({ q = "" }) => {
    input.value = q;
    load(result, async () => (q ? answer(await call("ask", { question: q })) : topics()));
  });
  return [heading("Ask"), form, result];
}

function answer(found) {
  const cited = found.citations.map((one) => ({ evidence: [one], content: h("p.quote", one.quote) }));
  const { list, pane } = cited.length ? citations(cited) : {};
  const named = (value) =>
    Object.hasOwn(found.labels, value) ? entityLink({ iri: value, label: found.labels[value] }) : value;
  // One plain value is the answer itself.
  const hasTable = found.rows.flat().length > 1 || Object.keys(found.labels).length > 0;
  const title = found.answered ? `Rests on ${count(cited.length, "quote")}` : "Nearest passages";
  return h(
    ".split",
    h(
      ".stack",
      found.answered ? summary(found) : refusal(found),
      hasTable && pagedTable(found.columns, found.rows, named, 10),
      list && h("section.card", h("h2.eyebrow.bar", title), h(".scroll", list)),
    ),
    (pane || found.query) && h(".stack.pinned", pane, found.query && query(found)),
  );
}

/** The text ends with the notes, which are shown apart. */
const withoutNotes = ({ text, notes }) => notes.reduce((rest, note) => rest.replace(note, ""), text).trim();

function summary(found) {
  const said = withoutNotes(found);
  // With no wording model, the text of a table only repeats its rows.
  const text =
    found.columns.length > 1 && said.startsWith(`${found.columns[0]}: `) ? count(found.rows.length, "row") : said;
  const disputed = found.disputed && h("a.tag.warn", { href: link("review", { kind: "conflict" }) }, "Disputed");
  return h(
    "section.card.padded.stack.tight",
    h(".row.apart", h("h2.eyebrow", "Answer"), h(".row", disputed, tag(`${percent(found.confidence)} confidence`))),
    h(text.length < LONGEST_HEADLINE ? "p.answer.headline" : "p.answer", text),
    footnotes(found),
  );
}

function refusal(found) {
  const [reason, ...rest] = withoutNotes(found).split("\n");
  const more = h("details", { open: !found.citations.length }, h("summary", "Details"), notice(rest.join("\n")));
  return h(
    "section.card.padded.stack.tight",
    h("h2.eyebrow", "No answer"),
    h("h2", reason),
    rest.length > 0 && more,
    footnotes(found),
  );
}

const footnotes = ({ reading, notes }) => [
  reading ? h("p.soft.reading", h("strong", "Read as: "), reading) : null,
  notes.map((note) => notice(note, "warn")),
];

function query({ query: text, language }) {
  const edit = language in LANGUAGES && h("a", { href: link("query", { language, q: text }) }, "Open in the console");
  return h(
    "section.card.query",
    h(".bar.row.apart", h("h2.eyebrow", `Query in ${language}`), edit),
    h("pre.scroll", { tabindex: 0 }, text),
  );
}

/** What there is to ask about. */
async function topics() {
  const [coverage, tables] = await Promise.all([call("coverage"), call("row_counts")]);
  const used = (kind) =>
    coverage.filter((term) => term.kind === kind && term.accepted).sort((a, b) => b.accepted - a.accepted);
  const term = ({ label, accepted, iri }) => [label, accepted, link("ontology", { term: iri })];
  const groups = [
    ["Things", used("class").map(term)],
    ["Facts about them", used("property").map(term)],
    ["Tables", Object.entries(tables).map(([name, rows]) => [name, rows, link("tables", { name })])],
  ];
  if (groups.every(([, entries]) => !entries.length)) {
    const start = h("a", { href: link("sources") }, "Go to the sources");
    return empty("ask", "Nothing to ask about yet", "Add an ontology and documents, or a table.", start);
  }
  const line = ([label, size, href]) =>
    h("li.row.apart", h("a", { href }, label), h("small", size.toLocaleString("en")));
  return h(
    ".stack.topics",
    h(
      "p.soft",
      "Each answer comes with its query and the quotes that it rests on. This is what the collection knows most about.",
    ),
    h(
      ".cards",
      groups.map(
        ([title, entries]) =>
          entries.length > 0 &&
          h("section.card.padded.stack.tight", h("h2", title), h("ul.stack.tight", entries.slice(0, 8).map(line))),
      ),
    ),
  );
}
