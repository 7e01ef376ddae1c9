// Keeps the lists and the count of proposals up to date. All else works without a script.

const seconds = Number(document.querySelector("header")?.dataset.seconds);
let shown = document.getElementById("live")?.innerHTML;

/**
 * Puts a newer list in place, and keeps the reader's ticks and focus.
 * @param {HTMLElement} list
 * @param {HTMLElement} newer
 * @returns {void}
 */
function replace(list, newer) {
  /** @type {(element: Element | null) => string | null | undefined} */
  const key = (element) => element?.getAttribute("href") ?? element?.getAttribute("value");
  const ticked = [...list.querySelectorAll(":checked")].map(key);
  const hadFocus = list.contains(document.activeElement);
  const focused = key(document.activeElement);
  list.replaceChildren(...newer.childNodes);
  for (const box of list.querySelectorAll("input")) {
    box.checked = ticked.includes(box.value);
  }
  if (hadFocus) {
    /** @type {NodeListOf<HTMLElement>} */
    const controls = list.querySelectorAll("a, input[type=checkbox], button");
    [...controls].find((control) => key(control) === focused)?.focus({ preventScroll: true });
  }
}

/** @returns {Promise<void>} */
async function refresh() {
  const list = document.getElementById("live");
  const [badge, waiting] = [document.getElementById("waiting"), await fetch("waiting")];
  if (badge && waiting.ok) {
    badge.textContent = String(Number(await waiting.text()) || "");
  }
  if (list) {
    const page = await (await fetch(location.href)).text();
    const newer = new DOMParser().parseFromString(page, "text/html").getElementById("live");
    if (newer && newer.innerHTML !== shown) {
      shown = newer.innerHTML;
      replace(list, newer);
    }
  }
}

/** @returns {Promise<void>} */
async function keepFresh() {
  if (!document.hidden) {
    // A server that has stopped may be started again, so a failure only waits for the next turn.
    await refresh().catch(console.debug);
  }
  setTimeout(keepFresh, seconds * 1000);
}

if (seconds) {
  setTimeout(keepFresh, seconds * 1000);
}
