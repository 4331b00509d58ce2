// JSON as Python's json.dumps(sort_keys=True, separators=(",", ":")) writes it.

const maxDepth = 64;

/** A number that keeps what JSON.parse loses: every digit, and whether it was a float. */
class Literal {
  constructor(readonly text: string) {}
}

function floatText(value: number): string {
  if (!Number.isFinite(value)) throw new RangeError("a number is beyond float64");
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-4 && size < 1e16)) return Number.isInteger(value) ? `${value}.0` : `${value}`;
  return value.toExponential().replace(/e([+-])(\d)$/, (_, sign: string, digit: string) => `e${sign}0${digit}`);
}

const quote = (text: string): string => JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

function byCodePoint(a: string, b: string): number {
  for (let i = 0; ; ) {
    const [x = -1, y = -1] = [a.codePointAt(i), b.codePointAt(i)];
    if (x !== y || x < 0) return x - y;
    i += x > 0xffff ? 2 : 1;
  }
}

export function canonical(value: unknown, depth = 0): string {
  if (depth > maxDepth) throw new RangeError(`claims are nested over ${maxDepth} deep`);
  if (value instanceof Literal) return /[.eE]/.test(value.text) ? floatText(Number(value.text)) : BigInt(value.text).toString();
  if (typeof value === "number") return Number.isSafeInteger(value) ? `${value}` : floatText(value);
  if (typeof value === "string") return quote(value);
  if (value === null || typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map((element) => canonical(element, depth + 1)).join(",")}]`;
  if (typeof value !== "object" || ![null, Object.prototype].includes(Object.getPrototypeOf(value) as null)) throw new TypeError("claims must be plain JSON");
  const members = Object.entries(value).sort(([a], [b]) => byCodePoint(a, b));
  return `{${members.map(([key, member]) => `${quote(key)}:${canonical(member, depth + 1)}`).join(",")}}`;
}

/** Parses JSON for {@link canonical}, and refuses a repeated key. */
export function parseExactly(text: string): unknown {
  JSON.parse(text); // so that the tokens are known to be in order
  const tokens = text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g) ?? [];
  let at = 0;
  const read = (depth: number): unknown => {
    const token = tokens[at++] ?? "";
    if (token !== "[" && token !== "{") return /^[-\d]/.test(token) ? new Literal(token) : JSON.parse(token);
    if (depth > maxDepth) throw new RangeError(`claims are nested over ${maxDepth} deep`);
    const parts: unknown[] = [];
    while (tokens[at] !== "]" && tokens[at] !== "}") parts.push(token === "[" ? read(depth + 1) : [read(depth), read(depth + 1)]);
    at++;
    if (token === "[") return parts;
    const object = Object.fromEntries(parts as [string, unknown][]);
    if (Object.keys(object).length < parts.length) throw new SyntaxError("a key is repeated");
    return object;
  };
  return read(0);
}
