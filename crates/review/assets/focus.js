// Keeps what has the focus clear of the bar at the bottom, whose height varies with the window.

addEventListener("focusin", ({ target }) => {
  const bar = document.querySelector(".bar");
  if (bar instanceof HTMLElement && target instanceof HTMLElement && !bar.contains(target)) {
    document.documentElement.style.setProperty("--bar-height", `${bar.offsetHeight}px`);
    if (
      target.getBoundingClientRect().bottom > bar.getBoundingClientRect().top &&
      bar.offsetHeight
    ) {
      target.scrollIntoView({ block: "nearest" });
    }
  }
});

// The first tick brings the bar up, perhaps over that very row.
addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.type === "checkbox") {
    target.scrollIntoView({ block: "nearest" });
  }
});
