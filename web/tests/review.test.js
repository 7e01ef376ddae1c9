// The review page in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { HANDBOOK, populate, Stage } from "./stage.js";

function staged(name, files, run) {
  test(name, async () => {
    const stage = await Stage.open(files);
    await run(stage).finally(() => stage.close());
  });
}

const follow = (page, name) => page.getByRole("link", { name }).first().click();
const press = (page, name) => page.getByRole("button", { name }).first().click();
const sees = (page, text) => page.getByText(text).first().waitFor();
const open = (page, view) => page.goto(new URL(view, page.url()).href);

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
  assert.deepEqual(await page.locator(".diff h3, del, ins").allTextContents(), [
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

staged("an undo names the later edit that is in its way", HANDBOOK, async (stage) => {
  const agent = await stage.agent("claude-code");
  await agent.edit("ops/deploy", "ports", "port 80", "port 81", "First");
  await agent.edit("ops/deploy", "ports", "port 81", "port 82", "Second");
  const page = await stage.visit();
  await page.getByLabel("Select: First").press("Space");
  await press(page, "Undo the selected");
  await sees(page, /the later change 2-\w+ by claude-code/);
  await follow(page, "undo it as well");
  await press(page, "Confirm the undo");
  await sees(page, "Saved.");
  assert.equal(stage.read("ops/deploy.md"), HANDBOOK["ops/deploy.md"]);
});

staged("proposals are approved, rejected, or have gone stale", HANDBOOK, async (stage) => {
  const [agent, other] = [
    await stage.agent("agent", ["--require-approval"]),
    await stage.agent("other"),
  ];
  const page = await stage.visit();
  await agent.edit("ops/deploy", "ports", "port 80", "port 443", "Good");
  await agent.edit("glossary", "glossary", "one process", "a thread", "Wrong");
  await agent.edit("ops/on-call", "escalation", "15", "5", "Late");
  await page.locator("#waiting", { hasText: "3" }).waitFor();
  await other.edit("ops/deploy", "rollback", "the channel", "everyone");
  await other.edit("ops/on-call", "escalation", "owner", "team");
  for (const [message, button, outcome] of [
    ["Good", "Approve", "Approved by review (me)"],
    ["Wrong", "Reject", "Rejected by review (me): It is a process"],
    ["Late", "Approve", "Nothing was written"],
  ]) {
    await follow(page, /^Proposals/);
    await follow(page, message);
    await page.getByLabel("Reason").fill("It is a process");
    await press(page, button);
    await sees(page, outcome);
  }
  assert.match(stage.read("ops/deploy.md"), /port 443.*tell everyone/s);
  assert.match(stage.read("ops/on-call.md"), /15 minutes/);
  const { changes } = await agent.call("list_changes", { proposals: true });
  assert.deepEqual(
    changes.map(({ state }) => state),
    ["stale", "rejected", "approved"],
  );
  assert.equal(changes[1].reason, "It is a process");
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

staged("a finding leads to its line, and its evident fix is one click", HANDBOOK, async (stage) => {
  const page = await stage.visit();
  await follow(page, "Health");
  await follow(page, /Glossary\.md/);
  assert.match(await page.locator(":target").textContent(), /night shift/);
  await page.goBack();
  await press(page, /^Repair$/);
  await sees(page, "Saved.");
  assert.match(stage.read("ops/on-call.md"), /\(\.\.\/glossary\.md\)/);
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
        "main script, iframe, [onerror], [onload], [onmouseover], [href*='script:' i], article :is(form, [style], #live)";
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
  "no view has a serious fault of accessibility, or is wider than a phone",
  HANDBOOK,
  async (stage) => {
    const views = await populate(stage);
    for (const [colorScheme, width] of [
      ["light", 1200],
      ["dark", 375],
    ]) {
      const page = await stage.visit({ colorScheme, viewport: { width, height: 800 } });
      for (const view of Object.values(views)) {
        await open(page, view);
        await page.evaluate(axe.source);
        const { violations } = await page.evaluate("axe.run()");
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        assert.deepEqual(
          serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          [],
          `${view}, ${colorScheme}`,
        );
        assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= width, view);
      }
    }
  },
);

staged("a page that only reads has no buttons", HANDBOOK, async (stage) => {
  const views = await populate(stage);
  const page = await stage.visit({}, ["--read-only"]);
  for (const view of Object.values(views)) {
    await open(page, view);
    assert.equal(
      await page.locator("button, .button, [method=post], [type=checkbox]").count(),
      0,
      view,
    );
  }
});
