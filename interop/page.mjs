// Uses the help desk's approval page as a person does, finding each control by the name that a screen reader gives it.
// Arguments: the server's URL, and Chromium's path.
import assert from "node:assert/strict";
import { auth, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { chromium } from "playwright-core";
import { connect, patient } from "./connect.mjs";
import { newOAuthClient } from "./oauth-client.mjs";

const [resource, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
  ...patient,
});

async function newProfile() {
  const profile = await browser.newContext({ ignoreHTTPSErrors: true }); // the test's own certificate
  profile.setDefaultTimeout(patient.timeout);
  return profile;
}

async function open(profile, url) {
  const tab = await profile.newPage();
  await tab.goto(String(url));
  return tab;
}

const press = (tab, name) => tab.getByRole("button", { name, exact: true }).click();
const heading = (tab, name) => tab.getByRole("heading", { level: 1, name }).waitFor();

async function signIn(tab, scopes = []) {
  await tab.fill("[name=user]", "ann");
  await press(tab, "Sign in");
  for (const scope of scopes) await tab.check(`[value="${scope}"]`);
  await press(tab, "Allow");
  await tab.waitForURL((at) => at.hostname === "127.0.0.1");
}

// accessToken signs the client in. oauth.mjs checks that part.
async function accessToken(scopes) {
  const { authProvider: provider, kept } = await newOAuthClient();
  await auth(provider, { serverUrl: resource, scope: scopes.join(" ") });
  const tab = await open(await newProfile(), kept.signIn);
  await signIn(tab, scopes);
  const answer = new URL(tab.url()).searchParams;
  await auth(provider, { serverUrl: resource, authorizationCode: answer.get("code"), iss: answer.get("iss") });
  return kept.tokens.access_token;
}

const headers = { Authorization: `Bearer ${await accessToken(["tickets:read", "tickets:write", "replies:send"])}` };

// propose has a client ask to send a reply. The call comes back for its answer only on resume.
async function propose(body) {
  const link = Promise.withResolvers();
  const opened = Promise.withResolvers();
  const client = await connect(new StreamableHTTPClientTransport(new URL(resource), { requestInit: { headers } }), "2026-07-28", "url", ({ url }) => {
    link.resolve(url);
    return opened.promise;
  });
  const draft = await client.callTool({ name: "draft_reply", arguments: { id: "TCK-1001", body } }, patient);
  const result = client.callTool({ name: "send_reply", arguments: { draft_id: draft.structuredContent.draft_id } }, patient);
  return {
    url: await Promise.race([link.promise, result.then((early) => assert.fail(JSON.stringify(early)))]),
    resume() {
      opened.resolve({ action: "accept" });
      return result.finally(() => client.close());
    },
  };
}

// 1. Two links are opened before sign-in, and each tab arrives at its own request.
const [withdrawn, sent] = [await propose("We cannot refund this."), await propose("We have refunded one.")];
const profile = await newProfile();
const [first, second] = [await open(profile, withdrawn.url), await open(profile, sent.url)];
await signIn(first);
await signIn(second);
assert.match(await first.innerText("main"), /We cannot refund this/);
assert.match(await second.innerText("main"), /We have refunded one/);

// 2. A yes in one tab and a no in another, before the call has run: nothing is sent.
const another = await open(profile, withdrawn.url);
await press(first, "Approve once");
await heading(first, "Approved");
await press(another, "Decline");
await heading(another, "Withdrawn");
assert((await withdrawn.resume()).isError);

// 3. A double click approves once. After the call has run, a no is too late, and Reload and Back say so too.
await another.goto(sent.url);
await second.getByRole("button", { name: "Approve once" }).dblclick();
await heading(second, "Approved");
assert((await sent.resume()).structuredContent.sent);
await press(another, "Decline");
await another.getByText("Your no came too late").waitFor();
await second.reload();
await heading(second, "The call has run");
await another.goBack();
await heading(another, "The call has run");

// 4. The table takes a no from the keyboard.
const declined = await propose("Please write again.");
await first.getByRole("link", { name: "All requests" }).click();
await first.getByRole("radiogroup", { name: "Approve call 1?" }).getByRole("radio", { name: "No" }).press("Space");
await first.keyboard.press("Tab");
await first.keyboard.press("Enter");
await first.getByRole("link", { name: "Declined" }).waitFor();
assert((await declined.resume()).isError);

// 5. After a sign-out the provider asks who is there, though it remembers Ann.
await press(first, "Sign out");
await heading(first, "You are signed out");
await first.goto(sent.url);
await signIn(first);
await heading(first, "The call has run");

await browser.close();
