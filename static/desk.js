// Conveniences for the team: the desk works without this file.

const find = (selector) => document.querySelector(selector);
const onUpdate = (listener) => document.addEventListener("htmx:afterSwap", listener);

// "Select all" posts every row by itself, so it must be ticked only while they all are.
function countTicks() {
  const boxes = [...document.querySelectorAll("tbody [name=ticket]")];
  const ticked = boxes.filter((box) => box.checked).length;
  find("#ticked").value = `${ticked} selected`;
  const all = find("#select-all");
  if (!all) return;
  all.checked = ticked > 0 && ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
}
if (find("#ticked")) {
  document.addEventListener("change", ({ target }) => {
    if (target.id === "select-all") {
      for (const box of document.querySelectorAll("tbody [name=ticket]")) box.checked = target.checked;
    }
    countTicks();
  });
  onUpdate(countTicks);
  window.addEventListener("pageshow", countTicks);
}

// A menu that has a box opens ready for typing.
const focusBox = (menu) => menu.querySelector("input")?.focus();
document.addEventListener("toggle", ({ target }) => target.matches(".menu[open]") && focusBox(target), true);

function watchDraft(box) {
  const { read } = box.form.elements;
  const warning = find("#thread-changed");
  const hasFiles = () => box.form.elements.files.value !== "" || "kept_file" in box.form.elements;
  const isWriting = () => box.value.trim() !== "" || hasFiles();
  function compare({ hasRead = !isWriting() } = {}) {
    const { seen } = box.form.elements; // each update replaces it
    if (hasRead) read.value = seen.value;
    warning.hidden = Number(seen.dataset.written) <= Number(read.value);
  }
  // Whoever has been offered a draft is reading that, and may miss what arrives above it.
  const offeredDraft = () => find("[data-sends-draft]")?.value;
  let draft = offeredDraft();
  compare();
  onUpdate(() => {
    const isWeighingDraft = draft && draft === offeredDraft();
    draft = offeredDraft();
    compare({ hasRead: !isWriting() && !isWeighingDraft });
  });
  box.addEventListener("input", () => compare());
  warning.querySelector("button").addEventListener("click", () => {
    compare({ hasRead: true });
    box.focus();
  });
  find("#viewers").addEventListener("htmx:configRequest", ({ detail }) => {
    detail.parameters.writing = isWriting();
  });
}

function offerSavedReplies(box, menu) {
  const choices = () => [...menu.querySelectorAll("[data-text]")];
  menu.addEventListener("htmx:afterSwap", () => {
    menu.querySelector(".search")?.removeAttribute("hidden");
    focusBox(menu);
  });
  function narrow() {
    const words = find("#saved-filter").value.toLowerCase().split(/\s+/);
    for (const choice of choices()) {
      const text = `${choice.textContent} ${choice.dataset.text}`.toLowerCase();
      choice.parentElement.hidden = !words.every((word) => text.includes(word));
    }
    find("#no-saved-reply").hidden = choices().some((choice) => choice.offsetParent);
  }
  menu.addEventListener("input", narrow);
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.id !== "saved-filter" || event.isComposing) return;
    event.preventDefault();
    choices().find((choice) => choice.offsetParent)?.click();
  });
  menu.addEventListener("click", (event) => {
    const choice = event.target.closest("[data-text]");
    if (!choice) return;
    event.preventDefault();
    find("#saved-filter").value = "";
    narrow();
    menu.open = false;
    box.focus();
    document.execCommand("insertText", false, choice.dataset.text); // unlike setRangeText, it can be undone
  });
}

const box = find("#ticket-form textarea");
if (box) {
  // After Back, the browser could put a note's text back without its mode. unsent.js restores both.
  box.form.autocomplete = "off";
  box.selectionStart = box.value.length;
  watchDraft(box);
  offerSavedReplies(box, find("#saved-menu"));
}
