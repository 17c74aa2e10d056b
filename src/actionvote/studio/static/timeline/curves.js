// Each action's probability over time, under the events.

import { get } from "../core/api.js";
import { colorOf } from "../core/format.js";
import { state, update, videoEntry, watch } from "../core/store.js";
import { CURVES, timeAt, xOf } from "./bars.js";

const PADDING = 4;

let loadedFor = null;
watch(["summary", "video"], async () => {
  const search = state.video && videoEntry(state.key)?.search;
  // The curves bear the actions' present names.
  const wanted = search && JSON.stringify([search, state.summary.actions.map(({ name }) => name)]);
  if (wanted === loadedFor) return;
  loadedFor = wanted;
  const curves = wanted ? await get(`videos/${state.key}/curves`).catch(() => null) : null;
  if (wanted === loadedFor) update({ curves });
});

export function drawCurves(context, width) {
  if (!state.curves) return;
  const { step, actions } = state.curves;
  const [first, last] = [0, width].map((x) => Math.floor(timeAt(x, width) / step));
  // Where a pixel holds several steps, the highest stands for them: a brief action must show.
  const stride = Math.max(Math.floor((last - first) / width), 1);
  const bottom = CURVES.top + CURVES.height - PADDING;
  for (const [label, percents] of actions) {
    const points = [];
    for (
      let at = Math.max(first - (first % stride) - stride, 0);
      at <= last + stride && at < percents.length;
      at += stride
    ) {
      const highest = Math.max(...percents.slice(at, at + stride)) / 100;
      points.push([
        xOf((at + stride / 2) * step, width),
        bottom - highest * (CURVES.height - 2 * PADDING),
      ]);
    }
    if (!points.length) continue;
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    Object.assign(context, {
      strokeStyle: colorOf(label),
      fillStyle: `${colorOf(label)}22`,
      lineWidth: 1.25,
    });
    context.stroke();
    context.lineTo(points.at(-1)[0], bottom);
    context.lineTo(points[0][0], bottom);
    context.fill();
  }
}
