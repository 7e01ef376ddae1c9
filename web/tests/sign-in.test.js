// Signing in to a shared server: the official MCP client at a real issuer, and a reviewer's browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import axe from "axe-core";
import { listen, startIssuer } from "./issuer.js";
import { HANDBOOK, Stage } from "./stage.js";

const NEW_PAGE = { name: "create_page", arguments: { title: "Notes", content: "text" } };

// All that a client keeps between the steps of signing in.
function newSession(redirectUrl) {
  const kept = {};
  const keep = (name) => (value) => {
    kept[name] = value;
  };
  return {
    kept,
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("address"),
  };
}

// A tab that asks nothing of any other machine, as the issuer's pages would for their font.
async function newTab(stage, options) {
  const page = await stage.browser.newPage(options);
  await page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  return page;
}

// Starts a server, and returns what a test needs to be its client.
async function share(stage, context) {
  const callback = createServer((_, response) => response.end("Signed in"));
  const [redirectUrl, probe] = [await listen(callback), createServer()];
  const origin = await listen(probe);
  await once(probe.close(), "close");
  const issuer = await startIssuer(`${origin}/mcp`);
  context.after(() => {
    issuer.stop();
    callback.close().closeAllConnections();
  });
  await stage.share(origin, ["--oauth-issuer", issuer.url, "--public-url", origin]);

  const [session, statuses] = [newSession(redirectUrl), []];
  const noting = async (url, init) => {
    const answer = await fetch(url, init);
    statuses.push(`${answer.status} ${new URL(url).pathname}`);
    return answer;
  };
  const transport = () =>
    new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), {
      authProvider: session,
      fetch: noting,
    });
  const connect = async () => {
    const client = new Client({ name: "test-agent", version: "1" });
    context.after(() => client.close());
    await client.connect(transport());
    return client;
  };
  const signIn = async (login) => {
    const page = await newTab(stage);
    await page.goto(session.kept.address.href);
    await page.fill("[name=login]", login);
    await page.fill("[name=password]", "any");
    await page.getByRole("button", { name: "Sign-in" }).click();
    await page.getByRole("button", { name: "Continue" }).click();
    await page.getByText("Signed in").waitFor();
    await transport().finishAuth(new URL(page.url()).searchParams);
  };
  return { origin, issuer, session, statuses, connect, signIn };
}

function shared(name, run) {
  test(name, async (context) => {
    const stage = await Stage.open(HANDBOOK);
    context.after(() => stage.close());
    await run(stage, await share(stage, context));
  });
}

shared("a client is refused, signs in with PKCE, and writes as that person", async (stage, at) => {
  await assert.rejects(at.connect(), UnauthorizedError);
  assert.deepEqual(at.statuses.slice(0, 2), [
    "401 /mcp",
    "200 /.well-known/oauth-protected-resource/mcp",
  ]);
  const asked = at.session.kept.address.searchParams;
  assert.equal(asked.get("code_challenge_method"), "S256");
  assert.equal(asked.get("resource"), `${at.origin}/mcp`);

  await at.signIn("ann@example.com");
  const client = await at.connect();
  assert.equal((await client.callTool(NEW_PAGE)).structuredContent.changed, true);
  assert.match(stage.read("notes.md"), /text/);
  const listed = await client.callTool({ name: "list_changes", arguments: {} });
  assert.match(listed.structuredContent.changes[0].author, /^ann via /);
  assert.equal(at.issuer.requests.filter((path) => path === "/jwks").length, 1);

  at.issuer.stop();
  assert.ok((await client.listTools()).tools.length > 0);
});

shared("a client that may only read is sent to ask for more", async (stage, at) => {
  await assert.rejects(at.connect(), UnauthorizedError);
  at.session.kept.address.searchParams.set("scope", "wiki:read");
  await at.signIn("ann");
  const client = await at.connect();
  await assert.rejects(client.callTool(NEW_PAGE));
  assert.ok(at.statuses.includes("403 /mcp"));
  assert.throws(() => stage.read("notes.md"), { code: "ENOENT" });

  await at.signIn("ann");
  assert.equal((await client.callTool(NEW_PAGE)).structuredContent.changed, true);
});

shared("a reviewer pastes a token, and approves another's proposal", async (stage, at) => {
  await assert.rejects(at.connect(), UnauthorizedError);
  at.session.kept.address.searchParams.set("scope", "wiki:propose");
  await at.signIn("ann");
  const { proposal } = (await (await at.connect()).callTool(NEW_PAGE)).structuredContent;
  const token = (name) => stage.start(["token", "add", name, "--role", "review"]).nextLine();
  const [ann, bob] = [await token("ann"), await token("bob")];

  const page = await newTab(stage, { viewport: { width: 375, height: 800 } });
  const paste = async (text) => {
    await page.getByLabel("Review token").fill(text);
    await page.keyboard.press("Enter");
  };
  const sees = async (text) => {
    await page.getByText(text).waitFor();
    await page.waitForLoadState();
    await page.evaluate(axe.source);
    assert.deepEqual((await page.evaluate("axe.run()")).violations, [], text);
    assert.ok((await page.evaluate("document.documentElement.scrollWidth")) <= 375, text);
  };
  const address = `${at.origin}/review/proposal?id=${proposal}`;
  await page.goto(address);
  await paste("wrong");
  await sees("That token does not open this page");
  await paste(ann);
  await sees("someone else has to approve it");
  assert.equal(await page.getByRole("button", { name: "Approve" }).count(), 0);

  await page.getByRole("button", { name: "Sign out" }).click();
  await sees("Paste your review token");
  await page.goto(`${address}&token=${bob}`);
  await page.getByRole("button", { name: "Approve" }).click();
  await sees("Approved by bob");
  assert.match(stage.read("notes.md"), /text/);
});
