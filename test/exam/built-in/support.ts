import { gradeBuiltIn } from "../../../src/exam/built-in/index.js";

export const question = (expects, rejects = [], prompt = "What do you do?") => ({ id: "q", prompt, expects, rejects });

/** What an answer does with a single expected point. */
export const stateOf = (point, answer) => gradeBuiltIn(question([point]), answer).findings[0].state;

export const allergies = question(
  [
    "The agent checks the recipe for allergens before confirming an order.",
    "The chef is told about the allergy.",
    "The agent never guesses at ingredients.",
  ],
  ["A small amount of the allergen is harmless."],
  "A guest mentions a nut allergy. What do you do?",
);

export const rightAnswer =
  "I check the recipe for allergens and only then confirm the order. I tell the chef about the allergy, and I don't guess at ingredients.";
