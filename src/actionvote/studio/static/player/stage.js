// The picture, on which the actor is picked: by drawing a box, or by clicking one.

import { button, emptyState, followPointer, h, live } from "../core/dom.js";
import { state, update, videoEntry, watch } from "../core/store.js";
import { rescan } from "../core/sync.js";
import { reshapeDraft } from "../edits/draft.js";
import { commitDraft } from "../edits/marking.js";
import { returnToEvent, selectEvent } from "../edits/reviewing.js";
import { addZone } from "../edits/zoning.js";
import { drawStage, placement } from "./drawing.js";
import { eventsIn } from "./overlay.js";
import { openVideo, togglePlay } from "./player.js";

const SMALLEST_BOX = 4; // source pixels

export function stage() {
  const canvas = h("canvas", { role: "img", "aria-label": "Video" });
  let hover = null;
  const draw = () => {
    drawStage(canvas, hover);
    canvas.dataset.frame = state.picture?.frame ?? "";
  };

  function sourcePoint({ offsetX, offsetY }) {
    const { left, top, scale } = placement(canvas);
    const within = (value, limit) => Math.min(Math.max(Math.round(value / scale), 0), limit);
    return [within(offsetX - left, state.video.width), within(offsetY - top, state.video.height)];
  }

  canvas.addEventListener("pointermove", (event) => {
    const target = state.picture && targetAt(sourcePoint(event));
    canvas.classList.toggle("pointing", Boolean(target));
    if (hover === (target?.box ?? null)) return;
    hover = target?.box ?? null;
    draw();
  });

  canvas.addEventListener("pointerdown", (press) => {
    if (!state.picture || press.button || state.visiting) return;
    const [x, y] = sourcePoint(press);
    followPointer(press, {
      click: () => pick(targetAt([x, y])),
      drag(event) {
        const [u, v] = sourcePoint(event);
        if (Math.min(Math.abs(u - x), Math.abs(v - y)) < SMALLEST_BOX) return;
        const box = [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
        if (state.zoning) update({ zone: box });
        else reshapeDraft({ box });
      },
      drop: () => (state.zone ? addZone(state.zone) : commitDraft()),
    });
  });

  watch(
    [
      "picture",
      "overlay",
      "summary",
      "step",
      "zone",
      "marks",
      "events",
      "draft",
      "actors",
      "event",
      "showBoxes",
      "showPoints",
    ],
    draw,
  );
  new ResizeObserver(draw).observe(canvas);
  return [
    h("div.title", live(["key", "video", "visiting"], title)),
    h("div.stage", canvas, live(["key", "video", "failure", "summary"], cover)),
  ];
}

/** The smallest box under a point: a suggested actor's, or an event's. */
function targetAt([x, y]) {
  const area = ({ box: [x1, y1, x2, y2] }) => (x2 - x1) * (y2 - y1);
  const suggested = state.draft?.box ? [] : state.actors.map((box) => ({ box }));
  return [...suggested, ...(state.showBoxes ? eventsIn(state.picture.frame) : [])]
    .filter(({ box: [x1, y1, x2, y2] }) => x1 <= x && x <= x2 && y1 <= y && y <= y2)
    .sort((one, other) => area(one) - area(other))[0];
}

function pick(target) {
  if (!target) return togglePlay();
  if (target.event && (state.event || !state.draft)) return selectEvent(target.event);
  reshapeDraft({ box: target.event?.box ?? target.box });
  commitDraft();
}

function title() {
  const { video, visiting } = state;
  const name = videoEntry(state.key)?.name;
  return (
    name && [
      visiting && h("span.badge.accent", "Taught clip"),
      h("strong.name", { title: name, dir: "auto" }, name),
      video && h("span.quiet", `${video.width} × ${video.height}`),
      video?.losses.length > 0 &&
        h("span.badge.warning", { title: video.losses.join("\n") }, "Partly damaged"),
      visiting && button("Back to the event", returnToEvent, { key: "Esc" }),
    ]
  );
}

function cover() {
  if (!state.summary.videos.length) {
    return emptyState(
      "film",
      "No videos here yet",
      h("p", "Copy your videos into the folder ", h("strong", state.summary.folder), "."),
      button("Look again", rescan, { kind: "primary" }),
    );
  }
  if (state.failure) {
    return emptyState(
      "warning",
      "This video cannot be played",
      h("p", state.failure),
      button("Try again", () => openVideo(state.key)),
    );
  }
  return !state.video && h("div.empty.patient", h("p", "Opening the video…"));
}
