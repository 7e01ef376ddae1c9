// The review page in a real browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { HANDBOOK, populate } from "./stage.js";
import { assertAccessible, follow, open, press, sees, staged } from "./support.js";

staged("a change appears by itself, is read, undone, and brought back", HANDBOOK, async (stage) => {
  const page = await stage.visit();
  assert.doesNotMatch(page.url(), /token/);
  await sees(page, "Nothing has been changed yet");
  await page.evaluate("window.notReloaded = true");
  const agent = await stage.agent("claude-code");
  await agent.edit("ops/deploy", "ports", "port 80", "port 443", "Serve over TLS");
  await sees(page, "claude-code (me)");
  assert.equal(await page.evaluate("window.notReloaded"), true);

  await follow(page, "Serve over TLS");
  assert.deepEqual(await page.locator(".diff > h3, del, ins").allTextContents(), [
    "Ports",
    "80",
    "443",
  ]);
  await follow(page, "Undo…");
  await sees(page, "Undo 1 change?");
  assert.match(stage.read("ops/deploy.md"), /port 443/);
  await press(page, "Confirm the undo");
  await sees(page, "Saved.");
  assert.equal(stage.read("ops/deploy.md"), HANDBOOK["ops/deploy.md"]);
  await follow(page, "Take this undo back");
  await press(page, "Confirm the undo");
  await sees(page, "Saved.");
  assert.match(stage.read("ops/deploy.md"), /port 443/);
});

staged(
  "search leads to a page, a link to another, and its history to a diff",
  HANDBOOK,
  async (stage) => {
    await (await stage.agent("agent")).edit(
      "ops/deploy",
      "ports",
      "port 80",
      "port 443",
      "Serve over TLS",
    );
    const page = await stage.visit();
    await follow(page, "Pages");
    await page.getByLabel("Search the pages").fill("night shift");
    await page.keyboard.press("Enter");
    await follow(page, "On call");
    await follow(page, "roll back");
    await page.waitForURL(/deploy/);
    assert.equal(await page.locator(":target").textContent(), "Rollback");
    assert.equal(
      await page.getByAltText("The way of a release").evaluate((image) => image.naturalWidth),
      320,
    );
    await page.getByRole("complementary").getByRole("link", { name: "Glossary" }).waitFor();
    await follow(page, "History");
    await press(page, "Compare");
    assert.equal(await page.locator("ins").textContent(), "443");
  },
);

staged(
  "the page says when it is signed out, or its server has stopped",
  HANDBOOK,
  async (stage) => {
    const page = await stage.visit();
    await follow(page, "Proposals");
    const nothing = page.getByText("Nothing is waiting");
    const cookies = await page.context().cookies();
    await page.context().clearCookies();
    await sees(page, "You are no longer signed in");
    assert.equal(await nothing.isVisible(), false);
    await page.context().addCookies(cookies);
    await nothing.waitFor();

    const server = stage.children.pop();
    server.kill();
    await once(server, "exit");
    await sees(page, "The server does not answer");
    assert.equal(await nothing.isVisible(), false);
    await assertAccessible(page, "cut off");
  },
);

staged("a token with a plus signs in, by a link or pasted", HANDBOOK, async (stage) => {
  const token = "ab+cd/ef+gh0123456789=";
  const origin = await stage.shareWith({
    MCP_REVIEW_TOKEN: token,
    MCP_BEARER_TOKEN: "x".repeat(32),
  });
  const [linked, pasted] = [await stage.browser.newPage(), await stage.browser.newPage()];
  await linked.goto(`${origin}/review?token=${token}`);
  await pasted.goto(`${origin}/review/changes`);
  await pasted.getByLabel("Review token").fill(token);
  await pasted.keyboard.press("Enter");
  for (const page of [linked, pasted]) {
    await sees(page, "Nothing has been changed yet");
  }
});

