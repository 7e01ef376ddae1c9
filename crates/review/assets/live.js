// Keeps the lists and the count of proposals up to date, and says so when it cannot.

import { restoreTicks } from "./ticks.js";

const PATIENCE_MILLISECONDS = 30_000;
const seconds = Number(document.querySelector("header")?.dataset.seconds);
// The list as the server has sent it, before any tick.
let shown = document.getElementById("live")?.innerHTML;

/**
 * Puts a newer list in place, and keeps the reader's ticks and focus.
 * @param {HTMLElement} list
 * @param {HTMLElement} newer
 * @returns {void}
 */
function replace(list, newer) {
  /** @type {(element: Element | null) => string | null | undefined} */
  const key = (element) =>
    element?.id || (element?.getAttribute("href") ?? element?.getAttribute("value"));
  const hadFocus = list.contains(document.activeElement);
  const focused = key(document.activeElement);
  list.replaceChildren(...newer.childNodes);
  restoreTicks();
  if (hadFocus) {
    /** @type {NodeListOf<HTMLElement>} */
    const controls = list.querySelectorAll("a, input[type=checkbox], button");
    [...controls].find((control) => key(control) === focused)?.focus({ preventScroll: true });
  }
}

/**
 * Fails with a sentence for the reader.
 * @param {string} address
 * @returns {Promise<string>}
 */
async function read(address) {
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  const [answer, text] = await fetch(address, { signal })
    .then(async (answer) => /** @type {const} */ ([answer, await answer.text()]))
    .catch(() => Promise.reject(new Error("The server does not answer. It may have been stopped")));
  if (answer.status === 401) {
    throw new Error("You are no longer signed in");
  }
  if (!answer.ok) {
    const cause = parse(text).querySelector("h1")?.textContent;
    throw new Error(cause ?? `The server answers with the status ${answer.status}`);
  }
  return text;
}

/**
 * @param {string} html
 * @returns {Document}
 */
function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** @returns {Promise<void>} */
async function refresh() {
  const count = Number(await read("waiting"));
  document.getElementById("waiting")?.replaceChildren(String(count || ""));
  const list = document.getElementById("live");
  const newer = list && parse(await read(location.href)).getElementById("live");
  if (list && newer && newer.innerHTML !== shown) {
    shown = newer.innerHTML;
    replace(list, newer);
  }
}

/**
 * @param {string} cause It is empty once all is well again.
 * @returns {void}
 */
function showOutage(cause) {
  const outage = document.getElementById("outage");
  if (!outage || (outage.dataset.cause ?? "") === cause) {
    return;
  }
  outage.dataset.cause = cause;
  document.body.classList.toggle("cut-off", cause !== "");
  const link = { href: location.href.split("#")[0], textContent: "Open it again" };
  const banner = Object.assign(document.createElement("p"), { className: "banner error" });
  banner.append(
    `${cause}, so this page may be out of date. `,
    Object.assign(document.createElement("a"), link),
  );
  outage.replaceChildren(...(cause ? [banner] : []));
}

/** @returns {Promise<void>} */
async function keepFresh() {
  if (!document.hidden) {
    await refresh().then(
      () => showOutage(""),
      (error) => showOutage(error.message),
    );
  }
  setTimeout(keepFresh, seconds * 1000);
}

if (seconds) {
  setTimeout(keepFresh, seconds * 1000);
}
