// How the folder is taught and searched: the preset, the shortest times, and the zones.

import { button, checkbox, h, iconButton, live, nameField } from "../core/dom.js";
import { state, update } from "../core/store.js";
import { choose } from "../edits/saving.js";
import { deleteZone, hasOwnZones, renameZone, setOwnZones, shownZones } from "../edits/zoning.js";
import { hint, section } from "./parts.js";

const PRESETS = {
  default: "Motion and pose",
  appearance: "Also appearance",
  paper: "The paper’s method",
};

export const options = () =>
  live(["summary", "key", "zoning"], () => [
    section(
      "Options",
      preset(),
      state.summary.options.preset === "appearance" &&
        hint("For films and moving cameras. Slower, and its first use fetches an 88 MB network."),
      seconds("min_duration", "Shortest event (seconds)"),
      seconds("min_gap", "Shortest pause (seconds)"),
    ),
    zones(),
  ]);

function preset() {
  const { presets, options } = state.summary;
  const onchange = ({ target }) => choose({ preset: target.value });
  const option = (value) =>
    h("option", { value, selected: value === options.preset }, PRESETS[value] ?? value);
  return h(
    "label.line.setting",
    h("span", "Preset"),
    h("select", { onchange }, presets.map(option)),
  );
}

function seconds(name, text) {
  const onchange = ({ target }) => choose({ [name]: Number(target.value) });
  const value = state.summary.options[name];
  return h(
    "label.line.setting",
    h("span", text),
    h("input", { type: "number", min: 0, step: 0.1, value, onchange }),
  );
}

function zones() {
  const { zoning, summary } = state;
  const shown = shownZones();
  const row = ({ name }) => {
    const attributes = { value: name, "aria-label": `Rename ${name}` };
    const field = nameField("input", attributes, () => field.blur());
    field.addEventListener("change", () => renameZone(name, field.value.trim()));
    return h(
      "div.line",
      field,
      iconButton("close", `Delete ${name}`, () => deleteZone(name)),
    );
  };
  return h(
    "section",
    h(
      "div.line",
      h("h3", "Zones"),
      button(zoning ? "Cancel" : "Draw a zone", () => update({ zoning: !zoning }), {
        kind: "bare",
      }),
    ),
    shown.map(row),
    zoning
      ? h("p.prompt", "Drag a box on the picture.")
      : !shown.length && hint("For cages or lanes side by side: each is searched apart."),
    shown.length > 0 &&
      summary.videos.length > 1 &&
      checkbox("This video has zones of its own", hasOwnZones(), setOwnZones),
  );
}
