// Going through proposals, and giving each a verdict.

import { get } from "../core/api.js";
import { BACKGROUND, isBackground } from "../core/format.js";
import { isEvent, queued, same, state, update, watch } from "../core/store.js";
import { openVideo, pause, playRange } from "../player/player.js";
import { reveal } from "../timeline/view.js";
import { clearDraft } from "./draft.js";
import { announce, save } from "./saving.js";

export async function selectEvent(event) {
  const { video, start, end, box, kind, number } = event;
  clearDraft();
  update({ step: "review", queue: kind, event, draft: { video, start, end, box }, evidence: null });
  const evidence =
    kind === "similar" ? [] : get(`videos/${video}/evidence`, { number }).catch(() => []);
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

/** Move along the queue. From an event that is not in it, go to its first. */
export function moveInQueue(steps) {
  const queue = queued();
  const place = queue.findIndex((event) => isEvent(state.event, event));
  if (queue.length) return selectEvent(queue.at(place < 0 ? 0 : (place + steps) % queue.length));
}

/** Review another kind of proposals. */
export function chooseQueue(queue) {
  pause();
  clearDraft();
  update({ queue, step: "review" });
  moveInQueue(1);
}

let judging = null;

/** Save the event with its draft's range and box as `label`, and go on to the next. */
export async function judge(label) {
  const { event, draft } = state;
  // A second key press must not fall on an event that the user has not seen.
  if (!event || state.saving) return;
  const place = Math.max(
    queued().findIndex((other) => isEvent(event, other)),
    0,
  );
  const verdict = { ...draft, label, reviewed: [event.start, event.end] };
  judging = event;
  await save(
    "verdicts",
    () => ({ number: event.number, verdict }),
    (step) => {
      const done = isBackground(step.after.label)
        ? `Rejected ${event.label}`
        : step.after.label === event.label
          ? `Accepted ${event.label}`
          : `Changed ${event.label} to ${step.after.label}`;
      announce(step, done);
      if (!isEvent(state.event, event)) return;
      pause();
      clearDraft({ saved: true });
      const next = queued()[place] ?? queued()[0];
      if (next) return selectEvent(next);
    },
  );
  judging = null;
  follow();
}

export const accept = () => state.event && judge(state.event.label);

export const reject = () => judge(BACKGROUND);

/** A search or an edit may change the event under review, or take it away. */
function follow() {
  const { event, events, key, video } = state;
  if (!event || event.video !== key || !video || isEvent(judging, event)) return;
  const now = events.find((other) => isEvent(event, other));
  if (!now) clearDraft();
  else if (!same(event, now)) update({ event: now });
}

watch(["events"], follow);
