// A window on a source's text, with quotes marked. However large the source is, only the window is fetched.

import { call } from "./api.js";
import { fill, h, icon, markCurrent, whenShown } from "./dom.js";
import { lastPart, load } from "./parts.js";
import { link } from "./routes.js";

const MARGIN = 1500;
const STEP = 20000;

function spot({ page, line }) {
  if (page) return `page ${page}`;
  return line ? `line ${line}` : "";
}

const place = (evidence) => [lastPart(evidence.source), spot(evidence)].filter(Boolean).join(", ");

/** `others` are marked more faintly. A table's row has a quote but no offsets, as a table's text is not kept. */
export async function reader(evidence, others = []) {
  const { source, start, end, quote } = evidence;
  const name = h(
    "a",
    { href: link("document", { source, start, end }), title: source },
    icon("sources"),
    lastPart(source),
  );
  const page = h(".scroll", { tabindex: 0, role: "region", "aria-label": `Text of ${lastPart(source)}` });
  const card = h("figure.card.reader", h("figcaption.bar.row.apart", name, h("small", spot(evidence))), page);
  if (quote && start === end) {
    name.removeAttribute("href");
    fill(page, h("p.text", h("mark.current", quote)));
    return card;
  }

  async function show(from, to) {
    const passage = await call("passage", { source, start: from, end: to });
    const more = (text, ...span) => h("button.quiet", { onclick: () => show(...span) }, text);
    fill(
      page,
      passage.start > 0 && more("Show earlier text", passage.start - STEP, to),
      h(
        ".text",
        paragraphs(
          passage,
          evidence,
          others.filter((other) => other.source === source),
        ),
      ),
      to < passage.length && more("Show later text", from, to + STEP),
    );
  }
  await show(start - MARGIN, Math.min(end, start + STEP) + (end ? MARGIN : STEP));
  whenShown(page, () => page.scrollTo(0, (page.querySelector("mark.current")?.offsetTop ?? 0) - page.clientHeight / 2));
  return card;
}

/** Every reader of documents parts its blocks with blank lines, and starts a heading with #. */
function paragraphs(passage, current, others) {
  let at = passage.start;
  return passage.text.split(/(\n{2,})/).map((block, i) => {
    // Offsets count code points, and JavaScript's strings count UTF-16 units.
    const characters = Array.from(block);
    const hashes = block.match(/^#{1,6} (?=.*$)/)?.[0].length ?? 0;
    const start = at + hashes;
    at += characters.length;
    return i % 2
      ? null
      : h(hashes ? "p.title" : "p", { dir: "auto" }, marked(characters.slice(hashes), start, current, others));
  });
}

function marked(characters, first, current, others) {
  const last = first + characters.length;
  const inner = [current, ...others].flatMap(({ start, end }) => [start, end]).filter((at) => first < at && at < last);
  const cuts = [...new Set([first, ...inner, last])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const text = characters.slice(cuts[i] - first, to - first).join("");
    const covers = ({ start, end }) => start <= cuts[i] && to <= end;
    return covers(current) ? h("mark.current", text) : others.some(covers) ? h("mark", text) : text;
  });
}

/** A list to choose from, and a pane that shows the choice in its document. An entry is {evidence, content}. */
export function citations(entries) {
  const pane = h(".pinned.stack");
  const all = entries.flatMap((entry) => entry.evidence);
  function choose(i, evidence, reveal) {
    markCurrent(items, items[i]);
    load(pane, () => reader(evidence, all));
    if (reveal) pane.scrollIntoView({ block: "nearest" });
  }
  const items = entries.map(({ content, evidence }, i) => {
    const buttons = evidence.map((one, n) =>
      h(n ? "button.also" : "button.whole", { onclick: () => choose(i, one, true) }, h("small", place(one))),
    );
    return h("li", content, h(".row", buttons));
  });
  choose(0, all[0]);
  return { list: h("ol.choices", items), pane };
}
