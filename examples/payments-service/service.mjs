import { guard } from "admission-gate/guard";
import express from "express";
import { Declined } from "./bank.mjs";

const payment = (invoice, amount) => ({ operation: "payment.release", target: invoice, params: { amount } });

/** `options` are the guard's: at least `url`, `gate`, `signer` and `audience`. */
export function paymentsService(bank, options) {
  const guarded = guard({ policy: "invoices", ...options });

  // It pays what the gate allowed, and never looks at the request again.
  async function pay(_request, response) {
    const { action, decisionId } = response.locals.admitted;
    try {
      await bank.transfer({ reference: decisionId, invoice: action.target, amount: action.params.amount });
      response.status(201).json({ paid: action.params.amount });
    } catch (error) {
      if (error instanceof Declined) response.status(422).json({ declined: error.message });
      else response.status(504).json({ message: "The bank did not answer. The payment may have been made." });
    }
  }

  return (
    express()
      .get(
        "/invoices/:invoice",
        guarded(({ params }) => ({ operation: "invoice.read", target: params.invoice })),
        ({ params }, response) => response.json(bank.transfers.filter(({ invoice }) => invoice === params.invoice)),
      )
      .post(
        "/invoices/:invoice/payments",
        guarded(({ params, body }) => payment(params.invoice, body?.amount)),
        pay,
      )
      // An older way to the same effect. It describes the same action, so it is no way round a refusal.
      .post(
        "/transfers/:invoice",
        guarded(({ params, query }) => payment(params.invoice, Number(query.cents) / 100)),
        pay,
      )
  );
}
