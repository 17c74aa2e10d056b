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

/** Read `62.5`, `1:02.5` or `0:01:02,5`. Anything else gives null. */
export function parseClock(text) {
  if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(text.trim())) return null;
  const parts = text.replace(",", ".").split(":");
  return parts.reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

export function range({ start, end }) {
  if (!start && end == null) return "Whole video";
  return `${clock(start ?? 0, 1)} – ${end == null ? "end" : clock(end, 1)}`;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

export function colorOf(label) {
  const { actions, palette } = state.summary;
  const action = actions.find(({ name }) => name === label);
  return action ? palette[action.place % palette.length] : "#8a93a3";
}

export const tag = (label) =>
  h(
    "span.tag",
    { "--color": colorOf(label), title: label },
    h("span.wrapped", { dir: "auto" }, label),
  );

/** A proposal's confidence. A match's score is no chance, so it only orders them. */
export const certainty = ({ kind, confidence }) => (kind === "similar" ? "?" : percent(confidence));
