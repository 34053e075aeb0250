// node serve.mjs KEY_FILE GATE_DID
import { readKeyFile } from "admission-gate";
import { Bank } from "./bank.mjs";
import { paymentsService } from "./service.mjs";

const { PORT = 8081, ADMISSION_GATE_URL: url = "http://127.0.0.1:8080" } = process.env;
const audience = `http://127.0.0.1:${PORT}`;
const [keyFile, gate] = process.argv.slice(2);
// Without the gate's DID, whatever answers at its URL could allow a payment.
if (!gate?.startsWith("did:")) {
  console.error("usage: node serve.mjs KEY_FILE GATE_DID");
  process.exit(2);
}
const signer = await readKeyFile(keyFile);

paymentsService(new Bank(20_000), { url, gate, signer, audience })
  // Stands in for a risk engine, which in real life is another system.
  .get("/risk", (_request, response) => response.json({ value: 0.1, asOf: new Date() }))
  .listen(PORT, "127.0.0.1", (error) => {
    if (error) throw error;
    console.log(`Serving payments at ${audience}`);
  });
