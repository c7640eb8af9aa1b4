// Drawing everything but the choices.

import { NONE } from "./form.js";

export const byId = (id) => document.getElementById(id);

export function say(state, word, values = {}) {
  return state.wording[state.language][word].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function nameOf(state, id) {
  if (id === NONE) return say(state, "none");
  const category = [...state.review.mechanisms, ...state.review.bonuses].find((each) => each.id === id);
  return state.language === "en" && category.english ? `${category.name} ${category.english}` : category.name;
}

export function drawWords(state) {
  const { review } = state;
  document.documentElement.lang = state.language === "zh" ? "zh-Hans" : "en";
  document.title = `${review.annotator} · humourkit`;
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(state, node.dataset.word);
  byId("annotator").textContent = review.annotator;
  byId("mode").textContent = say(state, review.blind ? "blind" : "notBlind");
  document.body.classList.toggle("not-blind", !review.blind);
  const caution = review.reconstruction ? say(state, "reconstruction") : "";
  byId("taxonomy").textContent = `${review.taxonomy} · ${caution || say(state, "taxonomy")}`;
}

export function drawScreen(state) {
  const { joke, total, answered } = state.screen;
  const remaining = total - answered;
  Object.assign(byId("bar"), { max: total, value: answered });
  byId("progress").textContent = say(state, "progress", { answered, total });
  byId("work").hidden = byId("forward").hidden = byId("revert").hidden = !joke;
  byId("end").hidden = Boolean(joke);
  byId("back").disabled = joke?.position === 1;
  byId("submit").hidden = !joke && !remaining;
  byId("submit").lastElementChild.textContent = say(state, joke ? "save" : "revisit");
  byId("outcome").textContent = say(state, remaining ? "skipped" : "done", { total, remaining });
  byId("next-step").textContent = say(state, remaining ? "skippedNext" : "doneNext");
  if (!joke) return;
  byId("position").textContent = say(state, "position", joke);
  byId("joke").textContent = joke.text;
  // Without this, a browser in English may draw Chinese with Japanese letter forms.
  byId("joke").lang = /\p{Script=Han}/u.test(joke.text) ? "zh" : "";
  byId("forward").lastElementChild.textContent = say(state, joke.answer ? "next" : "skip");
  byId("others").replaceChildren(...joke.others.map((other) => otherAnswer(state, other)));
}

export function drawStatus(state, edited) {
  const word = edited ? "unsaved" : state.screen?.joke?.answer ? "saved" : "";
  byId("state").textContent = word && say(state, word);
  byId("state").className = word;
  byId("revert").disabled = !edited;
  byId("alert").hidden = !state.alert;
  byId("alert").textContent = state.alert?.text() ?? "";
  byId("alert").className = state.alert?.kind ?? "";
}

function otherAnswer(state, other) {
  const card = document.createElement("article");
  const add = (tag, text) => text && card.append(Object.assign(document.createElement(tag), { textContent: text }));
  add("h2", other.source);
  add("b", nameOf(state, other.primary));
  for (const id of [...other.further, ...other.bonuses]) add("div", `+ ${nameOf(state, id)}`);
  add("em", other.unsure && say(state, "unsure"));
  add("p", other.note);
  return card;
}
