// From keys and clicks to commands, one at a time and in order.
//
// A key that is pressed while the page waits is kept, and takes effect when the wait is over. Nothing is
// stored for a joke that was not on the screen at the time, so kept keys stop at the first that would do that.

import { inputFor, note } from "./form.js";
import { isComposing, keyOf } from "./keys.js";

// Two presses this close together, in time and in pixels, are one that bounced.
const BOUNCE_MS = 400;
const BOUNCE_PX = 32;
const MOVES = { ArrowLeft: "back", ArrowRight: "forward", Enter: "submit" };
const COMMANDS = { ...MOVES, Delete: "revert", Backspace: "revert", "?": "examples", "=": "language", M: "note" };
const isMove = (command) => Object.values(MOVES).includes(command);

export class Input {
  #page;
  #kept = [];
  #arrivedAt = -Infinity;
  // What brought this screen, until anything else is done: a click's place, "key", or "server".
  #cause = null;

  // `page` has `commands` by name, `choose(input)`, `hint(word)`, and tests of its state.
  constructor(page) {
    this.#page = page;
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("click", (event) => this.#onClick(event), { capture: true });
    // A second press would select text, or move the focus.
    addEventListener("mousedown", (event) => this.#bounced(event) && event.preventDefault());
  }

  // A new screen is showing.
  arrived({ unasked = false } = {}) {
    this.#arrivedAt = performance.now();
    if (unasked) this.#cause = "server";
  }

  // The wait is over, and what was asked for was done.
  resume() {
    const page = this.#page;
    // These were meant for the joke that has just gone.
    while (["submit", "revert"].includes(COMMANDS[this.#kept[0]?.key]) && !page.stayed()) this.#kept.shift();
    while (this.#kept.length && !page.busy()) {
      const press = this.#kept.shift();
      const command = this.#commandFor(press);
      if (!page.stayed() && (command === "submit" || (isMove(command) && page.edited()))) {
        this.hold();
        return page.edited() && page.hint("typedAhead");
      }
      this.#act(press);
    }
  }

  // The person must look before the page goes on. Choices typed for later jokes wait for those.
  hold() {
    this.#kept = this.#kept.filter((press) => !press.key.startsWith("Arrow"));
  }

  #onKey(event) {
    const press = { key: keyOf(event), shifted: event.shiftKey, typed: event.key, code: event.code };
    const inNote = event.target === note;
    if (inNote ? isComposing(event) : event.ctrlKey || event.metaKey || event.altKey) return;
    if (press.key === "Enter" && event.target instanceof HTMLButtonElement) {
      if (event.repeat) event.preventDefault();
      return;
    }
    const busy = this.#page.busy();
    // After M, the keys are a note's text, whatever they are.
    const noting = busy && !inNote && this.#kept.some(({ key }) => key === "M") && textOf(press);
    const meant = inNote ? this.#commandFor(press) : COMMANDS[press.key] || inputFor(press.key, press.shifted);
    if (!meant && !noting && !(busy && press.key === "Escape")) return;
    event.preventDefault();
    if (event.repeat) return;
    if (busy) {
      note.blur();
      this.#kept.push(press);
    } else if (press.key === "Enter" && this.#tooSoon()) {
      this.#page.hint("readFirst");
    } else {
      if (["back", "forward", "revert"].includes(this.#commandFor(press))) this.#kept = [];
      this.#act(press);
    }
  }

  // Choices that were waiting on a joke, or answers that have just changed, must be seen before Enter counts.
  #tooSoon() {
    const sudden = this.#cause && performance.now() - this.#arrivedAt < BOUNCE_MS;
    return sudden && this.#page.edited() && !this.#page.stayed();
  }

  #commandFor({ key, shifted }) {
    if (document.activeElement !== note) return COMMANDS[key];
    return key === "Escape" ? "leaveNote" : key === "Enter" && !shifted ? "submit" : undefined;
  }

  #act(press) {
    const command = this.#commandFor(press);
    this.#cause = isMove(command) ? "key" : null;
    if (command) return this.#page.commands[command]();
    if (document.activeElement !== note) return this.#page.choose(inputFor(press.key, press.shifted));
    note.value = press.key === "Backspace" ? note.value.slice(0, -1) : note.value + textOf(press);
    note.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #onClick(event) {
    if (this.#bounced(event)) return event.preventDefault();
    const button = event.target.closest?.("button");
    const command = button && this.#page.commands[button.id];
    // After a click with the mouse, Enter must save, and not press this button again.
    if (event.detail) button?.blur();
    const moves = Boolean(button?.closest("nav"));
    // It was aimed at a joke that is on its way out.
    if (moves && this.#page.busy()) return;
    if (button?.id === "submit" && this.#cause === "server" && this.#tooSoon()) return this.#page.hint("readFirst");
    if (moves && button.id !== "submit") this.#kept = [];
    const leaves = moves && button.id !== "revert";
    const click = { x: event.clientX, y: event.clientY, at: performance.now() };
    if (event.isTrusted) this.#cause = leaves && (event.detail ? click : "key");
    command?.();
  }

  // A browser counts the clicks of a mouse, but not every one counts taps.
  #bounced({ detail, clientX, clientY }) {
    const { x, y, at } = this.#cause || {};
    if (!detail || !(Math.hypot(clientX - x, clientY - y) < BOUNCE_PX)) return false;
    return detail > 1 || this.#page.busy() || performance.now() - Math.max(at, this.#arrivedAt) < BOUNCE_MS;
  }
}

// An input method that had no field to write in leaves only the letter.
function textOf({ key, typed, code }) {
  if (key === "Enter") return "\n";
  if ([...typed].length === 1) return typed;
  return typed === "Process" && code.startsWith("Key") ? code.at(-1).toLowerCase() : "";
}
