// A tool whose only argument is an object is judged with that object's fields beside it.
// So a rule on `amount` holds for `{ request: { amount: 5 } }`, as one on `request.amount` does.
import type { Json } from "./wire.js";

/** Whether its members are what JSON has of it. */
const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value) && typeof (value as Json).toJSON !== "function";

function membersOf(value: unknown, key: string): Json {
  const members = isObject(value) ? value[key] : undefined;
  return isObject(members) ? members : {};
}

/** Returns the properties of an object, also of a named or an optional one. */
function fieldsIn(schema: unknown, root: unknown): Json {
  if (!isObject(schema)) return {};
  const fields = [schema, schema.anyOf, schema.allOf].flat().filter(isObject).flatMap((form) => {
    const [, section, name] = /^#\/([^/]+)\/([^/]+)$/.exec(String(form.$ref)) ?? [];
    return Object.entries(membersOf(section && name ? membersOf(root, section)[name] : form, "properties"));
  });
  return Object.fromEntries(fields);
}

export const argumentNames = (schema: unknown): string[] => Object.keys(membersOf(schema, "properties"));

export function schemaWithFields<Schema>(schema: Schema): Schema {
  const properties = membersOf(schema, "properties");
  const [sole, ...others] = Object.values(properties);
  return sole === undefined || others.length > 0 ? schema : { ...schema, properties: { ...fieldsIn(sole, schema), ...properties } };
}

/** The declared names say which argument is the only one, so that a stray one hides nothing. */
export function argumentsWithFields<Args>(args: Args, declared: readonly string[] = []): Args {
  if (!isObject(args)) return args;
  const [sole, ...others] = declared.length > 0 ? declared : Object.keys(args);
  if (sole === undefined || others.length > 0) return args;
  const fields = Object.entries(membersOf(args, sole)).filter(([name]) => name !== sole);
  if (fields.length === 0) return args;
  // Where a name stands in both places, a rule applies to each entry of the list.
  return { ...args, ...Object.fromEntries(fields.map(([name, value]) => [name, Object.hasOwn(args, name) ? [args[name], value] : value])) };
}
