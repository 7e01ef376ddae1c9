// Deciding proposals, in a real browser.

import assert from "node:assert/strict";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HANDBOOK, PICTURE } from "./stage.js";
import { follow, open, press, sees, staged } from "./support.js";

const CAREFUL = ["--require-approval"];
const states = async (agent) =>
  (await agent.call("list_changes", { proposals: true })).changes.map(({ state }) => state);
const isAt = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

async function proposeOne(stage) {
  const agent = await stage.agent("agent", CAREFUL);
  const { proposal } = await agent.edit("ops/deploy", "ports", "port 80", "port 443", "TLS");
  const page = await stage.visit();
  await open(page, `proposal?id=${proposal}`);
  return { agent, page };
}

staged("proposals are approved, rejected, or have gone stale", HANDBOOK, async (stage) => {
  const [agent, other] = [await stage.agent("agent", CAREFUL), await stage.agent("other")];
  const page = await stage.visit();
  await agent.edit("ops/deploy", "ports", "port 80", "port 443", "Good");
  await agent.edit("glossary", "glossary", "one process", "a thread", "Wrong");
  await agent.edit("ops/on-call", "escalation", "15", "5", "Late");
  await page.locator("#waiting", { hasText: "3" }).waitFor();
  await other.edit("ops/deploy", "rollback", "the channel", "everyone");
  await other.edit("ops/on-call", "escalation", "owner", "team");
  await follow(page, /^Proposals/);
  await page
    .locator("li", { has: page.locator(".stale") })
    .getByText("Late")
    .waitFor();
  await follow(page, "Review one by one");
  for (const [button, outcome] of [
    ["Approve", "Good: Approved by review (me)"],
    ["Reject", "Wrong: Rejected by review (me): It is a process"],
    ["Approve", "Nothing was written"],
  ]) {
    await page.getByLabel("Reason").fill("It is a process");
    await press(page, button);
    await sees(page, outcome);
  }
  assert.match(stage.read("ops/deploy.md"), /port 443.*tell everyone/s);
  assert.match(stage.read("ops/on-call.md"), /15 minutes/);
  assert.deepEqual(await states(agent), ["stale", "rejected", "approved"]);
  const { changes } = await agent.call("list_changes", { proposals: true });
  assert.equal(changes[1].reason, "It is a process");
});

staged("the queue goes on by keys, and a selection is decided at once", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent", CAREFUL);
  await agent.edit("ops/deploy", "ports", "port 80", "port 81", "A");
  await agent.edit("ops/deploy", "ports", "port 80", "port 82", "B");
  for (const title of ["C", "D", "E", "F"]) {
    await agent.call("create_page", { title, content: "text", message: title });
  }
  const page = await stage.visit();
  await follow(page, /^Proposals/);
  await follow(page, "Review one by one");
  await sees(page, "Approving this makes 1 other proposal stale");
  const key = async (name, next) => {
    await page.waitForLoadState();
    await page.keyboard.press(name);
    await isAt(page, next);
  };
  await key("a", "B");
  await sees(page, "This has gone stale");
  await key("r", "B");
  await page.keyboard.type("a rival was saved");
  await key("Control+Enter", "C");
  await key("s", "D");
  await key("a", "E");
  await follow(page, /^Proposals/);
  await page.waitForLoadState();
  await press(page, "Select all");
  await page.getByLabel("Select: E").uncheck();
  await press(page, "Decide the selected");
  await press(page, "Approve 2");
  await sees(page, "F: Approved by");
  const wanted = ["approved", "open", "approved", "approved", "rejected", "approved"];
  assert.deepEqual(await states(agent), wanted);
});

staged("a double click decides one proposal, and not the next", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent", CAREFUL);
  for (const title of ["A", "B"]) {
    await agent.call("create_page", { title, content: "line\n\n".repeat(80), message: title });
  }
  const page = await stage.visit();
  await open(page, "proposals");
  await follow(page, "Review one by one");
  await isAt(page, "A");
  const { x, y } = await page.getByRole("button", { name: "Approve" }).boundingBox();
  // However slow this machine is, the next view is caught as it arrives.
  await page.addInitScript(() =>
    addEventListener("DOMContentLoaded", () => {
      for (const animation of document.getAnimations()) {
        animation.pause();
        animation.currentTime = 300;
      }
    }),
  );
  await page.mouse.click(x + 9, y + 9);
  await isAt(page, "B");
  await page.waitForLoadState();
  const isButton = ([x, y]) => document.elementFromPoint(x, y).closest("button") !== null;
  assert.equal(await page.evaluate(isButton, [x + 9, y + 9]), false);
  await page.evaluate(() => document.getAnimations().map((animation) => animation.finish()));
  assert.equal(await page.evaluate(isButton, [x + 9, y + 9]), true);
  assert.deepEqual(await states(agent), ["open", "approved"]);
});

