// Banners for trouble that lasts, and toasts for what just happened.

import { button, h, icon, live } from "../core/dom.js";
import { state, update, watch } from "../core/store.js";
import { undo } from "../edits/history.js";

export function banners() {
  const banner = (title, ...rest) =>
    h("div.banner", { role: "alert" }, icon("warning"), h("div", h("strong", title), rest));
  return live(["offline", "summary"], () => {
    const { name, problems } = state.summary.table;
    if (state.offline) {
      return banner(
        "The studio has stopped. ",
        "All that was saved is still in the folder. Start the studio again, and open the new address that it prints.",
      );
    }
    return (
      problems.length > 0 &&
      banner(
        `${name} cannot be read, so it is left untouched. `,
        "Mend it in a spreadsheet or text editor; the studio carries on as soon as it is saved.",
        h(
          "ul",
          problems.map((problem) => h("li", problem)),
        ),
      )
    );
  });
}

export function toasts() {
  let timer;
  watch(["toast"], () => {
    clearTimeout(timer);
    if (state.toast)
      timer = setTimeout(() => update({ toast: null }), state.toast.error ? 10000 : 4000);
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
          toast.undo && button("Undo", undo, { kind: "bare" }),
        )
      );
    }),
  );
}
