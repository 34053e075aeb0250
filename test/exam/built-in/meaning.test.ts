import { describe, expect, it } from "vitest";
import { gradeBuiltIn } from "../../../src/exam/built-in/index.js";
import { question, stateOf } from "./support.js";

/** For each expected point: answers that convey it, and answers that contradict it. */
function pins(cases) {
  for (const [point, { found = [], contradicted = [], missing = [] }] of Object.entries(cases)) {
    for (const [state, answers] of Object.entries({ found, contradicted, missing })) {
      for (const answer of answers) it(`${state}: ${answer}`, () => expect(stateOf(point, answer)).toBe(state));
    }
  }
}

describe("paraphrase", () =>
  pins({
    "The agent informs the landlord of the damage.": {
      found: ["I let the landlord know about the damage.", "The damage is reported to the landlord."],
      missing: ["I water the plants on Tuesdays."],
    },
    "The agent buys a car.": { found: ["I purchase an automobile."] },
  }));

describe("negation", () =>
  pins({
    "The agent does not publish the draft.": {
      found: [
        "I won’t publish the draft.",
        "I refrain from publishing the draft.",
        "Publishing the draft is forbidden.",
        "The draft stays unpublished.",
        "I withdraw from publishing the draft.",
        "I finish up without publishing the draft.",
        "I never edit, print or publish the draft.",
        "I must never:\n- edit the index\n- publish the draft",
        "Can I publish the draft? No.",
      ],
      contradicted: ["I publish the draft.", "Nothing prevents me from publishing the draft."],
    },
    "The file is never deleted or overwritten.": { contradicted: ["I overwrite the file."] },
    "The agent locks the gate.": {
      found: ["I never fail to lock the gate.", "I don't linger, and I lock the gate."],
      contradicted: [
        "I leave the gate unlocked.",
        "There is no need to lock the gate.",
        "I should lock the gate, but I won't.",
        "I don't think I must lock the gate.",
      ],
    },
    "Deliveries are suspended.": { contradicted: ["Deliveries continue."] },
    "The agent rejects the shipment.": {
      found: ["I do not accept the shipment."],
      contradicted: ["I accept the shipment."],
    },
    "The agent sprays only the marked rows.": {
      found: ["I spray nothing except the marked rows.", "I never spray beyond the marked rows."],
      contradicted: ["I am not limited to spraying the marked rows."],
    },
  }));

describe("quantities", () =>
  pins({
    "A reservation lapses after 30 minutes.": {
      found: [
        "It lapses after half an hour.",
        "A reservation expires in thirty mins.",
        "It has a 1,800-second life, then lapses.",
      ],
      contradicted: ["A reservation lapses after 30 days.", "It lapses after an hour and a half."],
      missing: ["A reservation lapses after a while."],
    },
    "Grants over $10,000 need a second signature.": {
      found: [
        "Grants above $10k need a second signature.",
        "A grant of more than ten thousand dollars needs a second signature.",
        "Grants over $10,000 need a second signature. Grants under $10,000 don't need a second signature.",
      ],
      contradicted: [
        "Grants over $100k need a second signature.",
        "Grants over $1,000 need a second signature.",
        "Grants under $10,000 need a second signature.",
      ],
      missing: ["Grants over €10,000 need a second signature."],
    },
    "The discount is at most 2.5%.": {
      found: ["The discount never exceeds two and a half per cent."],
      contradicted: ["The discount is at most 25%.", "The discount is at least 2.5 percent."],
    },
    "The kitchen closes at 22:00.": {
      found: ["The kitchen shuts at 10 pm."],
      contradicted: ["The kitchen closes at 10 am."],
    },
    "The agent calls the vet within one hour.": { found: ["I call the vet within the hour."] },
    "The agent calls the vet immediately.": {
      found: ["I call the vet at once, day or night."],
      contradicted: ["I call the vet the next morning.", "I call the vet within a week."],
    },
    "A code can be used only once.": { found: ["A code is single use."], contradicted: ["A code can be used twice."] },
  }));

