// Talking to the server.

const PATIENCE_MS = 20_000;

export class Trouble extends Error {
  constructor(word, values = {}) {
    super(word);
    Object.assign(this, { word, values });
  }
}

export async function ask(path, identity = "", body = undefined) {
  let response, content;
  try {
    response = await fetch(path, {
      method: body ? "PUT" : "GET",
      headers: { "Content-Type": "application/json", "X-Review": identity },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    content = await response.json();
  } catch {
    throw new Trouble("unreachable");
  }
  if (response.status === 409) return { ...content, conflict: true };
  if (response.status === 410) throw new Trouble("otherReview", { port: location.port });
  if (!response.ok) throw new Trouble("refused", { message: content.error.replace(/\.?$/, ".") });
  return content;
}
