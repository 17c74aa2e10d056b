// The top bar: the four steps, whether all is saved, and undo.

import { button, h, icon, iconButton, live } from "../core/dom.js";
import { isSearched, state, total } from "../core/store.js";
import { redo, undo } from "../edits/history.js";
import { goTo, STEPS } from "../edits/steps.js";
import { showShortcuts } from "./keys.js";

export function header() {
  document.title = `${state.summary.folder} – actionvote studio`;
  return h(
    "header",
    h(
      "div.brand",
      h("img", { src: "icon.svg", alt: "" }),
      h("strong", "actionvote"),
      h("span.quiet.name", { dir: "auto" }, state.summary.folder),
    ),
    h("nav", { "aria-label": "Steps" }, live(["step", "summary"], steps)),
    h(
      "div.tools",
      live(["saving", "offline", "summary"], saved),
      live(["summary"], history),
      button("Shortcuts", showShortcuts, { kind: "bare", key: "?" }),
    ),
  );
}

function steps() {
  const { actions, model } = state.summary;
  const open = total("found");
  const done = {
    mark: actions.some(({ marks }) => marks > 0),
    teach: model?.changes === 0,
    review: isSearched() && !open,
  };
  return Object.entries(STEPS).map(([step, name], place) =>
    button(
      [
        h("span.number", { "aria-hidden": true }, done[step] ? icon("check") : String(place + 1)),
        name,
        step === "review" && open > 0 && h("span.badge.accent", open.toLocaleString("en")),
      ],
      () => goTo(step),
      { kind: "step", "aria-current": step === state.step && "step" },
    ),
  );
}

function saved() {
  const { table } = state.summary;
  if (state.offline || table.problems.length) return h("span.saved.trouble", "Not saving");
  if (state.saving) return h("span.saved", "Saving…");
  return (
    total("marks") > 0 && h("span.saved", icon("check"), h("span.name", `Saved in ${table.name}`))
  );
}

function history() {
  const { summary } = state;
  return [
    iconButton("undo", summary.undo ? `Undo: ${summary.undo}` : "Undo", undo, {
      key: "Ctrl+Z",
      disabled: !summary.undo,
    }),
    iconButton("redo", summary.redo ? `Redo: ${summary.redo}` : "Redo", redo, {
      key: "Ctrl+Shift+Z",
      disabled: !summary.redo,
    }),
  ];
}
