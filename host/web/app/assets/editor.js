// The rich text editor. It leaves editing to the browser, through execCommand,
// which alone keeps the browser's undo. The server sanitizes what is saved;
// what is pasted is cleaned here only so that it looks as it will afterwards.

/** Larger pictures are scaled down, since they are stored in the text. */
const LONGEST_SIDE = 1600;
const MOST_BYTES = 500_000;
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;
const KEPT = new Set("p div br hr h1 h2 h3 h4 h5 h6 blockquote pre code ul ol li b strong i em u s sub sup a img table thead tbody tr th td".split(" "));

class RichEditor extends HTMLElement {
  get area() {
    return /** @type {HTMLElement} */ (this.querySelector("[contenteditable]"));
  }

  get buttons() {
    return [...this.querySelectorAll("button")];
  }

  connectedCallback() {
    const chooser = /** @type {HTMLInputElement} */ (this.querySelector("input[type=file]"));
    const sent = /** @type {HTMLInputElement} */ (this.querySelector("input[type=hidden]"));
    this.area.addEventListener("input", () => {
      const isEmpty = !this.area.textContent?.trim() && !this.area.querySelector("img, hr, table");
      sent.value = isEmpty ? "" : this.area.innerHTML;
      sent.disabled = false;
    });
    this.area.addEventListener("focus", () => document.execCommand("defaultParagraphSeparator", false, "p"));
    this.area.addEventListener("paste", (event) => this.#receive(event, event.clipboardData));
    this.area.addEventListener("drop", (event) => event.dataTransfer?.files.length && this.#receive(event, event.dataTransfer));
    chooser.addEventListener("change", async () => {
      await this.#insertPictures([...(chooser.files ?? [])]);
      chooser.value = "";
    });
    this.buttons.forEach((button, i, all) => {
      button.addEventListener("mousedown", (event) => event.preventDefault());
      button.addEventListener("click", () => (button.dataset.action === "image" ? chooser.click() : this.#apply(button)));
      button.addEventListener("keydown", ({ key }) => {
        const next = all.at({ ArrowRight: (i + 1) % all.length, ArrowLeft: i - 1 }[key] ?? i);
        button.tabIndex = -1;
        if (next) next.tabIndex = 0;
        next?.focus();
      });
    });
  }

  /** @param {HTMLElement} button */
  #apply(button) {
    const { command, block } = button.dataset;
    this.area.focus();
    if (command) document.execCommand(command);
    else if (block) document.execCommand("formatBlock", false, button.ariaPressed === "true" ? "p" : block);
    else this.#link();
    this.showState();
  }

  #link() {
    const address = prompt(this.dataset.link, getSelection()?.anchorNode?.parentElement?.closest("a")?.href ?? "")?.trim();
    if (address === "") document.execCommand("unlink");
    else if (address) document.execCommand("createLink", false, /^(https?:|mailto:|tel:|\/)/i.test(address) ? address : `https://${address}`);
  }

  showState() {
    for (const button of this.buttons) {
      const { command, block } = button.dataset;
      if (command || block) button.ariaPressed = String(command ? document.queryCommandState(command) : document.queryCommandValue("formatBlock") === block);
    }
  }

  /**
   * @param {Event} event
   * @param {DataTransfer | null} data
   */
  #receive(event, data) {
    const html = data?.getData("text/html");
    // A word processor puts a picture of the copied text beside the text itself.
    if (data?.files.length && !(html && data.getData("text/plain"))) void this.#insertPictures([...data.files]);
    else if (html) document.execCommand("insertHTML", false, clean(html));
    else return;
    event.preventDefault();
  }

  /** @param {File[]} files */
  async #insertPictures(files) {
    for (const file of files) {
      const picture = new Image();
      picture.alt = file.name.replace(/\.\w+$/, "");
      try {
        picture.src = await dataURL(file);
      } catch {
        continue; // it is no picture
      }
      this.area.focus();
      document.execCommand("insertHTML", false, picture.outerHTML);
    }
  }
}

/** @param {File} file */
async function dataURL(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  /** @type {Blob} */
  let picture = file;
  if (scale < 1 || file.size > MOST_BYTES || !PICTURE.test(file.type)) {
    const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    picture = await canvas.convertToBlob({ type: file.type === "image/jpeg" ? file.type : "image/webp", quality: 0.85 });
  }
  const reader = new FileReader();
  reader.readAsDataURL(picture);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result);
}

/** @param {string} html from another program */
function clean(html) {
  // Even in a document that is never shown, styles are reported as breaches of the page's policy.
  const unstyled = html.replace(/<style[^]*?<\/style>/gi, "").replace(/<[^<>]*>/g, (tag) => tag.replace(/\sstyle\s*=/gi, " data-style="));
  const { body } = new DOMParser().parseFromString(unstyled, "text/html");
  for (const element of body.querySelectorAll("*")) {
    const name = element.localName;
    if (name === "script" || (name === "img" && !element.getAttribute("src")?.startsWith("data:image/"))) element.remove();
    else if (!KEPT.has(name)) element.replaceWith(...element.childNodes);
    for (const attribute of element.getAttributeNames()) {
      if (!["href", "src", "alt", "colspan", "rowspan"].includes(attribute)) element.removeAttribute(attribute);
    }
  }
  return body.innerHTML;
}

customElements.define("rich-editor", RichEditor);

document.addEventListener("selectionchange", () => {
  const editor = document.activeElement?.closest("rich-editor");
  if (editor instanceof RichEditor) editor.showState();
});

export {};
