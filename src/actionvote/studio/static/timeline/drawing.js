// Draws the timeline: an overview, a ruler, the marks, the events, their curves and the draft.

import { freshContext } from "../core/dom.js";
import { certainty, clock, isBackground } from "../core/format.js";
import { shownDraft, state, videoEntry } from "../core/store.js";
import { CURVES, draftBand, isChosen, LANES, OVERVIEW, RULER, xOf } from "./bars.js";
import { drawCurves } from "./curves.js";

const [BAND, LINE, QUIET, ACCENT, DARK] = ["#11141b", "#39404f", "#98a1b3", "#8fadff", "#10131a"];
const STEPS = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400,
];

export function drawTimeline(canvas, bars) {
  const { context, width } = freshContext(canvas);
  for (const band of [OVERVIEW, CURVES, ...Object.values(LANES)])
    fill(context, BAND, 0, band.top, width, band.height, 5);
  if (!state.video) return;
  drawOverview(context, width, bars);
  for (const bar of bars) {
    if (bar.end > state.view.start && bar.start < state.view.end) drawBar(context, width, bar);
  }
  context.font = context.font.replace("600", "400");
  drawRuler(context, width);
  drawCurves(context, width);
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

/** A mark is solid, an event is outlined, and what is not exported as it stands is dashed. */
function drawBar(context, width, bar) {
  const { kind, item, fault, color, start, end, top, height } = bar;
  const left = Math.max(xOf(start, width), -8);
  const length = Math.max(Math.min(xOf(end, width), width + 8) - left - 1, 1.5);
  const solid = kind === "marks" && !fault && !isBackground(item.label);
  const doubtful = fault || (kind === "events" && item.kind !== "found");
  if (length < 6) {
    context.fillStyle = solid ? color : color + (doubtful ? "44" : "99");
    return context.fillRect(left, top, length, height);
  }
  const chosen = isChosen(bar);
  context.save();
  fill(context, solid ? color : color + (doubtful ? "0c" : "38"), left, top, length, height, 4);
  if (chosen || fault || kind === "events") {
    Object.assign(context, { strokeStyle: chosen ? "#fff" : color, lineWidth: chosen ? 2 : 1 });
    context.setLineDash(doubtful && !chosen ? [3, 4] : []);
    context.stroke();
  }
  context.clip();
  context.fillStyle = solid ? DARK : color + (doubtful && !fault ? "aa" : "");
  const sign = fault ? "! " : !item.reviewed ? "" : solid ? "✓ " : "✕ ";
  const caption = kind === "marks" ? sign + item.label : `${item.label} ${certainty(item)}`;
  const text = height >= 12 && fitted(context, [caption, item.label], length - 10);
  if (text) context.fillText(text, Math.max(left, 0) + 6, top + height / 2 + 0.5);
  context.restore();
}

/** The first of `texts` that fits, or else the start of the last. */
function fitted(context, texts, room) {
  const letters = [...texts.at(-1)];
  const starts = letters.map((_, count) => `${letters.slice(0, count).join("")}…`).slice(2);
  return [...texts, ...starts.reverse()].find((text) => context.measureText(text).width <= room);
}

function drawHints(context, width) {
  const { search, scored, moves } = videoEntry(state.key) ?? {};
  const nothing = !moves
    ? "Nothing moves in this video"
    : state.marks.length
      ? "Nothing more was found"
      : "Nothing was found";
  const hints = {
    marks: !shownDraft() && "Drag here to mark where an action starts and ends",
    events: scored
      ? "This video is fully scored"
      : search
        ? nothing
        : "What the model finds will appear here",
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
