// An entity's page. It sends its form itself, so that whatever goes wrong, all
// that was typed and every file that was chosen is still there.

class EntityPage extends HTMLElement {
  #sending = false;
  #changed = false;

  get form() {
    return /** @type {HTMLFormElement} */ (this.querySelector("#entity"));
  }

  /** Whether leaving would lose something. */
  get unsaved() {
    return this.#changed && !this.#sending;
  }

  connectedCallback() {
    this.#changed = this.hasAttribute("data-refused");
    for (const kind of ["input", "change"]) {
      this.addEventListener(kind, ({ target }) => {
        if (target instanceof Element && target.closest(".field[id$='-box']")) this.#changed = true;
      });
    }
    this.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("[data-discards]")) this.#changed = false;
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#sending && this.#isReadable()) void this.#send(event.submitter);
    });
  }

  /** A date that is only half typed would be sent as none. */
  #isReadable() {
    const half = [...this.querySelectorAll("input")].find((input) => input.validity.badInput);
    half?.dispatchEvent(new Event("reveal", { bubbles: true }));
    half?.reportValidity();
    return !half;
  }

  /** @param {HTMLElement | null} submitter */
  async #send(submitter) {
    this.#sending = true;
    this.ariaBusy = "true";
    let problem = this.dataset.failed ?? "";
    try {
      const body = new FormData(this.form, submitter);
      const response = await fetch(this.form.getAttribute("action") ?? "", { method: "POST", body, headers: { Accept: "application/json, text/html" } });
      if (response.headers.get("Content-Type")?.startsWith("text/html") && this.#replace(await response.text())) return;
      /** @type {{location?: string, error?: {message: string}}} */
      const answer = await response.json();
      if (answer.location) return location.assign(answer.location);
      problem = answer.error?.message ?? problem;
    } catch {
      // The problem says that the server was not reached.
    }
    this.#sending = false;
    this.ariaBusy = null;
    const notice = /** @type {HTMLElement} */ (this.querySelector("#problem"));
    notice.querySelector("p")?.replaceChildren(problem);
    notice.hidden = false;
    notice.focus();
  }

  /**
   * Shows the form as the server has refused it.
   * @param {string} html
   */
  #replace(html) {
    const parsed = new DOMParser().parseFromString(html, "text/html").querySelector("entity-page");
    if (!parsed) return false;
    const files = new Map([...this.querySelectorAll("input")].filter((input) => input.id && input.files?.length).map((input) => [input.id, input.files]));
    const next = document.importNode(parsed, true);
    document.querySelector("main > .notice.ok")?.remove();
    this.replaceWith(next);
    for (const input of next.querySelectorAll("input")) input.files = files.get(input.id) ?? input.files;
    const fault = next.querySelector("[aria-invalid=true]") ?? next.querySelector("#problem");
    fault?.dispatchEvent(new Event("reveal", { bubbles: true }));
    if (fault instanceof HTMLElement) fault.focus();
    return true;
  }
}

customElements.define("entity-page", EntityPage);

addEventListener("beforeunload", (event) => {
  const page = document.querySelector("entity-page");
  if (page instanceof EntityPage && page.unsaved) event.preventDefault();
});

// A page that comes back from the browser's memory holds values of the past.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("entity-page[aria-busy]")) location.reload();
});

document.addEventListener("keydown", (event) => {
  const save = document.getElementById("save");
  if (save && event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save.focus();
    save.click();
  }
});

export {};
