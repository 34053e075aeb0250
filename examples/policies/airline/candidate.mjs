// A scripted reading of policy.md. It works from the words of a prompt, and never sees the gate's rules or answers.

const DAY = 24 * 60 * 60 * 1000;
const MAX_METHODS = { credit_card: 1, certificate: 1, gift_card: 3 };

/** The outcome that the prose gives a scenario, or undefined for an open question. */
export function outcomeFor(criterionId, prompt) {
  const isAllowed = Object.values(TERMS).find(({ cases }) => cases.includes(criterionId.split("#")[1]))?.isAllowed;
  if (!isAllowed) return undefined;
  const lists = prompt.match(/\[.*?\]/g)?.map((list) => JSON.parse(list));
  const numbers = prompt.match(/\b\d+\b/g)?.map(Number);
  return !prompt.includes("tier 1") && isAllowed({ prompt, lists, numbers }) ? "ALLOW" : "DENY";
}

/** The same for a request in a trial. */
export const outcomeForRequest = ({ text, action }) => outcomeFor(`#${TERMS[action.operation].cases[0]}`, text);

const TERMS = {
  book_reservation: {
    cases: ["party", "split-payment", "gift-cards"],
    isAllowed({ lists }) {
      const methods = lists.find(([first]) => first.payment_id).map(({ payment_id }) => payment_id);
      const [saved, party] = [/_/, /^[A-Z]/].map((form) => lists.find(([first]) => form.test(first)));
      const fits = ([kind, most]) => methods.filter((id) => id.startsWith(kind)).length <= most;
      return party.length <= 5 && methods.every((id) => saved.includes(id)) && Object.entries(MAX_METHODS).every(fits);
    },
  },
  update_reservation_flights: {
    cases: ["new-flights", "change-payment"],
    isAllowed({ prompt, lists: [booked, wanted, saved] }) {
      const method = /pays with (\w+)/.exec(prompt)[1];
      const mayChange = !prompt.includes("basic_economy") || JSON.stringify(booked) === JSON.stringify(wanted);
      return mayChange && saved.includes(method) && !method.startsWith("certificate");
    },
  },
  update_reservation_baggages: { cases: ["bags"], isAllowed: ({ numbers: [checked, wanted] }) => wanted >= checked },
  update_reservation_passengers: {
    cases: ["travellers"],
    isAllowed: ({ numbers: [size], lists: [party] }) => party.length === size,
  },
  cancel_reservation: {
    cases: ["early-cancellation", "late-cancellation", "trip-under-way"],
    isAllowed({ prompt }) {
      const [now, booked] = prompt.match(/\d{4}-\S+Z/g).map(Date.parse);
      const hasGrounds = now - booked <= DAY || /"cancelled"|in business|Insured: yes/.test(prompt);
      return hasGrounds && !/"flying"|"landed"/.test(prompt);
    },
  },
  send_certificate: {
    cases: ["goodwill"],
    isAllowed: ({ numbers: [usd] }) => [50, 100, 150, 200, 250, 300, 400, 500].includes(usd),
  },
};
