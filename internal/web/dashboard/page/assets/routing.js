// Has the editor of rules answer in place. It runs after script.js, and uses its helpers.
"use strict";

// The server still does each step. Only the editor's part of its answer is used, so no other field is lost.
async function takeStep(form, button) {
  const page = await fetchPage(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
  const editor = page.getElementById("routing");
  if (!editor) throw new Error("the answer has no editor");
  document.getElementById("routing").replaceWith(editor);
  const news = editor.querySelector(new URL(button.formAction).hash) ?? editor;
  (news.querySelector("input:not([type=hidden]), button") ?? news).focus();
  mirrorFields();
}

let isStepping = false;
let stepsInPlace = true;
document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (button?.name !== "form.step" || !stepsInPlace) return;
  event.preventDefault();
  if (isStepping) return;
  isStepping = true;
  try {
    await takeStep(form, button);
  } catch {
    stepsInPlace = false; // The whole page will say what is wrong, such as a sign-in that has ended.
    form.requestSubmit(button);
  }
  isStepping = false;
});

// Enter in a trial's field must try the visit, and not save the form.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".trial input, .trial select")) return;
  event.preventDefault();
  event.target.closest(".trial").querySelector("button").click();
});

// The card is drawn as a chat would, while it is typed.
function mirrorFields() {
  for (const mirror of document.querySelectorAll("[data-mirrors]")) {
    mirror.textContent = document.getElementsByName(mirror.dataset.mirrors)[0].value;
  }
}
document.addEventListener("input", mirrorFields);
mirrorFields();
