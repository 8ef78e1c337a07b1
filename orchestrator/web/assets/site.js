// Filters, copy buttons and live updates. Every page reads whole without this script.
"use strict";

const POLL_MS = 3000;

// What a word means is in results/filters.py. The page carries its patterns, and this tries them.
function fitsAny(written, names, rules) {
  const words = [written, ...(written.match(new RegExp(rules.word, "g")) ?? [])];
  return words.some((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return names.some(([text, fit]) => new RegExp(rules.fits[fit].join(literal), "i").test(text));
  });
}

function refuse(message, ...words) {
  throw new RangeError(message.replaceAll("{}", () => words.shift()));
}

// In seconds.
function moment({ name, value }, rules) {
  for (const [pattern, hours, ending] of rules.dates[name]) {
    const groups = value.match(pattern)?.slice(1);
    if (groups && hours) return Date.now() / 1000 - groups[0] * hours * 3600;
    if (groups) return Date.parse(groups.join("T") + ending) / 1000;
  }
  refuse(rules.mistakes.date, value);
}

function testOfDates({ since, until }, rules) {
  const first = since.value ? moment(since, rules) : -Infinity;
  const last = until.value ? moment(until, rules) : Infinity;
  if (first > last) refuse(rules.mistakes.order, since.value, until.value);
  return ({ at }) => first <= at && at <= last;
}

function testOf({ name, value }, rules) {
  const metric = rules.metrics.find(([pattern]) => new RegExp(pattern, "i").test(value))?.[1];
  const written = name === "metric" ? metric : value;
  if (!written) refuse(rules.mistakes.metric, value);
  return (facets) => fitsAny(written, facets.names[name], rules);
}

function startFilters(form) {
  const rules = JSON.parse(form.dataset.rules);
  const fields = [...form.elements].filter((field) => field.name);
  const lanes = [...document.querySelectorAll("[data-facets]")];
  const none = document.getElementById("none-match");
  const advice = none.lastChild.textContent;

  const address = [...new URLSearchParams(location.search)];
  for (const field of fields) {
    const spellings = rules.spellings[field.name] ?? [field.name];
    const values = address.filter(([key, value]) => value && spellings.includes(key)).map((pair) => pair[1]);
    const given = rules.lists.includes(field.name) ? values.join(",") : values.at(-1);
    if (!given) continue;
    if (field.type === "checkbox") field.checked = given !== "0";
    else field.value = given;
    if (field.options && field.value !== given) field.add(new Option(given, given, false, true));
  }

  function apply() {
    const chosen = fields.filter((field) => (field.type === "checkbox" ? field.checked : field.value));
    let tests = [() => false];
    try {
      const ofNames = chosen.filter((field) => field.options).map((field) => testOf(field, rules));
      tests = [...ofNames, testOfDates(form.elements, rules)];
      none.lastChild.textContent = advice;
    } catch (mistake) {
      if (!(mistake instanceof RangeError)) throw mistake;
      none.lastChild.textContent = mistake.message;
    }
    for (const lane of lanes) {
      const facets = JSON.parse(lane.dataset.facets);
      lane.hidden = !tests.every((test) => test(facets));
    }
    for (const group of document.querySelectorAll("[data-group]")) {
      group.hidden = !group.querySelector("[data-facets]:not([hidden])");
    }
    const shown = lanes.filter((lane) => !lane.hidden);
    const ids = new Set(shown.map((lane) => lane.dataset.lane));
    for (const row of document.querySelectorAll(".runner-up, .runner-up-note")) {
      row.hidden = !form.elements.runners_up.checked || !ids.has(row.dataset.of);
    }
    none.hidden = shown.length > 0;
    document.getElementById("shown").textContent =
      shown.length < lanes.length ? `${shown.length} of ${lanes.length} lanes` : "";
    const query = new URLSearchParams(chosen.map((field) => [field.name, field.value])).toString();
    history.replaceState(null, "", location.pathname + (query && `?${query}`));
  }

  form.addEventListener("change", apply);
  form.addEventListener("reset", () => setTimeout(apply));
  form.addEventListener("submit", (event) => event.preventDefault());
  const box = form.closest("details");
  box.hidden = false;
  box.open = matchMedia("(min-width: 40rem)").matches;
  apply();
}

function addCopyButtons(main) {
  for (const text of main.querySelectorAll(".listing > pre")) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.className = "copy";
    button.textContent = "Copy";
    text.before(button);
  }
}

async function copy(button) {
  const text = button.nextElementSibling;
  let copied = true;
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // A page served without TLS from another machine has no clipboard.
    getSelection().selectAllChildren(text);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

// Idiomorph pairs elements by id. A part is known by its heading and by the parts around it.
const ids = new Map();
function identify(main) {
  const seen = new Map();
  for (const part of main.querySelectorAll("section, details, .panel, tr, .chip, .conclusion")) {
    const heading = part.querySelector(":scope > :is(h2, h3, summary, figcaption, td)");
    const title = (heading?.querySelector("a") ?? part).getAttribute("href") ?? heading?.firstChild?.textContent;
    const name = [part.parentElement.closest("[id]")?.id, part.tagName, part.classList[0], title].join();
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const key = `${name},${seen.get(name)}`;
    if (!ids.has(key)) ids.set(key, `part-${ids.size}`);
    part.id = ids.get(key);
  }
}

// Only what changed is touched, so scrolling, a selection and the focus stay as they are.
function update(main, html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  addCopyButtons(fresh);
  identify(fresh);
  Idiomorph.morph(main, fresh, { callbacks: { beforeAttributeUpdated: (name) => name !== "open" } });
}

async function follow(main) {
  if (main.dataset.stamp) identify(main);
  for (let stamp; (stamp = main.dataset.stamp); ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    let reached = false;
    try {
      const answer = await fetch(`${location.pathname}?seen=${stamp}`);
      if (answer.status === 200) update(main, await answer.text());
      reached = answer.ok;
    } catch {
      // The server is away. The notice says so, and the next poll tries again.
    }
    document.getElementById("cut-off").hidden = reached;
  }
}

const filters = document.getElementById("filters");
if (filters) startFilters(filters);
const main = document.querySelector("main");
addCopyButtons(main);
main.addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
follow(main);
