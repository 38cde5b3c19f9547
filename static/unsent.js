// Saves what is typed into a form until the server has it. tickets/unsent/ takes over from there.

const KEPT_FOR = 14 * 24 * 3600 * 1000;
const MOST_BYTES = 2.5 * 2 ** 20;

// These are set for each page, by keepUnsent.
let store, mine, received, passedOn, tooLarge;

const keyOf = (form) => form?.querySelector("[name=form_key]");
const addressOf = (form) => new URL(form.getAttribute("action") ?? "", location).pathname;
const TYPED = "textarea, select, input:is([type=text], [type=email], :not([type]))";
const TICKED = "[type=radio], [name=awaits_customer]";
const KEPT = `${TYPED}, :is(${TICKED}):checked, [name=read]`;

function fieldsOf(form) {
  const controls = [...form.elements].filter((control) => control.name && control.matches(KEPT));
  return Object.fromEntries(controls.map((control) => [control.name, control.value]));
}

// As [name, entry], newest first.
function saved(prefix = mine) {
  const names = Object.keys(store).filter((name) => name.startsWith(prefix));
  return names.map((name) => [name, JSON.parse(store[name])]).sort(([, a], [, b]) => b.time - a.time);
}

// Another tab may save over an entry, so each tab also passes its own on to its next page, for a reload.
const onScreen = new Map();

// The forms that have been restored, each with what the server had put in it.
const asServed = new WeakMap();
const comparable = (fields) => JSON.stringify({ ...fields, read: "" });
const askBeforeLeaving = (event) => event.preventDefault();

function save(form, { isPosted = false } = {}) {
  const { value: signedKey, dataset: { id: key, page, hasContent } } = keyOf(form);
  const [fields, served] = [fieldsOf(form), asServed.get(form)];
  window.removeEventListener("beforeunload", askBeforeLeaving);
  onScreen.delete(page);
  if (comparable(fields) === comparable(served)) return delete store[mine + key];
  const unedited = hasContent ? [] : Object.keys(fields).filter((name) => fields[name] === served[name]);
  const entry = { key, signedKey, page, address: addressOf(form), fields, unedited, isPosted, time: Date.now() };
  try {
    store[mine + key] = JSON.stringify(entry);
    if (!isPosted) onScreen.set(page, entry);
  } catch {
    // The storage is full.
    if (!isPosted) window.addEventListener("beforeunload", askBeforeLeaving);
  }
}

function restore(input) {
  const { form, dataset } = input;
  if (asServed.has(form)) return;
  asServed.set(form, fieldsOf(form));
  const isOwn = ({ key }) => key === dataset.id;
  // Another form's text never replaces text that the server has kept, nor joins its files.
  const fits = (entry) => entry.page === dataset.page && (isOwn(entry) || !dataset.hasContent);
  const entries = saved().map(([, entry]) => entry).filter(fits);
  const own = passedOn.find(fits) ?? entries.find(isOwn);
  // Nor does it take the box off Note, or fill the box that has just added one.
  const staysOnNote = !own && form.elements.mode?.value === "note";
  const entry = own ?? (staysOnNote && received ? null : entries[0]);
  if (!entry) return;
  if (!entry.signedKey) delete store[mine + entry.key];
  else if (!isOwn(entry)) [dataset.id, input.value] = [entry.key, entry.signedKey];
  for (const control of form.elements) {
    // A chat may have written a newer draft, which shows wherever the old one was not edited.
    if (!dataset.hasContent && control.matches(TYPED) && entry.unedited.includes(control.name)) continue;
    fill(control, entry.fields[control.name]);
  }
  if (staysOnNote) form.elements.mode.value = "note";
  if (passedOn.includes(entry) || !entry.signedKey) save(form);
}