staged("the focus is never under the bar", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent", ["--require-approval"]);
  for (let n = 0; n < 12; n++) {
    await agent.call("create_page", { title: `Page ${n}`, content: "text" });
  }
  const page = await stage.visit({ viewport: { width: 320, height: 480 } });
  await open(page, "proposals");
  await page.getByRole("checkbox").first().press("Space");
  let steps = 0;
  for (; !(await page.evaluate("document.activeElement.closest('.bar')")); steps++) {
    const bottom = await page.evaluate("document.activeElement.getBoundingClientRect().bottom");
    assert.ok(bottom <= (await page.locator(".bar").boundingBox()).y, `step ${steps}`);
    await page.keyboard.press("Tab");
  }
  assert.equal(steps, 24);
});

const HOSTILE = `<script>alert(1)</script><img src=x onerror=alert(2)>"'><svg onload=alert(3)>`;
const EVIL = {
  "a.md": `---\ntitle: ${JSON.stringify(HOSTILE)}\n---\ntext\n\n## ${HOSTILE}\n\n[one](javascript:alert(4)) <a href="JaVa&#09;script:alert(5)">two</a> ![svg](evil.svg)\n![far](http://127.0.0.1:9/x.png) <iframe src="evil.html"></iframe> [html](evil.html) [b](b.md)\n\n<form action="approve" method="post"><button>three</button></form><p id="live" style="position:fixed">x</p>\n`,
  "b.md": '[a](a.md) [gone](<x" onmouseover="alert(6)>)',
  "evil.svg": `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(7)"><script>alert(8)</script></svg>`,
  "evil.html": "<script>alert(9)</script>",
};

staged("what a page, a title, a message or an author holds stays inert", EVIL, async (stage) => {
  const { change } = await (await stage.agent(HOSTILE)).edit(
    "a",
    "(top)",
    "text",
    HOSTILE,
    HOSTILE,
  );
  const careful = await stage.agent(HOSTILE, ["--require-approval"]);
  const { proposal } = await careful.call("create_page", {
    title: `${HOSTILE}!`,
    page_id: "new",
    content: HOSTILE,
  });
  const views = [
    "changes",
    `change?id=${change}`,
    `undo?change=${change}`,
    "proposals",
    `proposal?id=${proposal}`,
    `proposal?id=${proposal}&rendered=0`,
    `selection?id=${proposal}`,
    "pages",
    "search?q=alert",
    "health",
    "graph?id=b",
    ...["page", "source", "history"].map((view) => `${view}?id=a`),
    "page?id=b",
    `page?id=${HOSTILE}`,
    `changes?author=${HOSTILE}`,
  ];
  // Without the policy, only the escaping and the sanitiser stand in the way.
  for (const bypassCSP of [true, false]) {
    const [page, faults] = [await stage.visit({ bypassCSP }), []];
    const { origin } = new URL(page.url());
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    for (const view of views) {
      await open(page, view);
      const live =
        "main script, iframe, [onerror], [onload], [onmouseover], [href*='script:' i], .prose :is(form, [style], #live)";
      assert.equal(await page.locator(live).count(), 0, view);
    }
    if (!bypassCSP) {
      const attachment = await page.request.get(`${origin}/review/file?path=evil.html`);
      assert.match(attachment.headers()["content-disposition"], /^attachment/);
      await open(page, "file?path=evil.svg");
    }
    assert.deepEqual(faults, []);
  }
});

staged(
  "no view has a fault of accessibility, or is wider than a phone",
  HANDBOOK,
  async (stage) => {
    const views = await populate(stage);
    for (const [colorScheme, width] of [
      ["light", 1200],
      ["dark", 1200],
      ["dark", 375],
    ]) {
      const page = await stage.visit({ colorScheme, viewport: { width, height: 800 } });
      for (const view of Object.values(views)) {
        await open(page, view);
        await assertAccessible(page, `${view}, ${colorScheme}, ${width}`);
      }
    }
  },
);

staged("a page that only reads has no buttons, and says why", HANDBOOK, async (stage) => {
  const views = await populate(stage);
  const page = await stage.visit({}, ["--read-only"]);
  for (const view of Object.values(views)) {
    await open(page, view);
    assert.equal(
      await page.locator("button:not([role=tab]), .button, [method=post], [type=checkbox]").count(),
      0,
      view,
    );
  }
  for (const view of [views.changes, views.proposal, views.health]) {
    await open(page, view);
    await sees(page, "This page is read-only");
  }
});
