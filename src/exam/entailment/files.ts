import { createHash, randomUUID } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { sha256Hex } from "../../crypto/sha256.js";
import type { ModelSettings } from "./settings.js";

/** All that is read of a model, and so all that its digest covers. */
const FILES = ["config.json", "onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"];
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

export interface ModelFiles {
  /** The name on the hub, or the folder's own: it is published, so it holds no path. */
  name: string;
  folder: string;
  digest: string;
}

/** Finds or downloads a model, and checks it against the pinned digest before anything reads it. */
export async function findModel({ model, digest: pinned }: ModelSettings, base: string): Promise<ModelFiles> {
  const local = resolve(base, model);
  const onHub = HUB_NAME.test(model) && !existsSync(local);
  const folder = onHub ? await download(model) : local;
  if (!existsSync(folder))
    throw new Error(`there is no folder ${folder}, and a name on the hub has the form owner/model`);
  const missing = FILES.filter((file) => !existsSync(join(folder, file)));
  if (missing.length > 0) throw new Error(`${folder} has no ${missing.join(", ")}`);

  const digest = await digestOf(folder);
  if (pinned && digest !== pinned) throw new Error(`the files in ${folder} have the digest ${digest}, not ${pinned}`);
  return { name: onHub ? model : basename(folder), folder, digest };
}

/** What `sha256sum FILES | sha256sum` prints. */
async function digestOf(folder: string): Promise<string> {
  const lines = FILES.map(async (file) => {
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(join(folder, file))) hash.update(chunk);
    return `${hash.digest("hex")}  ${file}\n`;
  });
  return sha256Hex((await Promise.all(lines)).join(""));
}

/** Downloads once. The folder appears only when it is whole, and a later change on the hub does not reach it. */
async function download(name: string): Promise<string> {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "admission-gate", "models", name);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.${randomUUID()}`;
  try {
    for (const file of FILES) await downloadFile(name, file, join(partial, file));
    await rename(partial, folder).catch((error) => {
      // Another gate may have finished first.
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return folder;
}

async function downloadFile(name: string, file: string, path: string): Promise<void> {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  const response = await fetch(`${hub}/${name}/resolve/main/${file}`).catch((cause) => {
    throw new Error(`it is no folder here, and ${hub} could not be reached`, { cause });
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw new Error(`it is no folder here, and the hub answered HTTP ${response.status} for its ${file}`);
  }
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, response.body).catch((cause) => {
    throw new Error(`the download of its ${file} failed: ${cause.message}`, { cause });
  });
}
