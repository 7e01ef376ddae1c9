// Undoing changes, in a real browser.

import assert from "node:assert/strict";
import { HANDBOOK } from "./stage.js";
import { follow, open, press, sees, staged } from "./support.js";

const ticked = (page) =>
  page.locator(":checked[type=checkbox]").evaluateAll((all) => all.map((box) => box.ariaLabel));

staged("undo all takes back a sitting of any length, once", { "a.md": "n 0\n" }, async (stage) => {
  const agent = await stage.agent("agent");
  for (let n = 0; n < 45; n++) {
    await agent.edit("a", "(top)", `n ${n}`, `n ${n + 1}`, `Step ${n + 1}`);
  }
  const page = await stage.visit();
  await follow(page, "Undo all");
  await sees(page, "Undo 45 changes?");
  await press(page, "Confirm the undo");
  await sees(page, "Saved.");
  assert.equal(stage.read("a.md"), "n 0\n");

  await follow(page, "Changes");
  await follow(page, "Older changes");
  await sees(page, "Step 1");
  assert.equal(await page.locator(".undone").count(), 6);
  assert.equal(await page.locator("[type=checkbox], a:text('Undo all')").count(), 0);
  // An address from before offers nothing that would bring them back.
  await open(page, "undo?change=1&change=2");
  await sees(page, "This is undone already");
  assert.equal(await page.locator("button, a:text('undo it as well')").count(), 0);
});

staged("ticks stay on their rows", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent");
  await agent.edit("ops/deploy", "ports", "port 80", "port 81", "First");
  await agent.edit("glossary", "glossary", "process", "thread", "Second");
  const page = await stage.visit();
  await page.getByLabel("Select: First").check();
  await agent.edit("ops/on-call", "escalation", "15", "5", "Third");
  await sees(page, "Third");
  assert.deepEqual(await ticked(page), ["Select: First"]);

  await press(page, "Undo the selected");
  await sees(page, "Undo 1 change?");
  await agent.edit("ops/deploy", "rollback", "channel", "team", "Fourth");
  await page.goBack();
  await sees(page, "Fourth");
  await sees(page, "1 selected");
  assert.deepEqual(await ticked(page), ["Select: First"]);

  // New changes push its row on to the next page.
  for (let n = 0; n < 40; n++) {
    await agent.edit("ops/on-call", "escalation", `${n + 5} min`, `${n + 6} min`, "More");
  }
  await sees(page, "1 of them not on this page");
  await press(page, "Undo the selected");
  await press(page, "Confirm the undo");
  await sees(page, 'Undo "First"');
  await follow(page, "Changes");
  await sees(page, "More");
  assert.equal(await page.getByRole("button", { name: "Undo the selected" }).count(), 0);
});

staged("an undo writes only what its preview has shown", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent");
  const { version } = await agent.call("get_page", { page_id: "glossary" });
  const moving = { page_id: "glossary", new_id: "words", expected_version: version };
  const { change } = await agent.call("move_page", moving);
  const page = await stage.visit();
  await open(page, `undo?change=${change}`);
  await agent.call("create_page", { title: "Late", content: "See [words](words.md)." });
  await press(page, "Confirm the undo");
  await sees(page, "Nothing was written");
  assert.match(stage.read("words.md"), /worker/);
  await page.getByRole("heading", { name: "late" }).first().waitFor();
  await press(page, "Confirm the undo");
  await sees(page, "Saved.");
  assert.match(stage.read("late.md"), /\(glossary\.md\)/);
});

staged("two clicks make one undo, and succeed", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent");
  for (const javaScriptEnabled of [true, false]) {
    const { change } = await agent.edit("ops/deploy", "ports", "port 80", "port 81", "Edit");
    const page = await stage.visit({ javaScriptEnabled });
    await open(page, `undo?change=${change}`);
    // The answer is late, so that the second click finds the button still there.
    await page.route(/undo/, async (route) => {
      const response = await route.fetch({ maxRedirects: 0 });
      setTimeout(() => route.fulfill({ response }).catch(() => {}), 500);
    });
    const { x, y } = await page.getByRole("button", { name: "Confirm" }).boundingBox();
    await page.mouse.dblclick(x + 9, y + 9, { delay: 60 });
    await page.locator(".banner.good").waitFor();
    assert.equal(stage.read("ops/deploy.md"), HANDBOOK["ops/deploy.md"]);
  }
  assert.equal((await agent.call("list_changes", {})).changes.length, 4);
});

staged("an undo names the later change that is in its way", HANDBOOK, async (stage) => {
  const agent = await stage.agent("claude-code");
  await agent.edit("ops/deploy", "ports", "port 80", "port 81", "First");
  const { change } = await agent.edit("ops/deploy", "ports", "port 81", "port 8", "Regretted");
  await agent.call("undo_changes", { changes: [change] });
  await agent.edit("ops/deploy", "rollback", "channel", "team", "Elsewhere");
  await agent.edit("ops/deploy", "ports", "port 81", "port 82", "Overlapping");
  const page = await stage.visit();
  await page.getByLabel("Select: First").press("Space");
  await press(page, "Undo the selected");
  await sees(page, /the later change 5-\w+ by claude-code/);
  await page.getByRole("alert").getByRole("link", { name: "Overlapping" }).waitFor();
  await follow(page, "undo it as well");
  await press(page, "Confirm the undo");
  await sees(page, "Saved.");
  assert.equal(stage.read("ops/deploy.md"), HANDBOOK["ops/deploy.md"].replace("channel", "team"));
});
