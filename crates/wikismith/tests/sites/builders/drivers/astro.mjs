// `astro build` for each project.
import { renameSync } from "node:fs";
import { build } from "astro";
import { passthroughImageService } from "astro/config";

for (const project of process.argv.slice(2)) {
  process.chdir(project);
  // Pictures keep their bytes, by which the crawler knows them.
  await build({ root: project, logLevel: "warn", image: { service: passthroughImageService() } });
  renameSync("dist", `${project}-output`);
  console.log("=== built");
}
