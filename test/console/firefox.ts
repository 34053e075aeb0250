import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "undici";
import { onTestFinished, vi } from "vitest";
import { scratch } from "../support/scratch.js";
import { PROGRAMS } from "./browser.js";

// Playwright needs its own build of Firefox. An ordinary one is driven here through WebDriver BiDi.

async function start(downloads) {
  const profile = scratch();
  // With no name resolved, it cannot call its makers.
  const preferences = {
    "network.dns.disabled": true,
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
  };
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const firefox = spawn(PROGRAMS.Firefox, ["--headless", "--profile", profile, "--remote-debugging-port", "0"], {
    env: { ...process.env, HOME: profile },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(firefox, "exit");
  onTestFinished(() => firefox.kill() && exited);
  for await (const line of createInterface(firefox.stderr)) {
    const [address] = /ws:\/\/\S+/.exec(line) ?? [];
    if (address) return firefox.stderr.resume() && address;
  }
  throw new Error("Firefox ended without opening its remote port");
}

async function connect(address) {
  const socket = new WebSocket(`${address}/session`);
  const replies = new EventEmitter();
  socket.addEventListener("message", ({ data }) => replies.emit(`${JSON.parse(data).id}`, JSON.parse(data)));
  await once(socket, "open");
  let id = 0;
  return async (method, params) => {
    socket.send(JSON.stringify({ id: ++id, method, params }));
    const [{ result, error, message }] = await once(replies, `${id}`);
    if (error) throw new Error(`${method}: ${message}`);
    return result;
  };
}

/** One tab in a new profile. Files are saved in its `downloads`. */
export async function openFirefox() {
  const downloads = scratch();
  const send = await connect(await start(downloads));
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  const find = (selector, text = "") =>
    vi.waitUntil(
      async () => {
        const expression = `[...document.querySelectorAll("${selector}")].find((each) => each.innerText.includes(${JSON.stringify(text)}))`;
        const { result } = await send("script.evaluate", { expression, target: { context }, awaitPromise: false });
        return result?.sharedId && { sharedId: result.sharedId };
      },
      { timeout: 60_000, interval: 200 },
    );
  const call = (functionDeclaration, element) =>
    send("script.callFunction", {
      functionDeclaration,
      arguments: [element],
      target: { context },
      awaitPromise: false,
      userActivation: true,
    });
  return {
    downloads,
    goto: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    reload: () => send("browsingContext.reload", { context, wait: "complete" }),
    sees: (text) => find("main", text),
    click: async (text) => call("(element) => element.click()", await find("a, button", text)),
    choose: async (file) => send("input.setFiles", { context, element: await find("input[type=file]"), files: [file] }),
  };
}
