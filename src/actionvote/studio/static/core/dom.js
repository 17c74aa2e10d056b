// Building elements. Strings only ever become text nodes, so no name or label can be markup.

import { watch } from "./store.js";

/** `h("button.primary", {onclick}, "Save")`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const TEXT_FIELD = "input:not([type=radio], [type=checkbox], [type=range])";

const present = (children) => [children].flat(Infinity).filter(Boolean);

/** A part of the page that is built again whenever one of `names` changes in the state. */
export function live(names, render) {
  const element = h("div.live");
  const controls = () => [...element.querySelectorAll("button, input, select")];
  let waiting = null;
  watch(names, function build() {
    const active = document.activeElement;
    clearTimeout(waiting);
    // What is being typed must not be taken away.
    if (
      element.contains(active) &&
      active.matches(TEXT_FIELD) &&
      active.value !== active.defaultValue
    )
      return (waiting = setTimeout(build, 500));
    const focused = controls().indexOf(active);
    element.replaceChildren(...present(render()));
    if (document.activeElement === document.body) controls()[focused]?.focus();
  });
  return element;
}

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

/** A button with its shortcut on it. `kind` is its class. */
export function button(text, onclick, { kind = "plain", key, ...attributes } = {}) {
  const options = { type: "button", onclick: () => onclick(), ...attributes };
  return h(`button.${kind}`, options, text, key && kbd(key));
}

const ICONS = {
  play: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  back: "M7 6v12M18 6l-8 6 8 6z",
  forward: "M17 6v12M6 6l8 6-8 6z",
  undo: "M9 14 4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  redo: "m15 14 5-5-5-5M20 9H10a5.5 5.5 0 0 0 0 11h3",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 6v12M20 6v12M8 12h8",
  refresh: "M20 5v5h-5M19.5 10A8 8 0 1 0 19 16",
  film: "M4 5h16v14H4zM8 5v14M16 5v14M4 10h4M4 14h4M16 10h4M16 14h4",
  warning: "M12 4 3 20h18zM12 10v4M12 17v.1",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, title, onclick, { key, ...attributes } = {}) {
  const hint = key ? `${title} (${key})` : title;
  return button(icon(name), onclick, {
    kind: "icon",
    title: hint,
    "aria-label": title,
    ...attributes,
  });
}

/** A text field whose content is used on Enter. */
export function nameField(selector, attributes, use) {
  const input = h(selector, { maxlength: 80, autocomplete: "off", ...attributes });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !input.value.trim()) return;
    event.stopPropagation();
    use(input.value);
  });
  return input;
}

export function checkbox(text, checked, change, attributes) {
  const onchange = ({ target }) => {
    target.blur();
    change(target.checked);
  };
  const box = h("input", { type: "checkbox", checked, onchange });
  return h("label.option", { ...attributes }, box, h("span", text));
}

export const emptyState = (symbol, title, ...rest) =>
  h("div.empty", icon(symbol), h("h3", title), rest);

/** Give a canvas one pixel for each of the screen's, and a context that counts in CSS pixels. */
export function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows)
    Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `600 12px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return { context, width, height };
}

/** Follow a press on an element, which ends either as a click or as a drag, and then `ends`. */
export function followPointer(press, { click, drag, drop, ends }) {
  const element = press.currentTarget;
  const finished = new AbortController();
  const on = (name, handle) => element.addEventListener(name, handle, { signal: finished.signal });
  let dragged = false;
  element.setPointerCapture(press.pointerId);
  on("pointermove", (event) => {
    dragged ||= Math.hypot(event.offsetX - press.offsetX, event.offsetY - press.offsetY) > 3;
    if (dragged) drag(event);
  });
  on("pointerup", () => (dragged ? drop : click)?.());
  on("lostpointercapture", () => {
    finished.abort();
    ends?.();
  });
}
