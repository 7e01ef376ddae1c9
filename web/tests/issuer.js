// A real OAuth authorization server on loopback. It takes any login, and gives JWT access tokens.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider, { errors } from "oidc-provider";

const SCOPES = ["wiki:read", "wiki:propose", "wiki:write"];

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

// `resource` is the one server that it gives tokens for. `requests` has the address of each request.
export async function startIssuer(resource) {
  const server = createServer();
  const url = await listen(server);
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(url, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    scopes: ["openid", "offline_access", ...SCOPES],
    pkce: { required: () => true },
    extraTokenClaims: (_, token) => ({ preferred_username: token.accountId.split("@")[0] }),
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_, asked) => {
          if (asked !== resource) {
            throw new errors.InvalidTarget();
          }
          return { scope: SCOPES.join(" "), accessTokenFormat: "jwt" };
        },
      },
    },
  });
  const [answer, requests] = [provider.callback(), []];
  server.on("request", (request, response) => {
    requests.push(request.url);
    answer(request, response);
  });
  return { url, requests, stop: () => server.close().closeAllConnections() };
}
