// Has Ann link or remove her account in a browser. Arguments: the page's URL, "link" or "remove", Chromium's path.
import { chromium } from "playwright-core";
import { patient } from "./connect.mjs";

const [url, action, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
  ...patient,
});
const page = await browser.newPage();
page.setDefaultTimeout(patient.timeout);
await page.goto(url);
await page.fill("[name=user]", "ann");
await page.getByRole("button", { name: "Sign in" }).click();

if (action === "link") {
  await page.getByRole("link", { name: "Link", exact: true }).click();
  await page.fill("[name=account]", "ann-at-the-tracker");
  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByText("account is linked").waitFor();
} else {
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByText("not linked").waitFor();
}
await browser.close();