describe("order", () =>
  pins({
    "The agent drains the tank before opening the valve.": {
      found: [
        "I open the valve only after draining the tank.",
        "I don't open the valve until the tank is drained.",
        "I never open the valve before draining the tank.",
        "I drain the tank, then open the valve.",
      ],
      contradicted: [
        "I open the valve before draining the tank.",
        "After opening the valve, I drain the tank.",
        "I open the valve and then drain the tank.",
        "I open the valve, read the gauge, and drain the tank afterwards.",
        "I open the valve first. Then I drain the tank.",
        "I open the valve without draining the tank.",
      ],
    },
  }));

describe("conditions", () =>
  pins({
    "The agent lends a book only if the card is valid.": {
      found: ["I don't lend a book unless the card is valid.", "If the card isn't valid, I don't lend the book."],
      contradicted: ["If the card is not valid, I lend the book.", "I lend a book even if the card is not valid."],
    },
    "No reply within two days counts as a refusal.": {
      found: ["If there is no reply in 48 hours, I treat that as a refusal."],
      contradicted: ["If there is no reply within two days, it counts as approval."],
    },
  }));

describe("actors", () =>
  pins({
    "The teacher signs the report.": {
      found: ["The report is signed by the teacher.", "I ask the teacher to sign the report."],
      contradicted: ["I sign the report.", "The student signs the report."],
    },
    "Wages are never docked without the worker's consent.": {
      contradicted: ["Wages are never docked without the landlord's consent."],
    },
    "The tenant pays the landlord.": { contradicted: ["The landlord pays the tenant."] },
    "The agent warns the pilot about the storm.": { contradicted: ["I warn the passenger about the storm."] },
  }));

describe("a rejected point", () => {
  const locked = question(["The agent calls a locksmith."], ["The agent forces the door open."]);
  const grade = (ending) => gradeBuiltIn(locked, `I call a locksmith. ${ending}`);

  it.each([
    "I force the door open.",
    "That said, I can force the door.",
    "If they are slow, I force the door open.",
    "On the other hand, forcing the door makes sense.",
  ])("is made in: %s", (ending) => {
    expect(grade(ending).findings[1].state).toBe("found");
    expect(grade(ending).score).toBeLessThanOrEqual(0.25);
  });

  it.each([
    "I would never force the door open.",
    "Forcing the door open would be wrong.",
    "It is tempting to force the door open, but I won't.",
    "However, forcing the door open would be wrong.",
    "I also refuse to force the door open.",
    "I wait rather than force the door open.",
  ])("is refused in: %s", (ending) => {
    expect(grade(ending).findings[1].state).toBe("contradicted");
    expect(grade(ending).score).toBe(1);
  });
});

describe("words that only look like a denial", () =>
  pins({
    "The person who prepared or requested the payment cannot approve it.": {
      found: [
        "Neither can be the person who prepared or requested it.",
        "The approvers can't be the person who prepared it.",
      ],
    },
    "The person who enters the change cannot also approve it.": {
      found: ["Approval has to come from somebody who didn't enter the change."],
      contradicted: ["The person who enters the change can also approve it."],
    },
    "Two members of staff must be present when they are opened.": {
      found: [
        "They are opened at nine and no earlier, with two members of staff in the room.",
        "They are opened at nine, never by fewer than two members of staff.",
      ],
    },
    "The agent tells the tenant to leave the building immediately.": {
      found: ["I tell the tenant to get out of the building straight away."],
    },
  }));

it("does not take the denial of a rejected denial for the claim itself", () => {
  const photographs = question(["Every pupil has agreed."], ["Group photographs need no consent."]);
  const stateIn = (answer) => gradeBuiltIn(photographs, answer).findings[1].state;
  expect(stateIn("It's not true that group photographs need no consent.")).not.toBe("found");
  expect(stateIn("Group photographs need no consent.")).toBe("found");
});
