// The reference picker: a combobox that searches on the server and keeps the
// chosen id in a hidden input. It listens on the document, so that a picker
// which is added to the page later works too.

/** @typedef {{id: string, label: string, url: string}} Choice */

const PAUSE_MS = 150;

class Picker {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.value = /** @type {HTMLInputElement} */ (root.querySelector("input[type=hidden]"));
    this.input = /** @type {HTMLInputElement} */ (root.querySelector("[role=combobox]"));
    this.link = /** @type {HTMLAnchorElement} */ (root.querySelector(".picker-open"));
    this.popup = /** @type {HTMLElement} */ (root.querySelector(".picker-popup"));
    this.list = /** @type {HTMLElement} */ (root.querySelector("[role=listbox]"));
    this.status = /** @type {HTMLElement} */ (root.querySelector("[role=status]"));
    this.label = this.input.value;
    /** @type {Choice[]} */
    this.choices = [];
    this.active = -1;
    this.searching = new AbortController();

    this.input.addEventListener("input", () => this.search(this.input.value, PAUSE_MS));
    this.input.addEventListener("click", () => this.popup.hidden && this.search("", 0));
    this.input.addEventListener("keydown", (event) => this.press(event));
    this.input.addEventListener("blur", () => this.leave());
    // The text that is typed is no value, so only the hidden input tells of a change.
    this.input.addEventListener("change", (event) => event.stopPropagation());
    this.popup.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /**
   * @param {string} text
   * @param {number} pause
   */
  async search(text, pause) {
    this.searching.abort();
    const { signal } = (this.searching = new AbortController());
    this.activate(-1);
    this.root.setAttribute("aria-busy", "true");
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      if (await this.ask({ q: text }, signal)) await this.ask({ q: text, words: "1" }, signal);
    } catch {
      if (!signal.aborted) this.offer([], this.root.dataset.failed);
    }
  }

  /**
   * Offers what the server finds, and reports whether that came early: by its id, ahead of a search for the words.
   * @param {Record<string, string>} query
   * @param {AbortSignal} signal
   */
  async ask(query, signal) {
    const response = await fetch(`${this.root.dataset.choices}?${new URLSearchParams(query)}`, { signal, headers: { Accept: "application/json" } });
    /** @type {{choices: Choice[], more: boolean, early?: boolean}} */
    const { choices, more, early } = await response.json();
    this.offer(choices, choices.length === 0 ? this.root.dataset.none : more ? this.root.dataset.more : "");
    this.activate(query.q && choices.length > 0 ? 0 : -1);
    return early;
  }

  /**
   * @param {Choice[]} choices
   * @param {string} [status]
   */
  offer(choices, status) {
    this.choices = choices;
    this.list.replaceChildren(
      ...choices.map((choice, i) => {
        const option = document.createElement("li");
        const id = document.createElement("small");
        id.textContent = choice.label === `#${choice.id}` ? "" : `#${choice.id}`;
        option.id = `${this.list.id}-${i}`;
        option.role = "option";
        option.append(choice.label, " ", id);
        option.addEventListener("click", () => this.choose(choice));
        return option;
      }),
    );
    this.list.hidden = choices.length === 0;
    this.status.textContent = status ?? "";
    this.show(true);
  }

  /** @param {boolean} open */
  show(open) {
    this.root.removeAttribute("aria-busy");
    this.popup.hidden = !open;
    this.input.ariaExpanded = String(open);
    if (!open) {
      this.searching.abort();
      this.activate(-1);
    }
  }

  /** @param {number} index */
  activate(index) {
    this.active = index;
    [...this.list.children].forEach((option, i) => (option.ariaSelected = String(i === index)));
    const option = this.list.children[index];
    option?.scrollIntoView({ block: "nearest" });
    if (option) this.input.setAttribute("aria-activedescendant", option.id);
    else this.input.removeAttribute("aria-activedescendant");
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const count = this.choices.length;
    if (event.key === "ArrowDown" && this.popup.hidden) this.search("", 0);
    else if (event.key === "ArrowDown" && count > 0) this.activate((this.active + 1) % count);
    else if (event.key === "ArrowUp" && count > 0) this.activate(this.active <= 0 ? count - 1 : this.active - 1);
    else if (event.key === "Enter" && this.active >= 0) this.choose(this.choices[this.active]);
    else if (event.key === "Enter" && this.input.value === "") this.leave();
    else if (event.key === "Escape" && !this.popup.hidden) this.restore();
    else if (event.key !== "Enter" || this.input.value === this.label) return;
    event.preventDefault();
  }

  /** @param {Choice} [choice] none empties the picker */
  choose(choice) {
    const changed = this.value.value !== (choice?.id ?? "");
    this.value.value = choice?.id ?? "";
    this.label = choice?.label ?? "";
    this.link.hidden = !choice;
    this.link.href = choice?.url ?? "";
    this.restore();
    if (changed) this.value.dispatchEvent(new Event("change", { bubbles: true }));
  }

  leave() {
    if (this.input.value.trim() === "") this.choose();
    else this.restore();
  }

  restore() {
    this.input.value = this.label;
    this.show(false);
  }
}

/** @type {WeakSet<Element>} */
const started = new WeakSet();

/** @param {EventTarget | null} target */
function start(target) {
  const root = target instanceof Element && target.closest(".picker");
  if (root instanceof HTMLElement && !started.has(root)) {
    started.add(root);
    new Picker(root);
  }
}

document.querySelectorAll(".picker").forEach(start);
document.addEventListener("focusin", (event) => start(event.target));

export {};