staged("the second of two tabs is told who decided, and how", HANDBOOK, async (stage) => {
  const { agent, page } = await proposeOne(stage);
  const second = await stage.visit();
  await second.goto(new URL(page.url().split("/review/")[1], second.url()).href);
  await press(page, "Approve");
  await sees(page, "Approved by");
  await press(second, "Reject");
  const told = second.locator(".banner.error");
  assert.match(await told.textContent(), /rejection came too late.*Approved by review \(me\)/s);
  assert.equal(await second.locator(".banner.good").count(), 0);
  assert.deepEqual(await states(agent), ["approved"]);
});

staged("Enter in the reason field decides nothing", HANDBOOK, async (stage) => {
  const { agent, page } = await proposeOne(stage);
  await page.getByLabel("Reason").pressSequentially("a reason\nand more");
  assert.equal(await page.getByLabel("Reason").inputValue(), "a reason\nand more");
  assert.deepEqual(await states(agent), ["open"]);
});

staged("an approval links to its change, wherever that was made", HANDBOOK, async (stage) => {
  const [notes, worktree] = ["notes", "worktree"].map((name) => join(stage.project, name));
  for (const folder of [notes, join(worktree, ".rcs/wiki")]) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "a.md"), "old\n");
  }
  const page = await stage.visit();
  for (const [flags, place] of [
    [["--folder", notes], { wiki: "notes" }],
    [[], { wiki: "local", workingDirectory: worktree }],
  ]) {
    const agent = await stage.agent("agent", [...CAREFUL, ...flags]);
    const { version } = await agent.call("get_page", { page_id: "a", ...place });
    const edit = { page_id: "a", section_anchor: "(top)", new_text: "new", ...place };
    const { proposal } = await agent.call("apply_edit", { ...edit, expected_version: version });
    await open(page, `proposal?id=${proposal}`);
    await press(page, "Approve");
    await follow(page, "See or undo the change");
    await page.locator("ins", { hasText: "new" }).waitFor();
    await follow(page, "Undo…");
    await press(page, "Confirm the undo");
    await sees(page, "Saved.");
    assert.equal((await agent.call("get_page", { page_id: "a", ...place })).version, version);
  }
});

staged("a proposal stays open while its folder is away", HANDBOOK, async (stage) => {
  const { agent, page } = await proposeOne(stage);
  const [docs, away] = ["docs", "away"].map((name) => join(stage.project, name));
  renameSync(docs, away);
  await press(page, "Approve");
  await page.locator(".banner.error", { hasText: "is missing" }).waitFor();
  renameSync(away, docs);
  assert.deepEqual(await states(agent), ["open"]);
  await press(page, "Approve");
  await sees(page, "Approved by");
  assert.match(stage.read("ops/deploy.md"), /port 443/);
});

staged("a picture is shown as it is proposed, added and removed", HANDBOOK, async (stage) => {
  writeFileSync(join(stage.project, "dot.png"), PICTURE);
  const agent = await stage.agent("agent", [...CAREFUL, "--toolsets", "pages,files"]);
  const { proposal } = await agent.call("add_attachment", { page_id: "index", file: "dot.png" });
  const page = await stage.visit();
  const shows = async (caption) => {
    const picture = page.locator("figure", { hasText: caption }).locator("img");
    await picture.waitFor({ state: "attached" });
    await page.waitForLoadState();
    return picture.evaluate((image) => image.naturalWidth);
  };
  await open(page, `proposal?id=${proposal}`);
  assert.equal(await shows("Added"), 1);
  await press(page, "Approve");
  await follow(page, "See or undo the change");
  assert.equal(await shows("Added"), 1);
  await follow(page, "Undo…");
  assert.equal(await shows("Removed"), 1);

  const picture = "![The way of a release](flow.svg)";
  const edit = await agent.edit("ops/deploy", "deploy", picture, "No picture.");
  await open(page, `proposal?id=${edit.proposal}`);
  assert.equal(await shows("No longer shows ops/flow.svg"), 320);
});
