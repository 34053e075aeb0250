import { canonicalJson } from "../crypto/json.js";
import type { EntryKind } from "../evidence/entries.js";
import type { Evaluation } from "../signals/record.js";

// The detail and signed request of a decision or a report are stored with whatever they repeat left out. JSON text
// holds no raw control character, so one can mark each gap, and text with no marks expands to itself. Digests are of
// the whole text. Deflate would save a little more space, at four times the cost.

/** Nearly all of a ledger. The other kinds stay as they are. */
const KINDS: unknown[] = ["actionDecided", "actionReported"] satisfies EntryKind[];

const [TIME, AGENT, GATE, SENDER, ACTION, PHRASE] = ["\x01", "\x02", "\x03", "\x04", "\x05", "\x06"];

const observed = (name: string, reason: string): string =>
  `{"asOf":"${TIME}","boundSeconds":0,"name":"${name}","provenance":"direct","reason":"${reason}","source":"`;
const fromLedger = (name: string, reason: string): string =>
  `${observed(name, reason)}ledger","state":"established-positive"`;
const notRequired = (name: string): string =>
  `{"asOf":null,"boundSeconds":null,"name":"${name}","provenance":"direct","reason":"not-required","source":"policy","state":"not-required"},`;

/** Part of the stored format: a phrase is known by its place here, so add only at the end, and change none. */
const PHRASES = [
  `"evaluation":{"at":"${TIME}","gate":"did:key:`,
  `","inputs":[${observed("key", "proof-verified")}did:key:`,
  `","inputs":[${observed("key", "bearer-token")}did:key:`,
  `${observed("agent-key", "proof-verified")}did:key:`,
  `${fromLedger("suspension", "none")}},`,
  `${fromLedger("consumption", "unused")}},`,
  `${fromLedger("credential", "in-force")},"value":"`,
  `${fromLedger("ledger", "no-fault-found")}}`,
  `${fromLedger("last-attempt", "none-unsettled")}},`,
  observed("policy", "held"),
  notRequired("consumption"),
  notRequired("delegation"),
  notRequired("approval"),
  notRequired("last-attempt"),
  `{"asOf":"${TIME}","boundSeconds":0,"name":"action","provenance":"asserted","reason":"in-scope","source":"caller","state":"established-positive"}`,
  `{"asOf":"${TIME}","boundSeconds":0,"name":"`,
  `","provenance":"direct","reason":"summed","source":"ledger","state":"established-positive","value":"`,
  `","state":"established-positive"},`,
  `{"action":{"agent":"did:key:${AGENT}","operation":"`,
  `},"caller":"did:key:`,
  `]},"policyVersion":"`,
  `"reason":"allowed","request":`,
  `"ruling":{"complete":true,"outcome":"ALLOW","reason":"allowed","unknownRules":[]},"salt":"`,
  `{"id":"urn:uuid:`,
  `","issuer":"did:key:${SENDER}","payload":{"`,
  `},"proof":{"created":"`,
  `","cryptosuite":"eddsa-jcs-2022","proofPurpose":"assertionMethod","proofValue":"`,
  `","type":"DataIntegrityProof","verificationMethod":"did:key:${SENDER}#${SENDER}"},"recipient":"did:key:${GATE}","`,
  `type":"urn:admission-gate:task:spec:action:`,
];

const FIRST_CODE = "0".charCodeAt(0);
const MARK_OF = new Map(PHRASES.map((phrase, i) => [phrase, PHRASE + String.fromCharCode(FIRST_CODE + i)]));
const PHRASE_OF = new Map([...MARK_OF].map(([phrase, mark]) => [mark, phrase]));
const HOLDS_MARK = new RegExp(`[${TIME}-${PHRASE}]`);
const ANY_MARK = new RegExp(`${PHRASE}.`, "g");
const ANY_PHRASE = new RegExp(PHRASES.map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "g");

/** What is read before a text, and so can fill its gaps: the entry for a detail, and the detail too for a request. */
interface Context {
  entry: { kind?: unknown; at?: unknown; agent?: unknown };
  detail?: { action?: unknown; evaluation?: Evaluation };
}

type Repeat = [mark: string, value: unknown];

const keyIn = (did: unknown): unknown => (typeof did === "string" ? did.replace(/^did:key:/, "") : undefined);

function repeatsIn({ entry, detail }: Context): Repeat[] {
  if (!detail)
    return [
      [TIME, entry.at],
      [AGENT, keyIn(entry.agent)],
    ];
  const { action, evaluation } = detail;
  return [
    [ACTION, canonicalJson(action)],
    [GATE, keyIn(evaluation?.gate)],
    [SENDER, keyIn(evaluation?.inputs?.[0]?.source)],
  ];
}

/** As long as a DID may be. */
const MAX_REPEATED_LENGTH = 300;

/** So that a forged row cannot expand without bound, a long value is swapped once, and one that holds a mark never. */
function swap(text: string, [mark, value]: Repeat, direction: "abbreviate" | "expand"): string {
  if (typeof value !== "string" || value === "" || HOLDS_MARK.test(value)) return text;
  const [from, to] = direction === "expand" ? [mark, value] : [value, mark];
  return value.length > MAX_REPEATED_LENGTH ? text.replace(from, () => to) : text.split(from).join(to);
}

export function abbreviate(json: string, context: Context): string {
  if (!KINDS.includes(context.entry.kind)) return json;
  return repeatsIn(context)
    .reduce((text, repeat) => swap(text, repeat, "abbreviate"), json)
    .replace(ANY_PHRASE, (phrase) => MARK_OF.get(phrase) as string);
}

export function expand(stored: string, context: Context): string {
  if (!KINDS.includes(context.entry.kind)) return stored;
  const phrased = stored.replace(ANY_MARK, (mark) => PHRASE_OF.get(mark) ?? mark);
  return repeatsIn(context).reduceRight((text, repeat) => swap(text, repeat, "expand"), phrased);
}
