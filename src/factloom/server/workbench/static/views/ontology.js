import { call, may } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { count, empty, heading, load, number, tabs } from "../parts.js";
import { link } from "../routes.js";
import { term } from "../term.js";

const MOST_LISTED = 200;

export default async function ontology({ follow }) {
  const files = await call("ontologies");
  if (!files.length) {
    const add = may("write") && h("a.button.primary", { href: link("sources") }, "Add an ontology");
    return [
      heading("Ontology"),
      empty("ontology", "No ontology yet", "It says which facts may be taken from your documents.", add),
    ];
  }
  const [found, coverage] = await Promise.all([call("ontology_terms"), call("coverage")]);
  const terms = indexed(found, coverage);
  const [kinds, tree, detail] = [h(""), h("ul.tree"), h("")];
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter terms",
    placeholder: "Filter",
    oninput: () => draw(),
  });
  let kind, chosen;

  /** A term and its kinds, opened along `path`. With no path it stands alone. `above` stops a cycle. */
  function branch(one, path, above = []) {
    const children = path ? terms.childrenOf(one).filter((child) => !above.includes(child)) : [];
    const inner = h("ul");
    const toggle = (open) => {
      opener.ariaExpanded = open;
      fill(
        inner,
        open && children.map((child) => branch(child, path[0] === one ? path.slice(1) : [], [...above, one])),
      );
    };
    const opener = h(
      "button.quiet",
      { "aria-label": `Kinds of ${one.label}`, onclick: () => toggle(opener.ariaExpanded === "false") },
      icon("next"),
    );
    toggle(path?.[0] === one);
    const name = h(
      "a",
      { href: link("ontology", { term: one.iri }), "aria-current": one === chosen },
      one.label,
      one.used > 0 && h("small", number(one.used)),
    );
    return h("li", h("", children.length ? opener : h("span"), name), inner);
  }

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const named = (one) => [one.label, ...one.names].some((name) => name.toLowerCase().includes(wanted));
    const listed = wanted
      ? terms[kind].filter(named).sort((a, b) => a.label.length - b.label.length)
      : terms.roots(kind);
    const path = wanted ? null : terms.pathTo(chosen);
    const shown = listed.filter((one, i) => i < MOST_LISTED || one === path?.[0]);
    const rest = listed.length - shown.length;
    fill(
      tree,
      shown.map((one) => branch(one, path)),
      (rest > 0 || !listed.length) &&
        h("li", h("small", rest ? `Filter to find ${number(rest)} more.` : "No term has that in its name.")),
    );
  }

  follow((now) => {
    chosen = terms.get(now.term);
    kind = chosen?.kind ?? (now.kind === "properties" ? "properties" : "classes");
    chosen ??= terms.roots(kind)[0];
    const tab = (key, text) => ({
      text,
      size: terms[key].length,
      href: link("ontology", { kind: key }),
      current: key === kind,
    });
    fill(kinds, tabs("Kind of term", [tab("classes", "Classes"), tab("properties", "Properties")]));
    const focused = tree.contains(document.activeElement);
    draw();
    const current = tree.querySelector("[aria-current]");
    if (focused) current?.focus();
    requestAnimationFrame(() => current?.scrollIntoView({ block: "nearest" }));
    load(detail, () => chosen && term(chosen, terms));
  });
  const used = terms.classes.filter((one) => one.used).length;
  return [
    heading("Ontology", `${files.map((file) => file.name).join(", ")} · ${count(used, "class", "classes")} in use`),
    kinds,
    h(".split.narrow", h(".card.pinned", h(".bar.stack", filter), h(".scroll", tree)), detail),
  ];
}

/** The terms with their coverage and hierarchy. Those in use come first. */
function indexed(found, coverage) {
  const covered = new Map(coverage.map((entry) => [entry.iri, entry]));
  const { compare } = new Intl.Collator();
  const [classes, properties] = ["classes", "properties"].map((kind) =>
    found[kind]
      .filter((one) => !one.borrowed)
      .map((one) => ({ ...one, kind, coverage: covered.get(one.iri), used: covered.get(one.iri)?.accepted ?? 0 }))
      .sort((a, b) => b.used - a.used || compare(a.label, b.label)),
  );
  const all = new Map([...properties, ...classes].map((one) => [one.iri, one]));
  const parentsOf = (one) => one.parents.map((iri) => all.get(iri)).filter(Boolean);
  const pairs = [...all.values()].flatMap((one) => parentsOf(one).map((parent) => ({ parent, one })));
  const below = Map.groupBy(pairs, (pair) => pair.parent);
  return {
    classes,
    properties,
    get: (iri) => all.get(iri),
    childrenOf: (one) => (below.get(one) ?? []).map((pair) => pair.one),
    roots: (kind) => ({ classes, properties })[kind].filter((one) => !parentsOf(one).length),
    pathTo(one) {
      const path = [];
      for (; one && !path.includes(one); one = parentsOf(one)[0]) path.unshift(one);
      return path;
    },
  };
}
