// A job's progress, and then its report.

import { may, request } from "./api.js";
import { fill, h } from "./dom.js";
import { lastPart, notice, number, pagedTable, statement, tag } from "./parts.js";
import { link } from "./routes.js";

const PAUSE = 400;

export const isOver = (job) => ["done", "failed"].includes(job.state);

/** Follows the job until it ends, and then calls `ended`. */
export function jobCard(job, signal, ended) {
  const card = h("section.card.padded.stack.tight.job", { "aria-label": job.title });
  const body = h(".stack.tight", content(job));
  const cancel = () => request(`v1/jobs/${job.id}`, { method: "DELETE" });
  const stop = may("write") && !isOver(job) && h(".row.end", h("button", { onclick: cancel }, "Stop"));
  async function watch() {
    while (!isOver(job)) {
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
      if (signal.aborted) return;
      job = await request(`v1/jobs/${job.id}`);
      fill(body, content(job));
    }
    fill(card, body);
    await ended();
  }
  if (!isOver(job)) watch().catch((error) => card.append(notice(error.message, "bad")));
  return fill(card, body, stop);
}

function content(job) {
  const line = (...parts) => h(".row.apart", h("strong", job.title), h(".row", { role: "status" }, parts));
  const notes = [...new Set([...job.notes, ...(job.report?.notes ?? [])])].map((note) => notice(note));
  if (job.error) return [line(tag("Failed", "bad")), notice(job.error.message, "bad"), notes];
  if (job.report) return [line(totals(job.report)), details(job.report), notes];
  const stage = job.state === "queued" ? "Waiting its turn" : job.stage || "Starting";
  const steps = job.total ? `: ${number(job.done)} of ${number(job.total)}` : "";
  return [
    line(h("small", stage + steps)),
    h("progress", { "aria-label": stage, ...(job.total && { max: job.total, value: job.done }) }),
    job.source && h("small", lastPart(job.source)),
    notes,
  ];
}

const refusedRows = (report) => report.rejected.filter((one) => "cells" in one);
const rejectedFacts = (report) => report.rejected.filter((one) => !("cells" in one));

function totals(report) {
  const refused = report.tables.reduce((sum, table) => sum + table.refused, 0);
  const some = (size, what, tone) => size > 0 && tag(`${number(size)} ${what}`, tone);
  return [
    tag(`${number(report.accepted)} accepted`, "good"),
    some(report.unchanged.length, "unchanged"),
    report.held.length > 0 && h("a.tag.warn", { href: link("review") }, `${number(report.held.length)} held`),
    some(rejectedFacts(report).length, "rejected", "bad"),
    some(refused, "refused", "bad"),
    some(report.failed.length, "failed", "bad"),
  ];
}

function details(report) {
  const section = (title, columns, rows) =>
    rows.length > 0 && h("details", h("summary", title), pagedTable(columns, rows, undefined, 10));
  const failure = ({ source, chunk, reason }) =>
    notice(`${lastPart(source)}${chunk ? `, chunk ${chunk}` : ""}: ${reason}`, "bad");
  return [
    report.failed.map(failure),
    section(
      "Held for review",
      ["Fact", "Reason"],
      report.held.map((fact) => [statement(fact), fact.reason]),
    ),
    section(
      "Rejected by the gate",
      ["Candidate", "Reason", "Source"],
      rejectedFacts(report).map((one) => [
        `${one.subject} · ${one.predicate} · ${one.object}`,
        one.reason,
        lastPart(one.source),
      ]),
    ),
    section(
      "Refused rows",
      ["Source", "Line", "Reason", "Cells"],
      refusedRows(report).map((row) => [lastPart(row.source), row.line, row.reason, row.cells.join(", ")]),
    ),
    section(
      "Breaks the ontology",
      ["Entity", "Reason"],
      report.violations.map((one) => [one.subject.label, one.reason]),
    ),
  ];
}
