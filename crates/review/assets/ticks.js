// Keeps a list's ticks by what they stand for. A browser would restore them by their position.

const form = document.querySelector("form[data-ticks]");
const key = `ticks ${form?.getAttribute("data-ticks")}`;

/** @returns {Set<string>} */
function stored() {
  return new Set(JSON.parse(sessionStorage.getItem(key) ?? "[]"));
}

/** @returns {HTMLInputElement[]} */
function boxes() {
  return [...(form?.querySelectorAll("input") ?? [])].filter((box) => box.type === "checkbox");
}

/**
 * Stores the ticks, and makes the form show and send just those.
 * @param {Set<string>} ticks
 * @returns {void}
 */
function apply(ticks) {
  if (!form) {
    return;
  }
  for (const row of form.querySelectorAll("[data-untick]")) {
    ticks.delete(row.getAttribute("data-untick") ?? "");
  }
  for (const field of form.querySelectorAll(".unseen")) {
    field.remove();
  }
  const unseen = new Set(ticks);
  for (const box of boxes()) {
    box.checked = unseen.delete(box.value);
  }
  // A change may have gone on to the next page of its list. A proposal that has gone is decided.
  const name = form.getAttribute("data-keeps-unseen");
  for (const value of unseen) {
    if (name) {
      const field = { type: "hidden", className: "unseen", name, value };
      form.append(Object.assign(document.createElement("input"), field));
    } else {
      ticks.delete(value);
    }
  }
  const elsewhere = name && unseen.size > 0 ? `, ${unseen.size} of them not on this page` : "";
  form.querySelector("output")?.replaceChildren(`${ticks.size} selected${elsewhere}`);
  sessionStorage.setItem(key, JSON.stringify([...ticks]));
}

/**
 * Ticks the rows again, once the list has been replaced.
 * @returns {void}
 */
export function restoreTicks() {
  apply(stored());
}

form?.addEventListener("change", () => {
  const ticks = stored();
  for (const box of boxes()) {
    box.checked ? ticks.add(box.value) : ticks.delete(box.value);
  }
  apply(ticks);
});
form?.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.id === "tick-all") {
    apply(new Set(boxes().map((box) => box.value)));
  }
});
form?.addEventListener("reset", (event) => {
  event.preventDefault();
  apply(new Set());
  boxes()[0]?.focus({ preventScroll: true });
});
addEventListener("pageshow", restoreTicks);

const done = document.querySelector("[data-forget-ticks]");
if (done) {
  sessionStorage.removeItem(`ticks ${done.getAttribute("data-forget-ticks")}`);
}
