import { call, may } from "../api.js";
import { fill, h, markCurrent } from "../dom.js";
import {
  count,
  dialog,
  empty,
  entityLink,
  field,
  heading,
  load,
  number,
  percent,
  statement,
  tabs,
  tag,
  toast,
} from "../parts.js";
import { reader } from "../reader.js";
import { link } from "../routes.js";

const PAGE = 50;
const MOST_QUOTES = 3;
const KINDS = {
  conflict: { one: "Conflict", many: "Conflicts", tone: "bad", accept: "Use this", reject: "Keep other" },
  duplicate: { one: "Duplicate", many: "Duplicates", tone: "info", accept: "Merge", reject: "Keep apart" },
  held: { one: "Held", many: "Held", tone: "warn", accept: "Accept", reject: "Reject" },
};

const title = ({ fact, entities: [one, other] }, name) =>
  statement(fact ?? { subject: one, predicate: { label: "may be" }, object: other }, name);

export default async function review({ params: { kind }, signal }) {
  const [kinds, body, list, detail, actions] = [h(""), h(""), h("ol.choices.queue"), h(".stack"), h(".row.actions")];
  const ticked = new Set();
  let items = [];
  let at = 0;
  let busy = false;

  async function refresh() {
    let counts;
    [items, counts] = await Promise.all([call("review_queue", { kind, limit: PAGE }), call("review_counts")]);
    const total = Object.values(counts).reduce((a, b) => a + b, 0);
    const tab = (text, size, key) => ({ text, size, href: link("review", { kind: key }), current: key === kind });
    fill(
      kinds,
      tabs("Kind", [
        tab("All", total),
        ...Object.entries(KINDS).map(([key, { many }]) => tab(many, counts[key] ?? 0, key)),
      ]),
    );
    ticked.clear();
    if (!items.length)
      return fill(
        body,
        empty("review", "Nothing is waiting", "Doubtful facts, conflicts and possible duplicates come here."),
      );
    const waiting = kind ? counts[kind] : total;
    const rest =
      waiting > items.length &&
      h("small.bar.row", `${number(waiting - items.length)} more follow as you decide these.`);
    fill(list, items.map(entry));
    fill(body, h(".split", h(".card", h(".scroll", list), rest), h(".stack.pinned", actions, detail)));
    move(at);
  }

  function entry(item, i) {
    const box =
      may("write") &&
      h("input", { type: "checkbox", "aria-label": `Select ${title(item).textContent}`, onchange: () => tick(i) });
    const { one, tone } = KINDS[item.kind];
    return h(
      "li",
      box,
      h(
        "button.whole",
        { onclick: () => move(i) },
        title(item, (part) => h("span", part.label)),
      ),
      tag(one, tone),
    );
  }

  function move(to) {
    at = Math.min(Math.max(to, 0), items.length - 1);
    markCurrent(list.children, list.children[at]);
    list.children[at].scrollIntoView({ block: "nearest" });
    load(detail, () => explanation(items[at]));
    offer();
  }

  function tick(...places) {
    const on = places.some((i) => !ticked.has(items[i]));
    for (const i of places) {
      ticked[on ? "add" : "delete"](items[i]);
      list.children[i].querySelector("input").checked = on;
    }
    offer();
  }

  function offer() {
    if (!may("write")) return;
    const words = ticked.size
      ? { accept: `Accept ${ticked.size}`, reject: `Reject ${ticked.size}` }
      : KINDS[items[at].kind];
    const button = (name, text, key) =>
      h(name, { onclick: () => press(key), "aria-keyshortcuts": key }, text, h("kbd", { "aria-hidden": "true" }, key));
    const single = !ticked.size && items[at].fact && [button("button", "Correct", "c"), button("button", "Merge", "m")];
    fill(actions, button("button.primary", words.accept, "a"), button("button.danger", words.reject, "r"), single);
  }

  async function decide(method, done) {
    const chosen = ticked.size ? [...ticked] : [items[at]];
    await call(method, { ids: chosen.map((item) => item.id) });
    toast(`${done}: ${chosen.length > 1 ? count(chosen.length, "item") : title(chosen[0]).textContent}`);
    await refresh();
  }

  const keys = {
    j: () => move(at + 1),
    k: () => move(at - 1),
    ...(may("write") && {
      a: () => decide("accept", "Accepted"),
      r: () => decide("reject", "Rejected"),
      c: () => items[at].fact && correct(items[at], refresh),
      m: () => (items[at].fact ? merge(items[at], refresh) : !ticked.size && decide("accept", "Merged")),
      x: () => tick(at),
      X: () => tick(...items.keys()),
    }),
  };

  // A key that comes while a decision is on its way is dropped: it would fall on an item that has not been seen.
  async function press(key) {
    if (busy || !items.length) return;
    busy = true;
    try {
      await keys[key]();
    } finally {
      busy = false;
    }
  }

  function onkeydown(event) {
    const elsewhere = event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog, select");
    if (elsewhere || !Object.hasOwn(keys, event.key) || (event.repeat && !"jk".includes(event.key))) return;
    event.preventDefault();
    press(event.key);
  }

  await refresh();
  addEventListener("keydown", onkeydown, { signal });
  const hint = (text, ...names) =>
    h(
      "small",
      names.map((name) => [h("kbd", name), " "]),
      text,
    );
  const hints = h(
    ".row.keys",
    hint("move", "j", "k"),
    may("write") && [hint("select", "x"), hint("select all", "Shift X")],
  );
  return [heading("Review", "What the gate would not decide alone, the most useful first.", hints), kinds, body];
}

async function explanation(item) {
  const own = item.evidence.slice(0, MOST_QUOTES).map((quote) => reader(quote));
  const rival = async (fact) => [
    h(".row", h("h2.eyebrow", "The graph has"), statement(fact)),
    await reader(fact.evidence[0]),
  ];
  const rivals = (item.fact?.rivals ?? []).slice(0, MOST_QUOTES).map(rival);
  return [
    h(
      "section.card.padded.stack.tight.verdict",
      h(
        ".row.apart",
        h("h2", title(item, entityLink)),
        item.fact && tag(`${percent(item.fact.confidence)} confidence`),
      ),
      h("p.soft", item.reason),
    ),
    h(".stack.tight.brief", await Promise.all([...own, ...rivals])),
  ];
}

function correct({ id, fact }, refresh) {
  const parts = { subject: "Subject", predicate: "Property", object: "Object" };
  const input = (name) => h("input", { name, value: fact[name].label, required: true, autofocus: name === "object" });
  dialog(
    "Correct the fact",
    Object.entries(parts).map(([name, label]) => field(label, input(name))),
    "Save",
    async (given) => {
      const changed = Object.entries(given).filter(([name, text]) => text !== fact[name].label);
      toast(`Corrected: ${statement(await call("correct", { id, ...Object.fromEntries(changed) })).textContent}`);
      await refresh();
    },
  );
}

function merge({ entities }, refresh) {
  const content = [
    field(
      "This entity",
      h(
        "select",
        { name: "one" },
        entities.map(({ iri, label }) => h("option", { value: iri }, label)),
      ),
    ),
    field(
      "is the same as",
      h("input", { name: "other", required: true, autofocus: true, placeholder: "A name or an IRI" }),
    ),
  ];
  dialog("Merge two entities", content, "Merge", async ({ one, other }) => {
    toast(`Merged as ${(await call("merge", { entities: [one, other] })).label}`);
    await refresh();
  });
}
