import { call } from "../api.js";
import { h } from "../dom.js";
import { empty, heading, lastPart, pager, table, tabs } from "../parts.js";
import { go, link } from "../routes.js";

const PAGE = 50;

export default async function tables({ params }) {
  const counts = await call("row_counts");
  const names = Object.keys(counts);
  if (!names.length)
    return [
      heading("Tables"),
      empty("tables", "No tables yet", "Rows from CSV, spreadsheet, JSON and Parquet files appear here."),
    ];
  const name = params.name ?? names[0];
  const tab = (text) => ({ text, size: counts[text], href: link("tables", { name: text }), current: text === name });
  return [heading("Tables"), tabs("Tables", names.map(tab)), await page(name, counts[name], params)];
}

async function page(name, total, { sort, descending, offset = 0 }) {
  const [schema, { rows }] = await Promise.all([
    call("schema", { name }),
    call("rows", { schema: name, order_by: sort, descending: !!descending, limit: PAGE, offset: +offset }),
  ]);
  const column = (field) => {
    const sorted = field.name === sort;
    const href = link("tables", { name, sort: field.name, descending: sorted && !descending });
    const about = [field.type, field.primary_key && "key", field.references && `→ ${field.references}`]
      .filter(Boolean)
      .join(" · ");
    return {
      content: [h("a", { href, title: field.description }, field.name), h("small.type", about)],
      sort: sorted && (descending ? "descending" : "ascending"),
    };
  };
  const withSource = (row) => [
    ...row.slice(0, -2),
    h("span.soft", { title: row.at(-2) }, `${lastPart(row.at(-2))}, line ${row.at(-1)}`),
  ];
  return [
    schema.description && h("p.soft", schema.description),
    h(
      ".card",
      table([...schema.fields.map(column), "Source"], rows.map(withSource)),
      pager(+offset, PAGE, total, (to) => go("tables", { name, sort, descending, offset: to })),
    ),
  ];
}
