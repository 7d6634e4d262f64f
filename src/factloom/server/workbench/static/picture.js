// An entity's neighbourhood: what points at it on the left, what it points at on the right. It is laid out as two
// trees with a line for each leaf, so labels never overlap, and a neighbour can be opened where it stands.

import { call } from "./api.js";
import { fill, h, svg, whenShown } from "./dom.js";
import { number } from "./parts.js";
import { link } from "./routes.js";

const LINE = 38;
const HEIGHT = 30;
const GAP = 56;
const PADDING = 24;
const LONGEST_LABEL = 34;
const MOST_OPENED = 12;
const ruler = new OffscreenCanvas(0, 0).getContext("2d");

export function picture(neighbourhood, pages) {
  const classes = new Map();
  // Steps of the golden angle keep any number of hues apart.
  const hue = (iri) => 265 + 137.5 * [...classes.keys()].indexOf(iri);
  const stage = h(".scroll", { tabindex: 0 });
  const legend = h(".row");
  const root = { ...neighbourhood.entity, children: branches(neighbourhood) };

  /** A node for each property and direction, with the things at its far end as children. */
  function branches({ entity, facts, classes: known }) {
    for (const term of known) classes.set(term.iri, term);
    const groups = Map.groupBy(facts, (fact) => `${fact.subject.iri === entity.iri} ${fact.predicate.iri}`);
    return [...groups.values()].map((group) => {
      const outward = group[0].subject.iri === entity.iri;
      const children = group.map((fact) => ({
        ...(outward ? fact.object : fact.subject),
        fact: fact.id,
        children: [],
      }));
      return { label: group[0].predicate.label, property: true, outward, children };
    });
  }

  async function toggle(node) {
    const found = node.open ? null : await call("neighbourhood", { entity: node.iri, limit: MOST_OPENED });
    node.children = found ? branches({ ...found, facts: found.facts.filter((fact) => fact.id !== node.fact) }) : [];
    if (found?.total > MOST_OPENED) {
      node.children.push({
        label: `all ${number(found.total)} facts`,
        href: link("entity", { iri: node.iri }),
        children: [],
      });
    }
    node.open = !node.open;
    draw();
    node.button.focus({ preventScroll: true });
    node.group.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function shape(node, side) {
    const { x, y, width } = node;
    const box = svg("rect", { x, y: y - HEIGHT / 2, width, height: HEIGHT, rx: node.iri ? HEIGHT / 2 : 6 });
    const text = (indent) => svg("text", { x: x + indent, y }, shortened(node.label), svg("title", node.label));
    if (node === root) return svg("g.node.centre", box, text(18));
    if (node.href) return svg("g.node.property", svg("a", { href: node.href }, box, text(6)));
    if (!node.iri) return svg(node.property ? "g.node.property" : "g.node.value", box, text(node.property ? 6 : 12));
    const [dot, knob] = side > 0 ? [x + 15, x + width - 15] : [x + width - 15, x + 15];
    const onkeydown = (event) => [" ", "Enter"].includes(event.key) && (event.preventDefault(), toggle(node));
    node.button = svg(
      "g.opener",
      {
        role: "button",
        tabindex: 0,
        "aria-label": `Neighbours of ${node.label}`,
        "aria-expanded": `${!!node.open}`,
        onkeydown,
        onclick: () => toggle(node),
      },
      svg("circle", { cx: knob, cy: y, r: 11 }),
      svg("text", { x: knob, y }, node.open ? "−" : "+"),
    );
    const dye = svg("circle.dye", { cx: dot, cy: y, r: 4.5, "--hue": hue(node.types[0]) });
    return svg(
      "g.node",
      svg("a", { href: link("entity", { iri: node.iri }) }, box, dye, text(side > 0 ? 27 : 33)),
      node.button,
    );
  }

  function limb(node, parent, side) {
    const [from, to] = side > 0 ? [parent.x + parent.width, node.x] : [parent.x, node.x + node.width];
    const middle = (from + to) / 2;
    const thread = svg("path.thread", {
      d: `M${from} ${parent.y}h${8 * side}C${middle} ${parent.y} ${middle} ${node.y} ${to - 8 * side} ${node.y}H${to}`,
      "marker-start": node.property && !node.outward && "url(#arrow)",
      "marker-end": parent.outward && "url(#arrow)",
    });
    return (node.group = svg(
      "g",
      thread,
      shape(node, side),
      node.children.map((child) => limb(child, node, side)),
    ));
  }

  function draw() {
    Object.assign(root, { x: 0, y: 0, width: textWidth(root) + 36 });
    const sides = [-1, 1].map((side) => ({ side, tops: root.children.filter((node) => node.outward === side > 0) }));
    const nodes = [root, ...sides.flatMap(({ tops, side }) => arrange(tops, side > 0 ? root.width : 0, side))];
    const [left, right] = [Math.min(...nodes.map((n) => n.x)), Math.max(...nodes.map((n) => n.x + n.width))];
    const reach = Math.max(...nodes.map((node) => Math.abs(node.y)), LINE) + HEIGHT / 2 + PADDING;
    const [width, height] = [right - left + 2 * PADDING, 2 * reach];
    const arrow = {
      id: "arrow",
      viewBox: "0 0 8 8",
      refX: 8,
      refY: 4,
      markerWidth: 6,
      markerHeight: 6,
      orient: "auto-start-reverse",
    };
    const drawing = svg(
      "svg",
      {
        width,
        height,
        viewBox: `${left - PADDING} ${-reach} ${width} ${height}`,
        role: "group",
        "aria-label": `Neighbourhood of ${root.label}`,
      },
      svg("marker", arrow, svg("path", { d: "M0 0L8 4L0 8z" })),
      sides.map(({ tops, side }) => tops.map((node) => limb(node, root, side))),
      shape(root),
    );
    stage.replaceChildren(drawing);
    const drawn = new Set(nodes.slice(1).map((node) => node.types?.[0]));
    fill(
      legend,
      [...classes.values()]
        .filter((term) => drawn.has(term.iri))
        .map((term) => h("small.legend", { "--hue": hue(term.iri) }, term.label)),
    );
    return [root.width / 2 - left + PADDING, reach];
  }

  const [x, y] = draw();
  whenShown(stage, () => stage.scrollTo(x - stage.clientWidth / 2, y - stage.clientHeight / 2));
  return h("figure.card.picture", stage, h("figcaption.bar.row.apart", legend, pages));
}

/** Gives each node of one side its place: a column for each depth, and a line for each leaf. */
function arrange(tops, edge, side) {
  const nodes = [];
  for (let column = tops; column.length; column = column.flatMap((node) => node.children)) {
    for (const node of column) {
      node.width = textWidth(node) + (node.iri ? 60 : node.property || node.href ? 12 : 24);
      node.x = side > 0 ? edge + GAP : edge - GAP - node.width;
    }
    edge += side * (GAP + Math.max(...column.map((node) => node.width)));
    nodes.push(...column);
  }
  let next = (-LINE * (nodes.filter((node) => !node.children.length).length + 1)) / 2;
  const settle = (node) => {
    node.children.forEach(settle);
    node.y = node.children.length ? (node.children[0].y + node.children.at(-1).y) / 2 : (next += LINE);
  };
  tops.forEach(settle);
  return nodes;
}

function shortened(label) {
  const characters = Array.from(label);
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…` : label;
}

function textWidth(node) {
  const fonts = getComputedStyle(document.documentElement);
  ruler.font =
    node.property || node.href
      ? `italic 14px ${fonts.getPropertyValue("--serif")}`
      : `500 13px ${fonts.getPropertyValue("--sans")}`;
  return Math.ceil(ruler.measureText(shortened(node.label)).width);
}
