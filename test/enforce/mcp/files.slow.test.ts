import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { backOffice } from "../../support/back-office.js";
import { scratch } from "../../support/scratch.js";
import { admitted, refusalIn, stdioClient } from "./support.js";

const SERVER = fileURLToPath(
  new URL("../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.url),
);

test("in front of the filesystem server, a link gives up no secret and a large file stays out of the ledger", async () => {
  const root = realpathSync(scratch());
  mkdirSync(`${root}/src`);
  writeFileSync(`${root}/.env`, "secret");
  symlinkSync("../.env", `${root}/src/link`);
  const office = await backOffice(`
    actions:
      read_text_file: { reversible: true, params: { path: { type: string, format: path } } }
      write_file: { params: { path: { type: string, format: path } } }
    rules:
      - { id: source-only, action: [read_text_file, write_file], when: '!params.path.startsWith("${root}/src/")', then: DENY }
  `);
  const client = await stdioClient(
    "2025-11-25",
    ["proxy", "--root", root, "--", process.execPath, SERVER, root],
    (await admitted(office)).env,
  );
  const call = (name, args) => client.callTool({ name, arguments: args });
  expect(refusalIn(await call("read_text_file", { path: `${root}/src/link` })).reason).toBe("rule");

  const content = `${"line\n".repeat(60_000)}the end`;
  expect((await call("write_file", { path: "src/large.txt", content })).content[0].text).toContain(
    `${root}/src/large.txt`,
  );
  expect(readFileSync(`${root}/src/large.txt`, "utf8")).toBe(content);
  expect(JSON.stringify(await office.db.selectFrom("entries").selectAll().execute())).not.toContain("line\\nthe end");
});
