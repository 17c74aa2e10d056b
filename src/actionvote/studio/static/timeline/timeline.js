// The timeline under the mouse: scrubbing, marking a range, trimming it, and choosing a bar.

import { followPointer, h } from "../core/dom.js";
import { range } from "../core/format.js";
import { isSearched, shownDraft, state, watch } from "../core/store.js";
import { clearDraft, reshapeDraft } from "../edits/draft.js";
import { commitDraft, selectMark } from "../edits/marking.js";
import { selectEvent } from "../edits/reviewing.js";
import { frameAt, pause, seek, timeOf } from "../player/player.js";
import {
  barAt,
  CURVES,
  draftBand,
  isIn,
  LANES,
  layOut,
  OVERVIEW,
  RULER,
  timeAt,
  xOf,
} from "./bars.js";
import { confidenceSlider } from "./confidence.js";
import { drawTimeline } from "./drawing.js";
import { centreOn, panBy, zoom } from "./view.js";

const GRIP = 7; // pixels either side of a handle
const SCROLL = 6; // pixels a second, for each that a drag is past the edge
const FASTEST = 100; // pixels past the edge

export function timeline() {
  const canvas = h("canvas", { role: "img", "aria-label": "Timeline" });
  const playhead = h("div.playhead");
  let bars = [];
  const width = () => canvas.clientWidth;
  const frameUnder = ({ offsetX }) =>
    frameAt(timeAt(Math.min(Math.max(offsetX, 0), width()), width()));

  /** The draft's edge under the pointer: "start", "end" or nothing. */
  function handleAt({ offsetX, offsetY }) {
    const draft = shownDraft();
    if (draft?.end == null || !isIn(draftBand(bars), offsetY)) return null;
    const distance = (edge) => Math.abs(xOf(draft[edge], width()) - offsetX);
    const edge = distance("start") < distance("end") ? "start" : "end";
    return distance(edge) <= GRIP ? edge : null;
  }

  /** Follow a drag, and scroll while it is past either edge: the farther, the faster. */
  function followInTime(press, { drag, ...rest }) {
    let [latest, then] = [null, performance.now()];
    const timer = setInterval(() => {
      const seconds = (performance.now() - then) / 1000;
      then += 1000 * seconds;
      const past = latest ? Math.min(latest.offsetX, 0) + Math.max(latest.offsetX - width(), 0) : 0;
      if (!past) return;
      panBy((Math.sign(past) * Math.min(Math.abs(past), FASTEST) * SCROLL * seconds) / width());
      drag(latest);
    }, 30);
    const move = ({ offsetX }) => drag((latest = { offsetX }));
    followPointer(press, { ...rest, drag: move, ends: () => clearInterval(timer) });
  }

  function scrub(press, follow, move) {
    move(press);
    follow(press, { drag: move });
  }

  function jump({ offsetX }) {
    const time = (offsetX / width()) * state.video.duration;
    centreOn(time);
    seek(frameAt(time));
  }

  function trim(press, edge) {
    pause();
    followInTime(press, {
      drag(event) {
        const frame = frameUnder(event);
        const [start, end] = [timeOf(frame), timeOf(frame + 1)];
        if (edge === "start" ? start >= state.draft.end : end <= state.draft.start) return;
        reshapeDraft(edge === "start" ? { start } : { end });
        seek(frame);
      },
      drop: commitDraft,
    });
  }

  function markOrChoose(press) {
    const anchor = frameUnder(press);
    const bar = barAt(bars, press.offsetX, press.offsetY, width());
    let begun = false;
    followInTime(press, {
      click() {
        if (bar) return (bar.kind === "marks" ? selectMark : selectEvent)(bar.item);
        if (state.draft?.mark) clearDraft();
        seek(anchor);
      },
      drag(event) {
        const frame = frameUnder(event);
        if (!begun && state.draft?.end != null) clearDraft();
        begun = true;
        pause();
        reshapeDraft({
          start: timeOf(Math.min(anchor, frame)),
          end: timeOf(Math.max(anchor, frame) + 1),
        });
        seek(frame);
      },
    });
  }

  canvas.addEventListener("pointerdown", (press) => {
    if (!state.video || press.button) return;
    const edge = handleAt(press);
    if (press.offsetY < RULER.top) scrub(press, followPointer, jump);
    else if (isIn(RULER, press.offsetY) || isIn(CURVES, press.offsetY))
      scrub(press, followInTime, (event) => seek(frameUnder(event)));
    else if (edge) trim(press, edge);
    else markOrChoose(press);
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!state.video || event.buttons) return;
    const bar = barAt(bars, event.offsetX, event.offsetY, width());
    const pointing = bar || isIn(OVERVIEW, event.offsetY) || isIn(RULER, event.offsetY);
    canvas.style.cursor = handleAt(event) ? "ew-resize" : pointing ? "pointer" : "text";
    canvas.title = bar ? bar.fault || `${bar.item.label}, ${range(bar.item)}` : "";
  });

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const { deltaX, deltaY } = event;
      if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
        panBy((deltaX || deltaY) / width());
      else zoom(Math.exp(deltaY / 400), timeAt(event.offsetX, width()));
    },
    { passive: false },
  );

  function placePlayhead() {
    const share = state.video ? xOf(timeOf(state.frame), 1) : -1;
    playhead.hidden = share < 0 || share > 1;
    playhead.style.left = `${100 * share}%`;
  }

  const draw = () => drawTimeline(canvas, bars);
  watch(["summary"], () => canvas.classList.toggle("curved", isSearched()));
  watch(["video", "marks", "faults", "events", "summary"], () => (bars = layOut()));
  watch(
    [
      "video",
      "marks",
      "faults",
      "events",
      "curves",
      "view",
      "draft",
      "event",
      "visiting",
      "summary",
    ],
    draw,
  );
  watch(["video", "view", "frame"], placePlayhead);
  new ResizeObserver(draw).observe(canvas);
  const name = (text, { top }) => h("span", { "--top": `${top}px` }, text);
  return h(
    "div.timeline",
    h("div.lanes", name("Marks", LANES.marks), name("Found", LANES.events), name("Scores", CURVES)),
    h("div.track", canvas, playhead),
    confidenceSlider(),
  );
}
