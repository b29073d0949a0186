// Follows a page's own links and forms in place, so that the focus and the
// scrolling stay. Without this script they lead to the same page, loaded whole.

const PAUSE_MS = 300;

let loading = new AbortController();
let shown = location.search;
let pause = 0;

const announcer = document.createElement("div");
announcer.className = "sr-only";
announcer.role = "status";
document.body.append(announcer);

/** @param {string | null | undefined} text to tell a screen reader */
export function announce(text) {
  announcer.textContent = text ?? "";
}

/**
 * @param {Event} event
 * @param {string} selector
 */
export function within(event, selector) {
  const found = event.target instanceof Element ? event.target.closest(selector) : null;
  return found instanceof HTMLElement ? found : null;
}

/**
 * @param {string} address
 * @param {RequestInit} request
 * @returns {Promise<Document | null>} the page that answers, or null if none does
 */
export function fetchPage(address, request) {
  return fetch(address, { ...request, headers: { Accept: "text/html" } })
    .then(async (response) => new DOMParser().parseFromString(await response.text(), "text/html"))
    .catch(() => null);
}

/** @param {string} text */
export function refusal(text) {
  const notice = document.createElement("p");
  notice.className = "notice bad";
  notice.role = "alert";
  notice.textContent = text;
  return notice;
}

/**
 * Replaces the page's views with those at an address.
 * @param {string} address
 * @param {"push" | "replace" | "keep"} entry what becomes of the history
 * @param {string} [focus] the id of what takes the focus, instead of what has it
 */
export async function refresh(address, entry, focus) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const views = [...document.querySelectorAll("[data-view]")];
  for (const view of views) view.ariaBusy = "true";
  const fresh = await fetchPage(address, { signal });
  if (signal.aborted) return;
  // The browser shows best what is no such page: the way to sign in, or an error.
  if (!fresh || views.some((view) => !fresh.getElementById(view.id))) return location.assign(address);
  if (entry === "push" && address !== location.href) history.pushState(null, "", address);
  else if (entry === "replace") history.replaceState(null, "", address);
  shown = location.search;
  const restore = remember(focus);
  for (const view of views) view.replaceWith(fresh.getElementById(view.id) ?? view);
  restore();
  document.dispatchEvent(new Event("refreshed"));
  void count();
}

/**
 * @param {string} [focus]
 * @returns {() => void} what puts the focus, the typing and the scrolling back
 */
function remember(focus) {
  const active = document.activeElement;
  const holder = active?.closest("details.menu")?.querySelector("summary") ?? active;
  const ids = [focus, holder?.id, holder?.parentElement?.closest("[id]")?.id];
  const typing = active instanceof HTMLInputElement && active.closest(".view-search") ? active : null;
  const inside = focus || active?.closest("[data-view]");
  const scrolled = [...document.querySelectorAll("[data-view] :is(.view-rows, .view-lanes)[id]")].map(({ id, scrollLeft }) => ({ id, scrollLeft }));
  return () => {
    for (const { id, scrollLeft } of scrolled) document.getElementById(id)?.scrollTo(scrollLeft, 0);
    const target = ids.map((id) => document.getElementById(id ?? "")).find(Boolean);
    if (!target || !inside) return;
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: !focus });
    if (typing && target instanceof HTMLInputElement) {
      target.value = typing.value;
      target.setSelectionRange(typing.selectionStart, typing.selectionEnd);
    }
    announce(target.closest(".view-panel, [data-view]")?.querySelector("[data-status]")?.textContent);
  };
}

// A large table is shown before its rows are counted.
async function count() {
  const { signal } = loading;
  for (const link of document.querySelectorAll("a[data-count]")) {
    const range = link.parentElement;
    if (!(link instanceof HTMLAnchorElement) || !range) continue;
    const fresh = await fetchPage(link.href, { signal });
    range.replaceWith(fresh?.getElementById(range.id) ?? range);
  }
}

/** @param {HTMLFormElement} form */
function addressOf(form) {
  const address = new URL(form.getAttribute("action") ?? "", location.href);
  for (const [name, value] of new FormData(form)) {
    if (value !== "") address.searchParams.append(name, String(value));
  }
  return address.href;
}

document.addEventListener("click", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = within(event, "a[data-refresh]");
  if (link instanceof HTMLAnchorElement) {
    event.preventDefault();
    link.focus({ preventScroll: true });
    void refresh(link.href, "push", link.dataset.focus);
  } else if (!within(event, "a") && getSelection()?.isCollapsed !== false) {
    const opener = within(event, ".view-rows tbody tr")?.querySelector(".view-open a");
    if (opener instanceof HTMLElement) opener.click();
  }
});

document.addEventListener("submit", (event) => {
  const form = within(event, "form[data-refresh]");
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  clearTimeout(pause);
  void refresh(addressOf(form), "push");
});

document.addEventListener("input", (event) => {
  const form = within(event, ".view-search");
  if (!(form instanceof HTMLFormElement) || (event instanceof InputEvent && event.isComposing)) return;
  clearTimeout(pause);
  loading.abort();
  pause = setTimeout(() => refresh(addressOf(form), "replace"), PAUSE_MS);
});

// A date or a number changes with every key, so only what is chosen whole is applied at once.
document.addEventListener("change", (event) => {
  within(event, "[data-eager] :is(select, [type=hidden])")?.closest("form")?.requestSubmit();
});

addEventListener("popstate", () => {
  if (location.search !== shown && document.querySelector("[data-view]")) void refresh(location.href, "keep");
});

void count();
