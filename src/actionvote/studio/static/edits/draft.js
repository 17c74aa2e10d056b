// The range and box in hand: of a new mark, of a saved one, or of the event under review.

import { get } from "../core/api.js";
import { range } from "../core/format.js";
import { isEvent, same, say, shownDraft, state, update, watch } from "../core/store.js";
import { framesOf, openVideo, seek } from "../player/player.js";
import { reveal } from "../timeline/view.js";

/** Whether the draft differs from the event under review. */
export const isTrimmed = ({ draft, event } = state) =>
  ["start", "end", "box"].some((name) => !same(draft[name], event[name]));

const isUnsaved = ({ draft, event } = state) =>
  draft?.end != null && !draft.mark && (!event || isTrimmed());

/** Let go of the draft. Unless it was `saved`, the user is told, and can have it back. */
export function clearDraft({ saved = false } = {}) {
  const { draft, event } = state;
  if (!saved && isUnsaved()) {
    const what = event ? `The trim of ${event.label}` : `The range ${range(draft)}`;
    say(`${what} was not saved.`, { restore: () => restore(draft, event) });
  }
  update({ draft: null, event: null, visiting: null, loop: null });
}

async function restore(draft, judged) {
  update({ toast: null });
  if (!(await chooseVideo(draft.video))) return;
  const event = state.events.find((other) => isEvent(judged, other)) ?? null;
  update({ draft, event, evidence: null, step: event ? "review" : "mark" });
  reveal(draft);
  seek(framesOf(draft)[0]);
}

export function chooseVideo(key) {
  clearDraft();
  return openVideo(key);
}

/** Change the draft, or begin one. */
export function reshapeDraft(changes) {
  if (!state.video) return;
  if (!shownDraft()) clearDraft();
  const draft = { video: state.key, start: null, end: null, box: null, ...state.draft, ...changes };
  update({ draft, ...(state.event ? {} : { step: "mark" }) });
  if (state.loop)
    update({ loop: draft.end == null ? null : { start: draft.start, end: draft.end } });
}

addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

// Suggest actors once a range has been left alone for a moment.
let [suggestedFor, timer] = [null, null];
watch(["draft"], () => {
  const { draft, event } = state;
  const wanted =
    draft?.end == null || event ? null : { video: draft.video, start: draft.start, end: draft.end };
  if (same(wanted, suggestedFor)) return;
  suggestedFor = wanted;
  update({ actors: [] });
  clearTimeout(timer);
  if (!wanted) return;
  timer = setTimeout(async () => {
    const { video, ...seconds } = wanted;
    const actors = await get(`videos/${video}/actors`, seconds).catch(() => []);
    if (wanted === suggestedFor) update({ actors });
  }, 400);
});
