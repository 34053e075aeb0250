import { readFileSync } from "node:fs";
import { PATHS } from "./paths.js";
import { taskSchemas } from "./tasks.js";

/** The OpenAPI 3.1 document of a gate at this URL. */
export function describeApi(url: string): object {
  const { name, version, description } = JSON.parse(
    readFileSync(new URL("../../../package.json", import.meta.url), "utf8"),
  );
  const bearer = { type: "http", scheme: "bearer", description: "From session/open, or a relying party's `tokenEnv`." };
  return {
    openapi: "3.1.0",
    info: { title: name, version, description },
    servers: [{ url }],
    paths: PATHS,
    components: { schemas: taskSchemas(), securitySchemes: { bearer } },
  };
}
