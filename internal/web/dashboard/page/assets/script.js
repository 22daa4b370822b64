// Conveniences only: every page works without this file.
"use strict";

const words = document.body.dataset;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function fetchPage(url, options) {
  const response = await fetch(url, options);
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

const openMenus = () => document.querySelectorAll(".menu[open], .switch[open]");

document.addEventListener("keydown", ({ key }) => {
  for (const menu of key === "Escape" ? openMenus() : []) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A browser cannot point at a field that is folded away.
document.addEventListener("invalid", ({ target }) => {
  for (let fold = target; (fold = fold.parentElement.closest("details")); ) fold.open = true;
}, true);

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
  if (button?.dataset.copy && button.textContent !== words.copied) {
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

// This page came from a POST that did nothing, so a reload or Back need not ask to repeat it.
if ("undone" in words) history.replaceState(null, "", location.href);

// Offers the tags, channels and campaigns that exist, in any field that takes one or a list.
const labelFilters = { tag: "tag", tags: "tag", channel: "channel", channels: "channel", campaign: "campaign" };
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

// A bar's title becomes a tip that shows at once, beside the bar.
document.addEventListener("pointerover", ({ target }) => {
  const bar = target.closest(".chart g");
  if (!bar) return;
  bar.dataset.tip ??= bar.removeChild(bar.querySelector("title")).textContent;
  const chart = bar.closest(".chart");
  const tip = chart.querySelector(".tip") ?? chart.appendChild(Object.assign(document.createElement("div"), { className: "tip" }));
  tip.textContent = bar.dataset.tip;
  const [lane, whole] = [bar, chart].map((element) => element.getBoundingClientRect());
  const isOnTheRight = lane.left > whole.left + whole.width / 2;
  tip.style.left = isOnTheRight ? "" : `${lane.right - whole.left}px`;
  tip.style.right = isOnTheRight ? `${whole.right - lane.left}px` : "";
});

// While clicks are coming in, the figures are read again. A part that is in use is left alone.
async function renewResults() {
  for (let wait = 5000; document.querySelector("[data-live]"); wait = Math.min(1.2 * wait, 30000)) {
    await pause(wait);
    const page = document.hidden ? null : await fetchPage(location.href).catch(() => null);
    for (const fresh of page?.querySelectorAll("[data-renewed]") ?? []) {
      const shown = document.getElementById(fresh.id);
      if (shown && !shown.matches(":focus-within, :has(details[open], g:hover)")) shown.replaceWith(fresh);
    }
  }
}

// A change to many links takes a request for each part.
document.querySelector("[data-go-on]")?.requestSubmit();

// Leaving a page cancels its requests, which is no error.
for (const task of [reportZone, searchOn, renewResults]) task().catch(() => {});
