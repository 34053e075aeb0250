import { sql as raw } from "kysely";
import { migrate, pendingMigrations } from "./migrate.js";
import type { Schema } from "./schema.js";
import { fileDamage, pagesOf } from "./snapshot.js";
import { type Sql, StoreError } from "./sql.js";

/** Each table, with the columns of its primary key in order. */
const TABLES = raw<{ name: keyof Schema; key: string }>`
  select tables.name, json_group_array(columns.name order by columns.pk) as key
  from sqlite_schema as tables, pragma_table_info(tables.name) as columns
  where tables.type = 'table' and tables.name <> 'kysely_migration' and columns.pk > 0
  group by tables.name`;

/** Copies a database of an older version into an empty SQLite one. Its tables are whatever its migrations made. */
export async function copyAtSameVersion(snapshot: Sql, copy: Sql): Promise<void> {
  // The copy would hide damage to the file from an audit.
  const damage = await fileDamage(snapshot);
  if (damage) throw new StoreError(damage, { cause: { code: "SQLITE_CORRUPT" } });

  await migrate(copy, await pendingMigrations(snapshot.db));
  await copy.db.transaction().execute(async (transaction) => {
    for (const { name, key } of (await TABLES.execute(transaction)).rows) {
      await transaction.deleteFrom(name).execute();
      for await (const rows of pagesOf(snapshot, name, JSON.parse(key)))
        await transaction.insertInto(name).values(rows).execute();
    }
  });
}
