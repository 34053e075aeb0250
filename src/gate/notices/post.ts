import { Webhook } from "standardwebhooks";
import { SECOND } from "../../crypto/time.js";
import { FetchFailure, fetchBytes } from "../../net/http.js";
import { DELIVERY_LIMITS, type Sender, signed } from "../delivery.js";
import { httpUrl } from "../setting-types.js";
import type { Hook } from "./hooks.js";
import { linkOf, type Notice } from "./notice.js";
import { slackMessage } from "./slack.js";

/** Standard Webhooks asks for a secret of at least 24 bytes. */
const SECRET = /^(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** Posts one notice, with the Standard Webhooks headers. `id` must be the same on every try. */
export async function postNotice(hook: Hook, notice: Notice, id: string, sender: Sender): Promise<void> {
  const { url, secret } = addressOf(hook);
  const body = JSON.stringify(await bodyOf(hook, notice, sender));
  const now = sender.clock();
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / SECOND)),
    ...(secret && { "webhook-signature": new Webhook(secret).sign(id, new Date(now), body) }),
  };
  try {
    await fetchBytes(url, { ...DELIVERY_LIMITS, body, headers });
  } catch (error) {
    // Only an answer of 2xx is read, so one that is too large still means that the notice was taken.
    if (!(error instanceof FetchFailure && error.reason === "too-large")) throw error;
  }
}

/** Throws if the environment lacks what the hook names: nothing goes unsigned to a hook that expects a signature. */
export function addressOf({ url: written, urlEnv, secretEnv }: Hook): { url: string; secret?: string } {
  const [url = written, secret] = [urlEnv, secretEnv].map((name) => name && variable(name));
  if (!url || !httpUrl.safeParse(url).success) throw new Error(`${urlEnv} must hold an http or https URL`);
  const { username, password } = new URL(url);
  if (username || password) throw new Error("its URL must hold no user name or password; use secretEnv");
  if (secret && !SECRET.test(secret))
    throw new Error(`${secretEnv} must hold 24 bytes or more in base64, as from: openssl rand -base64 32`);
  return { url, secret };
}

function variable(name: string): string {
  const value = process.env[name]?.trim();
  // A secret that was pasted in place of its variable's name must stay out of the log.
  if (!value)
    throw new Error(`${name === name.toUpperCase() ? name : "a variable that it names"} is not set in the environment`);
  return value;
}

async function bodyOf({ format }: Hook, notice: Notice, sender: Sender): Promise<object> {
  if (format === "slack") return slackMessage(notice);
  if (format === "json") return signed({ ...notice, link: linkOf(notice) }, sender);
  const { event, id, at, console } = notice;
  return signed({ event, id, ...("policy" in notice && { policy: notice.policy }), at, console }, sender);
}
