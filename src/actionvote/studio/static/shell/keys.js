// Keyboard shortcuts. One table both runs them and shows them.

import { h, iconButton, TEXT_FIELD } from "../core/dom.js";
import { BACKGROUND } from "../core/format.js";
import { shownDraft, state, update } from "../core/store.js";
import { clearDraft } from "../edits/draft.js";
import { redo, undo } from "../edits/history.js";
import { deleteMark, markWholeVideo, setEdge, setNewEdge } from "../edits/marking.js";
import { accept, moveInQueue, reject, returnToEvent } from "../edits/reviewing.js";
import { findMore, goTo, search, teach } from "../edits/steps.js";
import { focusNewAction, giveName } from "../panels/actions.js";
import { playRange, seek, skipBy, stepBy, togglePlay } from "../player/player.js";
import { changeSpeed, focusTime, toggle } from "../player/transport.js";
import { showAll, zoom } from "../timeline/view.js";
import { focusFilter, moveInLibrary } from "./library.js";

function giveNumber(digit) {
  const action = state.summary.actions.find(({ place }) => place === digit - 1);
  if (action) giveName(action.name);
}

const byNumber = Object.fromEntries(
  [..."123456789"].map((digit) => [digit, () => giveNumber(digit)]),
);

function letGo() {
  if (state.zoning) return update({ zoning: false });
  return state.visiting ? returnToEvent() : clearDraft();
}

// Each entry: what it does, what its keys do, and the keys to show if not those.
const GROUPS = {
  Play: [
    ["Play or pause", { Space: togglePlay }],
    ["One frame back or on", { "←": () => stepBy(-1), "→": () => stepBy(1) }],
    ["One second", { "Shift+←": () => skipBy(-1), "Shift+→": () => skipBy(1) }],
    ["Ten seconds", { J: () => skipBy(-10), L: () => skipBy(10) }],
    ["First or last frame", { Home: () => seek(0), End: () => seek(Infinity) }],
    ["Type a time", { G: focusTime }],
    ["Slower or faster", { "<": () => changeSpeed(-1), ">": () => changeSpeed(1) }],
    ["Repeat the range", { R: () => shownDraft()?.end != null && playRange(state.draft) }],
  ],
  Mark: [
    ["Start or end at this frame", { I: () => setNewEdge("start"), O: () => setNewEdge("end") }],
    ["Trim a saved mark", { "Shift+I": () => setEdge("start"), "Shift+O": () => setEdge("end") }],
    ["Take the whole video", { W: markWholeVideo }],
    ["Name the action", byNumber, ["1–9"]],
    ["Name a new action", { Enter: focusNewAction }],
    ["None of the actions", { 0: () => giveName(BACKGROUND) }],
    ["Delete the mark", { Delete: () => deleteMark(), Backspace: () => deleteMark() }, ["Delete"]],
    ["Let go of the range", { Escape: letGo }, ["Esc"]],
  ],
  "Teach and review": [
    ["Teach", { T: teach }],
    ["Find actions in this video", { F: () => search([state.key]) }],
    ["Find more like this mark", { S: findMore }],
    ["Next or previous event", { N: () => moveInQueue(1), P: () => moveInQueue(-1) }],
    ["Accept or reject", { A: accept, X: reject }],
    ["Undo or redo", { "Ctrl+Z": undo, "Ctrl+Shift+Z": redo }],
    ["Back to marking", { M: () => goTo("mark") }],
    ["Export", { E: () => goTo("export") }],
  ],
  View: [
    ["Previous or next video", { "↑": () => moveInLibrary(-1), "↓": () => moveInLibrary(1) }],
    ["Filter the videos", { "/": focusFilter }],
    [
      "Zoom the timeline",
      { "-": () => zoom(2), "+": () => zoom(0.5), "=": () => zoom(0.5) },
      ["−", "+"],
    ],
    ["Show the whole video", { Z: showAll }],
    ["Boxes", { B: () => toggle("showBoxes") }],
    ["Voting points", { V: () => toggle("showPoints") }],
    ["These shortcuts", { "?": () => showShortcuts() }],
  ],
};

const COMMANDS = new Map(
  Object.values(GROUPS)
    .flat()
    .flatMap(([, keys]) => Object.entries(keys)),
);
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const REPEATING = /[←→↑↓JL+=-]$/;

const dialog = h("dialog", { "aria-label": "Keyboard shortcuts" });

export const showShortcuts = () => dialog.showModal();

function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const control = ctrlKey || metaKey;
  const shifted = shiftKey && (control || key in NAMES || COMMANDS.has(`Shift+${name}`));
  return (control ? "Ctrl+" : "") + (shifted ? "Shift+" : "") + name;
}

function onKey(event) {
  const { target } = event;
  const name = nameOf(event);
  if (dialog.open || event.altKey) return;
  if (target.matches(`${TEXT_FIELD}, select`)) {
    if (name !== "Escape") return;
    if (target.matches("[value]")) target.value = target.defaultValue;
    return target.blur();
  }
  if (target.matches("button") && ["Space", "Enter"].includes(name)) return;
  if (target.matches("input") && /^(Space|[←→↑↓])$/.test(name)) return;
  if (!COMMANDS.has(name)) return;
  event.preventDefault();
  if (!event.repeat || REPEATING.test(name)) COMMANDS.get(name)();
}

/** Start listening, and give the dialog that lists the shortcuts. */
export function shortcuts() {
  addEventListener("keydown", onKey);
  // A clicked button does not keep the focus, or Space would press it again instead of playing.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("button")) return;
    event.preventDefault();
    document.activeElement.blur();
  });
  // The second click of a double click would fall on whatever has moved up into that place.
  const once = (event) =>
    event.detail > 1 &&
    event.target.closest(".side button, .toast button") &&
    event.stopPropagation();
  addEventListener("click", once, { capture: true });
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.append(
    h(
      "div.sheet",
      h(
        "div.heading",
        h("h2", "Keyboard shortcuts"),
        iconButton("close", "Close", () => dialog.close()),
      ),
      Object.entries(GROUPS).map(([title, entries]) =>
        h(
          "section",
          h("h3", title),
          entries.map(([text, keys, shown = Object.keys(keys)]) =>
            h(
              "p",
              h("span", text),
              shown.map((key) => h("kbd", key)),
            ),
          ),
        ),
      ),
    ),
  );
  return dialog;
}
