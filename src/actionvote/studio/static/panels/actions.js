// The actions from which a range or an event gets its label, and their names.

import { h, iconButton, kbd, live, nameField } from "../core/dom.js";
import { BACKGROUND, colorOf, counted, tag } from "../core/format.js";
import { shownDraft, state, update } from "../core/store.js";
import { dropAction, nameDraft, renameAction } from "../edits/marking.js";
import { judge } from "../edits/reviewing.js";

export const giveName = (label) => (state.event ? judge(label) : nameDraft(label));

export function focusNewAction() {
  if (!state.event) update({ step: "mark" });
  // The panel is put on the page once the update has gone round.
  queueMicrotask(() => document.querySelector("input.new-action")?.focus());
}

export function newActionField() {
  const field = nameField(
    "input.new-action",
    { placeholder: "New action…", "aria-label": "New action" },
    (name) => {
      const ready = state.event || shownDraft()?.end != null;
      giveName(name);
      if (ready) field.value = "";
      field.blur();
    },
  );
  return h("label.field", field, kbd("Enter"));
}

function choice(name, key, title) {
  const current = (state.event ?? state.draft?.mark)?.label;
  return h(
    "button.choice",
    { onclick: () => giveName(name), "aria-pressed": name === current, title },
    tag(name),
    key && kbd(key),
  );
}

/** Every action with its key. A review has a button of its own for `background`. */
export const actionChips = ({ background }) =>
  h(
    "div.chips",
    live(["summary", "event", "draft"], () => {
      const { actions } = state.summary;
      return [
        actions.map(({ name, place }) => choice(name, place < 9 && String(place + 1))),
        background && actions.length > 0 && choice(BACKGROUND, "0", "None of your actions"),
      ];
    }),
  );

/** A field for each action's name. One that is not in use can be taken off the list. */
export function actionNames() {
  const { actions, model } = state.summary;
  return actions.map(({ name, marks }) => {
    const attributes = { value: name, "aria-label": `Rename ${name}` };
    const field = nameField("input", attributes, () => field.blur());
    field.addEventListener("change", () => renameAction(name, field.value));
    return h(
      "div.line.named",
      h("label.tag", { "--color": colorOf(name) }, field),
      marks || model?.actions.includes(name)
        ? h("span.quiet", counted(marks, "mark"))
        : iconButton("close", `Remove ${name}`, () => dropAction(name)),
    );
  });
}
