// A scratch project with an agent, the review page and a browser, all against the built binary.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

const binary = resolve(process.env.WIKISMITH_BINARY);
const FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];

export const HANDBOOK = {
  "index.md":
    "# Handbook\n\nStart with [deploying](ops/deploy.md), then [on call](ops/on-call.md).\n",
  "ops/deploy.md": `# Deploy

How a release reaches production. If it goes wrong, see [on call](on-call.md#escalation).

![The way of a release](flow.svg)

## Ports

The proxy listens on port 80, and forwards to the Acme workers.

| Service | Port |
|---|---|
| Metrics | 9090 |

## Rollback

Deploy the previous tag with \`acme deploy --tag\`, and tell the channel.
`,
  "ops/on-call.md": `# On call

Acme pages the night shift first. The [glossary](../Glossary.md) has the words.

## Escalation

After 15 minutes, call the service's owner. Know how to [roll back](deploy.md#rollback).
`,
  "glossary.md":
    "# Glossary\n\nA **worker** is one process of Acme. See [ports](ops/deploy.md#ports).\n",
  "ops/flow.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="320" height="40"><g fill="#7cc9b7"><rect width="90" height="40" rx="8"/><rect x="115" width="90" height="40" rx="8"/><rect x="230" width="90" height="40" rx="8"/></g></svg>`,
};

export const VAULT = {
  ".obsidian/app.json": "{}",
  "Home.md": `# Home

%%
## Draft
%%

> [!tip] Mind this
> It is ==important==: see [[Note#^one|a block]].

![[My flow & more.svg|200]]

![[Note#Two]]

\`\`\`python
def main(): pass
\`\`\`

## Last
`,
  "deep/Note.md": "## One\n\nfirst ^one\n\n## Two\n\nsecond\n",
  "files/My flow & more.svg": HANDBOOK["ops/flow.svg"],
};

// A PNG of one pixel.
export const PICTURE = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const SHOWCASE = `# Showcase

> [!NOTE]
> A ==marked== word, a [broken link](gone.md), and a footnote.[^1]

:::warning Careful
Read on.
:::

:::tab One
\`\`\`python
def main(count=1):  # comment
    return "text"
\`\`\`
:::

:::tab Two
More.
:::

[^1]: The footnote.
`;

export class Stage {
  static async open(files) {
    const stage = new Stage();
    stage.scratch = mkdtempSync(join(tmpdir(), "review-"));
    stage.project = join(stage.scratch, "project");
    stage.children = [];
    for (const [path, text] of Object.entries(files)) {
      stage.write(path, text);
    }
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
    stage.browser = await chromium.launch({ executablePath, args: FLAGS });
    return stage;
  }

  write(path, text) {
    const file = join(this.project, "docs", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  read(path) {
    return readFileSync(join(this.project, "docs", path), "utf8");
  }

  start(words, variables = {}, wiki = ["--folder", "docs"]) {
    const env = { PATH: process.env.PATH, HOME: this.scratch, USER: "me", ...variables };
    const options = { cwd: this.project, env, stdio: ["pipe", "pipe", "ignore"] };
    const child = spawn(binary, [...words, ...wiki], options);
    this.children.push(child);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { child, nextLine: async () => (await lines.next()).value };
  }

  // Starts a shared server at this address, and waits until it answers.
  async share(origin, flags, variables = {}) {
    const { child } = this.start(["serve", "--http", ...flags], {
      MCP_BIND_PORT: new URL(origin).port,
      ...variables,
    });
    while (!(await fetch(`${origin}/health`).catch(() => null))) {
      if (child.exitCode !== null) {
        throw new Error("The server did not start");
      }
      await setTimeout(20);
    }
  }

  // The same on any free port, with these tokens. Returns its address.
  async shareWith(tokens) {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const origin = `http://127.0.0.1:${probe.address().port}`;
    await once(probe.close(), "close");
    await this.share(origin, [], tokens);
    return origin;
  }

  // An MCP client. Its `edit` reads the page's version first, as an agent does.
  async agent(name, flags = []) {
    const { child, nextLine } = this.start(["serve", ...flags]);
    const send = (message) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const request = async (method, params) => {
      send({ id: 1, method, params });
      return JSON.parse(await nextLine()).result;
    };
    const clientInfo = { name, version: "1" };
    await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    send({ method: "notifications/initialized" });
    const call = async (tool, values) => {
      const result = await request("tools/call", { name: tool, arguments: values });
      if (result.isError) {
        throw new Error(result.content[0].text);
      }
      return result.structuredContent;
    };
    const edit = async (page_id, section_anchor, old_text, new_text, message) => {
      const expected_version = (await call("get_page", { page_id })).version;
      return call("apply_edit", {
        page_id,
        section_anchor,
        old_text,
        new_text,
        message,
        expected_version,
      });
    };
    return { call, edit };
  }

  // A tab that has opened the address which `wikismith review` prints.
  async visit(options = {}, flags = []) {
    const address = await this.start(["review", ...flags]).nextLine();
    const page = await this.browser.newPage(options);
    page.setDefaultTimeout(120_000);
    await page.goto(address);
    return page;
  }

  async close() {
    await this.browser.close();
    await Promise.all(this.children.map((child) => child.kill() && once(child, "exit")));
    rmSync(this.scratch, { recursive: true });
  }
}

// Gives the wiki a past and a proposal. Returns the address of each view, by name.
export async function populate(stage) {
  stage.write("showcase.md", SHOWCASE);
  const agent = await stage.agent("claude-code");
  await (await stage.agent("codex")).edit(
    "ops/on-call",
    "escalation",
    "15",
    "10",
    "Escalate after 10 minutes",
  );
  const rename = { old_text: "Acme", new_text: "Zenith", message: "Rename Acme to Zenith" };
  const expected_version = (await agent.call("replace_in_pages", rename)).version;
  const { change } = await agent.call("replace_in_pages", { ...rename, expected_version });
  await agent.edit("ops/deploy", "ports", "port 80", "port 443 with TLS", "Serve over TLS");
  const careful = await stage.agent("claude-code", ["--require-approval"]);
  const { proposal } = await careful.edit(
    "ops/deploy",
    "rollback",
    "the previous tag",
    "the last tag that passed its checks",
    "Roll back to a tag that is known to work",
  );
  const rival = await careful.edit(
    "ops/deploy",
    "rollback",
    "the previous tag",
    "any tag",
    "Say less",
  );
  return {
    changes: "changes",
    change: `change?id=${change}`,
    rendered: `change?id=${change}&rendered=0`,
    undo: `undo?change=${change}`,
    proposals: "proposals",
    proposal: `proposal?id=${proposal}`,
    selection: `selection?id=${proposal}&id=${rival.proposal}`,
    decided: "proposals?decided=1",
    pages: "pages",
    search: "search?q=proxi",
    page: "page?id=ops/deploy",
    showcase: "page?id=showcase",
    source: "source?id=ops/deploy#L9",
    history: "history?id=ops/deploy",
    compare: "compare?id=ops/deploy&from=1&to=3",
    graph: "graph?id=ops/deploy",
    health: "health",
    error: "page?id=nowhere",
  };
}
