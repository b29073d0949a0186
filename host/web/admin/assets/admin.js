// A plugin's file is sent twice: for review, and with the approval. Loading the
// review into the page keeps the file chosen, so that nobody has to pick it again.
const form = document.getElementById("install");

/** @param {HTMLFormElement} form */
async function review(form) {
  const answer = await fetch(form.action, { method: "POST", body: new FormData(form), redirect: "manual" });
  // An upgrade that asks for nothing new is installed at once.
  if (answer.type === "opaqueredirect") return location.assign(form.dataset.done ?? "");
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const said = page.querySelector("#review > *") ?? page.querySelector(".flash, .empty");
  const place = document.getElementById("review");
  place?.replaceChildren(...(said ? [said] : []));
  place?.focus();
}

if (form instanceof HTMLFormElement) {
  form.addEventListener("submit", async (event) => {
    if (event.submitter?.getAttribute("name") === "approve") return;
    event.preventDefault();
    form.ariaBusy = "true";
    try {
      await review(form);
    } catch {
      form.submit();
    } finally {
      form.ariaBusy = "false";
    }
  });
  // What was reviewed is no longer what would be sent.
  form.addEventListener("change", () => document.getElementById("review")?.replaceChildren());
}

// The grant form lists the properties of the type that is chosen.
const type = document.querySelector("select[data-lists]");
if (type instanceof HTMLSelectElement) {
  const list = document.getElementById(type.dataset.lists ?? "");
  const show = () => list?.replaceChildren(type.selectedOptions[0]?.dataset.properties ?? "");
  type.addEventListener("change", show);
  show();
}
