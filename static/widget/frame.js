// Shows the portal's own pages in the widget. Each is fetched with the visit's token and swapped in, so no
// cookie is needed and the host's history gains no entry. loader.js, in the host's page, holds the visit.

import "../attachments.js";
import { keepUnsent, takeOverUnsent } from "../unsent.js";
import { loadPictures, offerDownload, showPicture } from "./files.js";
import { adapt, isOurs } from "./markup.js";

const HEADER = "Widget-Visit";
const { origins, home } = JSON.parse(document.getElementById("widget-settings").textContent);
const stage = document.getElementById("stage");
const announcer = document.getElementById("announcer");

let loader; // the port to loader.js
let token, visitor, unsent, question;
let [isOpen, takesFocus] = [false, false];
let trail = [home]; // the pages that Back leads through, ending with this one
let navigation = null; // the AbortController of the page that is on its way
let renewal = null; // what settles when the loader has answered a request for a new token

const hasKeys = () => matchMedia("(pointer: fine)").matches;
const tell = (type, fields) => loader.postMessage({ type, ...fields });
const tellPlace = () => tell("place", { path: trail.at(-1), unsent });

// Requests

function renew() {
  if (!renewal) {
    renewal = Promise.withResolvers();
    tell("renew");
  }
  return renewal.promise;
}

async function request(address, options = {}) {
  const send = () => fetch(address, { ...options, credentials: "omit", headers: { [HEADER]: token } });
  const response = await send();
  if (response.status !== 401) return response;
  await renew();
  return send();
}

// Trouble leaves the page as it is, with whatever is typed into it.
let retry = null;
function showTrouble(trouble, again) {
  retry = again;
  for (const notice of stage.querySelectorAll("[data-trouble]")) notice.hidden = notice.dataset.trouble !== trouble;
}

async function go(address, { post, again = () => go(address), isQuiet = false } = {}) {
  // A post is never given up, since only its answer says whether it arrived.
  if (navigation?.isPost) return;
  navigation?.abort();
  const own = (navigation = Object.assign(new AbortController(), { isPost: Boolean(post) }));
  stage.ariaBusy = "true";
  try {
    const response = await request(address, { signal: own.signal, ...(post && { method: "POST", body: post.body }) });
    const next = await receive(response, { post, address, isQuiet });
    navigation = null;
    if (next) return await go(next);
  } catch (error) {
    if (own.signal.aborted) return;
    navigation = null;
    showTrouble(error.trouble ?? "offline", again);
  }
  stage.ariaBusy = null;
}

// Returns the address of another page to load instead, if there is one.
async function receive(response, { post, address, isQuiet }) {
  const header = (name) => response.headers.get(name) ?? "";
  if (header(HEADER)) {
    [token, visitor] = [header(HEADER), null]; // A mailed code has made the stranger a customer.
    tell("proved", { token });
  }
  if (header("Widget-Location")) return header("Widget-Location");
  // The page that was left open may be gone, or may not be this visitor's.
  if (response.status === 404 && isQuiet && address !== home) return home;
  if (response.ok && header("Content-Disposition").startsWith("attachment")) return offerDownload(response);
  if (response.ok && header("Content-Type").startsWith("image/")) return showPicture(response);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status >= 500 || !page.querySelector(".widget-bar")) {
    throw Object.assign(new Error(`The desk answered ${response.status}.`), { trouble: "failed" });
  }
  await addStylesheets(page);
  show(page, new URL(response.url), { post, isQuiet, anchor: new URL(address, location).hash });
}

// Pages

function addStylesheets(page) {
  const present = new Set([...document.styleSheets].map(({ href }) => href));
  const missing = [...page.querySelectorAll("link[rel=stylesheet]")].filter(({ href }) => !present.has(href));
  const ours = document.getElementById("widget-style");
  return Promise.all(missing.map((link) => new Promise((resolve) => {
    link.onload = link.onerror = resolve;
    ours.before(link);
  })));
}

