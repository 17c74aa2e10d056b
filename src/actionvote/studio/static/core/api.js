// Calls to the server. Addresses are relative to the page's, which holds the token.

import { update } from "./store.js";

export const address = (path, query = {}) => `api/${path}?${new URLSearchParams(query)}`;

export async function request(path, query, options) {
  const response = await fetch(address(path, query), options).catch(() => null);
  const offline = !response || response.status === 403;
  update({ offline });
  if (offline) throw new Error("The studio has stopped.");
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? "The studio met a fault. Its terminal window has the details.");
}

export const get = async (path, query) => (await request(path, query)).json();

export const getBytes = async (path, query) => (await request(path, query)).arrayBuffer();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
