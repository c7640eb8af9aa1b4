// Drawing everything but the choices.

import { NONE, wordForm } from "./form.js";

const LONG = 500;

export const byId = (id) => document.getElementById(id);

export function say(state, word, values = {}) {
  return state.wording[state.language][word].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function nameOf(state, id) {
  if (id === NONE) return say(state, "none");
  const { name, gloss } = state.review.worded[state.language].categories[id];
  return `${name} ${gloss}`.trim();
}

export function nextLanguage(state) {
  const codes = Object.keys(state.review.worded);
  return codes[(codes.indexOf(state.language) + 1) % codes.length];
}

export function describe(state, answer) {
  const names = [answer.primary, ...answer.further, ...answer.bonuses].map((id) => nameOf(state, id));
  return [...names, answer.unsure && say(state, "unsure"), answer.note].filter(Boolean).join(" + ");
}

// The style sheet cannot tell how tall the footer is, or whether the joke is short enough to stay in view.
export function fitToWindow() {
  const footer = document.querySelector("footer");
  const fit = () => {
    document.documentElement.style.setProperty("--footer", `${footer.offsetHeight}px`);
    const room = matchMedia("(max-width: 62rem)").matches ? 0.38 * innerHeight : innerHeight - footer.offsetHeight - 24;
    document.body.classList.toggle("pinned", byId("reading").offsetHeight <= room);
    const covered = Math.min(byId("cards").getBoundingClientRect().top, footer.getBoundingClientRect().top);
    document.body.classList.toggle("more", byId("joke").getBoundingClientRect().bottom > covered + 8);
  };
  const observer = new ResizeObserver(fit);
  for (const node of [footer, byId("reading")]) observer.observe(node);
  for (const event of ["resize", "scroll"]) addEventListener(event, fit);
}

export function drawWords(state) {
  const { review, wording } = state;
  const [worded, next] = [review.worded[state.language], wording[nextLanguage(state)]];
  document.documentElement.lang = say(state, "languageTag");
  wordForm(worded, wording[worded.language].languageTag);
  Object.assign(byId("language").lastElementChild, { textContent: next.language, lang: next.languageTag });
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
  Object.assign(byId("bar"), { max: total || 1, value: answered });
  byId("progress").textContent = say(state, "progress", { answered, total });
  byId("work").hidden = byId("forward").hidden = byId("revert").hidden = !joke;
  byId("end").hidden = Boolean(joke);
  byId("back").disabled = joke?.position === 1 || !total;
  if (!joke) return drawEnd(state);
  byId("submit").hidden = false;
  byId("position").textContent = say(state, "position", joke);
  byId("joke").textContent = joke.text;
  // A Chinese character is as wide as two letters, and a line break wastes half a line.
  const size = joke.text.length + joke.text.replace(/[\0-\u2e7f]/g, "").length + 20 * joke.text.split("\n").length;
  document.body.classList.toggle("long", size > LONG);
  // Without this, a browser in English may draw Chinese with Japanese letter forms.
  byId("joke").lang = /\p{Script=Han}/u.test(joke.text) ? "zh" : "";
  byId("forward").lastElementChild.textContent = say(state, joke.answer ? "next" : "skip");
  byId("others").replaceChildren(...joke.others.map((other) => otherAnswer(state, other)));
}

function drawEnd(state) {
  const { total, answered, unsaved, command, beyondSample } = state.screen;
  const { blind } = state.review;
  const remaining = total - answered;
  const values = { total, remaining, beyondSample, positions: unsaved.map((at) => `#${at}`).join(", ") };
  const write = (id, word) => {
    byId(id).hidden = !word;
    byId(id).textContent = word ? say(state, word, values) : "";
  };
  const left = remaining ? (blind ? "skipped" : "disputesOpen") : unsaved.length ? "correctionsOpen" : null;
  write("outcome", left ?? (total ? "done" : "noDisputes"));
  write("next-step", unsaved.length ? "unsavedNext" : remaining ? "skippedNext" : "doneNext");
  byId("next-step").className = unsaved.length ? "unsaved" : "";
  write("beyond", beyondSample && "beyondSample");
  write("labels", blind ? "ownLabels" : "finalLabels");
  write("several", blind && "severalAnnotators");
  byId("command").textContent = command;
  byId("submit").hidden = !left;
  byId("submit").lastElementChild.textContent = say(state, remaining && blind ? "revisit" : "goToOpen");
}

export function drawStatus(state, edited) {
  const saving = state.busy === "saving";
  const word = saving ? "saving" : edited ? "unsaved" : state.screen?.joke?.answer ? "saved" : "";
  byId("state").textContent = word && say(state, word);
  byId("state").className = word;
  document.body.ariaBusy = Boolean(state.busy);
  // The joke's heading may have scrolled out of sight, and the button never does.
  if (state.screen?.joke) byId("submit").lastElementChild.textContent = say(state, saving ? "saving" : "save");
  if (!state.screen) byId("submit").lastElementChild.textContent = say(state, "retry");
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
