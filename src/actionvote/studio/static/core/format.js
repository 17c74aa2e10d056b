// How times, counts and actions are shown.

import { h } from "./dom.js";
import { state } from "./store.js";

export const BACKGROUND = "background";

export const isBackground = (label) => label.toLowerCase() === BACKGROUND;

/** `1:02.50`, with hours where there are any. */
export function clock(seconds, decimals = 2) {
  const whole = Math.round(seconds * 10 ** decimals) / 10 ** decimals;
  const minutes = Math.floor(whole / 60);
  const rest = (whole - 60 * minutes).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

export function range({ start, end }) {
  if (!start && end == null) return "Whole video";
  return `${clock(start ?? 0, 1)} – ${end == null ? "end" : clock(end, 1)}`;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** A file's name, shortened in the middle if need be: names in a series differ at the end. */
export function fileTag(path) {
  const letters = [...fileName(path).replace(/\s/g, " ")];
  const tail = letters.splice(-10).join("");
  return h("span.file", { dir: "auto" }, h("span.name", letters.join("")), h("span", tail));
}

export function colorOf(label) {
  const { actions, palette } = state.summary;
  const place = actions.findIndex((action) => action.name === label);
  return place < 0 ? "#8a93a3" : palette[place % palette.length];
}

export const tag = (label) =>
  h(
    "span.tag",
    { "--color": colorOf(label), title: label },
    h("span.name", { dir: "auto" }, label),
  );

/** The label that an event has after its review. */
export const finalLabel = (event) =>
  event.status === "relabelled" ? event.verdict.label : event.label;
