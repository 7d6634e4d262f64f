// The pieces that views are made of.

import { fill, h, icon } from "./dom.js";
import { link } from "./routes.js";

const LONGEST_CELL = 1000;

export const number = (n) => n.toLocaleString("en");
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const lastPart = (name) => name.split(/[/\\]/).at(-1) || name;
export const localName = (iri) => iri.split(/[#/:]/).at(-1) || iri;

export const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);
export const field = (label, control) => h("label.field", label, control);
export const heading = (title, line, ...actions) =>
  h("header.heading", h("", h("h1", title), line && h("p", line)), actions);
export const empty = (picture, title, line, ...actions) =>
  h(".empty", icon(picture), h("h2", title), h("p", line), h(".row", actions));
export const iconButton = (name, label, onclick, attributes) =>
  h("button.quiet", { type: "button", "aria-label": label, title: label, onclick, ...attributes }, icon(name));

/** The server writes commands in backticks. */
export const notice = (text, tone = "plain") =>
  h(
    `p.notice.${tone}`,
    { role: tone === "bad" && "alert" },
    text.split("`").map((part, i) => (i % 2 ? h("code", part) : part)),
  );

/** Fills an element with what `make` gives, or with why it could not. Of overlapping loads, the last one counts. */
export function load(element, make) {
  const turn = (element.turn = Symbol());
  const show = (content) => {
    if (element.turn !== turn) return;
    element.ariaBusy = null;
    fill(element, content);
  };
  element.ariaBusy = "true";
  // What is there stays a moment, so that a quick answer does not flicker.
  setTimeout(() => element.ariaBusy && element.turn === turn && fill(element, h("p.waiting", "Working…")), 300);
  Promise.resolve()
    .then(make)
    .then(show, (error) => show(notice(error.message, "bad")));
  return element;
}

export const toasts = h(".toast", { role: "status" });

export function toast(text, bad = false) {
  fill(toasts, text).classList.toggle("bad", bad);
  clearTimeout(toasts.timer);
  toasts.timer = setTimeout(() => fill(toasts), bad ? 12000 : 4000);
}

/** A modal form. `act` gets its fields; if that fails, the form stays open and says why. */
export function dialog(title, content, verb, act) {
  const problem = h("");
  const confirm = h("button.primary", verb);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act(Object.fromEntries(new FormData(event.target)));
      box.close();
    } catch (error) {
      fill(problem, notice(error.message, "bad"));
      confirm.disabled = false;
    }
  }
  const cancel = h("button", { type: "button", onclick: () => box.close() }, "Cancel");
  const form = h("form.stack", { onsubmit }, h("h2", title), content, problem, h(".row.end", cancel, confirm));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.appendChild(box).showModal();
}

/** One large line to type in. */
export function prompt(picture, label, placeholder, verb, submit) {
  const input = h("input.start", { "aria-label": label, placeholder, autocomplete: "off", required: true });
  const onsubmit = (event) => (event.preventDefault(), submit(input.value.trim()));
  return { input, form: h("form.card.prompt", { onsubmit }, icon(picture), input, h("button.primary", verb)) };
}

/** An entry is {text, href, current}, with a `size` if it has a number to show. */
export function tabs(label, entries) {
  const tab = ({ text, size, href, current }) =>
    h("a", { href, "aria-current": current }, text, size !== undefined && h("small", number(size)));
  return h("nav.tabs", { "aria-label": label }, entries.map(tab));
}

/** Cells are values or elements. A column is a name, or {content, sort}. */
export function table(columns, rows) {
  const numeric = columns.map((_, i) => rows.some((row) => typeof row[i] === "number"));
  const kind = (name, i) => (numeric[i] ? `${name}.number` : name);
  const head = columns.map((column, i) =>
    h(kind("th", i), { scope: "col", "aria-sort": column.sort }, column.content ?? column),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      row.map((value, i) => h(kind("td", i), cell(value))),
    ),
  );
  return h(".scroll", { tabindex: 0 }, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

function cell(value) {
  if (value instanceof Node) return value;
  if (value == null) return h("span.soft", { title: "No value" }, "–");
  const text = String(value);
  return h("span", text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text);
}

export function pager(offset, size, total, turn) {
  const range = `${[offset + 1, offset + size].map((n) => number(Math.min(n, total))).join("–")} of ${number(total)}`;
  return h(
    ".bar.row.end",
    h("small", range),
    iconButton("previous", "Previous page", () => turn(Math.max(offset - size, 0)), { disabled: offset === 0 }),
    iconButton("next", "Next page", () => turn(offset + size), { disabled: offset + size >= total }),
  );
}

/** A table of rows that are all here, a page at a time. */
export function pagedTable(columns, rows, present = (value) => value, size = 50) {
  const card = h(".card");
  const turn = (offset) => draw(offset).firstChild.focus();
  const draw = (offset) =>
    fill(
      card,
      table(
        columns,
        rows.slice(offset, offset + size).map((row) => row.map(present)),
      ),
      rows.length > size && pager(offset, size, rows.length, turn),
    );
  return draw(0);
}

export const entityLink = ({ iri, label }) =>
  iri ? h("a", { href: link("entity", { iri }) }, label) : h("span", label);
export const termLink = ({ iri, label }) => h("a.tag", { href: link("ontology", { term: iri }) }, label);

export const statement = ({ subject, predicate, object }, name = entityLink) =>
  h("span.fact", name(subject), " ", h("span.predicate", predicate.label), " ", name(object));
