// Moving through a review. The page moves on only once the server says that the answer is on disk.

import { BLANK, NONE, answerOf, buildForm, differ, form, note, readChoices, writeForm } from "./form.js";
import { Input } from "./input.js";
import { Memory } from "./memory.js";
import { Trouble, ask } from "./server.js";
import { byId, describe, drawScreen, drawStatus, drawWords, fitToWindow, nextLanguage, say } from "./view.js";

const WATCH_MS = 2_000;
const SLOW_MS = 3_000;
const END = 1_000_000_000;

const [wording, review] = await Promise.all([ask("page/wording.json"), ask("api/review")]);
const drafts = new Memory(review.identity);
const settings = new Memory("settings");
// A choice made on the page outlasts a reload, but not a server that is started with another --language.
const languageKey = review.language ? `language over ${review.language}` : "language";
const browserLanguage = navigator.languages.map((tag) => tag.split("-")[0]).find((code) => code in review.worded);
const state = {
  wording,
  review,
  language: settings.recall(languageKey) ?? review.language ?? browserLanguage ?? "en",
  screen: null,
  // That of the stored answer which the choices on the page started from.
  revision: 0,
  alert: null,
  // While the server is being waited for: "saving" or "loading".
  busy: null,
  // How many waits there have been, to tell a reply that one of them has overtaken.
  waits: 0,
  // Whether the last wait left the same joke on the screen.
  stayed: true,
  // Where the address bar was sent during a wait.
  addressed: null,
};
const joke = () => state.screen?.joke;
const chosen = () => answerOf(readChoices());
const edited = () => Boolean(joke()) && differ(chosen(), joke().answer ?? BLANK);
const refused = () => ["notSaved", "conflict"].includes(state.alert?.kind);
const call = (path, body) => ask(`api/${path}`, review.identity, body);

// `text` is a function, so that an alert changes language with the page.
function warn(text, kind = "hint") {
  state.alert = text && { text, kind };
  drawStatus(state, edited());
}

// No hint hides that an answer is not saved.
const hint = (word, values) => refused() || warn(() => say(state, word, values));

function keepDraft() {
  if (!edited()) return drafts.forget(joke().code);
  drafts.remember(joke().code, { choices: readChoices(), revision: state.revision, position: joke().position });
}

// The end of a review says what is left to do, which takes more than the queue to know.
async function completed(screen) {
  if (screen.joke) return screen;
  const unsaved = [];
  for (const [code, { choices, position }] of drafts.entries()) {
    const { joke: its } = await call(`at/${position}`);
    if (its?.code !== code || !differ(answerOf(choices), its.answer ?? BLANK)) drafts.forget(code);
    else unsaved.push(position);
  }
  return { ...screen, ...(await call("ending")), unsaved: unsaved.sort((a, b) => a - b) };
}

function show(screen) {
  state.screen = screen;
  state.stayed = false;
  drawScreen(state);
  markAddress();
  if (joke()) restoreChoices();
  note.blur();
  scrollTo(0, 0);
  input.arrived();
  if (joke()?.askedAgain) hint("askedAgain");
  else warn(null);
}

function restoreChoices() {
  const stored = { choices: joke().answer ?? BLANK, revision: joke().revision };
  const draft = drafts.recall(joke().code);
  const shown = draft && differ(answerOf(draft.choices), stored.choices) ? draft : stored;
  state.revision = shown.revision;
  writeForm(shown.choices);
  keepDraft();
}

const markAddress = () => history.replaceState(null, "", joke() ? `#${joke().position}` : "#end");

function placeInAddress() {
  if (location.hash === "#end") return `at/${END}`;
  return /^#[1-9]\d{0,8}$/.test(location.hash) ? `at/${location.hash.slice(1)}` : "resume";
}

// `work` returns false if it could not do what was asked.
async function waiting(work) {
  Object.assign(state, { busy: "loading", waits: state.waits + 1, stayed: true });
  drawStatus(state, edited());
  const slow = setTimeout(() => hint("slow"), SLOW_MS);
  let done = false;
  try {
    done = (await work()) !== false;
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    const failure = state.busy === "saving" ? "notSaved" : "notLoaded";
    warn(() => say(state, failure, { reason: say(state, error.word, error.values) }), failure);
  } finally {
    clearTimeout(slow);
    state.busy = null;
    drawStatus(state, edited());
  }
  if (done) input.resume();
  else input.hold();
  const addressed = state.addressed;
  state.addressed = null;
  if (addressed) goToAddress(addressed);
}

const load = (path) => waiting(async () => show(await completed(await call(path))));

