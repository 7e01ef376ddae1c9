// Sends each form once, and gives the queue its keys.

let isSending = false;

// A second click would cancel the browser's wait for the answer to the first.
addEventListener("submit", (event) => {
  if (event.target instanceof HTMLFormElement && event.target.method === "post") {
    if (isSending) {
      event.preventDefault();
    }
    isSending = true;
    document.body.ariaBusy = "true";
  }
});

/** @returns {void} */
function allowSending() {
  isSending = false;
  document.body.ariaBusy = null;
}

// The reader may come back to this page, or stop the wait.
addEventListener("pageshow", allowSending);
window.navigation?.addEventListener("navigateerror", allowSending);

addEventListener("keydown", (event) => {
  const { target, key } = event;
  const hasModifier = event.ctrlKey || event.metaKey;
  if (target instanceof HTMLTextAreaElement) {
    if (key === "Enter" && hasModifier && !event.repeat) {
      target.form?.requestSubmit();
    } else if (key === "Escape") {
      target.blur();
    }
    return;
  }
  // A key that is held down must not decide the next proposal too.
  if (hasModifier || event.altKey || event.repeat || target instanceof HTMLInputElement) {
    return;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]`);
  if (control instanceof HTMLElement) {
    event.preventDefault();
    control instanceof HTMLTextAreaElement ? control.focus() : control.click();
  }
});
