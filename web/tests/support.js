// What the browser tests share.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { Stage } from "./stage.js";

export function staged(name, files, run) {
  test(name, async () => {
    const stage = await Stage.open(files);
    await run(stage).finally(() => stage.close());
  });
}

export const follow = (page, name) => page.getByRole("link", { name }).first().click();
export const press = (page, name) => page.getByRole("button", { name }).first().click();
export const sees = (page, text) => page.getByText(text).first().waitFor();
export const open = (page, view) => page.goto(new URL(view, page.url()).href);

// No finding of axe at all, and nothing beyond the window's width.
export async function assertAccessible(page, name) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
    name,
  );
  const width = await page.evaluate("document.documentElement.scrollWidth");
  assert.ok(width <= page.viewportSize().width, name);
}
