// The boxes and voting points around the playhead, loaded a few seconds at a time.

import { get } from "../core/api.js";
import { isEvent, state, update, watch } from "../core/store.js";
import { covers, timeOf } from "./player.js";

const WINDOW = 4; // seconds
const KEPT = 12;
const GLOW = 0.14; // a point is shown for this long before and after its moment, as in drawn video

const windows = new Map();
let loading = false;

watch(["events"], () => {
  windows.clear();
  load();
});
watch(["picture"], load);

async function load() {
  const { picture, events, key } = state;
  if (loading || !picture || !events.length) return;
  const now = Math.floor(timeOf(picture.frame) / WINDOW);
  const number = [now, now + 1].find((candidate) => !windows.has(candidate));
  if (number === undefined) return;
  loading = true;
  const seconds = { start: Math.max(number * WINDOW - GLOW, 0), end: (number + 1) * WINDOW + GLOW };
  const overlay = await get(`videos/${key}/overlay`, seconds).catch(() => ({}));
  loading = false;
  if (events === state.events) {
    windows.set(number, overlay);
    if (windows.size > KEPT) windows.delete(windows.keys().next().value);
    update({ overlay });
  }
  load();
}

/** The events in a frame, each with its box there and the points that voted around then. */
export function eventsIn(frame) {
  const time = timeOf(frame);
  const loaded = windows.get(Math.floor(time / WINDOW));
  return (loaded ? state.events : [])
    .filter(
      (event) => covers(event, time) && (event.kind === "found" || isEvent(state.event, event)),
    )
    .map((event) => {
      const { boxes = {}, voters = [] } = (event.kind !== "similar" && loaded[event.number]) || {};
      const points = voters.filter(([moment]) => Math.abs(moment - time) <= GLOW);
      return { event, box: boxes[frame] ?? event.box, points };
    });
}
