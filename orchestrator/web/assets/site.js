// Filters and live updates. Every page reads whole without this script.
"use strict";

const POLL_MS = 3000;

function startFilters(form) {
  const fields = [...form.elements].filter((field) => field.name);
  const records = [...document.querySelectorAll("[data-facets]")];

  for (const field of fields) {
    const given = new URLSearchParams(location.search).get(field.name);
    if (!given) continue;
    if (field.type === "checkbox") field.checked = true;
    else field.value = given;
    // An address may give part of a name, as `paddock leaderboard --device mi50` does.
    if (field.options && field.value !== given) field.add(new Option(given, given, false, true));
  }

  function admits(field, facets) {
    if (!field.value || field.type === "checkbox") return true;
    if (field.name === "since") return facets.day >= field.value;
    if (field.name === "until") return facets.day <= field.value;
    if ("whole" in field.selectedOptions[0].dataset) return facets[field.name] === field.value;
    return facets[field.name].toLowerCase().includes(field.value.toLowerCase());
  }

  function apply() {
    for (const record of records) {
      const facets = JSON.parse(record.dataset.facets);
      record.hidden = !fields.every((field) => admits(field, facets));
    }
    for (const card of document.querySelectorAll(".card-records")) {
      card.hidden = !card.querySelector("[data-facets]:not([hidden])");
    }
    for (const row of document.querySelectorAll(".runner-up")) {
      row.hidden = !form.elements.runners_up.checked;
    }
    const shown = records.filter((record) => !record.hidden).length;
    document.getElementById("none-match").hidden = shown > 0;
    document.getElementById("shown").textContent =
      shown < records.length ? `${shown} of ${records.length} records` : "";
    const chosen = fields.filter((field) => (field.type === "checkbox" ? field.checked : field.value));
    const query = new URLSearchParams(chosen.map((field) => [field.name, field.value])).toString();
    history.replaceState(null, "", location.pathname + (query && `?${query}`));
  }

  form.addEventListener("change", apply);
  form.addEventListener("reset", () => setTimeout(apply));
  form.addEventListener("submit", (event) => event.preventDefault());
  const box = form.closest("details");
  box.hidden = false;
  box.open = location.search !== "" || matchMedia("(min-width: 40rem)").matches;
  apply();
}

function replaceMain(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  const old = document.querySelector("main");
  const title = (details) => details.querySelector("summary").textContent;
  const wasOpen = new Map([...old.querySelectorAll("details")].map((d) => [title(d), d.open]));
  for (const details of fresh.querySelectorAll("details")) {
    details.open = wasOpen.get(title(details)) ?? details.open;
  }
  old.replaceWith(fresh);
}

async function follow() {
  for (let stamp; (stamp = document.querySelector("main").dataset.stamp); ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    let reached = false;
    try {
      const answer = await fetch(`${location.pathname}?seen=${stamp}`);
      if (answer.status === 200) replaceMain(await answer.text());
      reached = answer.ok;
    } catch {
      // The server is away. The notice says so, and the next poll tries again.
    }
    document.getElementById("cut-off").hidden = reached;
  }
}

const filters = document.getElementById("filters");
if (filters) startFilters(filters);
follow();