function fill(control, value) {
  if (control.matches(TICKED)) {
    control.checked = control.value === value;
  } else if (control.matches("select")) {
    // A chat's draft names its category, where the new-ticket form has an id.
    const option = [...control.options].find((each) => each.value === value || each.text === value);
    if (option) option.selected = true;
  } else if (value !== undefined && control.matches(KEPT)) {
    control.value = value;
  }
}

function restoreAll() {
  document.querySelectorAll("[name=form_key]").forEach(restore);
}

function forgetReceivedAndExpired() {
  for (const [name, { key, isPosted, time }] of saved("unsent:")) {
    if ((isPosted && key === received) || time < Date.now() - KEPT_FOR) delete store[name];
  }
}

// The server stops reading a form that is far too large, and could not give its text back.
function refuseIfTooLarge(form, event) {
  form.querySelector(".too-large")?.remove();
  if (new Blob(Object.values(fieldsOf(form))).size <= MOST_BYTES) return;
  event.preventDefault();
  const alert = { role: "alert", className: "too-large alert tone-danger", textContent: tooLarge };
  keyOf(form).after(Object.assign(document.createElement("p"), alert));
}

// Someone else may use this browser next, so the text moves to the server first.
async function handOverAndSignOut(form) {
  const csrfmiddlewaretoken = form.elements.csrfmiddlewaretoken.value;
  const handOver = async ([name, { address, fields, signedKey }]) => {
    const body = new URLSearchParams({ ...fields, form_key: signedKey, action: "keep", csrfmiddlewaretoken });
    const response = await fetch(address, { method: "POST", body, redirect: "manual" });
    if (response.type === "opaqueredirect") delete store[name];
  };
  await Promise.allSettled(saved().map(handOver));
  onScreen.clear();
  form.submit();
}

// `store` is localStorage, or an object in its place. `received` is the key of the form that was just posted.
export function keepUnsent(page) {
  ({ store, received, tooLarge, passedOn = [] } = page);
  mine = `unsent:${page.user}:`;
  forgetReceivedAndExpired();
  restoreAll();
}

// For a stranger who has become this user. The forms' signatures name the stranger, so they stay behind.
export function takeOverUnsent(entries, user) {
  for (const name of Object.keys(entries).filter((each) => !each.startsWith(`unsent:${user}:`))) {
    const entry = { ...JSON.parse(entries[name]), signedKey: null };
    entries[`unsent:${user}:${entry.key}`] = JSON.stringify(entry);
    delete entries[name];
  }
}

function storageOrNone(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

// The portal and the desk name their user in the script's tag. The widget calls keepUnsent itself.
const { user, signOut, ...texts } = document.querySelector("script[data-user]")?.dataset ?? {};
if (user) {
  const [tab, name] = [storageOrNone("sessionStorage"), `unsent:${user}:`];
  const fromLastPage = JSON.parse(tab[name] ?? "[]");
  delete tab[name];
  const key = document.cookie.match(/\bform_received=([\w-]+)/)?.[1];
  document.cookie = "form_received=; path=/; max-age=0";
  keepUnsent({ ...texts, user, store: storageOrNone("localStorage"), received: key, passedOn: fromLastPage });
  window.addEventListener("pagehide", () => {
    if (onScreen.size) tab[name] = JSON.stringify([...onScreen.values()]);
  });
}

document.addEventListener("htmx:afterSwap", restoreAll);
document.addEventListener("input", ({ target: { form } }) => {
  if (!keyOf(form)) return;
  form.elements.typed_at.value = document.querySelector("#poll")?.dataset.updatedAt ?? "";
  save(form);
});
// In the capturing phase, so that proofdesk.js can tell a press that was refused from one that is under way.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.submitter?.formMethod === "dialog") return;
  if (keyOf(form)) {
    refuseIfTooLarge(form, event);
    if (!event.defaultPrevented) save(form, { isPosted: true });
  } else if (addressOf(form) === signOut && saved().length) {
    event.preventDefault();
    handOverAndSignOut(form);
  }
}, true);
