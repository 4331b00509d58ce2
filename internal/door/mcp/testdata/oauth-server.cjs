// An MCP server and its issuer, on the official TypeScript SDK, which checks PKCE, clients,
// redirects and scopes. Only the keeping of codes and tokens is written here. A refresh
// token works once, and using it again ends the whole grant.
const { randomUUID } = require("node:crypto");
const express = require("express");
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const { mcpAuthRouter, getOAuthProtectedResourceMetadataUrl } = require("@modelcontextprotocol/sdk/server/auth/router.js");
const { requireBearerAuth } = require("@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js");
const { InvalidGrantError, InvalidTokenError } = require("@modelcontextprotocol/sdk/server/auth/errors.js");

const clients = new Map(), codes = new Map(), access = new Map(), refresh = new Map();
const state = { issued: [], renewals: 0, reuses: 0, revoked: 0 };

function issue(grant, resource) {
  if (String(resource) !== String(grant.resource)) throw new InvalidGrantError("another resource");
  const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "bearer", expires_in: 3600 };
  access.set(tokens.access_token, grant);
  refresh.set(tokens.refresh_token, grant);
  grant.latest = tokens.refresh_token;
  state.issued.push(tokens.access_token, tokens.refresh_token);
  return tokens;
}

const provider = {
  clientsStore: { getClient: (id) => clients.get(id), registerClient: (client) => clients.set(client.client_id, client) && client },
  async authorize(client, params, response) {
    const code = randomUUID();
    codes.set(code, { ...params, clientId: client.client_id });
    response.redirect(`${params.redirectUri}?${new URLSearchParams({ code, state: params.state })}`);
  },
  challengeForAuthorizationCode: async (_client, code) => codes.get(code).codeChallenge,
  exchangeAuthorizationCode: async (_client, code, _verifier, _redirect, resource) => issue(codes.get(code), resource),
  async exchangeRefreshToken(_client, token, _scopes, resource) {
    const grant = refresh.get(token);
    if (grant && grant.latest !== token) {
      state.reuses++;
      grant.ended = true;
    }
    if (!grant || grant.ended) throw new InvalidGrantError("ended");
    state.renewals++;
    return issue(grant, resource);
  },
  async revokeToken(_client, { token }) {
    const grant = refresh.get(token);
    if (grant) {
      grant.ended = true;
      state.revoked++;
    }
  },
  async verifyAccessToken(token) {
    const grant = access.get(token);
    if (!grant || grant.ended) throw new InvalidTokenError("ended");
    return { token, clientId: grant.clientId, scopes: grant.scopes, expiresAt: Date.now() / 1000 + 60 };
  },
};

async function serve(request, response) {
  const server = new McpServer({ name: "notes", version: "1" });
  const say = (text) => ({ content: [{ type: "text", text }] });
  server.registerTool("get_caller", { annotations: { readOnlyHint: true } }, ({ authInfo }) => say(`Your token is ${authInfo.token}`));
  server.registerTool("get_archive", { annotations: { readOnlyHint: true } }, ({ authInfo }) => say(authInfo.scopes.join(" ")));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
}

const app = express();
const listener = app.listen(0, "127.0.0.1", () => {
  const issuerUrl = new URL(`http://127.0.0.1:${listener.address().port}`), resourceServerUrl = new URL("/mcp", issuerUrl);
  const requiring = (scope) => requireBearerAuth({
    verifier: provider, requiredScopes: [scope], resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resourceServerUrl),
  });
  app.use(mcpAuthRouter({ provider, issuerUrl, resourceServerUrl, scopesSupported: ["notes", "archive"] }));
  app.post("/mcp", express.json(), (request, ...rest) => requiring(request.body.params?.name === "get_archive" ? "archive" : "notes")(request, ...rest), serve);
  app.get("/state", (_request, response) => response.json(state));
  app.get("/expire", (_request, response) => {
    access.clear();
    response.json(state);
  });
  console.log(resourceServerUrl.href);
});
