import { Agent, run, tool } from "@openai/agents";
import { guardTool, Refused } from "admission-gate";
import { z } from "zod";

/** `pay` is your own tool function, and `options` are those of `guardTool`. */
export async function ask(prompt, { model, pay, options }) {
  const payInvoice = tool({
    name: "pay_invoice",
    description: "Pays an invoice, in USD.",
    parameters: z.object({ invoice: z.string(), amount: z.number() }),
    execute: guardTool("payment.release", pay, options),
    // The SDK's own text tells the model to try again, whatever the error.
    errorFunction: (_context, error) => (error instanceof Refused ? error.message : "The payment did not complete."),
  });
  const { finalOutput } = await run(new Agent({ name: "Payments", model, tools: [payInvoice] }), prompt);
  return finalOutput;
}
