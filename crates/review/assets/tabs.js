// Turns the tabs of a page into real ones. Without this, they stand one below the other.

/**
 * @param {HTMLElement[]} panels
 * @returns {void}
 */
function group(panels) {
  const list = Object.assign(document.createElement("div"), { role: "tablist" });
  /** @type {(chosen: number) => void} */
  const choose = (chosen) => {
    for (const [at, tab] of tabs.entries()) {
      tab.ariaSelected = String(at === chosen);
      tab.tabIndex = at === chosen ? 0 : -1;
      panels[at].hidden = at !== chosen;
    }
  };
  const tabs = panels.map((panel, at) => {
    const title = panel.querySelector(":scope > .box-title");
    const textContent = title?.textContent || `Tab ${at + 1}`;
    const tab = Object.assign(document.createElement("button"), { role: "tab", textContent });
    title?.replaceWith(...title.querySelectorAll("[id]"));
    Object.assign(panel, { role: "tabpanel", ariaLabel: textContent });
    tab.addEventListener("click", () => choose(at));
    tab.addEventListener("keydown", ({ key }) => {
      const step = key === "ArrowRight" ? 1 : key === "ArrowLeft" ? panels.length - 1 : 0;
      if (step) {
        choose((at + step) % panels.length);
        tabs[(at + step) % panels.length].focus();
      }
    });
    return tab;
  });
  list.append(...tabs);
  panels[0].before(list);
  choose(0);
  // A link may lead to a place in any of them.
  const reveal = () => {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    const holder = panels.findIndex((panel) => panel.contains(target));
    if (holder >= 0) {
      choose(holder);
      target?.scrollIntoView();
    }
  };
  addEventListener("hashchange", reveal);
  reveal();
}

// A diff shows all that has changed, so only a page's own view hides any.
for (const first of document.querySelectorAll("article .tab:not(.tab + .tab)")) {
  const panels = [];
  /** @type {Element | null} */
  let next = first;
  while (next instanceof HTMLElement && next.matches(".tab")) {
    panels.push(next);
    next = next.nextElementSibling;
  }
  group(panels);
}
