// `vitepress build docs --mpa` for each project. That mode gives the same pages without the
// client's bundle, in a third of the time.
import { build, disposeMdItInstance } from "vitepress";

for (const project of process.argv.slice(2)) {
  process.chdir(project);
  await build("docs", {
    mpa: true,
    outDir: `${project}-output`,
    onAfterConfigResolve(config) {
      config.logger.info = () => {};
    },
  });
  // The renderer would keep this project's base and source folder for the next.
  disposeMdItInstance();
  console.log("=== built");
}