function show(page, url, { post, isQuiet, anchor }) {
  const path = url.pathname + url.search;
  const isSamePage = path === trail.at(-1);
  // Back skips a form that has been sent.
  if (post && trail.length > 1) trail.pop();
  trail = trail.includes(path) ? trail.slice(0, trail.indexOf(path) + 1) : [...trail, path];

  const hadFocus = document.hasFocus();
  poll?.abort(); // Its answer would be swapped into the wrong page.
  const { user, tooLarge } = page.querySelector(".widget-bar").dataset;
  [document.title, document.documentElement.lang] = [page.title, page.documentElement.lang];
  document.body.className = page.body.className;
  adapt(page.body, url);
  stage.replaceChildren(...page.body.childNodes);
  stage.classList.toggle("is-new", !isSamePage);
  retry = null;
  htmx.process(stage);

  takeOverUnsent(unsent, user);
  keepUnsent({ user, tooLarge, store: unsent, received: post?.key });
  restoreQuestion();
  document.dispatchEvent(new Event("proofdesk:page"));
  loadPictures(stage, request);
  const said = news();
  announce([...(isSamePage ? said : []), ...stage.querySelectorAll(".banner, main [role=alert]")]);
  tellPlace();
  if (!isQuiet || takesFocus || hadFocus) moveFocus({ toTheBox: isQuiet || (post && isSamePage) });
  if (anchor) jumpTo(anchor);
}

// What was typed when a visit ended has no page to return to, so it becomes the next question.
function restoreQuestion() {
  const box = stage.querySelector("textarea");
  if (!question || !box) return;
  [box.value, question] = [question, null];
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// A touch screen's keyboard would cover the page, so there the heading takes the focus.
function moveFocus({ toTheBox }) {
  if (!isOpen) return;
  const find = (selector) => [...stage.querySelectorAll(selector)].find((each) => each.checkVisibility());
  const box = toTheBox && hasKeys() && find(".composer textarea");
  const target = find("[aria-invalid=true]") || find("[data-focus]") || box || find("h1") || find("main");
  if (!target) return;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus();
  takesFocus = false;
}

// Pictures arrive after their page, and would push what it has to say out of view.
stage.addEventListener("load", () => stage.querySelector("[data-focus]:focus")?.scrollIntoView({ block: "center" }), true);

function jumpTo(anchor) {
  const target = document.getElementById(decodeURIComponent(anchor.slice(1)));
  if (target?.tabIndex < 0) target.tabIndex = -1;
  target?.focus({ preventScroll: true });
  target?.scrollIntoView();
}

// Announcements

let known = new Set();
// Returns what has been said to the customer since the last call.
function news() {
  const said = [...stage.querySelectorAll(".message:not(.from-customer) .bubble > .prose, .decision, .proof")];
  const keyOf = (part, index) => part.closest("[id^=message-]")?.id ?? `${index} ${part.textContent.length}`;
  const unknown = said.filter((part, index) => !known.has(keyOf(part, index)) && !part.closest("[aria-live]"));
  known = new Set(said.map(keyOf));
  return unknown;
}

function announce(parts) {
  announcer.textContent = parts.map((part) => part.innerText).join("\n");
}

// Live updates, which htmx fetches

let poll = null;
const reload = () => go(trail.at(-1), { isQuiet: true });
const onPoll = (name, listener) => document.addEventListener(`htmx:${name}`, listener);

onPoll("configRequest", ({ detail }) => (detail.headers[HEADER] = token));
onPoll("beforeRequest", (event) => {
  const hasEnded = stage.querySelector("[data-trouble=ended]:not([hidden]), [data-trouble=expired]:not([hidden])");
  if (!isOpen || renewal || navigation || hasEnded) event.preventDefault();
  else poll = event.detail.xhr;
});
onPoll("beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  const { body } = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  adapt(body, new URL(trail.at(-1), location));
  detail.serverResponse = body.innerHTML;
});
onPoll("afterSwap", () => {
  loadPictures(stage, request);
  const said = news();
  if (said.length) announce(said);
});

// The next poll is the retry, and ends the notice. One about a post that failed has to stay.
const pollNow = () => htmx.ajax("GET", stage.querySelector("#poll").getAttribute("hx-get"), "#poll");
onPoll("afterRequest", ({ detail: { xhr, successful } }) => {
  if (successful && retry === pollNow) showTrouble(null, null);
  if (xhr.status === 401) renew().catch(({ trouble }) => showTrouble(trouble, pollNow));
  else if (xhr.status === 404) reload();
  else if (xhr.status >= 500 && !retry) showTrouble("failed", pollNow);
});
for (const name of ["sendError", "timeout"]) onPoll(name, () => retry || showTrouble("offline", pollNow));

