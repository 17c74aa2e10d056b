// Going through events, least certain first, and giving each a verdict.

import { get } from "../core/api.js";
import { BACKGROUND, isBackground } from "../core/format.js";
import { isEvent, same, say, state, update, watch } from "../core/store.js";
import { openVideo, pause, playRange } from "../player/player.js";
import { reveal } from "../timeline/view.js";
import { clearDraft } from "./marking.js";
import { save } from "./saving.js";

export async function selectEvent(event) {
  const { start, end, box } = event.verdict?.reviewed ? event.verdict : event;
  const draft = { video: event.video, start: start ?? event.start, end: end ?? event.end, box };
  update({ step: "review", event, draft, evidence: null });
  const evidence = get(`videos/${event.video}/evidence`, { number: event.number }).catch(() => []);
  await returnToEvent();
  const clips = await evidence;
  if (isEvent(state.event, event)) update({ evidence: clips });
}

async function playIn(key, seconds, isStillWanted) {
  if (!(await openVideo(key)) || !isStillWanted()) return;
  reveal(seconds);
  playRange(seconds);
}

export function returnToEvent() {
  const { draft } = state;
  update({ visiting: null });
  return playIn(draft.video, draft, () => state.draft === draft && !state.visiting);
}

/** Play one of the taught clips behind the event. */
export function visit(clip) {
  update({ visiting: clip });
  return playIn(clip.video, clip, () => state.visiting === clip);
}

/** Move along the queue. From an event that is not in it, go to the least certain. */
export function moveInQueue(steps) {
  const { queue } = state.summary;
  const place = queue.findIndex((event) => isEvent(state.event, event));
  if (queue.length) return selectEvent(queue.at(place < 0 ? 0 : (place + steps) % queue.length));
}

/** Save the event with its draft's range and box as `label`, and go on to the next. */
export function judge(label) {
  const { event, draft } = state;
  // A second key press must not fall on an event that the user has not seen.
  if (!event || state.saving) return;
  const place = Math.max(
    state.summary.queue.findIndex((other) => isEvent(event, other)),
    0,
  );
  const verdict = { ...draft, label, reviewed: [event.start, event.end] };
  save(
    "verdicts",
    () => ({ number: event.number, verdict }),
    (mark) => {
      const done = isBackground(mark.label)
        ? `Rejected ${event.label}`
        : mark.label === event.label
          ? `Accepted ${event.label}`
          : `Changed ${event.label} to ${mark.label}`;
      say(done, { undo: true });
      if (!isEvent(state.event, event)) return;
      const next = state.summary.queue[place] ?? state.summary.queue[0];
      if (next) return selectEvent(next);
      pause();
      clearDraft();
    },
  );
}

export const accept = () =>
  state.event &&
  judge(state.event.status === "relabelled" ? state.event.verdict.label : state.event.label);

export const reject = () => judge(BACKGROUND);

// A search or an edit may change the event under review, or take it away.
watch(["events"], () => {
  const { event, events, key, video } = state;
  if (!event || event.video !== key || !video) return;
  const now = events[event.number];
  if (!now || !isEvent(event, now)) clearDraft();
  else if (!same(event, now)) update({ event: now });
});
