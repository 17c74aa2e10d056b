// The list of videos. Only the rows in view exist, so its length does not matter.

import { h, iconButton } from "../core/dom.js";
import { counted, fileName } from "../core/format.js";
import { state, watch } from "../core/store.js";
import { rescan } from "../core/sync.js";
import { chooseVideo } from "../edits/draft.js";

const ROW = 58; // pixels
const LONGEST_NAME = 44; // letters, which take two lines

const filter = h("input", {
  type: "search",
  placeholder: "Filter by name",
  "aria-label": "Filter videos",
});
let listed = [];

export const focusFilter = () => filter.focus();

export function moveInLibrary(steps) {
  const next = listed[listed.findIndex((video) => video.key === state.key) + steps];
  if (next) chooseVideo(next.key);
}

export function library() {
  const rows = h("div.rows");
  const list = h("div.list", { onscroll: draw }, rows);
  const count = h("h2");

  function draw() {
    const first = Math.floor(list.scrollTop / ROW);
    const shown = listed.slice(first, first + Math.ceil(list.clientHeight / ROW) + 1);
    Object.assign(rows.style, {
      height: `${listed.length * ROW}px`,
      paddingTop: `${first * ROW}px`,
    });
    rows.replaceChildren(...shown.map(row));
    if (!listed.length && filter.value) rows.append(h("p.quiet", "No video has that name."));
  }

  function select() {
    const words = filter.value.toLowerCase().split(" ");
    listed = state.summary.videos.filter(({ name }) =>
      words.every((word) => name.toLowerCase().includes(word)),
    );
    count.textContent = counted(listed.length, "video");
    draw();
  }

  filter.addEventListener("input", () => {
    list.scrollTop = 0;
    select();
  });
  filter.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" || !listed.length) return;
    filter.blur();
    chooseVideo(listed[0].key);
  });
  watch(["summary"], select);
  watch(["key"], () => {
    const top = ROW * listed.findIndex((video) => video.key === state.key);
    if (top >= 0)
      list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW - list.clientHeight), top);
    draw();
  });
  new ResizeObserver(draw).observe(list);
  return h(
    "aside.library",
    { "aria-label": "Videos" },
    h("div.heading", count, iconButton("refresh", "Look for new videos", rescan)),
    filter,
    list,
  );
}

/** Names in a series differ at the end, so a long one loses its middle. */
function shortened(name) {
  const letters = [...name];
  if (letters.length > LONGEST_NAME)
    letters.splice(LONGEST_NAME / 2, letters.length - LONGEST_NAME, "…");
  return letters.join("");
}

function row({ key, name, marks, scored, found }) {
  const facts = [
    name.slice(0, Math.max(name.lastIndexOf("/"), 0)),
    marks && counted(marks, "mark"),
    scored && "fully scored",
  ];
  return h(
    "button.video",
    { onclick: () => chooseVideo(key), title: name, "aria-current": key === state.key },
    h("span.wrapped", { dir: "auto" }, shortened(fileName(name))),
    h("span.name.quiet", facts.filter(Boolean).join(" · ") || "No marks"),
    found > 0 && h("span.badge.accent", { title: "To review" }, found.toLocaleString("en")),
  );
}
