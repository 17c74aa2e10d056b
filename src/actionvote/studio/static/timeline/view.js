// Which seconds the timeline shows.

import { state, update, watch } from "../core/store.js";
import { timeOf } from "../player/player.js";

const SHORTEST = 0.5; // seconds
const SLACK = 1e-3;

const span = () => state.view.end - state.view.start;

function show(start, length) {
  if (!state.video) return;
  const { duration } = state.video;
  length = Math.min(length, duration);
  start = Math.min(Math.max(start, 0), duration - length);
  update({ view: { start, end: start + length } });
}

export const showAll = () => show(0, Infinity);

export const centreOn = (time) => show(time - span() / 2, span());

export const panBy = (share) => show(state.view.start + share * span(), span());

/** Show `factor` times as many seconds, keeping `pivot` where it is. */
export function zoom(factor, pivot = state.video && timeOf(state.frame)) {
  const length = Math.max(span() * factor, SHORTEST);
  show(pivot - ((pivot - state.view.start) * length) / span(), length);
}

/** Bring a range into view, large enough to trim. */
export function reveal(range) {
  const [start, end] = [range.start ?? 0, range.end ?? state.video.duration];
  const own = Math.max(end - start, SHORTEST / 25);
  const length = Math.min(Math.max(span(), 1.5 * own), 25 * own);
  if (length !== span() || start < state.view.start || end > state.view.end) {
    show((start + end - length) / 2, length);
  }
}

watch(["frame"], () => {
  if (!state.video) return;
  // The frame under the left edge begins before it, and is still in view.
  const [start, end] = [timeOf(state.frame), timeOf(state.frame + 1)];
  if (end < state.view.start || start > state.view.end + SLACK) show(start - span() / 10, span());
});
