import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { findModel } from "../../../src/exam/entailment/files.js";
import { modelSettings } from "../../../src/exam/entailment/settings.js";
import { scratch } from "../../support/scratch.js";

const FILES = ["config.json", "onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"];
const sha256 = (text) => createHash("sha256").update(text).digest("hex");
/** Of a model whose every file holds its own name. */
const DIGEST = sha256(FILES.map((file) => `${sha256(file)}  ${file}\n`).join(""));

afterEach(() => vi.unstubAllEnvs());

describe("a folder", () => {
  function homeWithModel() {
    const home = scratch();
    mkdirSync(join(home, "models/small/onnx"), { recursive: true });
    for (const file of FILES) writeFileSync(join(home, "models/small", file), file);
    return home;
  }

  it("is found from the home, and named without its path", async () => {
    const home = homeWithModel();
    const settings = modelSettings.parse({ model: "models/small", digest: `SHA256:${DIGEST.toUpperCase()}` });
    expect(await findModel(settings, home)).toEqual({
      name: "small",
      folder: join(home, "models/small"),
      digest: DIGEST,
    });
  });

  it.each(FILES)("is refused once %s is changed or gone", async (file) => {
    const home = homeWithModel();
    const find = () => findModel({ model: "models/small", digest: DIGEST }, home);
    writeFileSync(join(home, "models/small", file), "changed");
    await expect(find()).rejects.toThrow(`not ${DIGEST}`);
    rmSync(join(home, "models/small", file));
    await expect(find()).rejects.toThrow(`has no ${file}`);
  });

  it.each(["./absent", "../absent", "absent", "a/b/c"])("%s is never looked for on the hub", async (model) => {
    await expect(findModel({ model }, scratch())).rejects.toThrow("there is no folder");
  });
});

describe("a name on the hub", () => {
  async function startHub() {
    const hub = { calls: 0, cache: scratch(), serve: (file, response) => response.end(file) };
    const server = createServer(({ url }, response) => {
      hub.calls++;
      hub.serve(url.replace("/owner/small/resolve/main/", ""), response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}/`);
    vi.stubEnv("XDG_CACHE_HOME", hub.cache);
    return hub;
  }
  const find = (digest) => findModel({ model: "owner/small", digest }, scratch());

  it("is downloaded once, even by two gates at a time, and checked at every start", async () => {
    const hub = await startHub();
    expect(await Promise.all([find(), find()])).toMatchObject(Array(2).fill({ name: "owner/small", digest: DIGEST }));
    hub.calls = 0;
    await expect(find("0".repeat(64))).rejects.toThrow(`have the digest ${DIGEST}`);
    expect(hub.calls).toBe(0);
  });

  it.each([
    [/HTTP 404 for its onnx\/model.onnx/, (response) => response.writeHead(404).end()],
    [/download of its onnx\/model.onnx/, (response) => response.write("half", () => response.destroy())],
  ])("leaves nothing behind when it fails with %s", async (message, fail) => {
    const hub = await startHub();
    hub.serve = (file, response) => (file.endsWith(".onnx") ? fail(response) : response.end(file));
    await expect(find()).rejects.toThrow(message);
    expect(readdirSync(join(hub.cache, "admission-gate/models/owner"))).toEqual([]);
  });
});
