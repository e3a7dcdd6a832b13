// The client's side of OAuth: a page to come back to, and somewhere to keep what the SDK learns.
import { once } from "node:events";
import { createServer } from "node:http";

// newOAuthClient returns a provider that also registers with this metadata, and what it has kept.
export async function newOAuthClient(metadata = {}) {
  const callback = createServer((_req, res) => res.end("Signed in.")).listen(0, "127.0.0.1").unref();
  await once(callback, "listening");
  const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none", ...metadata },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.signIn = url),
  };
  return { authProvider, kept };
}
