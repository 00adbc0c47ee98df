"use strict";
// Users' text goes into the page only through append(), which never reads it as markup.
const PAGE_WORDS = 100;
const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const [lexicon, words] = JSON.parse(byId("data").textContent);
const collator = new Intl.Collator("en");
const orders = {
  count: (a, b) => b.count - a.count || (b.confidence ?? 0) - (a.confidence ?? 0),
  sure: (a, b) => (b.confidence ?? -1) - (a.confidence ?? -1),
  unsure: (a, b) => (a.confidence ?? 2) - (b.confidence ?? 2),
  word: (a, b) => collator.compare(a.word, b.word),
};
let matches = [];

/** Children that are false or null are left out. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children.filter(Boolean));
  return made;
}

// The terms of a word may be joined by a space, a hyphen or an underscore.
function patternOf(entry) {
  const literal = (part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const forms = [entry.word, ...entry.forms].map((form) =>
    form.split(/[\s_-]/).map(literal).join("[\\s_-]"));
  return new RegExp(`(?<![\\p{L}\\p{N}])(${forms.join("|")}|_{3,})(?![\\p{L}\\p{N}])`, "iu");
}

function sentence([text, file], pattern) {
  const parts = text.split(pattern).map((part, at) => (at % 2 ? element("mark", "", part) : part));
  return element("blockquote", "", element("p", "sentence", ...parts), file && element("cite", "", file));
}

const small = (...content) => element("small", "", ...content);
const chip = (word, more) => element("span", "chip", element("bdi", "", word), more);
const line = (label, ...content) => content[0] && element("p", "", element("span", "label", label), " ", ...content);

function facts({ word, forms, count, confidence }) {
  const meter = Object.assign(element("meter"), { value: confidence ?? 0, ariaHidden: "true" });
  const also = forms.length > 0 && small(`also ${forms.join(", ")}`);
  const sure = confidence !== null && small(`confidence ${confidence.toFixed(2)}`, meter);
  return element("div", "", element("h2", "", word), also, small(counted(count, "sentence")), sure);
}

function evidence(entry) {
  const share = (score) => small(score < 0.005 ? " <1%" : ` ${Math.round(100 * score)}%`);
  const guesses = entry.guesses.map((one) => chip(one.word, share(one.probability)));
  const may = entry.lacks_equivalent ? "No everyday equivalent found. Loosely like" : "May mean";
  const meaning = entry.meaning === null ? line(may, ...guesses) : line("Taught to mean", chip(entry.meaning));
  const not = line("Is not", entry.ruled_out.join(", "));
  const near = line(entry.lacks_equivalent ? "Near, among this text's terms" : "Near", entry.neighbours.join(", "));

  const pattern = patternOf(entry);
  const [first, ...rest] = entry.sentences.map((one) => sentence(one, pattern));
  const summary = element("summary", "", counted(rest.length, "more sentence"));
  return element("div", "", meaning, not, near, first, rest.length > 0 && element("details", "", summary, ...rest));
}

// 0 for the word itself, then part of it, what it may mean, and its sentences. -1 for no match.
function closeness(entry, query) {
  entry.texts ??= [
    [entry.word, ...entry.forms],
    [...entry.guesses.map((one) => one.word), ...entry.neighbours],
    entry.sentences.map(([text]) => text),
  ].map((texts) => folded(texts.join("\n")));
  if (entry.texts[0].split("\n").includes(query)) return 0;
  const place = entry.texts.findIndex((text) => text.includes(query));
  return place < 0 ? -1 : place + 1;
}

function showMore() {
  const list = byId("words");
  const shown = list.childElementCount;
  const entries = matches.slice(shown, shown + PAGE_WORDS);
  list.append(...entries.map((entry) => element("article", "", facts(entry), evidence(entry))));
  byId("more").hidden = list.childElementCount === matches.length;
}

function update() {
  const query = folded(byId("search").value.trim());
  const leastConfidence = Number(byId("confidence").value);
  const leastCount = Number(byId("count").value);
  const order = orders[byId("order").value];
  for (const entry of words) entry.closeness = query ? closeness(entry, query) : 0;
  matches = words
    .filter((entry) => entry.closeness >= 0 && entry.count >= leastCount)
    .filter((entry) => (entry.confidence ?? 0) >= leastConfidence)
    .sort((a, b) => a.closeness - b.closeness || order(a, b));

  const all = counted(words.length, "word");
  byId("status").textContent =
    matches.length === words.length ? all : `${matches.length.toLocaleString("en")} of ${all}`;
  byId("words").replaceChildren();
  showMore();
  // The search box stays in view, so the first result may be far above it.
  const hidden = document.querySelector("search").getBoundingClientRect().bottom
    - byId("status").getBoundingClientRect().top;
  if (hidden > 0) scrollBy(0, -hidden);
}

const quoted = /^[\w./-]+$/.test(lexicon) ? lexicon : `'${lexicon.replaceAll("'", "'\\''")}'`;
for (const place of document.querySelectorAll("header var")) place.replaceWith(quoted);
document.querySelector("search").addEventListener("input", update);
byId("more").addEventListener("click", showMore);
update();