// Save, then show the joke at `path`, or else the next open one.
function save(path = null) {
  const { code } = joke();
  const answer = chosen();
  // The keys that follow, and the N that the hint asks for, are not meant for the note.
  note.blur();
  if (!answer.primary) return hint("needPrimary");
  return waiting(async () => {
    state.busy = "saving";
    warn(null);
    const reply = await call(`answers/${code}`, { answer, revision: state.revision });
    if (reply.conflict && reply.joke?.code === code) return showConflict(reply);
    if (reply.conflict) return showOvertaken(await completed(reply));
    state.revision = joke().revision + Number(differ(answer, joke().answer ?? BLANK));
    state.screen = { ...reply, joke: { ...joke(), answer, revision: state.revision, askedAgain: false } };
    state.busy = "loading";
    keepDraft();
    const next = await completed(path ? await call(path) : reply);
    if (!edited()) return show(next);
    // It was changed with the mouse meanwhile, and stays until that is saved too.
    drawScreen(state);
    warn(null);
  });
}

function showConflict(screen) {
  state.screen = screen;
  state.revision = screen.joke.revision;
  drawScreen(state);
  warn(() => say(state, "conflict", { answer: describe(state, screen.joke.answer) }), "conflict");
  return false;
}

// The annotators' answers are no longer those on the screen. `screen` has the new ones, or another joke.
function showOvertaken(screen) {
  const { code, position } = joke();
  const again = screen.joke?.position === position;
  if (again && edited()) {
    drafts.remember(screen.joke.code, { choices: readChoices(), revision: screen.joke.revision, position });
  }
  drafts.forget(code);
  const writing = again && document.activeElement === note;
  show(screen);
  if (writing) note.focus();
  input.arrived({ unasked: true });
  hint(again ? "answersChanged" : "disputeGone", { position });
  return false;
}

function leave(path) {
  if (state.alert?.kind === "conflict") return;
  // A correction would otherwise look done, and not be. So would an answer whose save has failed.
  if (edited() && (joke().answer || refused())) save(path);
  else load(path);
}

function goToAddress(path) {
  if (state.busy) state.addressed = path;
  else leave(path);
}

// Annotators go on answering while an adjudicator looks, and another tab may answer what this one skipped.
async function watch() {
  const { screen, waits } = state;
  if (state.busy || document.hidden || !screen || (review.blind && screen.joke)) return;
  let now;
  try {
    now = await completed(await call(`at/${screen.joke?.position ?? END}`));
  } catch (error) {
    if (error instanceof Trouble) return; // The next save says so.
    throw error;
  }
  if (state.screen !== screen || state.waits !== waits) return;
  if (screen.joke && now.joke?.position !== screen.joke.position) {
    // The joke stays, since the next key is meant for it.
    if (!state.alert) warn(() => say(state, "skipGone"), "hint gone");
  } else if (now.joke?.code !== screen.joke?.code) {
    showOvertaken(now);
  } else {
    if (state.alert?.kind === "hint gone") warn(null);
    const updated = { ...now, joke: screen.joke && { ...screen.joke, others: now.joke.others } };
    if (JSON.stringify(updated) === JSON.stringify(screen)) return;
    state.screen = updated;
    drawScreen(state);
  }
}

const commands = {
  back: () => leave(`before/${joke()?.position ?? END}`),
  forward: () => joke() && leave(`at/${joke().position + 1}`),
  submit() {
    const { screen } = state;
    if (!screen) load(placeInAddress());
    else if (screen.joke) save();
    else if (screen.answered < screen.total) load("open-after/0");
    else if (screen.unsaved.length) load(`at/${screen.unsaved[0]}`);
  },
  revert() {
    if (!joke()) return;
    drafts.forget(joke().code);
    restoreChoices();
    warn(null);
  },
  examples() {
    byId("examples").ariaPressed = document.body.classList.toggle("examples");
  },
  language() {
    state.language = nextLanguage(state);
    settings.remember(languageKey, state.language);
    drawWords(state);
    if (state.screen) drawScreen(state);
    drawStatus(state, edited());
  },
  note: () => note.focus(),
  leaveNote: () => note.blur(),
};

function choose(option) {
  if (!option || !joke()) return;
  if (option.disabled && chosen().primary === NONE) return hint("noFurther");
  option.click();
  option.closest(".option").scrollIntoView({ block: "nearest" });
}

buildForm(review);
drawWords(state);
fitToWindow();
const input = new Input({
  commands,
  choose,
  hint,
  edited,
  busy: () => Boolean(state.busy),
  stayed: () => state.stayed,
});
form.addEventListener("input", () => {
  writeForm(readChoices());
  keepDraft();
  if (!refused()) state.alert = null;
  drawStatus(state, edited());
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => {
  const path = placeInAddress();
  if (state.screen) markAddress();
  goToAddress(path);
});
addEventListener("beforeunload", (event) => drafts.entries().length && event.preventDefault());
addEventListener("pagehide", () => drafts.flush());
document.addEventListener("visibilitychange", watch);
await load(placeInAddress());
const keepWatching = () => setTimeout(() => watch().finally(keepWatching), WATCH_MS);
keepWatching();
