// The confidence that an event needs. Until the user sets one, the model decides.

import { button, h, live } from "../core/dom.js";
import { percent } from "../core/format.js";
import { isSearched, state, total, watch } from "../core/store.js";
import { choose } from "../edits/saving.js";

export function confidenceSlider() {
  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.01 });
  const value = h("strong");
  const element = h(
    "div.confidence",
    h("label", "Least confidence", slider),
    value,
    live(["summary"], outcome),
  );
  let held = false;
  const send = () => choose(() => ({ min_confidence: Number(slider.value) }));
  slider.addEventListener("input", () => {
    held = true;
    value.textContent = percent(slider.value);
    if (!state.saving) send();
  });
  slider.addEventListener("change", () => send().then(() => (held = false)));
  slider.addEventListener("pointerup", () => slider.blur());
  watch(["summary"], () => {
    const least = state.summary.options.min_confidence;
    element.hidden = !isSearched();
    slider.classList.toggle("unset", least == null);
    if (held) return;
    slider.value = least ?? 0.5;
    value.textContent = least == null ? "Automatic" : percent(least);
  });
  return element;
}

function outcome() {
  const [found, refused] = ["found", "refused"].map((kind) => total(kind).toLocaleString("en"));
  return [
    h("span.quiet.name", `${found} found, ${refused} refused`),
    state.summary.options.min_confidence != null &&
      button("Let the model decide", () => choose({ min_confidence: null }), { kind: "bare" }),
  ];
}
