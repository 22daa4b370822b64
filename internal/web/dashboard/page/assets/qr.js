// Shows a QR code as it is chosen. Without this file, the form's first button does.
"use strict";

{
  const form = document.getElementById("qr-form");
  const preview = document.getElementById("qr-preview");
  const chosen = () => `${form.action}?${new URLSearchParams(new FormData(form))}`;
  let busy = false;

  // A colour picker reports every move, so only one request is under way at a time.
  async function redraw() {
    for (let shown; shown !== chosen(); await pause(150)) {
      shown = chosen();
      const drawn = (await fetchPage(shown)).getElementById("qr-preview");
      if (!drawn) return location.assign(shown);
      preview.replaceChildren(...drawn.children);
      history.replaceState(null, "", shown);
    }
  }

  form.addEventListener("input", () => {
    if (busy) return;
    busy = true;
    redraw().catch(() => {}).finally(() => (busy = false));
  });
}