// What the customer does

const controls = {
  back: () => go(trail.at(-2) ?? home),
  close: () => tell("close"),
  signOut: () => tell("signOut"),
  restart: () => tell("restart", { question: stage.querySelector("textarea")?.value }),
  retry() {
    const again = retry;
    showTrouble(null, null);
    moveFocus({ toTheBox: true });
    again();
  },
};

// The first half of a double click may put another button under the pointer, such as "Close ticket".
let pressed = null;
window.addEventListener("click", (event) => {
  const target = event.target.closest("button, a[href]");
  if (event.detail < 2) pressed = target;
  if (!target || target === pressed || target.dataset.widget === "back") return;
  event.preventDefault();
  event.stopPropagation();
}, true);

document.addEventListener("click", (event) => {
  const [control, link] = ["[data-widget]", "a[href]"].map((selector) => event.target.closest(selector));
  if (control) return controls[control.dataset.widget]();
  if (!link || !isOurs(link.href)) return;
  event.preventDefault();
  if (link.getAttribute("href").startsWith("#")) jumpTo(link.hash);
  else go(link.href);
});

// On the window, so that the pages' own scripts have had their say.
window.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const method = submitter?.getAttribute("formmethod") ?? form.getAttribute("method") ?? "get";
  if (event.defaultPrevented || method === "dialog") return;
  event.preventDefault();
  const address = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action"));
  const fields = new FormData(form, submitter);
  const again = () => form.requestSubmit(submitter?.isConnected ? submitter : document.getElementById(submitter?.id));
  delete form.dataset.sending; // `go` sends one post at a time.
  if (method.toLowerCase() === "get") return go(Object.assign(address, { search: new URLSearchParams(fields) }));
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  go(address, { post: { body, key: form.elements.form_key?.dataset.id }, again });
});

window.addEventListener("input", () => unsent && tellPlace());

window.addEventListener("keydown", (event) => {
  const { key, target } = event;
  // Safari ends a composition before it reports the key that did so, but gives that key the code 229.
  if (event.isComposing || event.keyCode === 229) return;
  if (key === "Escape" && !document.querySelector("dialog[open]")) tell("close");
  // Enter sends, as in any chat. A touch screen's keyboard has no other way to start a line.
  const isPlain = !(event.shiftKey || event.altKey || event.ctrlKey || event.metaKey);
  if (key === "Enter" && isPlain && hasKeys() && target.matches(".composer textarea")) {
    event.preventDefault();
    if (target.value.trim()) target.form.querySelector(".send").click();
  }
});

// What the loader says

const heard = {
  visit(message) {
    const [isFirst, isAnother] = [!token, visitor && visitor !== message.visitor];
    ({ token, visitor } = message);
    if (isFirst) {
      [unsent, question] = [message.unsent ?? {}, message.question];
      go(message.path ?? home, { isQuiet: true });
    } else if (isAnother) {
      // The stranger has signed in. A form that was made for the stranger must not be sent for the customer.
      navigation?.abort();
      navigation = renewal = null;
      reload();
    } else if (renewal) {
      renewal.resolve();
      renewal = null;
    } else if (stage.querySelector("[data-trouble=expired]:not([hidden])")) {
      showTrouble(null, null);
    }
  },
  trouble({ trouble }) {
    renewal?.reject(Object.assign(new Error("The visit could not be renewed."), { trouble }));
    renewal = null;
  },
  open(message) {
    [isOpen, takesFocus] = [true, message.takesFocus];
    if (navigation) return;
    if (takesFocus) moveFocus({ toTheBox: true });
    if (trail.at(-1) === home) reload(); // The list of tickets has no live updates.
  },
  closed: () => (isOpen = false),
};

window.addEventListener("message", ({ source, origin, data, ports }) => {
  if (loader || source !== parent || !origins.includes(origin) || data !== "proofdesk") return;
  loader = ports[0];
  loader.onmessage = ({ data: message }) => heard[message.type](message);
  tell("ready");
});
