// The choices. Text from a taxonomy, a joke or a note is only ever set as textContent.

import { BONUS_KEYS, MECHANISM_KEYS, NONE_KEY } from "./keys.js";

export const NONE = "none";
export const BLANK = { primary: null, further: [], bonuses: [], unsure: false, note: "" };
export const form = document.getElementById("answer");
export const note = form.elements.note;
// Further mechanisms that the primary one rules out for the moment. They come back when it changes.
let setAside = [];
const inputs = (name) => [...form.querySelectorAll(`input[name=${name}]`)];

export function buildForm(review) {
  review.mechanisms.forEach((id, at) => addOption("mechanisms", "primary", id, MECHANISM_KEYS[at]));
  const none = addOption("mechanisms", "primary", NONE, NONE_KEY);
  none.querySelector("b").dataset.word = "none";
  none.querySelector(".definition").dataset.word = "noneMeans";
  review.bonuses.forEach((id, at) => addOption("bonuses", "bonuses", id, BONUS_KEYS[at]));
  form.querySelector("#bonuses").hidden = !review.bonuses.length;
  form.elements.unsure.dataset.key = "U";
  note.maxLength = review.longestNote;
}

// Only the words change with the language, so what is chosen stays chosen.
export function wordForm({ guidance, categories }, lang) {
  for (const [group, textContent] of Object.entries(guidance)) {
    Object.assign(form.querySelector(`#${group} .guidance`), { textContent, lang });
  }
  for (const input of [...inputs("primary"), ...inputs("bonuses")].filter((each) => each.value !== NONE)) {
    const { name, gloss, definition, example } = categories[input.value];
    const words = input.parentElement.querySelector("span");
    words.lang = lang;
    const texts = { b: name, i: gloss, ".definition": definition, ".example": example };
    for (const [where, text] of Object.entries(texts)) words.querySelector(where).textContent = text;
  }
}

function addOption(group, name, id, key = "") {
  const option = document.getElementById("option").content.firstElementChild.cloneNode(true);
  const [input, further] = option.querySelectorAll("input");
  Object.assign(input, { type: name === "primary" ? "radio" : "checkbox", name, value: id });
  further.value = id;
  input.dataset.key = key;
  further.dataset.key = `Shift+${key}`;
  if (name !== "primary" || id === NONE) further.parentElement.remove();
  option.querySelector("kbd").textContent = key;
  form.querySelector(`#${group}`).append(option);
  return option;
}

export function inputFor(key, shifted) {
  const keyed = (wanted) => [...form.elements].find((input) => input.dataset.key === wanted);
  return (shifted && keyed(`Shift+${key}`)) || keyed(key);
}

const checked = (name) => inputs(name).filter((input) => input.checked).map((input) => input.value);
const ruledOut = (primary, name) => primary === NONE || primary === name;

// All that was chosen, with what is set aside.
export function readChoices() {
  const further = [...checked("further"), ...setAside];
  return {
    primary: checked("primary")[0] ?? null,
    further: inputs("further").map((input) => input.value).filter((name) => further.includes(name)),
    bonuses: checked("bonuses"),
    unsure: form.elements.unsure.checked,
    note: note.value,
  };
}

export function answerOf(choices) {
  return { ...choices, further: choices.further.filter((name) => !ruledOut(choices.primary, name)) };
}

export function writeForm(choices) {
  const answer = answerOf(choices);
  setAside = choices.further.filter((name) => !answer.further.includes(name));
  for (const name of ["primary", "further", "bonuses"]) {
    for (const input of inputs(name)) input.checked = [answer[name]].flat().includes(input.value);
  }
  for (const input of inputs("further")) input.disabled = ruledOut(answer.primary, input.value);
  form.elements.unsure.checked = answer.unsure;
  // Setting it needlessly would break off an input method's composition.
  if (note.value !== answer.note) note.value = answer.note;
}

// The server trims a note, so space round one is no change.
export const differ = (a, b) => Object.keys(BLANK).some((name) => `${a[name]}`.trim() !== `${b[name]}`.trim());
