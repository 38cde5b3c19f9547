// Proofdesk's help button, served as /widget.js. It runs in the host app's page, and holds the visit.
// The conversation is in a frame on the desk's own origin. docs/widget.md describes both.
(() => {
  "use strict";
  const waiting = window.Proofdesk;
  if (waiting?.open) return; // The page includes this script twice.

  const script = document.currentScript;
  const desk = new URL(script.src).origin;
  const phone = matchMedia("(max-width: 480px), (max-height: 480px)");
  const language = () => script.dataset.language || document.documentElement.lang || navigator.language;
  const complain = (error) => console.error(`Proofdesk: ${error.message}`);

  let product; // the answer of /widget/launcher.json
  let identity = null; // a JWT, or a function that gives one
  let jwt = null; // the latest from that function, until it is about to expire
  let address = null; // whom the latest JWT named
  let trusted = null; // the `identity` that gave it
  let visit = null; // the answer of /widget/<slug>/visit/
  let era = 0; // It counts changes of person, so that a late answer for an earlier one is dropped.
  let isOpen = false;

  // Storage

  // The browser may refuse storage. The value then lasts as long as the page.
  function stored(storage, name) {
    let fallback = null;
    const key = () => `proofdesk:${desk}:${product.slug}:${name}`;
    return {
      get() {
        try {
          return fallback ?? JSON.parse(window[storage].getItem(key()));
        } catch {
          return null;
        }
      },
      set(value) {
        fallback = value;
        try {
          if (value) window[storage].setItem(key(), JSON.stringify(value));
          else window[storage].removeItem(key());
          fallback = null;
        } catch {}
      },
    };
  }
  // The visit of a stranger, or one that a mailed code proved. A signed identity's is never stored.
  const kept = stored("localStorage", "visit");
  // A code may be typed under an identity that the desk ignores, as it does when it has no secret.
  const keep = (token, isStranger) => kept.set({ token, isStranger, provedUnder: isStranger ? null : address });
  // Where this tab's visitor is, and their unsent text. It is shown only to the same visitor.
  const place = stored("sessionStorage", "place");
  const remember = (changes) => place.set({ ...place.get(), ...changes });

  // The visit

  async function ask(path, options) {
    const response = await fetch(`${desk}/widget/${path}`, { credentials: "omit", ...options });
    const answer = await response.json().catch(() => ({}));
    if (response.ok) return answer;
    const { status } = response;
    throw Object.assign(new Error(answer.detail ?? `The desk answered ${status}.`), { status });
  }
  const post = (route, fields) => ask(`${product.slug}/${route}/`, { method: "POST", body: JSON.stringify(fields), keepalive: true });

  function claimsOf(token) {
    try {
      return JSON.parse(atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))) ?? {};
    } catch {
      return {};
    }
  }

  // Gives the current JWT, or null while nobody is signed in. Another person's ends the earlier one's visit.
  async function signed() {
    const source = identity;
    const isFresh = claimsOf(jwt).exp * 1000 > Date.now() + 30_000;
    let token = source;
    try {
      if (typeof source === "function") token = (isFresh ? jwt : await source()) || null;
    } catch (error) {
      // Nobody can say whether the conversation on screen is this user's.
      if (source !== trusted) suspend();
      throw error;
    }
    if (source !== identity) return signed();
    const named = token && (claimsOf(token).email ?? "");
    if (named !== address && visit && !visit.is_stranger) forget();
    [jwt, address, trusted] = [token, named, source];
    // The host's user must not be shown the tickets of whoever typed a mailed code in this browser.
    const { isStranger = true, provedUnder } = kept.get() ?? {};
    if (token && !isStranger && provedUnder !== address) endKeptVisit();
    return token;
  }

  // `isRenewal` is for a visit that ended on screen, where a new stranger must not silently take its place.
  async function startVisit({ isRenewal = false } = {}) {
    const token = await signed();
    const began = era;
    const start = (identity) => post("visit", { identity, visit: kept.get()?.token, language: language() });
    const next = await start(token).catch((error) => {
      if (!token || error.status !== 401) throw error;
      complain(error);
      jwt = null;
      if (visit && !visit.keep) throw Object.assign(error, { trouble: "expired" });
      return start(null);
    });
    if (began !== era) return;
    if (next.warning) complain({ message: next.warning });
    if (isRenewal && visit && next.is_stranger && next.visitor !== visit.visitor) {
      keep(next.visit, true);
      throw Object.assign(new Error("The visit has ended."), { trouble: "ended" });
    }
    // A stranger who proves an address keeps their place. Anyone else's is of no concern to the next person.
    const earlier = place.get();
    const goesOn = earlier?.visitor === next.visitor || (earlier?.isStranger && !next.is_stranger);
    if (earlier?.visitor && !goesOn) forget();
    visit = next;
    if (next.keep) keep(next.visit, next.is_stranger);
    else kept.set(null);
    remember({ visitor: next.visitor, isStranger: next.is_stranger, isSigned: !next.keep, isOpen });
  }

  // One at a time, so that two callers never make two strangers.
  let connecting = Promise.resolve();
  function connect({ afresh = false, isRenewal = false } = {}) {
    connecting = connecting.then(async () => {
      try {
        if (afresh || !visit) await startVisit({ isRenewal });
        if (!visit) return;
        if (port) port.postMessage({ type: "visit", token: visit.visit, visitor: visit.visitor });
        else if (isOpen && !frame) loadFrame();
      } catch (error) {
        if (!error.trouble) complain(error);
        if (port) port.postMessage({ type: "trouble", trouble: error.trouble ?? "offline" });
        else showFailure(error.status === 429 ? "busy" : "failed");
      }
    });
  }

  function suspend() {
    era++;
    visit = null;
    removeFrame();
    showUnread(0);
  }

  // Takes everything of the earlier person off the screen, and out of this tab.
  function forget() {
    suspend();
    place.set(null);
  }

  function endKeptVisit() {
    const token = kept.get()?.token;
    kept.set(null);
    if (token) post("sign-out", { visit: token }).catch(complain);
  }

  // The launcher and the panel

  const STYLE = `
    :host { all: initial !important; direction: ltr !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    button { border: 0; font: inherit; cursor: pointer; -webkit-tap-highlight-color: transparent; }
    :focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 4px #191c21; }
    svg { width: 26px; height: 26px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
    .launcher, dialog { position: fixed; z-index: 2147483000; right: 20px; font: 15px/1.5 system-ui, sans-serif; }
    .launcher { bottom: max(20px, env(safe-area-inset-bottom)); display: grid; place-items: center; width: 56px; height: 56px; padding: 0;
      border: 1px solid transparent; border-radius: 50%; background: var(--brand); color: var(--on-brand); }
    .launcher:not(:focus-visible) { box-shadow: 0 2px 6px #0003, 0 8px 24px #0003; }
    .launcher svg { grid-area: 1 / 1; }
    [aria-expanded="true"] svg:first-child, [aria-expanded="false"] svg + svg { opacity: 0; rotate: -45deg; scale: 0.5; }
    .badge { position: absolute; top: -4px; right: -4px; min-width: 22px; padding: 0 5px; border: 2px solid #fff; border-radius: 11px;
      background: #c62828; color: #fff; font-size: 12px; font-weight: 700; line-height: 18px; }
    dialog { top: auto; bottom: 88px; left: auto; width: 400px; height: 672px; max-width: none; max-height: calc(100dvh - 108px); margin: 0; padding: 0;
      overflow: hidden; border: 0; border-radius: 18px; outline: 0; color-scheme: light dark; background: light-dark(#fff, #17191d);
      color: light-dark(#191c21, #e8eaed); box-shadow: 0 0 0 1px #8883, 0 12px 48px #00000040; transform-origin: bottom right; }
    :host(:dir(rtl)) :is(.launcher, dialog:not(:modal)) { right: auto; left: 20px; transform-origin: bottom left; }
    dialog:modal { inset: 0; width: 100%; height: 100%; max-height: none; border-radius: 0; }
    iframe, .status { position: absolute; inset: 0; width: 100%; height: 100%; border: 0; }
    .status { display: grid; place-content: center; gap: 12px; padding: 32px; background: inherit; text-align: center; }
    .status p { margin: 0; }
    .status button { padding: 8px 16px; border-radius: 10px; background: #8882; color: inherit; font-weight: 600; }
    .status .retry { background: var(--brand); color: var(--on-brand); }
    @media (prefers-reduced-motion: no-preference) {
      .launcher, svg { transition: scale 0.18s, rotate 0.18s, opacity 0.18s; }
      .launcher:hover { scale: 1.06; }
      dialog { animation: rise 0.22s cubic-bezier(0.2, 0.9, 0.3, 1); }
      .status { animation: rise 0.2s 0.5s backwards; }
    }
    @keyframes rise { from { opacity: 0; translate: 0 12px; scale: 0.97; } }
    @media print { :host { display: none !important; } }`;

  // No markup is parsed and no style is inline, so a host's content security policy has nothing to refuse.
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function icon(outline) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    path.setAttribute("d", outline);
    svg.ariaHidden = "true";
    svg.append(path);
    return svg;
  }

  const badge = element("span", { className: "badge", hidden: true });
  const launcher = element(
    "button",
    { className: "launcher", ariaHasPopup: "dialog", ariaExpanded: "false", onclick: () => (isOpen ? close() : open()) },
    icon("M12 3.5c5 0 9 3.4 9 7.8s-4 7.8-9 7.8c-.9 0-1.8-.1-2.6-.3L5 21l.6-4.2C4 15.4 3 13.4 3 11.3c0-4.4 4-7.8 9-7.8zM8.5 12.2q3.5 3.3 7 0"),
    icon("m6 9.5 6 6 6-6"),
    badge,
  );
  const statusText = element("p", { role: "status" });
  const retry = element("button", { className: "retry", onclick: () => open() });
  const dismiss = element("button", { onclick: () => close() });
  const status = element("div", { className: "status" }, statusText, retry, dismiss);
  const panel = element("dialog", { tabIndex: -1, oncancel: () => close() }, status);
  panel.onkeydown = ({ key }) => key === "Escape" && close();

  function draw() {
    const { colour, on_colour, text } = product;
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`${STYLE} * { --brand: ${colour}; --on-brand: ${on_colour}; }`);
    const host = element("proofdesk-widget", { lang: product.language });
    const root = host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(launcher, panel);
    [panel.ariaLabel, retry.textContent, dismiss.textContent] = [text.title, text.retry, text.close];
    showUnread(0);
    // Outside the body, which a host may replace or transform.
    document.documentElement.append(host);
  }

  // On a phone the panel covers the page, so it is modal. `show()` would take the focus.
  function showPanel() {
    if (panel.matches(":modal")) panel.close();
    panel.open = isOpen && !phone.matches;
    if (isOpen && phone.matches) panel.showModal();
    launcher.ariaExpanded = String(isOpen);
  }
  phone.addEventListener("change", showPanel);

  function showFailure(reason) {
    removeFrame();
    [statusText.textContent, retry.hidden] = [product.text[reason], false];
  }

  // The frame

  let frame, port, deadline;
  const hasFocus = () => panel.matches(":focus-within") || (frame && panel.getRootNode().activeElement === frame);

  function loadFrame() {
    const src = `${desk}/widget/${product.slug}/?${new URLSearchParams({ lang: language() })}`;
    frame = element("iframe", { src, title: product.text.title, inert: true, referrerPolicy: "origin" });
    // Only a page of the desk can receive the port, and all else is said through it.
    frame.onload = () => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => heard[data.type](data, port1);
      frame.contentWindow.postMessage("proofdesk", desk, [port2]);
    };
    panel.prepend(frame);
    deadline = setTimeout(showFailure, 15_000, "failed");
  }

  function removeFrame() {
    clearTimeout(deadline);
    if (hasFocus()) panel.focus();
    port?.close();
    if (frame) frame.onload = null;
    frame?.remove();
    frame = port = null;
    [status.hidden, statusText.textContent, retry.hidden] = [false, product.text.loading, true];
  }

  function tellOpen({ takesFocus }) {
    if (takesFocus) frame.focus();
    port.postMessage({ type: "open", takesFocus });
    showUnread(0);
  }

  const heard = {
    ready(_, itsPort) {
      if (!frame || !visit) return;
      clearTimeout(deadline);
      const takesFocus = hasFocus();
      [port, frame.inert, status.hidden] = [itsPort, false, true];
      const { path, unsent, question } = place.get() ?? {};
      port.postMessage({ type: "visit", token: visit.visit, visitor: visit.visitor, path, unsent, question });
      if (isOpen) tellOpen({ takesFocus });
    },
    place: ({ path, unsent }) => remember({ path, unsent, question: null }),
    close: () => close(),
    renew: () => connect({ afresh: true, isRenewal: true }),
    proved({ token }) {
      keep(token, false);
      connect({ afresh: true });
    },
    restart({ question }) {
      forget();
      remember({ question });
      connect();
    },
    signOut() {
      endKeptVisit();
      forget();
      connect();
    },
  };

  // The badge

  const PAUSES = { afterClosing: 3_000, afterLoading: 30_000, longest: 300_000 };
  let unreadTimer;

  function showUnread(count) {
    [badge.hidden, badge.textContent] = [!count, count > 9 ? "9+" : count];
    launcher.ariaLabel = count ? product.text.unread.replace("{count}", count) : product.text.help;
  }

  // Each pause is half as long again as the last. It stops while nobody could see the badge, or have one.
  async function watchUnread(pause = PAUSES.afterLoading) {
    clearTimeout(unreadTimer);
    if (isOpen || document.hidden || !(identity || kept.get())) return;
    unreadTimer = setTimeout(watchUnread, pause, Math.min(pause * 1.5, PAUSES.longest));
    try {
      const token = visit ? null : await signed();
      const began = era;
      const who = token ? { identity: token } : { visit: visit?.visit ?? kept.get()?.token };
      const { unread } = token || who.visit ? await post("unread", who) : {};
      if (began === era && !isOpen) showUnread(unread);
    } catch (error) {
      if (error.status !== 401) return;
      if (typeof identity === "function" && visit) return connect({ afresh: true, isRenewal: true });
      complain(error);
      clearTimeout(unreadTimer);
    }
  }

  // The API

  function open({ takesFocus = true } = {}) {
    isOpen = true;
    remember({ isOpen });
    if (!frame) removeFrame();
    showPanel();
    if (port) return tellOpen({ takesFocus });
    if (takesFocus) panel.focus();
    connect();
  }

  // The widget stays open from page to page. On a phone it would hide the page that Back has just led to.
  function reopen() {
    if (isOpen || !place.get()?.isOpen) return;
    if (phone.matches && performance.getEntriesByType("navigation")[0]?.type !== "reload") remember({ isOpen });
    else open({ takesFocus: false });
  }

  function close() {
    if (!isOpen) return;
    const returnsFocus = hasFocus();
    isOpen = false;
    remember({ isOpen });
    showPanel();
    port?.postMessage({ type: "closed" });
    if (returnsFocus) launcher.focus();
    watchUnread(PAUSES.afterClosing);
  }

  function identify(source) {
    if (!source) return identity && signOut();
    if (!["string", "function"].includes(typeof source)) throw new Error("identify takes a JWT, or a function that gives one.");
    [identity, jwt] = [source, null];
    if (place.get()?.isSigned) reopen();
    // A JWT expires in minutes, so it is exchanged at once. A function can wait until the widget is opened.
    if (typeof source === "string" || visit || isOpen || kept.get()?.isStranger) connect({ afresh: true });
    connecting.then(() => watchUnread());
  }

  let otherTabs;
  function signOut({ isEcho = false } = {}) {
    const signedVisit = visit && !visit.keep ? visit.visit : null;
    if (signedVisit || jwt) post("sign-out", { visit: signedVisit, identity: jwt }).catch(complain);
    identity = jwt = address = null;
    endKeptVisit();
    close();
    forget();
    if (!isEcho) otherTabs?.postMessage("signOut");
  }

  const commands = { identify, open: () => open(), close, signOut: () => signOut() };
  const queue = Array.isArray(waiting) ? [...waiting] : [];
  if (script.dataset.identity) queue.unshift(["identify", script.dataset.identity]);

  // A mistake in a call is reported, and never thrown into the host's code.
  function push(call) {
    if (!product) return void queue.push(call);
    try {
      const [name, argument] = call;
      if (!Object.hasOwn(commands, name)) throw new Error(`There is no command "${name}".`);
      commands[name](argument);
    } catch (error) {
      complain(error);
    }
  }
  window.Proofdesk = { push };
  for (const name in commands) window.Proofdesk[name] = (argument) => push([name, argument]);

  const query = new URLSearchParams({ product: script.dataset.product ?? "", origin: location.origin, lang: language() });
  ask(`launcher.json?${query}`).then((answer) => {
    product = answer;
    draw();
    try {
      otherTabs = new BroadcastChannel(`proofdesk:${desk}:${product.slug}`);
      otherTabs.onmessage = () => signOut({ isEcho: true });
    } catch {}
    queue.splice(0).forEach(push);
    // A signed-in user's conversation waits for `identify`.
    if (!place.get()?.isSigned) reopen();
    if (!identity) watchUnread();
    document.addEventListener("visibilitychange", () => watchUnread());
  }, (error) => complain({ message: `The help button is not shown. ${error.message}` }));
})();
