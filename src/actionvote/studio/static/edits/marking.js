// Making and changing marks. The range and box in hand are the draft.

import { get } from "../core/api.js";
import { counted, range } from "../core/format.js";
import { same, say, shownDraft, state, update, watch } from "../core/store.js";
import { framesOf, openVideo, pause, seek, timeOf } from "../player/player.js";
import { reveal } from "../timeline/view.js";
import { save } from "./saving.js";

export function clearDraft() {
  update({ draft: null, event: null, visiting: null, loop: null });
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

/** Make the playhead's frame the draft's first (`"start"`) or last (`"end"`). */
export function setEdge(edge) {
  if (!state.video) return;
  const [start, end] = [timeOf(state.frame), timeOf(state.frame + 1)];
  const crossed = (draft) =>
    edge === "start" ? start >= (draft?.end ?? Infinity) : end <= (draft?.start ?? 0);
  if (crossed(shownDraft())) {
    if (edge === "end" || state.event)
      return say("A range must end after it starts.", { error: true });
    clearDraft();
  }
  reshapeDraft(edge === "start" ? { start } : { start: shownDraft()?.start ?? 0, end });
  commitDraft();
}

export function markWholeVideo() {
  if (!state.video || state.event) return;
  reshapeDraft({ start: 0, end: state.video.duration });
  commitDraft();
}

export function removeBox() {
  reshapeDraft({ box: null });
  commitDraft();
}

export function selectMark(mark) {
  clearDraft();
  pause();
  update({ step: "mark", draft: draftOf(mark) });
  reveal(mark);
  seek(framesOf(mark)[0]);
}

function draftOf(mark) {
  const { video, start, end, box } = mark;
  return { video, start: start ?? 0, end: end ?? state.video.duration, box, mark };
}

// What each mark became when it was last changed: a second change may be made before the answer.
const successors = new WeakMap();
const latest = (mark) => (successors.has(mark) ? latest(successors.get(mark)) : mark);

/** Save the draft if it is of a mark that exists, under another `label` if one is given. */
export function commitDraft(label) {
  const draft = shownDraft();
  if (!draft?.mark) return;
  const shown = draftOf(draft.mark);
  const changes = Object.entries(draft).filter(
    ([name, value]) => name !== "mark" && !same(value, shown[name]),
  );
  let before;
  const body = () => {
    before = latest(draft.mark);
    return {
      before,
      after: { ...before, ...Object.fromEntries(changes), ...(label && { label }) },
    };
  };
  save("marks", body, (mark) => {
    successors.set(before, mark);
    if (state.draft === draft) update({ draft: draftOf(mark) });
  }).then((saved) => saved || state.draft !== draft || clearDraft());
}

/** Name the draft, which saves it. */
export async function nameDraft(label) {
  const draft = shownDraft();
  if (draft?.mark) return commitDraft(label);
  if (draft?.end == null) return say("First mark a range: drag on the timeline, or press I and O.");
  // Marking can go on at once. If the save fails, the range comes back.
  clearDraft();
  const announce = (mark) => say(`Marked ${mark.label}, ${range(mark)}`, { undo: true });
  if (!(await save("marks", () => ({ after: { ...draft, label } }), announce)) && !state.draft)
    update({ draft });
}

export function deleteMark(mark = shownDraft()?.mark) {
  if (!mark) return;
  clearDraft();
  save(
    "marks",
    () => ({ before: latest(mark) }),
    () => say(`Deleted ${mark.label}, ${range(mark)}`, { undo: true }),
  );
}

export function renameAction(old, name) {
  if (state.draft?.mark) clearDraft();
  save(
    "rename",
    () => ({ old, new: name }),
    () => say(`Renamed ${old}`, { undo: true }),
  );
}

export function labelBySubfolder() {
  save(
    "subfolders",
    () => ({}),
    (count) => say(`Added ${counted(count, "mark")}`, { undo: count > 0 }),
  );
}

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
