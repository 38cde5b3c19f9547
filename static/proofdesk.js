// Conveniences only: every page works without this file.

// A live update waits while nobody is looking, and while it would close a menu under the pointer
// or move another action's Approve button there.
// What is marked data-aside is drawn outside the thread and the lists, so it disturbs neither.
const isAside = (element) => element.closest("[data-aside]") !== null;
const isBusy = () => document.querySelector(".menu[open], #approvals button:hover") !== null;
for (const name of ["htmx:beforeRequest", "htmx:beforeSwap"]) {
  document.addEventListener(name, (event) => {
    if (document.hidden || (isBusy() && !isAside(event.target))) event.preventDefault();
  });
}

// The widget swaps whole pages into one document, and then sends this event.
function onEachPage(prepare) {
  prepare();
  document.addEventListener("proofdesk:page", prepare);
}

// The thread opens at its end, but a long answer is read from its first line.
let scroller;
// The AI may answer in several messages, one for each problem.
function areOneAnswer(...parts) {
  if (!parts.every((part) => part.matches(".from-ai"))) return false;
  const [first, second] = parts.map((part) => Date.parse(part.querySelector("time").dateTime));
  return second - first < 60_000;
}
function showStartOfNewest() {
  const parts = [...scroller.querySelectorAll(".message, .decision, .proof")];
  let newest = parts.pop();
  if (!newest) return;
  while (parts.length && areOneAnswer(parts.at(-1), newest)) newest = parts.pop();
  const above = scroller.getBoundingClientRect().top - newest.getBoundingClientRect().top;
  if (above > 0) scroller.scrollTop -= above + 12;
}
onEachPage(() => {
  scroller = document.querySelector(".scroller");
  if (scroller) showStartOfNewest();
});
// Whoever has scrolled back to read keeps their place. scrollTop counts from the end here.
let place;
document.addEventListener("htmx:beforeSwap", ({ target }) => {
  if (!scroller) return;
  const isReading = scroller.scrollTop < -40 || scroller.contains(target) || isAside(target);
  place = isReading ? scroller.scrollHeight + scroller.scrollTop : null;
});
document.addEventListener("htmx:afterSwap", () => {
  if (!scroller) return;
  if (place === null) showStartOfNewest();
  else scroller.scrollTop = place - scroller.scrollHeight;
});

const localTime = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
function showLocalTimes() {
  // The page's language, as the reader's region writes it.
  const { lang } = document.documentElement;
  const locale = navigator.languages.find((tag) => tag.startsWith(`${lang}-`)) ?? lang;
  for (const time of document.querySelectorAll("time[data-local]")) {
    const second = time.dataset.local === "seconds" ? "2-digit" : undefined;
    time.textContent = new Date(time.dateTime).toLocaleString(locale, { ...localTime, second });
    time.removeAttribute("data-local");
  }
}
onEachPage(showLocalTimes);
document.addEventListener("htmx:afterSwap", showLocalTimes);

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}
document.addEventListener("click", (event) => closeMenus(event.target.closest(".menu")));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    target.closest(".menu")?.querySelector("summary").focus();
    closeMenus();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    [...target.form.querySelectorAll(".send")].find((button) => button.offsetParent)?.click();
  } else if (key === "Enter" && target.dataset.enter && !event.isComposing) {
    event.preventDefault();
    document.getElementById(target.dataset.enter).click();
  }
});

// A double click sends once.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || event.submitter?.formMethod === "dialog") return;
  if (form.dataset.sending) return event.preventDefault();
  form.dataset.sending = "true";
  setTimeout(() => delete form.dataset.sending, 3000);
});

// Offer only the chosen product's categories.
function narrowCategories() {
  const product = document.querySelector("select[name=product]");
  const category = document.querySelector("select[name=category]");
  if (!product || !category) return;
  const groups = [...category.querySelectorAll("optgroup")];
  for (const group of groups) group.hidden = group.disabled = group.label !== product.selectedOptions[0].text;
  if (category.selectedOptions[0].parentElement.disabled) category.value = "";
  category.closest(".field").hidden = groups.every((group) => group.hidden);
}
onEachPage(narrowCategories);
document.addEventListener("htmx:afterSwap", narrowCategories);

document.addEventListener("change", ({ target }) => {
  if (target.name === "product") narrowCategories();
});
