// The behaviour of the kit's components. Listeners are on the document, so that
// they also serve what a page adds later.

/**
 * @param {Event} event
 * @param {string} selector
 */
function within(event, selector) {
  const found = event.target instanceof Element ? event.target.closest(selector) : null;
  return found instanceof HTMLElement ? found : null;
}

/** @param {Element | null} kept */
function closeMenus(kept) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(kept)) menu.removeAttribute("open");
  }
}

/** @param {HTMLElement} button whose data-copy names the element with the text */
async function copy(button) {
  const source = document.getElementById(button.dataset.copy ?? "");
  if (!source) return;
  // Over plain HTTP there is no clipboard, and the selection is there to copy by hand.
  getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source instanceof HTMLInputElement ? source.value : source.textContent ?? "");
  } catch {
    return;
  }
  button.dataset.copied = "";
  setTimeout(() => delete button.dataset.copied, 1500);
}

/**
 * @param {string} question
 * @param {HTMLElement | null} button whose words and tone the answer takes
 * @returns {Promise<boolean>}
 */
function ask(question, button) {
  const dialog = document.getElementById("confirm");
  const text = dialog?.querySelector("p");
  const yes = dialog?.querySelector("[value=yes]");
  if (!(dialog instanceof HTMLDialogElement) || !text || !(yes instanceof HTMLElement)) return Promise.resolve(confirm(question));
  yes.dataset.usual ??= yes.textContent ?? "";
  yes.textContent = button?.innerText.trim() || yes.dataset.usual;
  yes.classList.toggle("danger", button?.classList.contains("danger") ?? false);
  text.textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  // The event comes late, so that of an earlier question may arrive while this one is open.
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(dialog.returnValue === "yes");
  });
}

document.addEventListener("click", (event) => {
  closeMenus(within(event, "details.menu"));
  const copier = within(event, "[data-copy]");
  if (copier) void copy(copier);
  const dialog = document.getElementById(within(event, "[data-opens]")?.dataset.opens ?? "");
  if (dialog instanceof HTMLDialogElement) {
    event.preventDefault();
    dialog.showModal();
  }
  within(event, "[data-closes]")?.closest("dialog")?.close();
});

document.addEventListener("focusin", (event) => {
  if (!within(event, "main:focus")) closeMenus(within(event, "details.menu"));
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    within(event, "details.menu[open]")?.querySelector("summary")?.focus();
    closeMenus(null);
  }
  const search = document.querySelector(".topbar .search input");
  if (event.key === "/" && search instanceof HTMLElement && !within(event, "input, textarea, select, [contenteditable], dialog")) {
    event.preventDefault();
    search.focus();
  }
});

document.addEventListener("change", (event) => {
  if (within(event, "[data-submit]")) within(event, "input, select")?.closest("form")?.requestSubmit();
});

let confirmed = false;
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (confirmed || !(form instanceof HTMLFormElement)) return;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (!question) return;
  event.preventDefault();
  event.stopPropagation();
  if (!(await ask(question, event.submitter))) return;
  confirmed = true;
  form.requestSubmit(event.submitter);
  confirmed = false;
}, { capture: true });

// A dialog whose form was refused comes back open.
for (const dialog of document.querySelectorAll("dialog[data-open]")) {
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
}

// English dates are written day first, as the server writes them.
const language = document.documentElement.lang.replace(/^en$/, "en-GB");
const moments = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
function showMoments() {
  for (const time of document.querySelectorAll("time[data-moment]")) {
    const instant = time.getAttribute("datetime") ?? "";
    time.setAttribute("title", instant);
    time.textContent = moments.format(new Date(instant));
  }
}
showMoments();
// A script sends this when it has replaced a part of the page.
document.addEventListener("refreshed", showMoments);

for (const table of document.querySelectorAll(".stacks > table")) {
  if (!(table instanceof HTMLTableElement)) continue;
  const headings = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) {
    const label = headings[cell.cellIndex];
    if (label) cell.dataset.label = label;
  }
}
