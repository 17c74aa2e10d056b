// Draws the picture, and over it the zones, the marks, the events and the box in hand.

import { freshContext } from "../core/dom.js";
import { certainty, colorOf } from "../core/format.js";
import { isEvent, same, shownDraft, state } from "../core/store.js";
import { shownZones } from "../edits/zoning.js";
import { eventsIn } from "./overlay.js";
import { covers, timeOf } from "./player.js";

const RIM = "#10131a";
const ZONE = "#c9d6ff";
const MARGIN = 16;

/** Where the picture lies on the canvas: its corner, and screen pixels to a source pixel. */
export function placement(canvas) {
  const { width, height } = state.video;
  const room = [canvas.clientWidth, canvas.clientHeight];
  const scale = Math.min((room[0] - 2 * MARGIN) / width, (room[1] - 2 * MARGIN) / height);
  return { left: (room[0] - scale * width) / 2, top: (room[1] - scale * height) / 2, scale };
}

/** `hover` is the box that a click would pick. */
export function drawStage(canvas, hover) {
  const { context } = freshContext(canvas);
  const { picture, video } = state;
  if (!picture) return;
  const { left, top, scale } = placement(canvas);
  context.translate(left, top);
  context.globalAlpha = picture.preview ? 0.6 : 1; // It must not be taken for the playhead's frame.
  context.drawImage(picture.bitmap, 0, 0, video.width * scale, video.height * scale);
  if (picture.preview) return;
  const onScreen = (box) => box.map((corner) => corner * scale);
  const draft = shownDraft();

  if (draft?.box && !state.event) dimOutside(context, onScreen(draft.box), video, scale);
  for (const { name, box } of [
    ...shownZones(),
    ...(state.zone ? [{ name: "New zone", box: state.zone }] : []),
  ])
    drawZone(context, name, onScreen(box));
  for (const mark of state.showBoxes && (!state.event || state.visiting) ? state.marks : []) {
    if (!mark.box || !covers(mark, timeOf(picture.frame)) || same(mark, draft?.mark)) continue;
    drawBox(context, onScreen(mark.box), { color: colorOf(mark.label), width: 2 });
    drawCaption(context, onScreen(mark.box), shorten(mark.label), colorOf(mark.label));
  }
  for (const each of eventsIn(picture.frame)) drawEvent(context, each, scale);
  if (draft && !state.event) {
    for (const box of draft.box ? [] : state.actors) {
      const near = same(box, hover);
      drawBox(context, onScreen(box), { color: "#fff", width: 2, dashed: !near });
      if (near) drawCaption(context, onScreen(box), "Pick this actor", "#fff");
    }
  }
  if (draft?.box && !same(draft.box, state.event?.box)) {
    drawBox(context, onScreen(draft.box), { color: "#fff", width: 2 });
    drawCaption(context, onScreen(draft.box), "Actor", "#fff");
  }
}

function drawEvent(context, { event, box, points }, scale) {
  const chosen = isEvent(state.event, event);
  const color = colorOf(event.label);
  const place = box.map((corner) => corner * scale);
  context.globalAlpha = chosen || state.visiting || !state.event ? 1 : 0.45;
  if (state.showPoints) {
    context.beginPath();
    for (const [, x, y] of points) {
      context.moveTo(x * scale + 3, y * scale);
      context.arc(x * scale, y * scale, 3, 0, 2 * Math.PI);
    }
    Object.assign(context, { fillStyle: color, strokeStyle: RIM, lineWidth: 2 });
    context.stroke();
    context.fill();
  }
  if (state.showBoxes) {
    drawBox(context, place, { color, width: chosen ? 3 : 2 });
    drawCaption(context, place, `${shorten(event.label)}  ${certainty(event)}`, color);
  }
  context.globalAlpha = 1;
}

function drawZone(context, name, box) {
  context.globalAlpha = state.step === "teach" ? 1 : 0.5;
  drawBox(context, box, { color: ZONE, width: 1.5 });
  drawCaption(context, [box[0] + 1, box[3]], shorten(name), ZONE);
  context.globalAlpha = 1;
}

const shorten = (label) => (label.length > 32 ? `${label.slice(0, 31)}…` : label);

function drawBox(context, [x1, y1, x2, y2], { color, width, dashed }) {
  Object.assign(context, { strokeStyle: `${RIM}66`, lineWidth: width + 2 });
  context.strokeRect(x1, y1, x2 - x1, y2 - y1);
  context.setLineDash(dashed ? [6, 4] : []);
  Object.assign(context, { strokeStyle: color, lineWidth: width });
  context.strokeRect(x1, y1, x2 - x1, y2 - y1);
  context.setLineDash([]);
}

function drawCaption(context, [x1, y1], text, color) {
  const top = Math.max(y1 - 21, 0);
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(x1 - 1.5, top, context.measureText(text).width + 14, 21, [4, 4, 0, 0]);
  context.fill();
  context.fillStyle = RIM;
  context.fillText(text, x1 + 5.5, top + 11);
}

function dimOutside(context, [x1, y1, x2, y2], { width, height }, scale) {
  context.beginPath();
  context.rect(0, 0, width * scale, height * scale);
  context.rect(x1, y1, x2 - x1, y2 - y1);
  context.fillStyle = `${RIM}66`;
  context.fill("evenodd");
}
