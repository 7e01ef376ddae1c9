// One site for all the projects that PROJECTS names, each with the settings of its own config.
const { existsSync } = require("node:fs");

const plugins = [["@docusaurus/plugin-content-pages", {}]];
const staticDirectories = [];
const navbars = {};

for (const id of JSON.parse(process.env.PROJECTS)) {
  const root = `${__dirname}/projects/${id}`;
  const loaded = require(`${root}/docusaurus.config.js`);
  const config = loaded.default ?? loaded;
  const { docs } = config.presets[0][1];
  plugins.push([
    "@docusaurus/plugin-content-docs",
    {
      ...docs,
      id,
      path: `${root}/docs`,
      sidebarPath: `${root}/${docs.sidebarPath}`,
      // A closed category's items are not in the HTML.
      sidebarCollapsible: false,
    },
  ]);
  plugins.push(...config.plugins.map(([name, options]) => [name, { ...options, id }]));
  if (existsSync(`${root}/src/pages`)) {
    const options = { id, path: `${root}/src/pages`, routeBasePath: `${id}/pages` };
    plugins.push(["@docusaurus/plugin-content-pages", options]);
  }
  if (existsSync(`${root}/static`)) {
    staticDirectories.push(`${root}/static`);
  }
  navbars[id] = config.themeConfig.navbar.items.map((item) =>
    item.type ? { ...item, docsPluginId: id } : item,
  );
}

module.exports = {
  title: "Host",
  url: "https://example.com",
  baseUrl: "/",
  onBrokenLinks: "throw",
  onBrokenAnchors: "throw",
  onDuplicateRoutes: "throw",
  markdown: { hooks: { onBrokenMarkdownLinks: "throw" } },
  future: {
    faster: { swcJsLoader: true, rspackBundler: true, mdxCrossCompilerCache: true },
  },
  themes: ["@docusaurus/theme-classic"],
  customFields: { navbars },
  plugins,
  staticDirectories,
};
