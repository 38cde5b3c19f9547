// Pictures and downloads are fetched with the visit's token, and given to the browser as blobs.

async function setPicture(picture, response) {
  const address = URL.createObjectURL(await response.blob());
  picture.onload = picture.onerror = () => URL.revokeObjectURL(address);
  Object.assign(picture, { loading: "eager", src: address });
}

export function loadPictures(root, request) {
  for (const picture of root.querySelectorAll("img[data-src]")) {
    const address = picture.dataset.src;
    delete picture.dataset.src;
    // One that fails shows its description, and the next live update tries it again.
    request(address).then((response) => setPicture(picture, response)).catch(() => (picture.dataset.src = address));
  }
}

export async function showPicture(response) {
  const viewer = document.getElementById("widget-picture");
  const picture = viewer.querySelector("img");
  picture.alt = document.activeElement.querySelector("img")?.alt ?? "";
  await setPicture(picture, response);
  viewer.showModal();
}

export async function offerDownload(response) {
  const disposition = response.headers.get("Content-Disposition");
  const [encoded, quoted] = [/filename\*=utf-8''(.+)/i, /filename="(.*)"/].map((form) => disposition.match(form)?.[1]);
  const download = encoded ? decodeURIComponent(encoded) : (quoted ?? "").replace(/\\(.)/g, "$1");
  // With any other type, a browser that opened the blob might run it as one of our own pages.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
