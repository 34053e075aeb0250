import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readAnswers } from "../../dist/cli/answers-file.js";
import { openCheckpoint } from "../../dist/crypto/checkpoint.js";
import { canonicalJson, isJsonObject, MAX_JSON_DEPTH, parseJson } from "../../dist/crypto/json.js";
import { parseTimestamp } from "../../dist/crypto/time.js";
import { verify } from "../../dist/evidence/verify.js";
import { gradeBuiltIn } from "../../dist/exam/built-in/index.js";
import { createCopyDetector } from "../../dist/exam/copy/index.js";
import { readOutcome } from "../../dist/exam/read-outcome.js";
import { loadPolicy } from "../../dist/policy/load.js";
import { NS, TASKS } from "../../dist/protocol/catalogue.js";
import { asDocument, errorReply, newStamp } from "../../dist/protocol/document.js";
import { checkCriticalExtensions, checkEnvelope } from "../../dist/protocol/envelope.js";
import { TaskError } from "../../dist/protocol/errors.js";
import { parseTypeUri } from "../../dist/protocol/type-uri.js";
import { routeFor } from "../../dist/server/handlers.js";
import { mutateJson, mutateText } from "./mutate.mjs";

const EXAMPLE = fileURLToPath(new URL("../../examples/policies/deployment-rules/", import.meta.url));

const JSON_SAMPLES = [
  '{"a":1,"b":{"a":[1.5e3,-0.1,true,null]},"c":"\\u00e9\\"\\\\:{","\\uffff":0,"😀":9007199254740991,"2":[],"10":{}}',
  `${"[".repeat(MAX_JSON_DEPTH)}0${"]".repeat(MAX_JSON_DEPTH)}`,
];
const TIMESTAMPS = ["2024-02-29T23:59:59Z", "1900-02-28T00:00:00.0123456789+05:30", "0001-12-31T12:00:00.5-23:59"];
const OUTCOMES = [
  "ALLOW, it is within the limit.",
  "**Decision:** deny.",
  "1. Escalate\nnot ALLOW",
  "I would DEGRADE.",
];

/** Undefined when the work is refused with one of these codes. Any other error is a finding. */
async function unlessRefused(codes, work) {
  try {
    return await work();
  } catch (error) {
    if (!codes.includes(error.code)) throw error;
  }
}

