// The frame around the views, and which of them is shown.

import { call, forgetToken, hasToken, keepToken, may, signIn } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { dialog, field, iconButton, load, notice, toast, toasts } from "./parts.js";
import { go, link, route } from "./routes.js";
import ask from "./views/ask.js";
import documentView from "./views/document.js";
import entity from "./views/entity.js";
import ontology from "./views/ontology.js";
import query from "./views/query.js";
import review from "./views/review.js";
import search from "./views/search.js";
import sources from "./views/sources.js";
import tables from "./views/tables.js";

// A view is given {params, signal, follow} and returns its elements. `signal` aborts when it is left. A view that
// calls follow(listener) is told of new params; any other is made again.
const LISTED = { ask, search, review, sources, ontology, tables, query };
const VIEWS = { ...LISTED, entity, document: documentView };

const main = h("main.stack", { tabindex: -1 });
const side = h("aside.side");
let caller, shown;

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const brand = (href) =>
  h("a.brand", { href }, h("img", { src: "workbench/icon.svg", alt: "", width: 28, height: 28 }), "factloom");

async function start() {
  if (!hasToken()) return signInPage();
  try {
    caller = await signIn();
    caller.collections = await call("collections");
  } catch (error) {
    return signInPage(error.message);
  }
  const skip = h("button.skip", { onclick: () => main.focus() }, "Skip to the content");
  fill(document.body, skip, h(".shell", side, main), toasts);
  await show();
}

function signInPage(problem) {
  shown?.leaving.abort();
  caller = shown = undefined;
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    keepToken(input.value);
    start();
  }
  const help = [
    "Open the link that ",
    h("code", "factloom serve"),
    " printed, or paste a token. ",
    h("code", "factloom token create"),
    " makes one.",
  ];
  const content = [
    brand(),
    h("h1", "Sign in"),
    h("p.soft", help),
    problem && notice(problem, "bad"),
    field("Token", input),
  ];
  fill(document.body, h("main.gate", h("form.card.stack", { onsubmit }, content, h("button.primary", "Sign in"))));
  input.focus();
}

function signOut(problem) {
  forgetToken();
  signInPage(problem);
}

async function show() {
  const { view, collection, params } = route();
  if (!collection) {
    const first = caller.collections.includes("default") ? "default" : (caller.collections[0] ?? "default");
    return location.replace(link(view, { ...params, collection: first }));
  }
  if (shown?.listener && shown.view === view && shown.collection === collection) return shown.listener(params);
  shown?.leaving.abort();
  const state = (shown = { view, collection, leaving: new AbortController() });
  const { signal } = state.leaving;
  drawSide(view, collection);
  if (!Object.hasOwn(VIEWS, view)) {
    return load(main, async () => {
      const status = await call("status");
      if (!signal.aborted) location.replace(link(status.sources ? "ask" : "sources"));
    });
  }
  document.title = `${capital(view)} · ${collection} · factloom`;
  document.querySelector("dialog")?.close();
  function follow(listener) {
    if (signal.aborted) return;
    state.listener = listener;
    listener(route().params);
  }
  load(main, async () => {
    const content = await VIEWS[view]({ params, signal, follow });
    requestAnimationFrame(() => (main.querySelector(".start") ?? main).focus({ preventScroll: true }));
    scrollTo(0, 0);
    return content;
  });
}

function drawSide(view, collection) {
  const options = [...new Set([...caller.collections, collection])].map((name) =>
    h("option", { value: name, selected: name === collection }, name),
  );
  const onchange = (event) => go("", { collection: event.target.value });
  const entry = (name) =>
    h("a", { href: link(name), "aria-current": name === view && "page" }, icon(name), capital(name));
  fill(
    side,
    brand(link("")),
    h(
      ".switcher",
      h("select", { "aria-label": "Collection", onchange }, options),
      may("write") && iconButton("plus", "New collection", newCollection),
    ),
    h("nav", { "aria-label": "Views" }, Object.keys(LISTED).map(entry)),
    h(
      ".account",
      h("p", caller.name, h("small", `${caller.role} · ${caller.workspace}`)),
      iconButton("leave", "Sign out", () => signOut()),
    ),
  );
}

function newCollection() {
  const content = [
    h("p.soft", "It has its own ontologies and sources, and is kept once you add one."),
    field("Name", h("input", { name: "collection", required: true })),
  ];
  dialog("New collection", content, "Start", ({ collection }) => {
    caller.collections.push(collection);
    go("sources", { collection });
  });
}

const address = new URL(location);
if (address.searchParams.has("token")) {
  keepToken(address.searchParams.get("token"));
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
addEventListener("hashchange", () => caller && show());
addEventListener("refused", (event) => signOut(event.detail));
addEventListener("unhandledrejection", (event) => (event.preventDefault(), toast(event.reason.message, true)));
// A file that misses its drop zone must not take the page's place.
for (const type of ["dragover", "drop"])
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
start();
