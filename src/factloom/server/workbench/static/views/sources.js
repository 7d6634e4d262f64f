import { call, contentOf, may, request } from "../api.js";
import { fill, h, icon, svg } from "../dom.js";
import { isOver, jobCard } from "../jobs.js";
import {
  count,
  dialog,
  empty,
  heading,
  iconButton,
  lastPart,
  load,
  notice,
  pagedTable,
  statement,
  tag,
  toast,
} from "../parts.js";
import { link, route } from "../routes.js";

const RECENT_JOBS = 1;
const MOST_CHANGES = 8;

export default async function sources({ signal }) {
  const [top, zones, stored] = [h(""), h(".cards"), h(".stack")];
  const [problems, jobs] = [h(".stack.tight"), h(".stack.tight")];

  // Adding ontologies takes several requests, which must not follow the user to another collection.
  const { collection } = route();

  async function refresh() {
    const [all, ontologies] = await Promise.all([call("sources"), call("ontologies")]);
    const first = may("write") && !all.length;
    zones.classList.toggle("first", first);
    fill(top, first ? welcome() : heading("Sources", "All that the collection knows comes from these."));
    const nothing = first
      ? !ontologies.length && promise()
      : empty("sources", "No sources yet", "This token can read, but not add.");
    fill(stored, ontologies.length > 0 && ontologyList(ontologies), all.length ? sourceList(all, removed) : nothing);
  }
  // The server forgets its reports too, as they may quote the source.
  const removed = () => (fill(jobs), refresh());

  async function addFiles(files) {
    const body = new FormData();
    for (const file of files) body.append("files", file);
    const sending = h(
      "section.card.padded.stack.tight",
      h("strong", `Sending ${count(files.length, "file")}`),
      h("progress", { "aria-label": "Sending" }),
    );
    jobs.prepend(sending);
    try {
      sending.before(jobCard(await request("v1/jobs", { method: "POST", body }), signal, refresh));
    } finally {
      sending.remove();
    }
  }

  async function addOntology(file) {
    const path = await contentOf(file);
    const add = async () => {
      const added = await call("add_ontology", { path }, collection);
      toast(`Added ${added.name}, version ${added.version}.`);
      await refresh();
      return added.notes.map((note) => notice(note, "warn"));
    };
    const preview = await call("preview_ontology", { path }, collection);
    if (!preview.retracted.length && !preview.held.length) return add();
    dialog(`Use this version of ${preview.name}?`, consequences(preview), "Use it", add);
  }

  async function addOntologies(files) {
    const notes = [];
    for (const file of files) notes.push(await addOntology(file));
    return notes;
  }

  if (may("write")) {
    const zone = (picture, title, line, take) =>
      dropZone(picture, title, line, (files) => load(problems, () => take(files)));
    fill(
      zones,
      zone("ontology", "An ontology", "Turtle, RDF/XML, JSON-LD, OWL", addOntologies),
      zone("sources", "Documents", "PDF, DOCX, HTML, Markdown, RDF", addFiles),
      zone("tables", "Tables", "CSV, spreadsheets, JSON, Parquet", addFiles),
    );
  }
  const [latest] = await Promise.all([request("v1/jobs"), refresh()]);
  fill(
    jobs,
    latest.filter((job, i) => i < RECENT_JOBS || !isOver(job)).map((job) => jobCard(job, signal, refresh)),
  );
  return [top, zones, problems, jobs, stored];
}

const welcome = () =>
  h(
    "header.welcome",
    h("h1", "Weave your files into facts"),
    h(
      "p",
      "Drop an ontology, then your documents. Every fact that comes out fits the ontology, and shows the words " +
        "that it came from. Tables can come at any time.",
    ),
  );

function promise() {
  const threads = [10, 30, 50].map((x) => svg("path", { d: `M${x} 0C${x} 7 30 3 30 10` }));
  const [subject, predicate, object] = ["Lisbon", "capital of", "Portugal"].map((label) => ({ label }));
  const quote = h("p.quote.soft", "… and ", h("mark.current", "Lisbon, Portugal's capital,"), " grew with it.");
  return h(
    "figure.promise",
    svg("svg", { viewBox: "0 0 60 10", preserveAspectRatio: "none", "aria-hidden": "true" }, threads),
    h(".card.padded.stack.tight", h("h2.eyebrow", "For example"), statement({ subject, predicate, object }), quote),
  );
}

function dropZone(picture, title, line, take) {
  const give = (files) => files.length && take([...files]);
  const input = h("input.unseen", {
    type: "file",
    multiple: true,
    "aria-label": `Add ${title.toLowerCase()}`,
    onchange: () => (give(input.files), (input.value = "")),
  });
  const over = (on) => () => zone.classList.toggle("over", on);
  function ondrop({ dataTransfer }) {
    zone.classList.remove("over");
    if ([...dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory))
      toast("Drop the files in the folder, not the folder itself.", true);
    else give(dataTransfer.files);
  }
  const text = h("span", h("strong", title), h("small", line), h("small.invitation", "Drop here, or choose files"));
  const zone = h(
    "label.drop",
    { ondragover: over(true), ondragleave: over(false), ondrop },
    input,
    icon(picture),
    text,
  );
  return zone;
}

function consequences(preview) {
  const list = (what, facts) =>
    facts.length > 0 &&
    h(
      ".stack.tight",
      h("h2.eyebrow", `${count(facts.length, "fact")} would be ${what}`),
      facts.slice(0, MOST_CHANGES).map((fact) => statement(fact)),
    );
  return ["retracted", "held", "admitted"].map((what) => list(what, preview[what]));
}

function ontologyList(ontologies) {
  const row = ({ name, version, classes, properties }) => [
    h("a", { href: link("ontology") }, name),
    version,
    classes,
    properties,
  ];
  return pagedTable(["Ontology", "Version", "Classes", "Properties"], ontologies.map(row));
}

function sourceList(all, removed) {
  function remove(source) {
    dialog(
      `Remove ${lastPart(source)}?`,
      h("p", "Its text, facts and rows are purged. Facts that other sources also state stay."),
      "Remove",
      async () => {
        await call("remove", { source });
        await removed();
      },
    );
  }
  const row = ({ name, kind, accepted, held, refused, complete, added }) => [
    h(
      "span",
      kind === "table" ? lastPart(name) : h("a", { href: link("document", { source: name }) }, lastPart(name)),
      h("small.type", name.slice(0, -lastPart(name).length)),
    ),
    h(".row", tag(kind), !complete && tag("unfinished", "warn")),
    accepted,
    held,
    refused,
    new Date(added).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" }),
    ...(may("write") ? [iconButton("remove", `Remove ${name}`, () => remove(name))] : []),
  ];
  const columns = [
    "Source",
    "Kind",
    "Accepted",
    "Held",
    "Refused",
    "Added",
    ...(may("write") ? [h("span.unseen", "Remove")] : []),
  ];
  return pagedTable(columns, all.toSorted((a, b) => b.added.localeCompare(a.added)).map(row));
}
