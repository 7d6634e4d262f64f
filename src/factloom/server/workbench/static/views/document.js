import { h } from "../dom.js";
import { heading, lastPart } from "../parts.js";
import { reader } from "../reader.js";

export default async function document({ params: { source, start = 0, end = 0 } }) {
  return [
    heading(lastPart(source), "The text as it is stored."),
    h(".tall", await reader({ source, start: +start, end: +end })),
  ];
}
