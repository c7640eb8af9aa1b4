// Moving through a review. The page moves on only once the server says that the answer is on disk.

import { BLANK, buildForm, differ, form, inputFor, readForm, writeForm } from "./form.js";
import { isComposing, keyOf } from "./keys.js";
import { recall, remember } from "./memory.js";
import { Trouble, ask } from "./server.js";
import { byId, drawScreen, drawStatus, drawWords, nameOf, say } from "./view.js";

// `revision` is that of the stored answer which the choices on the page started from.
const state = { wording: null, review: null, language: "en", screen: null, revision: 0, alert: null, busy: false };
const joke = () => state.screen?.joke;
const edited = () => Boolean(joke()) && differ(readForm(), joke().answer ?? BLANK);
const refused = () => ["notSaved", "conflict"].includes(state.alert?.kind);
const call = (path, body) => ask(`api/${path}`, state.review.identity, body);

// `text` is a function, so that an alert changes language with the page.
function warn(text, kind = "hint") {
  state.alert = text && { text, kind };
  drawStatus(state, edited());
}

function show(screen) {
  state.screen = screen;
  drawScreen(state);
  history.replaceState(null, "", `#${joke()?.position ?? screen.total + 1}`);
  if (joke()) {
    const stored = { answer: joke().answer ?? BLANK, revision: joke().revision };
    const draft = recall(joke().code);
    const shown = draft && differ(draft.answer, stored.answer) ? draft : stored;
    state.revision = shown.revision;
    writeForm(shown.answer);
    byId("reading").scrollTop = 0;
    scrollTo(0, 0);
  }
  warn(null);
}

// Keys pressed while the page waits would be meant for a joke that nobody has seen yet.
async function waiting(failure, work) {
  if (state.busy) return;
  state.busy = form.inert = true;
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    warn(() => say(state, failure, { reason: say(state, error.word, error.values) }), failure);
  } finally {
    state.busy = form.inert = false;
    byId("reading").focus({ preventScroll: true });
  }
}

const load = (path) => waiting("notLoaded", async () => show(await call(path)));

// Save, then show the joke at `position`, or else the next open one.
function save(position = null) {
  const { code } = joke();
  const answer = readForm();
  if (!answer.primary) return warn(() => say(state, "needPrimary"));
  return waiting("notSaved", async () => {
    const screen = await call(`answers/${code}`, { answer, revision: state.revision });
    if (screen.conflict) return showConflict(screen);
    const next = position ? await call(`at/${position}`) : screen;
    remember(code, null);
    show(next);
  });
}

function showConflict(screen) {
  const theirs = screen.joke.answer;
  state.screen = screen;
  state.revision = screen.joke.revision;
  drawScreen(state);
  const described = () => {
    const names = [theirs.primary, ...theirs.further, ...theirs.bonuses].map((id) => nameOf(state, id));
    return [...names, theirs.unsure && say(state, "unsure"), theirs.note].filter(Boolean).join(" + ");
  };
  warn(() => say(state, "conflict", { answer: described() }), "conflict");
}

function step(by) {
  const position = (joke()?.position ?? state.screen.total + 1) + by;
  if (position < 1 || position > state.screen.total + 1 || state.alert?.kind === "conflict") return;
  // A correction would otherwise look done, and not be. So would an answer whose save has failed.
  if (edited() && (joke().answer || refused())) save(position);
  else load(`at/${position}`);
}

function submit() {
  if (joke()) save();
  else if (state.screen.answered < state.screen.total) load("open-after/0");
}

function changed() {
  writeForm(readForm());
  remember(joke().code, edited() ? { answer: readForm(), revision: state.revision } : null);
  if (!refused()) state.alert = null;
  drawStatus(state, edited());
}

const actions = {
  back: () => step(-1),
  forward: () => step(1),
  submit,
  revert() {
    if (!joke()) return;
    remember(joke().code, null);
    show(state.screen);
  },
  examples() {
    byId("examples").ariaPressed = document.body.classList.toggle("examples");
  },
  language() {
    state.language = state.language === "zh" ? "en" : "zh";
    remember("language", state.language);
    drawWords(state);
    drawScreen(state);
    drawStatus(state, edited());
  },
};
const KEYS = {
  ArrowLeft: actions.back,
  ArrowRight: actions.forward,
  Enter: actions.submit,
  Delete: actions.revert,
  "?": actions.examples,
  "=": actions.language,
  M: () => form.elements.note.focus(),
};

function actionFor(event) {
  const key = keyOf(event);
  if (event.target === form.elements.note) {
    if (isComposing(event)) return null;
    if (key === "Escape") return () => byId("reading").focus();
    return key === "Enter" && !event.shiftKey ? actions.submit : null;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (key === "Enter" && event.target instanceof HTMLButtonElement) return null;
  const input = joke() && inputFor(key, event.shiftKey);
  if (!input) return KEYS[key];
  return () => {
    input.click();
    input.closest(".option").scrollIntoView({ block: "nearest" });
  };
}

function listen() {
  addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    if (!state.busy && !event.repeat) action();
  });
  for (const [id, action] of Object.entries(actions)) {
    byId(id).addEventListener("click", (event) => {
      // After a click with the mouse, Enter must save, and not press this button again.
      if (event.detail) byId(id).blur();
      if (!state.busy) action();
    });
  }
  form.addEventListener("input", changed);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => load(placeInAddress()));
  addEventListener("beforeunload", (event) => refused() && event.preventDefault());
}

const placeInAddress = () => (/^#[1-9]\d{0,8}$/.test(location.hash) ? `at/${location.hash.slice(1)}` : "resume");

[state.wording, state.review] = await Promise.all([ask("page/wording.json"), ask("api/review")]);
state.language = recall("language") ?? state.review.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
buildForm(state.review);
drawWords(state);
await load(placeInAddress());
if (state.screen) listen();
