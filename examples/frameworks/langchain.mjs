import { guardTool } from "admission-gate";
import { createAgent, tool } from "langchain";
import { z } from "zod";

/** `pay` is your own tool function, and `options` are those of `guardTool`. */
export async function ask(prompt, { model, pay, options }) {
  const payInvoice = tool(guardTool("payment.release", pay, options), {
    name: "pay_invoice",
    description: "Pays an invoice, in USD.",
    schema: z.object({ invoice: z.string(), amount: z.number() }),
  });
  const { messages } = await createAgent({ model, tools: [payInvoice] }).invoke({ messages: [prompt] });
  return messages.at(-1).text;
}
