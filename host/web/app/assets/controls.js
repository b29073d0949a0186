// The small controls of a form: tabs, lists, and times in the browser's zone.

/** Tabs. The open one is remembered, so that it is still open after a save, or after adding a child. */
class TabSet extends HTMLElement {
  get tabs() {
    return /** @type {HTMLElement[]} */ ([...this.querySelectorAll(":scope > [role=tablist] > [role=tab]")]);
  }

  get panels() {
    return /** @type {HTMLElement[]} */ ([...this.querySelectorAll(":scope > [role=tabpanel]")]);
  }

  connectedCallback() {
    this.tabs.forEach((tab, i, { length }) => {
      tab.addEventListener("click", () => this.#choose(i));
      tab.addEventListener("keydown", (event) => {
        const to = { ArrowRight: (i + 1) % length, ArrowLeft: (i + length - 1) % length, Home: 0, End: length - 1 }[event.key];
        if (to === undefined) return;
        event.preventDefault();
        this.#choose(to);
      });
    });
    this.addEventListener("reveal", ({ target }) => target instanceof Element && this.reveal(target));
    if (!this.querySelector(".faulty")) this.reveal(document.getElementById(sessionStorage.getItem(this.#key) ?? ""));
  }

  get #key() {
    return `${location.pathname}#${this.panels[0].id}`;
  }

  /** @param {Element | null} element to open the tab of */
  reveal(element) {
    const at = this.panels.findIndex((panel) => panel.contains(element));
    if (at >= 0) this.#open(at);
  }

  /** @param {number} at */
  #open(at) {
    this.tabs.forEach((tab, i) => {
      tab.ariaSelected = String(i === at);
      tab.tabIndex = i === at ? 0 : -1;
    });
    this.panels.forEach((panel, i) => (panel.hidden = i !== at));
  }

  /** @param {number} at */
  #choose(at) {
    this.#open(at);
    this.tabs[at].focus();
    sessionStorage.setItem(this.#key, this.panels[at].id);
  }
}

// The list of errors leads to fields, which may be on another tab.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("#problem a") : null;
  const field = document.getElementById(link?.getAttribute("href")?.slice(1) ?? "");
  if (!field) return;
  event.preventDefault();
  field.dispatchEvent(new Event("reveal", { bubbles: true }));
  field.querySelector(/** @type {"input"} */ ("[aria-invalid=true], [type=checkbox]"))?.focus();
});

/** A list, to which items are added from its template. */
class ItemList extends HTMLElement {
  #added = 0;

  connectedCallback() {
    this.addEventListener("click", ({ target }) => {
      if (!(target instanceof Element)) return;
      if (target.closest("[data-adds]")) this.#add();
      const item = target.closest("[data-removes]")?.closest("li");
      if (!item) return;
      item.remove();
      this.querySelector(/** @type {"button"} */ ("[data-adds]"))?.focus();
      this.dispatchEvent(new Event("change", { bubbles: true }));
    });
  }

  #add() {
    const blank = /** @type {HTMLTemplateElement} */ (this.querySelector(":scope > template"));
    const id = blank.content.querySelector("label")?.htmlFor ?? "";
    const list = /** @type {HTMLElement} */ (this.querySelector("ul"));
    const own = `${id}-${this.#added++}`;
    list.insertAdjacentHTML("beforeend", blank.innerHTML.replaceAll(`"${id}`, `"${own}`));
    document.getElementById(own)?.focus();
  }
}

/** An instant, which is sent in UTC but shown and typed in the browser's zone. */
class LocalTime extends HTMLElement {
  connectedCallback() {
    const shown = this.querySelector("input");
    if (!shown?.name) return;
    const sent = Object.assign(document.createElement("input"), { type: "hidden", name: shown.name, value: shown.value });
    sent.setAttribute("form", shown.getAttribute("form") ?? "");
    shown.removeAttribute("name");
    this.append(sent);
    this.querySelector("span")?.replaceChildren(Intl.DateTimeFormat().resolvedOptions().timeZone);
    if (shown.value) {
      const instant = new Date(`${shown.value}Z`);
      shown.value = spell(new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000));
    }
    shown.addEventListener("input", () => (sent.value = shown.value && spell(new Date(shown.value))));
  }
}

/** @param {Date} date to write in UTC, as an input of the type datetime-local does */
function spell(date) {
  return date.toISOString().slice(0, 19).replace(/:00$/, "");
}

customElements.define("tab-set", TabSet);
customElements.define("item-list", ItemList);
customElements.define("local-time", LocalTime);

export {};
