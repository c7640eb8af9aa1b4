// Which key was meant, whatever an input method or a layout made of it.

export const MECHANISM_KEYS = [..."1234567890ASDFGHJKL"];
export const BONUS_KEYS = [..."QWERTYIOPZXCVB"];
export const NONE_KEY = "N";

// Safari ends a composition before it sends the key that ended it, and marks that key only by its code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function keyOf(event) {
  const { key, code } = event;
  // An input method reports "Process" or a full-width character, and then only the key's place is left.
  const hidden = key === "Process" || key === "Unidentified";
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  if (code.startsWith("Digit")) return code.at(-1);
  if (/^Numpad\d$/.test(code) && (hidden || key.length === 1)) return code.at(-1);
  if (key === "?" || key === "=") return key;
  if (code.startsWith("Key")) return code.at(-1);
  return { Slash: "?", Equal: "=", NumpadEnter: "Enter" }[code] ?? (hidden ? code : key);
}
