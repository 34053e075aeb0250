export type Schema = Record<string, unknown>;

export const text: Schema = { type: "string" };
export const count: Schema = { type: "integer", minimum: 0 };

export const ref = (name: string): { $ref: string } => ({ $ref: `#/components/schemas/${name}` });

export const listOf = (items: Schema): Schema => ({ type: "array", items });

/** Other members may be added in a later version, so they are allowed. */
export function object(properties: Record<string, Schema> = {}, required = Object.keys(properties)): Schema {
  return { type: "object", properties, required };
}

export function json(description: string, schema: Schema): Schema {
  return { description, content: { "application/json": { schema } } };
}

export function plain(description: string): Schema {
  return { description, content: { "text/plain": { schema: text } } };
}
