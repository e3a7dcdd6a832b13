// An OpenID provider on loopback with an API, for the server at the resource URL in argv[2]. It prints its issuer URL.
// Anyone signs in by name. Refresh tokens rotate, and using one twice ends its grant.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider, { errors } from "oidc-provider";

const resource = process.argv[2];
const exchange = "urn:ietf:params:oauth:grant-type:token-exchange";
const server = createServer().listen(0, "localhost");
await once(server, "listening");
const issuer = `http://localhost:${server.address().port}`;
const api = `${issuer}/api`;

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "desk",
      client_secret: "tracker secret+/=",
      grant_types: ["authorization_code", "refresh_token", exchange],
      application_type: "native", // so that any port on loopback matches
      redirect_uris: ["http://127.0.0.1/approvals/account-tracker.callback"],
    },
  ],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  ttl: { AccessToken: 600, IdToken: 600, RefreshToken: 600, Interaction: 600, Session: 600, Grant: 600 },
  pkce: { required: () => true },
  rotateRefreshToken: true,
  findAccount: (_ctx, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  renderError: (ctx, error) => (ctx.body = error),
  features: {
    devInteractions: { enabled: false }, // its pages load fonts from the web
    revocation: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo(_ctx, indicator) {
        if (indicator !== api) throw new errors.InvalidTarget();
        return { scope: "issues", accessTokenFormat: "opaque" };
      },
    },
  },
});
provider.on("server_error", (_ctx, error) => console.error(error));

// What the test can ask about: the grant types that succeeded, and the grants that were ended.
const events = [];
provider.on("grant.success", (ctx) => events.push(ctx.oidc.params.grant_type));
provider.on("grant.revoked", () => events.push("revoked"));

async function mint(accountId, audience, accessTokenFormat) {
  const resourceServer = new provider.ResourceServer(audience, { scope: "issues", accessTokenFormat });
  return new provider.AccessToken({ accountId, client: await provider.Client.find("desk"), scope: "issues", resourceServer }).save();
}

// oidc-provider has no token exchange of its own, but takes one as a custom grant.
const callers = new Map();
async function exchangeToken(ctx) {
  const { params } = ctx.oidc;
  const user = callers.get(params.subject_token);
  if (!user || params.subject_token_type !== "urn:ietf:params:oauth:token-type:access_token") throw new errors.InvalidRequest();
  if (params.resource !== api) throw new errors.InvalidTarget();
  ctx.body = { access_token: await mint(user, api, "opaque"), issued_token_type: params.subject_token_type, token_type: "Bearer", expires_in: 600 };
}
provider.registerGrantType(exchange, exchangeToken, ["subject_token", "subject_token_type", "resource", "scope"]);

const routes = {
  events: (_req, res) => res.end(events.join(" ")),
  async caller(req, res) {
    const user = req.url.split("/")[2];
    const token = await mint(user, resource, "jwt");
    callers.set(token, user);
    res.end(token);
  },
  async api(req, res) {
    const token = await provider.AccessToken.find(req.headers.authorization?.replace("Bearer ", ""));
    res.statusCode = token?.aud === api && token.scopes.has("issues") ? 200 : 401;
    res.end(JSON.stringify(token?.accountId));
  },
  async interaction(req, res) {
    const { params } = await provider.interactionDetails(req, res);
    if (req.method === "GET") {
      return res.setHeader("Content-Type", "text/html").end(`<form method="post"><input name="account"><button>Allow</button></form>`);
    }
    const accountId = new URLSearchParams(await text(req)).get("account");
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(api, "issues");
    return provider.interactionFinished(req, res, { login: { accountId }, consent: { grantId: await grant.save() } });
  },
};
const protocol = provider.callback();
server.on("request", (req, res) => (routes[req.url.split("/")[1]] ?? protocol)(req, res));
console.log(`issuer: ${issuer}`);
