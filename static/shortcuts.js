// A key presses the visible control whose data-key it is. templates/desk/shortcuts.html lists them all.

const find = (selector) => document.querySelector(selector);
const visible = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const hasDraft = () => visible("textarea").some((box) => box.value.trim() !== "");
const dialog = find("#shortcuts");
const enabled = find("#use-shortcuts");

enabled.checked = localStorage.shortcuts !== "off";
enabled.addEventListener("change", () => (localStorage.shortcuts = enabled.checked ? "on" : "off"));
find("#show-shortcuts").hidden = false;
find("#show-shortcuts").addEventListener("click", () => dialog.showModal());
if (find("#rows")) sessionStorage.queue = location.href;

// Through the open menu, or else the queue's rows.
function move(step) {
  const items = visible(find(".menu[open]") ? ".menu[open] li > *" : ".row-link");
  const here = items.findIndex((item) => item.closest("li, tr").contains(document.activeElement));
  items[here < 0 ? 0 : here + step]?.focus();
}

function write(mode) {
  // Going back to a half-written note must not turn it into a reply.
  if (mode === "note" || !hasDraft()) find(`[name=mode][value=${mode}]`)?.click();
  find("#ticket-form textarea")?.focus();
}

function press(key) {
  const control = visible("[data-key]").find((each) => each.dataset.key === key);
  control?.focus();
  control?.click();
  return control !== undefined;
}

const moves = new Map([
  ["?", () => dialog.showModal()],
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["x", () => document.activeElement.closest("tr")?.querySelector("[name=ticket]")?.click()],
  ["r", () => write("reply")],
  ["n", () => write("note")],
  ["u", () => location.assign(sessionStorage.queue ?? find(".brand").href)],
]);
const arrows = new Map([["ArrowDown", 1], ["ArrowUp", -1]]);

// One stray key must not leave a page that holds unsent text.
const leavesPage = (key) => /^[1-9cu]$/.test(key);

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !event.key) return;
  if (arrows.has(event.key) && target.closest(".menu[open]:has(li)")) {
    event.preventDefault();
    return move(arrows.get(event.key));
  }
  if (!enabled.checked) return;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  // By Shift alone, so that Caps Lock resolves nothing.
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  if ((event.repeat && !"jk".includes(key)) || (leavesPage(key) && hasDraft())) return;
  if (moves.has(key)) {
    event.preventDefault();
    moves.get(key)();
  } else if (press(key)) {
    event.preventDefault();
  }
});
