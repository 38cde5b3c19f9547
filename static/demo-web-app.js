// What Sync's own page does for the widget. Until /widget.js has loaded, the calls wait in a list.
window.Proofdesk ??= [];

const { identityUrl } = document.currentScript.dataset;
if (identityUrl) Proofdesk.push(["identify", async () => (await fetch(identityUrl)).text()]);

document.getElementById("sign-out")?.addEventListener("click", () => Proofdesk.push(["signOut"]));
document.getElementById("get-help")?.addEventListener("click", () => Proofdesk.push(["open"]));
