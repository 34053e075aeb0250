import { expect, it } from "vitest";
import { judgeSettings } from "../../../src/exam/judge/settings.js";

const url = "http://127.0.0.1:11434/v1";

it.each([url, `${url}/`, `${url}/chat/completions`])("reads %s, with defaults", (typed) => {
  expect(judgeSettings.parse({ url: typed, model: "m" })).toEqual({
    url,
    model: "m",
    timeout: 60_000,
    retries: 2,
    concurrency: 4,
  });
});

it.each([
  [{ url: "localhost:11434" }, /http or https URL/],
  [{ url: "http://me:secret@127.0.0.1/v1" }, /environment variable/],
  [{ url: `${url}?key=secret` }, /environment variable/],
  [{ model: " " }, /name a model/],
  [{ apiKeyEnv: "sk-secret" }, /not the key itself/],
  [{ apiKey: "secret" }, /apiKey/],
  [{ timeout: 30 }, /such as 90s/],
  [{ timeout: "0s" }, /such as 90s/],
  [{ timeout: "1h" }, /at most 10m/],
  [{ concurrency: 0 }, /from 1 to 64/],
])("refuses %j", (change, message) => {
  const { error } = judgeSettings.safeParse({ url, model: "m", ...change });
  expect(error.issues.map((issue) => issue.message)).toEqual([expect.stringMatching(message)]);
});
