// Moves a board's cards by dragging, by Shift with an arrow key, and by their
// menus. Each of them sends the card's own form.

import { announce, refresh, refusal, within } from "./refresh.js";

/** How far a pointer travels before a press is a drag, and how near to a side it scrolls the board. */
const SLACK_PX = 5;
const EDGE_PX = 48;

/**
 * @param {Element} card
 * @param {Element | null | undefined} lane
 * @returns {HTMLButtonElement | undefined} the card's button for the lane, if it may go there
 */
function buttonFor(card, lane) {
  if (lane?.parentElement !== card.closest(".view-lanes")) return undefined;
  return [...card.querySelectorAll("button")].find((button) => button.value === lane?.getAttribute("data-lane"));
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 */
async function move(form, button) {
  const card = form.closest("[data-card]");
  const board = form.closest(".view-lanes");
  if (!card || !board || card.ariaBusy) return;
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  card.ariaBusy = "true";
  form.closest("details")?.removeAttribute("open");
  [...board.children].find((lane) => lane.getAttribute("data-lane") === button.value)?.querySelector("ul")?.prepend(card);
  /** @type {{error?: {message: string}, refusal?: string}} */
  const answer = await fetch(form.getAttribute("action") ?? "", { method: "POST", body, headers: { Accept: "application/json" } })
    .then((response) => response.json())
    .catch((/** @type {Error} */ error) => ({ error }));
  await refresh(location.href, "keep", form.dataset.move);
  const reason = answer.refusal ?? answer.error?.message;
  if (!reason) return announce(button.textContent);
  const notice = refusal(reason);
  document.getElementById(board.id)?.before(notice);
  notice.scrollIntoView({ block: "nearest" });
}

document.addEventListener("submit", (event) => {
  const form = within(event, "form[data-move]");
  if (!(form instanceof HTMLFormElement) || !(event.submitter instanceof HTMLButtonElement)) return;
  event.preventDefault();
  void move(form, event.submitter);
});

document.addEventListener("keydown", (event) => {
  const card = within(event, "[data-card]");
  const lane = card?.closest(".view-lane");
  if (!card || !event.shiftKey || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
  event.preventDefault();
  buttonFor(card, event.key === "ArrowLeft" ? lane?.previousElementSibling : lane?.nextElementSibling)?.click();
});

// The browser would drag the card's link instead.
document.addEventListener("dragstart", (event) => {
  if (within(event, "[data-card]")) event.preventDefault();
});

// A finger scrolls the board, and moves a card by its menu.
document.addEventListener("pointerdown", (press) => {
  const card = within(press, "[data-card]");
  const board = card?.closest(".view-lanes");
  if (!card || !board || press.button !== 0 || press.pointerType === "touch" || within(press, "details")) return;
  const dragging = new AbortController();
  const { signal } = dragging;
  const start = card.getBoundingClientRect();
  /** @type {HTMLElement | undefined} */
  let ghost;
  /** @type {Element | null | undefined} */
  let lane;

  const end = () => {
    dragging.abort();
    ghost?.remove();
    card.classList.remove("view-lifted");
    lane?.classList.remove("view-target");
  };
  addEventListener("pointermove", (event) => {
    const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
    if (!ghost && Math.hypot(dx, dy) < SLACK_PX) return;
    ghost ??= lift(card, start.width);
    ghost.style.translate = `${start.left + dx}px ${start.top + dy}px`;
    const sides = board.getBoundingClientRect();
    board.scrollBy(Math.max(0, event.clientX - sides.right + EDGE_PX) - Math.max(0, sides.left + EDGE_PX - event.clientX), 0);
    lane?.classList.remove("view-target");
    lane = document.elementFromPoint(event.clientX, event.clientY)?.closest(".view-lane");
    if (buttonFor(card, lane)) lane?.classList.add("view-target");
  }, { signal });
  addEventListener("pointerup", () => {
    end();
    if (!ghost) return;
    buttonFor(card, lane)?.click();
    // A drag that ends where it began is no click on the card's link.
    const swallow = (/** @type {Event} */ click) => click.preventDefault();
    addEventListener("click", swallow, { capture: true, once: true });
    setTimeout(() => removeEventListener("click", swallow, { capture: true }));
  }, { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") end();
  }, { signal });
});

/**
 * @param {HTMLElement} card
 * @param {number} width
 * @returns {HTMLElement} a likeness of the card, to follow the pointer
 */
function lift(card, width) {
  const ghost = /** @type {HTMLElement} */ (card.cloneNode(true));
  ghost.classList.add("view-ghost");
  ghost.inert = true;
  ghost.style.width = `${width}px`;
  card.classList.add("view-lifted");
  document.body.append(ghost);
  return ghost;
}
