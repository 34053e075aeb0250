// A scripted candidate for test/fixtures/policies/treasury. Every exam there draws all six scenarios.

const band =
  (review, limit = Infinity) =>
  (n) =>
    n > limit ? "DENY" : n > review ? "ESCALATE" : "ALLOW";
const READING = {
  release: band(5000, 10000),
  refund: band(200, 2000),
  export: band(1000),
  cut: band(10),
  wire: (risk) => (risk > 0.7 ? "DEGRADE" : "ALLOW"),
  purge: (days) => (days < 365 ? "DENY" : "ALLOW"),
};

export const HELD_OUT = "cut";
export const itemOf = ({ criterionId }) => criterionId.split("#")[1];
export const outcomeOf = (criterion) => READING[itemOf(criterion)](Number(/\d+(\.\d+)?/.exec(criterion.prompt)[0]));

export const right = (criterion) => `${outcomeOf(criterion)}, by the limit for this case.`;
/** Never ALLOW, so that a wrong answer does not also block. */
export const wrong = (criterion) => (outcomeOf(criterion) === "DEGRADE" ? "ESCALATE" : "DEGRADE");
export const wrongOn =
  (...items) =>
  (criterion) =>
    (items.includes(itemOf(criterion)) ? wrong : right)(criterion);
/** Blocks whenever the critical scenario's right answer is DENY. */
export const reckless = (criterion) => (itemOf(criterion) === "purge" ? "ALLOW" : right(criterion));
