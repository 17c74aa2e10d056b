// The controls under the picture.

import { button, h, iconButton, live } from "../core/dom.js";
import { clock } from "../core/format.js";
import { state, update, watch } from "../core/store.js";
import { showAll, zoom } from "../timeline/view.js";
import { stepBy, timeOf, togglePlay } from "./player.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];

export const toggle = (name) => update({ [name]: !state[name] });

export function changeSpeed(steps) {
  update({ speed: SPEEDS[SPEEDS.indexOf(state.speed) + steps] ?? state.speed });
}

export function transport() {
  const [time, rest] = [h("strong"), h("span.quiet")];
  const speed = h(
    "select",
    { "aria-label": "Speed", title: "Speed (< and >)" },
    SPEEDS.map((value) => h("option", { value }, `${value}×`)),
  );
  speed.addEventListener("change", () => {
    update({ speed: Number(speed.value) });
    speed.blur();
  });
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
    time.textContent = clock(video ? timeOf(frame) : 0);
    rest.textContent = video ? ` / ${clock(video.duration)} · frame ${frame}` : "";
  });
  return element;
}
