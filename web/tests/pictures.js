// Takes the pictures for the docs. Given a folder, it takes one of every view there instead, in
// both themes and at both widths.

import { HANDBOOK, populate, Stage } from "./stage.js";

const [folder] = process.argv.slice(2);
const stage = await Stage.open(HANDBOOK);
const views = await populate(stage);
const forDocs = { light: ["change"], dark: ["proposal"] };
for (const colorScheme of ["light", "dark"]) {
  for (const width of folder ? [1100, 375] : [1000]) {
    const page = await stage.visit({
      colorScheme,
      viewport: { width, height: folder ? 700 : 600 },
    });
    for (const name of folder ? Object.keys(views) : forDocs[colorScheme]) {
      await page.goto(new URL(views[name], page.url()).href);
      const path = folder
        ? `${folder}/${name}-${colorScheme}-${width}.png`
        : `docs/guide/review-${name}.png`;
      await page.screenshot({ path, fullPage: !folder });
    }
  }
}
await stage.close();
