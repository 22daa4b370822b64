// Conveniences for the pages of Files. It runs after script.js, and uses its helpers.
"use strict";

// A file is sent as soon as it is chosen.
document.addEventListener("change", ({ target }) => {
  if (target.type !== "file" || target.files.length === 0) return;
  const label = target.form.querySelector("[data-busy]");
  label.dataset.idle ??= label.textContent;
  label.textContent = label.dataset.busy;
  target.form.requestSubmit();
});

// After Back the field may still hold its file, and choosing that again would be no change.
window.addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const input of document.querySelectorAll("[type=file]")) input.value = "";
  for (const label of document.querySelectorAll("[data-idle]")) label.textContent = label.dataset.idle;
});

function markReviewStale() {
  document.getElementById("review")?.classList.add("stale");
}
document.addEventListener("input", markReviewStale);

// A column goes in at the caret.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[name=insert]");
  if (!button) return;
  event.preventDefault();
  const input = button.form.elements.template;
  const end = input.value.length;
  // No URL starts with a column. The caret is there after a load, or a Tab through the field.
  if (input.selectionStart === 0) input.setSelectionRange(end, end);
  input.setRangeText(button.value, input.selectionStart, input.selectionEnd, "end");
  input.focus();
  markReviewStale();
});

function focusOnNews(job) {
  for (const selector of ["[aria-invalid]", ".notice.bad", "#ending", "#changes", "#outcome", location.hash === "#review" && "#review"]) {
    const news = selector && job.querySelector(selector);
    if (news) return news.focus();
  }
}

// While its state lasts only the progress is replaced, so that Stop keeps the focus and its clicks.
async function followJob() {
  for (let wait = 150, shown; (shown = document.querySelector("[data-poll]")); wait = Math.min(2 * wait, 1000)) {
    await pause(wait);
    const page = await fetchPage(location.href).catch(() => null);
    if (!page) continue;
    const job = page.getElementById("job");
    if (!job) return location.reload();
    if (job.dataset.poll === shown.dataset.poll) {
      document.getElementById("progress").replaceWith(page.getElementById("progress"));
    } else {
      shown.closest("form").replaceWith(job.closest("form"));
      focusOnNews(job);
    }
  }
}

followJob().catch(() => {});
