// The list from which a range or an event gets its action, and the field for a new one.

import { h, iconButton, kbd, live } from "../core/dom.js";
import { BACKGROUND, counted, finalLabel, tag } from "../core/format.js";
import { shownDraft, state, update } from "../core/store.js";
import { nameDraft, renameAction } from "../edits/marking.js";
import { judge } from "../edits/reviewing.js";

export const giveName = (label) => (state.event ? judge(label) : nameDraft(label));

export function focusNewAction() {
  if (!state.event) update({ step: "mark" });
  // The panel is put on the page once the update has gone round.
  queueMicrotask(() => document.querySelector("input.new-action")?.focus());
}

function nameField(selector, attributes, use) {
  const input = h(selector, { maxlength: 80, autocomplete: "off", ...attributes });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !input.value.trim()) return;
    event.stopPropagation();
    use(input.value);
  });
  return input;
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

function choice(name, key, count) {
  const current = state.event ? finalLabel(state.event) : state.draft?.mark?.label;
  return h(
    "button.choice",
    { onclick: () => giveName(name), "aria-pressed": name === current },
    tag(name),
    count > 0 && h("span.quiet", { "aria-hidden": true }, counted(count, "mark")),
    key && kbd(key),
  );
}

/** For marking: every action with its count and a way to rename it, and background. */
export function actionList() {
  return h(
    "div.choices",
    live(["summary", "draft"], () => {
      const { actions, background } = state.summary;
      const rows = actions.map(({ name, marks }, place) => {
        const row = h(
          "div.row",
          choice(name, place < 9 && String(place + 1), marks),
          marks > 0 && iconButton("pencil", `Rename ${name}`, () => rename(row, name)),
        );
        return row;
      });
      const none = h(
        "div.row",
        { title: "Motion that is none of your actions" },
        choice(BACKGROUND, "0", background),
      );
      return [rows, actions.length + background > 0 && none];
    }),
  );
}

function rename(row, name) {
  const usual = [...row.children];
  const field = nameField("input", { value: name, "aria-label": "New name" }, (text) => {
    field.blur();
    if (text !== name) renameAction(name, text);
  });
  field.addEventListener("blur", () => queueMicrotask(() => row.replaceChildren(...usual)));
  row.replaceChildren(field);
  field.select();
}

/** For reviewing: just the names. */
export function actionChips() {
  return h(
    "div.chips",
    live(["summary", "event"], () =>
      state.summary.actions.map(({ name }, place) => choice(name, place < 9 && String(place + 1))),
    ),
  );
}
