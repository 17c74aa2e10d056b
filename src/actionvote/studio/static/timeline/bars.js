// Where things lie on the timeline: its bands, and a bar for each mark and each event.

import { colorOf } from "../core/format.js";
import { faultOf, isEvent, same, state } from "../core/store.js";

export const OVERVIEW = { top: 0, height: 14 };
export const RULER = { top: 20, height: 24 };
export const LANES = { marks: { top: 44, height: 44 }, events: { top: 92, height: 44 } };
export const CURVES = { top: 140, height: 44 };

const FAULT = "#ff6b60";
const MOST_ROWS = 4;
const PADDING = 4;

export const xOf = (time, width) =>
  ((time - state.view.start) / (state.view.end - state.view.start)) * width;

export const timeAt = (x, width) =>
  state.view.start + (x / width) * (state.view.end - state.view.start);

export const isIn = (band, y) => band.top <= y && y < band.top + band.height;

export const isChosen = ({ kind, item }) =>
  kind === "events"
    ? isEvent(state.event, item)
    : item.start === state.draft?.mark?.start && same(item, state.draft.mark);

/** Where the draft's handles are: on the bar that it came from, or across its lane. */
export function draftBand(bars) {
  const bar = bars.find(isChosen);
  return bar?.height >= 16 ? bar : LANES[state.event ? "events" : "marks"];
}

/** Lay the open video's marks and events out, in rows where they overlap. */
export function layOut() {
  if (!state.video) return [];
  return Object.entries(LANES).flatMap(([kind, lane]) => {
    const bars = state[kind]
      .filter((item) => !item.filler)
      .map((item) => {
        const [start, end] = [item.start ?? 0, item.end ?? state.video.duration];
        const fault = kind === "marks" && faultOf(item);
        const span = { start: Math.min(start, end), end: Math.max(start, end) };
        return { kind, item, fault, color: fault ? FAULT : colorOf(item.label), ...span };
      })
      .sort((one, other) => one.start - other.start);
    // Each run of bars that overlap shares the lane's height.
    let [run, ends] = [[], []];
    const close = () => {
      const height = (lane.height - 2 * PADDING + 2) / ends.length;
      for (const bar of run)
        Object.assign(bar, { top: lane.top + PADDING + bar.row * height, height: height - 2 });
      [run, ends] = [[], []];
    };
    for (const bar of bars) {
      if (ends.every((end) => end <= bar.start)) close();
      const free = ends.findIndex((end) => end <= bar.start);
      bar.row = free >= 0 ? free : Math.min(ends.length, MOST_ROWS - 1);
      ends[bar.row] = Math.max(ends[bar.row] ?? 0, bar.end);
      run.push(bar);
    }
    close();
    return bars;
  });
}

export const barAt = (bars, x, y, width) =>
  bars.findLast(
    (bar) => isIn(bar, y) && xOf(bar.start, width) - 1 <= x && x <= xOf(bar.end, width) + 1,
  );
