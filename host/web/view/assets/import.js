// Sends the import's form without leaving the page. The browser then keeps the
// chosen file, and sends it again for each preview and for the import.

import { announce, fetchPage, refusal, within } from "./refresh.js";

let previewing = new AbortController();

// What is confirmed must be what the preview has shown, and must be sent once.
function withdrawPreview() {
  document.getElementById("import-confirm")?.setAttribute("disabled", "");
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const body = new FormData(form, button);
  previewing.abort();
  const { signal } = (previewing = new AbortController());
  withdrawPreview();
  form.ariaBusy = "true";
  form.inert = body.get("do") === "import";
  const fresh = await fetchPage(form.action, { method: "POST", body, signal });
  if (signal.aborted) return;
  form.ariaBusy = null;
  form.inert = false;
  const done = fresh?.getElementById("import-done");
  if (done) {
    form.replaceWith(done);
    return done.focus();
  }
  const focused = document.activeElement?.id ?? "";
  const shown = document.getElementById("import-result");
  const result = fresh?.getElementById("import-result");
  if (result) shown?.replaceWith(result);
  else shown?.replaceChildren(refusal(fresh?.querySelector("main p")?.textContent ?? form.dataset.import ?? ""));
  document.getElementById(focused)?.focus();
  announce(result?.querySelector("[data-status]")?.textContent);
}

document.addEventListener("submit", (event) => {
  const form = within(event, "form[data-import]");
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  void send(form, event.submitter);
});

document.addEventListener("input", (event) => {
  if (within(event, "form[data-import]")) withdrawPreview();
});

document.addEventListener("change", (event) => {
  const form = within(event, "form[data-import]");
  if (!(form instanceof HTMLFormElement)) return;
  // What was said of one file does not hold for the next.
  if (within(event, "[type=file]")) document.getElementById("import-result")?.replaceChildren();
  if (form.checkValidity()) void send(form, null);
});
