import { guardTool } from "admission-gate";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

/** `pay` is your own tool function, and `options` are those of `guardTool`. */
export async function ask(prompt, { model, pay, options }) {
  const payInvoice = tool({
    description: "Pays an invoice, in USD.",
    inputSchema: z.object({ invoice: z.string(), amount: z.number() }),
    execute: guardTool("payment.release", pay, options),
  });
  const { text } = await generateText({ model, prompt, tools: { pay_invoice: payInvoice }, stopWhen: stepCountIs(5) });
  return text;
}
