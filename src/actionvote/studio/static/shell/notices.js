// Banners for trouble that lasts, and toasts for what just happened.

import { button, h, icon, live } from "../core/dom.js";
import { counted } from "../core/format.js";
import { state, update, watch } from "../core/store.js";
import { undo } from "../edits/history.js";
import { bringBack, followMoves, letGo } from "../edits/marking.js";

const banner = (title, text, ...buttons) =>
  h(
    "div.banner",
    { role: "alert" },
    icon("warning"),
    h("div", h("strong", title), " ", text),
    buttons,
  );

export function banners() {
  return live(["offline", "summary"], () => {
    const { name, problems, overwritten, moved } = state.summary.table;
    if (state.offline) {
      return banner(
        "The studio has stopped.",
        "All that was saved is still in the folder. Start the studio again, and open the new address that it prints.",
      );
    }
    return [
      problems.length > 0 &&
        banner(`${name} cannot be read, so it is left untouched.`, [
          "Mend it in a spreadsheet or text editor; the studio carries on as soon as it is saved.",
          h(
            "ul",
            problems.map((problem) => h("li", problem)),
          ),
        ]),
      overwritten > 0 &&
        banner(
          `${name} has lost ${counted(overwritten, "change")} that you made here.`,
          "Another program has saved over them, perhaps from an older copy. Its own changes will stay.",
          button("Bring them back", bringBack, { kind: "primary" }),
          button("I meant that", letGo),
        ),
      moved.length > 0 &&
        banner(
          "Some marked videos seem to have moved:",
          moved.join(", "),
          button("Move their marks too", followMoves, { kind: "primary" }),
        ),
    ];
  });
}

export function toasts() {
  let timer;
  watch(["toast"], () => {
    const { toast } = state;
    clearTimeout(timer);
    if (toast && !toast.lasting)
      timer = setTimeout(
        () => update({ toast: null }),
        toast.error || toast.restore ? 10000 : 4000,
      );
  });
  return h(
    "div.toasts",
    { role: "status" },
    live(["toast"], () => {
      const { toast } = state;
      return (
        toast &&
        h(
          toast.error ? "div.toast.error" : "div.toast",
          h("span", toast.text),
          toast.undo && button("Undo", () => undo(toast.undo), { kind: "bare" }),
          toast.restore && button("Bring it back", toast.restore, { kind: "bare" }),
        )
      );
    }),
  );
}
