// The server's HTTP API, and the token that opens it.

import { route } from "./routes.js";

const KEPT_AS = "factloom.token";
const ROLES = ["read", "write", "admin"];

let caller;

export const hasToken = () => KEPT_AS in localStorage;
export const keepToken = (token) => localStorage.setItem(KEPT_AS, token.trim());
export const forgetToken = () => localStorage.removeItem(KEPT_AS);
export const signIn = async () => (caller = await request("workbench/caller"));
export const may = (role) => ROLES.indexOf(caller.role) >= ROLES.indexOf(role);

/** A method of the knowledge base, by default on the collection in the address. */
export function call(method, body = {}, collection) {
  const headers = { "Content-Type": "application/json" };
  return request(`v1/${method}`, { method: "POST", body: JSON.stringify(body), headers, collection });
}

/** A file, as a method that takes a path wants it. */
export function contentOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: reader.result.split(",")[1] });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read: ${reader.error.message}`));
    reader.readAsDataURL(file);
  });
}

export async function request(path, { headers, collection = route().collection, ...options } = {}) {
  const url = collection ? `${path}?${new URLSearchParams({ collection })}` : path;
  const authorization = `Bearer ${encodeURIComponent(localStorage.getItem(KEPT_AS))}`;
  const response = await fetch(url, { ...options, headers: { ...headers, authorization } }).catch(() => {
    throw new Error("The server cannot be reached. Check that `factloom serve` is running.");
  });
  if (response.ok) return parsed(await response.text());
  const body = await response.json().catch(() => null);
  const message = body?.error?.message ?? `The server answered ${response.status} ${response.statusText}.`;
  if (response.status === 401) dispatchEvent(new CustomEvent("refused", { detail: message }));
  throw new Error(message);
}

/** A whole number that a JavaScript number would round keeps its digits, as text. */
function parsed(json) {
  const exactly = (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
  // A reviver makes parsing several times slower.
  return JSON.parse(json, /\d{16}/.test(json) ? exactly : undefined);
}
