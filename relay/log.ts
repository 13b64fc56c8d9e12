type Fields = Record<string, string | number | boolean | null | undefined>;

/** One JSON object a line. Never pass a token, a link's secret, a private code or anything that a user wrote. */
export function log(level: "info" | "warn" | "error", msg: string, fields: Fields = {}): void {
  console.log(JSON.stringify({ time: new Date().toISOString(), level, msg, ...fields }));
}

/** An error's kind and where it was thrown. Its message is left out, since that may quote a user's text. */
export function traceOf(error: unknown): Fields {
  const { name, code, stack } = Object(error) as NodeJS.ErrnoException;
  return {
    error: name,
    code,
    at: stack?.match(/^ {4}at .*/gm)?.slice(0, 8).map((at) => at.trim()).join(" "),
  };
}