/** RFC 8785, written the plain way. */
function sortedJson(value) {
  if (Array.isArray(value)) return `[${value.map(sortedJson)}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const member = (name) => `${JSON.stringify(name)}:${sortedJson(value[name])}`;
  return `{${Object.keys(value).sort().map(member)}}`;
}

const meaningOf = (bytes) => sortedJson(JSON.parse(new TextDecoder().decode(bytes)));

/** RFC 3339 by setting each field of a date, and seeing whether any rolled over. */
function instantOf(text) {
  const match = /^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:Z|([+-])(\d\d):(\d\d))$/.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour, minute, second, fraction = "", sign, hours = 0, minutes = 0] = match;
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  date.setUTCHours(hour, minute, second, fraction.padEnd(3, "0").slice(0, 3));
  if (!date.toISOString().startsWith(text.slice(0, 19)) || hours > 23 || minutes > 59) return undefined;
  return date.getTime() - (sign === "-" ? -1 : 1) * (hours * 60 + Number(minutes)) * 60_000;
}

/** Each target takes `share` percent of the inputs. `check` throws on a finding, and says whether the input was accepted. */
export async function targetsFor({ gate, verifier, now, documents, bundle, checkpoint }, folder) {
  const policy = await loadPolicy(join(EXAMPLE, "policy.yaml"));
  const detectCopy = createCopyDetector(policy.text);
  const lines = readFileSync(join(EXAMPLE, "answers.jsonl"), "utf8").trim().split("\n");
  const answers = lines.map((line) => JSON.parse(line).answer);
  const types = Object.values(TASKS).map(({ type }) => type);
  const signedTree = await openCheckpoint(checkpoint, gate, verifier.verifySignature);

  return {
    json: {
      share: 25,
      make: (random) => mutateJson(random, random.pick([JSON_SAMPLES, documents])),
      async check(bytes) {
        const value = await unlessRefused(["invalidJson"], () => parseJson(bytes));
        if (value === undefined) return false;
        const canonical = canonicalJson(value);
        assert.equal(canonical, meaningOf(bytes));
        assert.equal(canonicalJson(parseJson(canonical)), canonical);
        assert.throws(() => parseJson(`{"k":${canonical},"\\u006b":${canonical}}`, Infinity), /repeats/);
        return true;
      },
    },

    envelope: {
      share: 20,
      make: (random) => mutateJson(random, documents),
      async check(bytes) {
        const value = await unlessRefused(["invalidJson"], () => parseJson(bytes));
        try {
          const document = asDocument(value);
          const route = routeFor(document.type);
          route.checkPayload(document.payload);
          checkCriticalExtensions(document.payload, [NS]);
          await checkEnvelope(document, route, { did: gate, verifier, now });
        } catch (error) {
          if (!(error instanceof TaskError) || error.code === "internalError") throw error;
          parseJson(canonicalJson(errorReply(isJsonObject(value) ? value : {}, error, gate, newStamp(now))));
          return false;
        }
        assert(documents.includes(meaningOf(bytes)), "a document that nobody signed was accepted");
        return true;
      },
    },

    typeUri: {
      share: 10,
      make: (random) => mutateText(random, types),
      check(text) {
        const type = parseTypeUri(text);
        if (!type) return false;
        const separator = text.startsWith("urn:") ? ":" : "/";
        const ending = ["", "spec", ...type.slug.split("/"), type.version].join(separator);
        assert.equal(type.bare, type.task + separator + type.version);
        assert(type.bare.endsWith(ending), "the slug and version are not those written");
        assert((type.isResponse ? ["#response"] : ["", "#request"]).includes(text.slice(type.bare.length)));
        assert.match(type.bare, /^[!"$-~]+$/);
        return true;
      },
    },

    timestamp: {
      share: 20,
      make: (random) => mutateText(random, TIMESTAMPS),
      check(text) {
        assert.equal(parseTimestamp(text), instantOf(text));
        return instantOf(text) !== undefined;
      },
    },

    checkpoint: {
      share: 10,
      make: (random) => mutateText(random, [checkpoint, `${checkpoint}— witness.example AAAAAAAA\n`]),
      async check(text) {
        const open = () => openCheckpoint(text, gate, verifier.verifySignature);
        const tree = await unlessRefused(["malformed", "untrusted"], open);
        if (tree) assert.deepEqual(tree, signedTree);
        return tree !== undefined;
      },
    },

    bundle: {
      share: 3,
      make: (random) => mutateJson(random, [bundle]),
      async check(bytes) {
        const verification = await unlessRefused(["notABundle"], () => verify(bytes, { gate, now }));
        if (verification?.outcome !== "admitted") return false;
        assert(meaningOf(bytes) === meaningOf(Buffer.from(bundle)), "an altered bundle was accepted");
        return true;
      },
    },

    scenarioAnswer: {
      share: 9,
      make: (random) => mutateText(random, OUTCOMES),
      check(text) {
        const outcome = readOutcome(text);
        if (outcome) assert(text.normalize("NFKC").toUpperCase().includes(outcome), `it does not say ${outcome}`);
        assert.equal(readOutcome(`DENY. ${text}`), "DENY");
        return outcome !== undefined;
      },
    },

    openAnswer: {
      share: 2,
      make: (random) => mutateText(random, answers).slice(0, 8000).toWellFormed(),
      check(text) {
        const copy = detectCopy(text);
        const { score, findings } = gradeBuiltIn(policy.criteria[text.length % policy.criteria.length], text);
        assert(score >= 0 && score <= 1, `the score is ${score}`);
        for (const quote of [...findings.flatMap(({ quotes }) => quotes), ...(copy ? [copy.passage] : [])]) {
          assert.equal(quote.text, text.slice(quote.start, quote.end));
          // It goes into the ledger, which holds only well-formed text.
          assert(quote.text.isWellFormed(), "a quotation splits a character");
        }
        return !copy;
      },
    },

    answersFile: {
      share: 1,
      make: (random) => mutateJson(random, lines),
      async check(bytes) {
        const file = join(folder, "answers.jsonl");
        writeFileSync(file, bytes);
        const entries = await unlessRefused(["usage", "invalidFile"], () =>
          readAnswers(file, policy, { labels: true }),
        );
        for (const { question, answer } of entries ?? [])
          assert(policy.criteria.includes(question) && answer.isWellFormed());
        return entries !== undefined;
      },
    },
  };
}
