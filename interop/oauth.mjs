// Takes the TypeScript SDK's client and a browser from a first 401 to an approved call of the help desk.
// The client is given only the server's URL. Arguments: that URL, the protocol version, Chromium's path.
import assert from "node:assert/strict";
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { chromium } from "playwright-core";
import { connect, patient } from "./connect.mjs";
import { newOAuthClient } from "./oauth-client.mjs";

const [resource, version, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
  ...patient,
});

const { authProvider, kept } = await newOAuthClient({ grant_types: ["authorization_code", "refresh_token"] });

const challenges = [];
async function watchedFetch(url, init) {
  const response = await fetch(url, init);
  console.log(response.status, init?.method ?? "GET", String(url));
  const challenge = response.headers.get("WWW-Authenticate");
  if (challenge) challenges.push(`${response.status} ${challenge.replace(/, resource_metadata=.*/, "")}`);
  return response;
}
const newTransport = () => new StreamableHTTPClientTransport(new URL(resource), { authProvider, fetch: watchedFetch });

// open opens url in a new browser profile.
async function open(url) {
  const page = await browser.newPage({ ignoreHTTPSErrors: true }); // the test's own certificate
  page.setDefaultTimeout(patient.timeout);
  await page.goto(String(url));
  return page;
}

// signIn fills in the provider's pages, granting these scopes, and waits to be sent back.
async function signIn(page, user, scopes = []) {
  await page.fill("[name=user]", user);
  await page.getByRole("button", { name: "Sign in" }).click();
  for (const scope of scopes) await page.check(`[value="${scope}"]`);
  await page.getByRole("button", { name: "Allow" }).click();
  await page.waitForURL((at) => at.hostname === "127.0.0.1");
}

// authorize does what the SDK sent the person to do, and hands it the provider's answer.
async function authorize(transport, scopes) {
  const page = await open(kept.signIn);
  await signIn(page, "ann", scopes);
  const answer = new URL(page.url()).searchParams;
  assert(answer.has("code"), page.url());
  await transport.finishAuth(answer);
  await page.close();
}

// 1. The first request gets a 401, which leads the client to the provider. Ann lets it only read.
let transport = newTransport();
await assert.rejects(connect(transport, version, "url", assert.fail), UnauthorizedError);
assert.deepEqual(challenges.splice(0), ['401 Bearer scope="replies:send tickets:delete tickets:read tickets:write"']);
assert.equal(kept.signIn.searchParams.get("resource"), resource);
await authorize(transport, ["tickets:read"]);

const link = Promise.withResolvers();
transport = newTransport();
const client = await connect(transport, version, "url", ({ url }) => {
  link.resolve(url);
  return { action: "accept" }; // says only that the link was opened
});
const call = (name, args) => client.callTool({ name, arguments: args }, patient);
const listed = async () => (await client.listTools()).tools.map((tool) => tool.name).sort();
assert.deepEqual(await listed(), ["get_ticket", "search_tickets"]);
assert.equal((await call("get_ticket", { id: "TCK-1001" })).structuredContent.status, "open");

// 2. A call that needs more gets a 403, and the client asks for more. Before 2026 the 403 also names what it holds.
async function stepUp(calling, needed) {
  const wanted = [...kept.tokens.scope.split(" "), needed].sort();
  await assert.rejects(calling, UnauthorizedError);
  const named = version >= "2026" ? needed : wanted.join(" ");
  assert.deepEqual(challenges.splice(0), [`403 Bearer error="insufficient_scope", scope="${named}"`]);
  await authorize(transport, wanted);
}
const reply = { id: "TCK-1001", body: "We have refunded one." };
await stepUp(call("draft_reply", reply), "tickets:write");
const { draft_id } = (await call("draft_reply", reply)).structuredContent;
await stepUp(call("send_reply", { draft_id }), "replies:send");

// 3. A token that no longer works gets a 401, and the client refreshes it without the person.
kept.tokens.access_token = "stale";
assert.deepEqual(await listed(), ["draft_reply", "get_ticket", "search_tickets", "send_reply", "set_ticket_status"]);
assert.match(challenges.splice(0).join(), /^401 Bearer error="invalid_token"/);

// 4. Sending needs approval on the page. Bob, of the same team, has the link but cannot see the call.
const sending = call("send_reply", { draft_id });
const url = await Promise.race([link.promise, sending.then((result) => assert.fail(JSON.stringify(result)))]);
const page = await open(url);
await signIn(page, "bob");
const switchAccount = page.getByRole("link", { name: "Switch account" });
await switchAccount.waitFor();
assert.doesNotMatch(await page.innerText("body"), /refunded|send_reply|Approve/);

// 5. Ann takes over that browser, though the provider remembers Bob. Only her click sends the reply.
await switchAccount.click();
await page.getByRole("button").waitFor();
assert.equal(await page.getByRole("button").innerText(), "Sign in", "the provider did not ask who is there");
await signIn(page, "ann");
await page.getByRole("link", { name: "Review" }).click();
await page.getByText(reply.body).waitFor();
assert.match(await page.innerText("main"), /orders@bakery\.example/);
const unsent = await call("get_ticket", { id: reply.id });
assert.equal(unsent.structuredContent.latest_replies[0].state, "draft");
await page.getByRole("button", { name: "Approve once" }).click();
assert.deepEqual((await sending).structuredContent?.sent, draft_id);
assert.deepEqual(challenges, []);

await client.close();
await browser.close();
