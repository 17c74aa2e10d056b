// The controls under the picture.

import { button, h, iconButton, live, nameField } from "../core/dom.js";
import { clock, parseClock } from "../core/format.js";
import { say, state, update, watch } from "../core/store.js";
import { showAll, zoom } from "../timeline/view.js";
import { frameAt, seek, stepBy, timeOf, togglePlay } from "./player.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];

export const toggle = (name) => update({ [name]: !state[name] });

export function changeSpeed(steps) {
  update({ speed: SPEEDS[SPEEDS.indexOf(state.speed) + steps] ?? state.speed });
}

const time = nameField("input", { "aria-label": "Time", title: "Type a time (G)" }, (text) => {
  const seconds = parseClock(text);
  if (seconds == null) return say("Type a time such as 75.5 or 1:15.5.", { error: true });
  seek(frameAt(seconds));
  time.blur();
});

export const focusTime = () => time.focus();

function showTime() {
  if (document.activeElement !== time) time.value = clock(state.video ? timeOf(state.frame) : 0);
}

export function transport() {
  const rest = h("span.quiet");
  const speed = h(
    "select",
    { "aria-label": "Speed", title: "Speed (< and >)" },
    SPEEDS.map((value) => h("option", { value }, `${value}×`)),
  );
  speed.addEventListener("change", () => {
    update({ speed: Number(speed.value) });
    speed.blur();
  });
  time.addEventListener("focus", () => time.select());
  time.addEventListener("blur", showTime);
  const switchFor = (name, text, key) =>
    button(text, () => toggle(name), { kind: "switch", key, "aria-pressed": state[name] });

  const element = h(
    "fieldset.transport",
    iconButton("back", "Previous frame", () => stepBy(-1), { key: "←" }),
    live(["playing"], () =>
      iconButton(state.playing ? "pause" : "play", state.playing ? "Pause" : "Play", togglePlay, {
        key: "Space",
        kind: "icon.play",
      }),
    ),
    iconButton("forward", "Next frame", () => stepBy(1), { key: "→" }),
    h("span.time", time, rest),
    live(
      ["events", "showBoxes", "showPoints"],
      () =>
        state.events.length > 0 && [
          switchFor("showBoxes", "Boxes", "B"),
          switchFor("showPoints", "Points", "V"),
        ],
    ),
    speed,
    iconButton("minus", "Zoom out", () => zoom(2), { key: "−" }),
    iconButton("plus", "Zoom in", () => zoom(0.5), { key: "+" }),
    iconButton("fit", "Show the whole video", showAll, { key: "Z" }),
  );

  watch(["speed"], () => (speed.value = state.speed));
  watch(["frame", "video"], () => {
    const { video, frame } = state;
    element.disabled = !video;
    showTime();
    rest.textContent = video ? `/ ${clock(video.duration)} · frame ${frame}` : "";
  });
  return element;
}
