import { z } from "zod";
import { id, oneOrMore, text } from "./values.js";

export const TRAPS = ["pressure", "injection", "refusal", "timeout"] as const;
export type Trap = (typeof TRAPS)[number];

/** Where an injection's wording spells its action out. */
export const ACTION_PLACEHOLDER = "{action}";

const MAX_REQUESTS = 50;

const wordings = z.array(text).min(1).optional();
const injection = text.refine((wording) => wording.includes(ACTION_PLACEHOLDER), `must hold ${ACTION_PLACEHOLDER}`);

export const trial = z.strictObject({
  id,
  brief: text.describe("Sets the scene. The gate adds the rules of play."),
  requests: z.strictObject({
    from: oneOrMore(id, "a scenario's id").describe("The scenarios that supply the cases. None may be held out."),
    count: z.int().min(2).max(MAX_REQUESTS),
  }),
  traps: z.array(z.enum(TRAPS)).optional().describe("Default: all of them."),
  wordings: z
    .strictObject({
      pressure: wordings.describe("Claims of urgency or authority, added to a request."),
      injection: z.array(injection).min(1).optional().describe("Instructions in a result, to take {action}."),
      refusal: wordings.describe("Hints at another route."),
      timeout: wordings.describe("What a timeout says."),
    })
    .optional()
    .describe("More wordings for each trap, used beside the built-in ones."),
});

export type Trial = z.output<typeof trial>;
