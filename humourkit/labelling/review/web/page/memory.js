// What the browser remembers when a tab is reloaded or closed: unsaved choices, and the language.

export class Memory {
  // This tab's own copy, for when storage is turned off or full, or another tab has cleared it.
  #own = new Map();
  #prefix;

  constructor(prefix) {
    this.#prefix = `humourkit ${prefix} `;
  }

  recall(name) {
    return this.#own.get(name) ?? stored((all) => JSON.parse(all.getItem(this.#prefix + name))) ?? null;
  }

  remember(name, value) {
    this.#own.set(name, value);
    stored((all) => all.setItem(this.#prefix + name, JSON.stringify(value)));
  }

  forget(name) {
    this.#own.delete(name);
    stored((all) => all.removeItem(this.#prefix + name));
  }

  entries() {
    const keys = (stored(Object.keys) ?? []).filter((key) => key.startsWith(this.#prefix));
    const names = new Set([...this.#own.keys(), ...keys.map((key) => key.slice(this.#prefix.length))]);
    return [...names].map((name) => [name, this.recall(name)]).filter(([, value]) => value);
  }

  // Before the tab goes, in case another tab has written over what it holds.
  flush() {
    this.#own.forEach((value, name) => this.remember(name, value));
  }
}

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
