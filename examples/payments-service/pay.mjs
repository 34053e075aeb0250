// node pay.mjs KEY_FILE INVOICE AMOUNT [APPROVAL]
import { readKeyFile } from "admission-gate";
import { signedFetch } from "admission-gate/guard";

const [keyFile, invoice, amount, approval] = process.argv.slice(2);
const send = signedFetch(await readKeyFile(keyFile));

const response = await send(
  `http://127.0.0.1:${process.env.PORT ?? 8081}/invoices/${encodeURIComponent(invoice)}/payments`,
  {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ amount: Number(amount) }),
    approval,
  },
);
console.log(response.status, await response.text());
