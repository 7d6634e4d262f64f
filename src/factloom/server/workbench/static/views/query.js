import { call } from "../api.js";
import { h } from "../dom.js";
import { count, field, heading, load, notice, pagedTable, tabs } from "../parts.js";
import { link } from "../routes.js";

const LONGEST_JSON = 200000;
const SPARQL_EXAMPLE = `SELECT ?class (COUNT(?thing) AS ?things) {
  ?thing a ?class .
  FILTER(!STRSTARTS(STR(?class), "http://www.w3.org/"))
}
GROUP BY ?class
ORDER BY DESC(?things)`;

export const LANGUAGES = {
  sparql: { name: "SPARQL", example: () => SPARQL_EXAMPLE },
  graphql: { name: "GraphQL", example: firstRows },
  cypher: { name: "Cypher", example: () => "MATCH (a)-[r]->(b)\nRETURN a, type(r), b\nLIMIT 25" },
};

// What was last typed in each language, so that a look at another view loses nothing.
const drafts = {};

export default async function query({ params }) {
  const language = Object.hasOwn(LANGUAGES, params.language) ? params.language : "sparql";
  const { name, example } = LANGUAGES[language];
  const oninput = () => (drafts[language] = editor.value);
  const text = params.q ?? drafts[language] ?? (await example());
  const editor = h("textarea.start", { "aria-label": `${name} query`, rows: 8, spellcheck: "false", oninput }, text);
  const variables = language === "graphql" && h("input", { placeholder: '{"least": 900}' });
  const result = h("", { "aria-live": "polite" });

  function onsubmit(event) {
    event.preventDefault();
    history.replaceState(null, "", link("query", { language, q: editor.value }));
    load(result, () => (variables ? graphql(editor.value, variables.value) : tabular(language, editor.value)));
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onsubmit(event);
  const tab = ([key, entry]) => ({
    text: entry.name,
    href: link("query", { language: key }),
    current: key === language,
  });
  const run = h(".row", h("button.primary", "Run"), h("small.keys", h("kbd", "Ctrl"), " ", h("kbd", "Enter")));
  return [
    heading("Query"),
    tabs("Language", Object.entries(LANGUAGES).map(tab)),
    h("form.stack.tight", { onsubmit, onkeydown }, editor, variables && field("Variables, as JSON", variables), run),
    result,
    variables && schema(),
  ];
}

/** A query on the first table whose name is also a GraphQL name. */
async function firstRows() {
  const plain = (all) => all.filter(({ name }) => /^[a-z]\w*$/i.test(name));
  const [first] = plain(await call("schemas"));
  if (!first) return "{ __typename }";
  const fields = [...plain(first.fields).map(({ name }) => name), "_line"];
  return `{\n  ${first.name}(limit: 10) {\n    ${fields.join(" ")}\n  }\n}`;
}

async function tabular(language, text) {
  const started = performance.now();
  const { columns, rows, truncated } = await call(language, { query: text });
  return h(
    ".stack.tight",
    h("small", `${count(rows.length, "row")} in ${Math.round(performance.now() - started)} ms`),
    truncated && notice("The result was cut off at the server's limit on rows.", "warn"),
    pagedTable(columns, rows),
  );
}

async function graphql(text, variables) {
  const { errors, ...answer } = await call("graphql", { query: text, variables: JSON.parse(variables || "{}") });
  if (errors)
    return h(
      ".stack.tight",
      errors.map((error) => notice(error.message, "bad")),
    );
  const json = JSON.stringify(answer, null, 2);
  const cut = json.length > LONGEST_JSON && notice("Only the start of the result is shown.", "warn");
  return h(".stack.tight", cut, h(".card.query", h("pre.scroll", { tabindex: 0 }, json.slice(0, LONGEST_JSON))));
}

function schema() {
  const text = h("");
  const ontoggle = () => load(text, async () => h("pre.scroll", { tabindex: 0 }, await call("graphql_schema")));
  return h("details", { ontoggle }, h("summary", "Schema"), text);
}
