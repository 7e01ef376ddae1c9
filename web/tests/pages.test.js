// Reading pages, diffs and findings, in a real browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { HANDBOOK, VAULT } from "./stage.js";
import { follow, open, press, sees, staged } from "./support.js";

const target = (page) => page.locator(":target");

staged("each hunk names its own section, and can be seen rendered", HANDBOOK, async (stage) => {
  const agent = await stage.agent("agent");
  const expected_version = (await agent.call("get_page", { page_id: "ops/deploy" })).version;
  const edit = (fields) => ({ page_id: "ops/deploy", expected_version, ...fields });
  const edits = [
    edit({ section_anchor: "ports", old_text: "9090", new_text: "9091" }),
    edit({ section_anchor: "rollback", old_text: "previous", new_text: "**last**" }),
    edit({
      section_anchor: "rollback",
      operation: "insert_after",
      new_text: "## Audit\n\nLog it.",
    }),
  ];
  const { change } = await agent.call("edit_pages", { edits });
  const page = await stage.visit();
  await open(page, `change?id=${change}`);
  const added = await page
    .locator(".diff > h3")
    .evaluateAll((all) =>
      all.map((h) => [
        h.textContent,
        h.nextElementSibling.querySelector(".added:has(code:not(:empty)) code").textContent,
      ]),
    );
  assert.deepEqual(
    added.map(([section, line]) => `${section}: ${line.slice(0, 18)}`),
    ["Ports: | Metrics | 9091 |", "Rollback: Deploy the **last*", "Audit: ## Audit"],
  );
  await follow(page, "Rendered");
  await page.locator(".sides strong", { hasText: "last" }).waitFor();
  const cells = await page.locator(".sides td:last-child").allTextContents();
  assert.deepEqual(cells, ["9090", "9091"]);
});

staged("a vault's links, embeds and comments are as in Obsidian", VAULT, async (stage) => {
  const page = await stage.visit();
  await open(page, "page?id=Home");
  const article = page.locator("article");
  assert.doesNotMatch(await article.textContent(), /Draft|%%|\^|\[!|==/);
  assert.equal(await article.locator("img").evaluate((image) => image.naturalWidth), 320);
  assert.match(await article.locator(".embed").textContent(), /Two.*second/s);
  assert.equal(await article.locator(".code-keyword").first().textContent(), "def");
  await page.getByRole("complementary").getByRole("link", { name: "Last" }).click();
  assert.equal(await target(page).textContent(), "Last");
  await follow(page, "a block");
  await page.waitForURL(/Note/);
  assert.match(await target(page).locator("..").textContent(), /first/);
});

const TABS = {
  "../mkdocs.yml": "site_name: a\n",
  "index.md": '[down](#far)\n\n=== "pip"\n\n    one\n\n=== "uv"\n\n    <a id="far"></a>two\n',
};

staged("tabs go by keys, and open for a link into them", TABS, async (stage) => {
  const page = await stage.visit();
  await open(page, "page?id=index");
  const shown = async () => (await page.getByRole("tabpanel").textContent()).trim();
  assert.equal(await shown(), "one");
  await follow(page, "down");
  await page.getByText("two").waitFor();
  await page.getByRole("tab", { name: "uv" }).press("ArrowLeft");
  assert.equal(await shown(), "one");
});

const PROJECT = {
  "a.md": "[code](../tool.sh) [all](ops/)\n",
  "ops/b.md": "# B\n",
  "../tool.sh": "#!/bin/sh\n",
};

staged("a link leads to a file of the project, or to a folder", PROJECT, async (stage) => {
  const page = await stage.visit();
  await open(page, "page?id=a");
  await follow(page, "code");
  await sees(page, "#!/bin/sh");
  await page.goBack();
  await follow(page, "all");
  await page.waitForURL(/pages.*space=ops/);
});

staged("search marks its words, and says when it corrected one", HANDBOOK, async (stage) => {
  const page = await stage.visit();
  await open(page, "search?q=proccess");
  await sees(page, "No page has “proccess”, so these results are for process");
  const snippet = page.locator(".rows p").first();
  assert.equal(await snippet.textContent(), "A worker is one process of Acme. See ports.");
  assert.equal(await snippet.locator("mark").textContent(), "process");
});

staged("Health says what was checked", HANDBOOK, async (stage) => {
  // Before `setup`, the wiki is the empty local one.
  const unset = await stage.browser.newPage();
  await unset.goto(await stage.start(["review"], {}, []).nextLine());
  await follow(unset, "Health");
  await sees(unset, /Nothing was checked.*--folder \.\/docs/s);
  assert.equal(await unset.getByText("All is well").count(), 0);

  const page = await stage.visit({}, ["--only-pages", "docs:index", "--only-pages", "docs:gloss*"]);
  await follow(page, "Health");
  await sees(page, "Only the pages that you may see were checked");
  await sees(page, /0 errors.* in 2 pages\.\s+3 references checked, 0 unchecked/s);
  await open(page, "page?id=index");
  assert.equal(await page.locator(".broken").count(), 0);
  assert.equal(await page.locator(".unfollowed").count(), 2);
});

staged("Health names the sections that changed code bears on", HANDBOOK, async (stage) => {
  stage.write("limits.md", "# Limits\n\n## Retries\n\nSet `max_retry_count` to 3.\n");
  stage.write("../client.py", "max_retry_count = 3\n");
  const script = "git init -q && git add . && git -c user.name=a -c user.email=a@b.c commit -qm a";
  execFileSync("sh", ["-c", script], { cwd: stage.project });
  stage.write("../client.py", "attempts = 3\n");
  const page = await stage.visit();
  await follow(page, "Health");
  await sees(page, "max_retry_count removed in client.py");
  await follow(page, "limits › retries");
  await page.waitForURL(/limits/);
  assert.equal(await target(page).textContent(), "Retries");
});

staged("a finding leads to its line, and its repair can be undone", HANDBOOK, async (stage) => {
  const page = await stage.visit();
  await follow(page, "Health");
  await follow(page, /Glossary\.md/);
  assert.match(await target(page).textContent(), /night shift/);
  await page.goBack();
  await press(page, /^Repair$/);
  await sees(page, 'Repair the link to "../Glossary.md" in ops/on-call');
  assert.match(stage.read("ops/on-call.md"), /\(\.\.\/glossary\.md\)/);
  await follow(page, "Undo…");
  await press(page, "Confirm the undo");
  await sees(page, 'Undo "Repair');
  assert.equal(stage.read("ops/on-call.md"), HANDBOOK["ops/on-call.md"]);
});
