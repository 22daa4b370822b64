// Conveniences only: every page works without this file.
"use strict";

const words = document.body.dataset;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function fetchPage(url) {
  const response = await fetch(url);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// The clipboard API exists only over HTTPS and on localhost.
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const holder = Object.assign(document.createElement("textarea"), { value: text });
    document.body.append(holder);
    holder.select();
    document.execCommand("copy");
    holder.remove();
  }
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (button?.hasAttribute("data-grave") && !confirm(button.dataset.grave || `${button.textContent}: ${words.sure}`)) {
    event.preventDefault();
  } else if (button?.dataset.copy && button.textContent !== words.copied) {
    const label = button.textContent;
    await copy(button.dataset.copy);
    button.textContent = words.copied;
    button.focus();
    await pause(1500);
    button.textContent = label;
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.hasAttribute("data-all")) {
    for (const box of target.form.querySelectorAll("[name=link]")) box.checked = target.checked;
  } else if (target.matches("[role=search] select")) {
    target.form.requestSubmit();
  }
});

// Enter in a trial's field must try the visit, and not save the form.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".trial input, .trial select")) return;
  event.preventDefault();
  event.target.closest(".trial").querySelector("button").click();
});

// A change of language or theme sends one form, which the server shows again. This
// adds what was typed into the page's other forms.
let changingPreference = null;
document.addEventListener("submit", ({ target, submitter }) => {
  changingPreference = submitter?.closest("#preferences") ? target : null;
});
document.addEventListener("formdata", ({ target, formData }) => {
  if (target !== changingPreference) return;
  for (const input of document.querySelectorAll("main input:not([type=hidden], [type=password], [type=file]), main select")) {
    const ticked = input.type !== "checkbox" || input.checked;
    if (input.form !== target && input.name && ticked && !formData.has(input.name)) formData.set(input.name, input.value);
  }
});

// Such a page came from a POST that did nothing, so a reload need not ask to repeat it.
if ("draft" in words) history.replaceState(null, "", location.href);

// Offers the tags and channels that exist, in any field that takes one or a list.
const labelFilters = { tag: "tag", tags: "tag", channel: "channel", channels: "channel" };
async function offerLabels(input) {
  const typed = input.value;
  const isList = input.name.endsWith("s");
  const earlier = isList ? typed.match(/^(.*[,，、]\s*)?/)[0] : "";
  const query = new URLSearchParams({ filter: labelFilters[input.name], q: typed.slice(earlier.length).slice(0, 32) });
  const names = await (await fetch(`${words.labels}?${query}`)).json();
  if (input.value !== typed) return;
  if (!input.list) {
    const list = document.body.appendChild(document.createElement("datalist"));
    list.id = `offers-${document.querySelectorAll("datalist").length}`;
    input.setAttribute("list", list.id);
  }
  const quoted = (name) => (isList && /[,，、"“]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
  input.list.replaceChildren(...names.map((name) => new Option("", earlier + quoted(name))));
}
for (const type of ["focusin", "input"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.type === "text" && Object.hasOwn(labelFilters, target.name)) offerLabels(target).catch(() => {});
  });
}

// The first admin's browser gives the server its time zone, and redraws a chart drawn in another.
async function reportZone() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!zone || !words.zoneFor) return;
  const answer = await fetch(words.zoneFor, { method: "POST", body: new URLSearchParams({ zone }) });
  const differs = zone !== document.documentElement.dataset.zone;
  if (answer.ok && differs && document.querySelector("[data-zoned]")) location.reload();
}

// One request reads only so many links, so a search asks again until it has a
// page of them or has read them all.
async function searchOn() {
  const pageSize = 50;
  const rows = document.getElementById("rows");
  for (let next; (next = document.querySelector("[data-search]")) && rows.children.length < pageSize; ) {
    next.textContent = next.dataset.search;
    const page = await fetchPage(next.href);
    const more = page.getElementById("more");
    if (!more || page.querySelector(".notice.bad")) return location.assign(next.href);
    rows.append(...page.getElementById("rows").children);
    // A team's viewers cannot select links.
    const selectAll = document.querySelector("[data-all]");
    if (selectAll) {
      selectAll.checked = false;
      document.getElementById("count").textContent = rows.children.length;
    }
    if (rows.children.length > 0) more.querySelector(".empty")?.remove();
    document.getElementById("more").replaceWith(more);
  }
}

// A change to many links takes a request for each part.
document.querySelector("[data-go-on]")?.requestSubmit();

// Leaving a page cancels its requests, which is no error.
for (const task of [reportZone, searchOn]) task().catch(() => {});
