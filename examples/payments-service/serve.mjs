// node serve.mjs KEY_FILE
import { readKeyFile } from "admission-gate";
import { Bank } from "./bank.mjs";
import { paymentsService } from "./service.mjs";

const { PORT = 8081, ADMISSION_GATE_URL: url = "http://127.0.0.1:8080" } = process.env;
const audience = `http://127.0.0.1:${PORT}`;
const signer = await readKeyFile(process.argv[2] ?? "service.json");

paymentsService(new Bank(20_000), { url, signer, audience })
  // Stands in for a risk engine, which in real life is another system.
  .get("/risk", (_request, response) => response.json({ value: 0.1, asOf: new Date() }))
  .listen(PORT, "127.0.0.1", (error) => {
    if (error) throw error;
    console.log(`Serving payments at ${audience}`);
  });
