// Draws the timeline: the whole video in small, a ruler, the marks, the events and the draft.

import { freshContext } from "../core/dom.js";
import { clock, finalLabel, percent } from "../core/format.js";
import { shownDraft, state, videoEntry } from "../core/store.js";
import { draftBand, isChosen, LANES, OVERVIEW, RULER, xOf } from "./bars.js";

const [BAND, LINE, QUIET, ACCENT, DARK] = ["#11141b", "#39404f", "#98a1b3", "#8fadff", "#10131a"];
const STEPS = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400,
];

export function drawTimeline(canvas, bars) {
  const { context, width } = freshContext(canvas);
  for (const band of [OVERVIEW, ...Object.values(LANES)])
    fill(context, BAND, 0, band.top, width, band.height, 5);
  if (!state.video) return;
  drawOverview(context, width, bars);
  for (const bar of bars) {
    if (bar.end > state.view.start && bar.start < state.view.end) drawBar(context, width, bar);
  }
  context.font = context.font.replace("600", "400");
  drawRuler(context, width);
  drawHints(context, width);
  drawDraft(context, width, bars);
}

function fill(context, color, x, y, width, height, radius) {
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
  context.fill();
}

function drawOverview(context, width, bars) {
  const scale = width / state.video.duration;
  for (const { kind, color, start, end } of bars) {
    context.fillStyle = color;
    context.fillRect(
      start * scale,
      kind === "marks" ? 3 : 8,
      Math.max((end - start) * scale, 1),
      3,
    );
  }
  const { start, end } = state.view;
  if (end - start >= state.video.duration) return;
  fill(
    context,
    `${ACCENT}44`,
    start * scale,
    1,
    Math.max((end - start) * scale, 6),
    OVERVIEW.height - 2,
    3,
  );
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.5 });
  context.stroke();
}

function drawRuler(context, width) {
  const { start, end } = state.view;
  const step = STEPS.find((seconds) => (seconds / (end - start)) * width >= 70) ?? STEPS.at(-1);
  for (let tick = Math.ceil(start / step); tick * step < end; tick++) {
    const [x, text] = [Math.round(xOf(tick * step, width)), clock(tick * step, step < 1 ? 1 : 0)];
    context.fillStyle = LINE;
    context.fillRect(x, RULER.top + 5, 1, RULER.height - 7);
    context.fillStyle = QUIET;
    if (x + 5 + context.measureText(text).width < width)
      context.fillText(text, x + 5, RULER.top + 12);
  }
}

function drawBar(context, width, bar) {
  const { kind, item, color, start, end, top, height } = bar;
  const left = Math.max(xOf(start, width), -8);
  const length = Math.max(Math.min(xOf(end, width), width + 8) - left - 1, 1.5);
  const faint = ["open", "rejected"].includes(item.status);
  if (length < 6) {
    context.fillStyle = faint ? `${color}88` : color;
    return context.fillRect(left, top, length, height);
  }
  const chosen = isChosen(bar);
  fill(context, faint ? `${color}30` : color, left, top, length, height, 4);
  if (chosen || item.status === "open") {
    Object.assign(context, { strokeStyle: chosen ? "#fff" : color, lineWidth: chosen ? 2 : 1 });
    context.stroke();
  }
  if (length < 28 || height < 12) return;
  context.save();
  context.clip();
  context.fillStyle = faint ? color : DARK;
  const label = finalLabel(item);
  const captions = { open: `${label} ${percent(item.confidence)}`, rejected: `✕ ${label}` };
  const caption = kind === "marks" ? label : (captions[item.status] ?? `✓ ${label}`);
  const fits = context.measureText(caption).width < length - 12;
  context.fillText(fits ? caption : label, Math.max(left, 0) + 8, top + height / 2 + 0.5);
  context.restore();
}

function drawHints(context, width) {
  const searched = videoEntry(state.key)?.events != null;
  const hints = {
    marks: !shownDraft() && "Drag here to mark where an action starts and ends",
    events: searched ? "Nothing was found in this video" : "What the model finds will appear here",
  };
  Object.assign(context, { fillStyle: QUIET, textAlign: "center" });
  for (const [kind, lane] of Object.entries(LANES)) {
    if (!state[kind].length && hints[kind])
      context.fillText(hints[kind], width / 2, lane.top + lane.height / 2);
  }
}

function drawDraft(context, width, bars) {
  const draft = shownDraft();
  if (draft?.start == null) return;
  const { top, height } = draftBand(bars);
  const edges = [draft.start, draft.end ?? draft.start].map((time) => xOf(time, width));
  fill(
    context,
    `${ACCENT}${draft.mark || state.event ? "22" : "55"}`,
    edges[0],
    top,
    edges[1] - edges[0],
    height,
    0,
  );
  for (const x of edges) {
    fill(context, "#fff", x - 3.5, top, 7, height, 3);
    fill(context, DARK, x - 0.5, top + height / 3, 1, height / 3, 0);
  }
}
