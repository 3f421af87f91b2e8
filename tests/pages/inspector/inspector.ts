import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Locator, Page } from "playwright-core";

// A running `plugboard inspect`, and the page on it.
export class Inspector {
  readonly page: Page;
  readonly address: string;
  // Ends the program, which must then exit with 0.
  readonly end: () => Promise<void>;

  constructor(page: Page, address: string, end: () => Promise<void>) {
    this.page = page;
    this.address = address;
    this.end = end;
  }

  get view(): Locator {
    return this.page.locator(".view:visible");
  }

  get latestCall(): Locator {
    return this.view.locator(".call").first();
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true }).first();
  }

  field(label: string): Locator {
    return this.view.getByLabel(label, { exact: true });
  }

  async open(view: string): Promise<void> {
    await this.page.getByRole("navigation").getByRole("link", { name: view }).click();
    await this.page.getByRole("region", { name: view }).waitFor();
  }

  async reaches(state: string): Promise<void> {
    await this.page.locator("header").getByText(state, { exact: true }).waitFor();
  }

  async shows(text: string | RegExp, within: Locator = this.view): Promise<void> {
    await within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  async chooseTool(name: string): Promise<void> {
    await this.view.locator(`.choices button[value="${name}"]`).click();
  }

  async request(method: string, params = ""): Promise<void> {
    await this.open("Requests");
    await this.field("Method").fill(method);
    await this.field("Params, as JSON").fill(params);
    await this.button("Send").click();
  }

  async say(text: string): Promise<void> {
    await this.view.locator(".composer button[aria-disabled=false]:visible").waitFor();
    await this.field("Message").fill(text);
    await this.field("Message").press("Enter");
  }
}

export async function inspect(
  page: Page,
  folder: string,
  words: string[],
  use: (inspector: Inspector) => Promise<void>,
): Promise<void> {
  // The page of an earlier inspector keeps trying to reach it.
  await page.goto("about:blank");
  const program = spawn("plugboard", ["inspect", "--no-open", ...words], {
    cwd: folder,
    env: process.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(program, "exit");
  const end = async () => {
    program.kill();
    assert.deepEqual(await exited, [0, null]);
  };
  const [address] = await Promise.race([once(createInterface({ input: program.stdout }), "line"), exited]);
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  try {
    await page.goto(address);
    await use(new Inspector(page, address, end));
    const foreign = requested.filter((url) => !url.startsWith(address) && !url.startsWith("data:"));
    assert.deepEqual(foreign, []);
  } finally {
    await end();
  }
}
