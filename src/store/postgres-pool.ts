import type { PostgresPool, PostgresPoolClient } from "kysely";
import { Client, Pool, type PoolClient, type PoolConfig, TypeOverrides, types } from "pg";
import { formatDuration, SECOND } from "../crypto/time.js";
import { splitTlsParameters, tlsAttempts } from "./postgres-tls.js";

/** Connections that negotiate TLS as libpq does, and are closed if a query gets no answer in `answerWithin` ms. */
export function createPool(url: string, size: number, answerWithin: number | undefined): PostgresPool {
  const { rest: connectionString, parameters } = splitTlsParameters(url);
  const isUnixSocket = new Client({ connectionString, ssl: true }).host.startsWith("/");
  const overrides = new TypeOverrides();
  overrides.setTypeParser(types.builtins.INT8, Number);
  const config = {
    connectionString,
    max: size,
    types: overrides,
    connectionTimeoutMillis: 5 * SECOND,
    keepAlive: true,
    sslnegotiation: parameters.get("sslnegotiation") ?? undefined,
  } as PoolConfig;
  // A lost connection fails the query that next uses it. With no listener, its event would end the process.
  const ignore = (): void => {};
  const pools = (isUnixSocket ? [false] : tlsAttempts(parameters)).map((ssl) =>
    new Pool({ ...config, ssl }).on("error", ignore).on("connect", (client) => client.on("error", ignore)),
  );
  return {
    async connect() {
      const client = await connectToEither(pools);
      return answerWithin ? withDeadline(client, answerWithin) : client;
    },
    end: async () => void (await Promise.all(pools.map((pool) => pool.end()))),
  };
}

/** A pool has one TLS setting, so a mode with a fallback has two. The fallback is used until its last connection closes. */
async function connectToEither(pools: Pool[]): Promise<PoolClient> {
  const [preferred, fallback] = pools as [Pool, Pool?];
  if (fallback?.totalCount) return fallback.connect();
  try {
    return await preferred.connect();
  } catch (error) {
    const { message, syscall } = error as NodeJS.ErrnoException;
    if (!fallback || syscall === "connect" || message.includes("timeout")) throw error;
    // Either failure may be the one that matters, such as a wrong password over TLS to a server that requires TLS.
    return fallback.connect().catch((second: Error) => {
      const isOnlyReason = second.message === message || message.includes("does not support SSL");
      throw isOnlyReason ? second : new Error(`${message}; then ${second.message}`, { cause: second });
    });
  }
}

/** node-postgres's own `query_timeout` would put the silent connection back in the pool. */
function withDeadline(client: PoolClient, milliseconds: number): PostgresPoolClient {
  const giveUp = (): void =>
    void client.connection.stream.destroy(new Error(`no answer within ${formatDuration(milliseconds)}`));
  const query = (text: string, values: unknown[]): Promise<unknown> => {
    const timer = setTimeout(giveUp, milliseconds);
    return client.query(text, values).finally(() => clearTimeout(timer));
  };
  return { query, release: client.release } as PostgresPoolClient;
}
