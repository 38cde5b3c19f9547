// Makes a page of the portal fit to be shown in the frame, whose own address is not the page's.

const { site } = JSON.parse(document.getElementById("widget-settings").textContent);

export const isOurs = (address) => new URL(address).origin === location.origin;

// The AI's links name SITE_URL, which need not be the address that the host loaded the widget from.
function resolve(address, base) {
  try {
    const url = new URL(address, base);
    return url.origin === site ? location.origin + url.href.slice(url.origin.length) : url.href;
  } catch {
    return base.href;
  }
}

export function adapt(root, base) {
  for (const script of root.querySelectorAll("script, noscript")) script.remove();
  // A browser refuses autofocus in another site's frame, so frame.js moves the focus.
  for (const target of root.querySelectorAll("[autofocus]")) [target.autofocus, target.dataset.focus] = [false, ""];
  // The frame is too narrow for a screenshot to be read, so each opens at a larger size.
  for (const picture of root.querySelectorAll(".article img:not(a img)")) {
    const link = Object.assign(root.ownerDocument.createElement("a"), { href: picture.getAttribute("src") });
    picture.replaceWith(link);
    link.append(picture);
  }
  for (const link of root.querySelectorAll("a[href]:not([href^='#'])")) {
    link.href = resolve(link.getAttribute("href"), base);
    if (isOurs(link.href)) continue;
    link.target = "_blank";
    link.relList.add("noopener", "noreferrer");
  }
  for (const form of root.querySelectorAll("form")) {
    form.setAttribute("action", resolve(form.getAttribute("action") ?? "", base));
  }
  for (const button of root.querySelectorAll("[formaction]")) {
    button.formAction = resolve(button.getAttribute("formaction"), base);
  }
  // An <img> cannot send the visit's token, so files.js fetches these.
  for (const picture of root.querySelectorAll("main img[src]:not(.brand-logo)")) {
    const address = resolve(picture.getAttribute("src"), base);
    if (!isOurs(address)) continue;
    picture.dataset.src = address;
    picture.removeAttribute("src");
  }
}
