// All that says what is on the screen is in the address: #/view?collection=NAME&...

export function route() {
  const [, view = "", query = ""] = location.hash.match(/^#\/([a-z]*)\??(.*)/s) ?? [];
  const { collection, ...params } = Object.fromEntries(new URLSearchParams(query));
  return { view, collection, params };
}

export function link(view, params = {}) {
  const given = Object.entries({ collection: route().collection, ...params }).filter(([, value]) => value);
  return `#/${view}?${new URLSearchParams(given)}`;
}

/** Going where one already is does it again. */
export function go(view, params) {
  if (location.hash === link(view, params)) dispatchEvent(new Event("hashchange"));
  else location.hash = link(view, params);
}
