// Conveniences only: the server checks the same limits, but not before the whole upload has arrived.
const MOST_FILES = 20;
const MOST_MEGABYTES = 25;

function check(input) {
  const files = [...input.files];
  const large = files.find((file) => file.size > MOST_MEGABYTES * 2 ** 20);
  let fault = "";
  if (files.length > MOST_FILES) fault = input.dataset.tooMany.replace("{number}", files.length);
  else if (large) fault = input.dataset.tooLarge.replace("{name}", () => large.name);
  input.setCustomValidity(fault);
  input.reportValidity();
  showRemoveButton(input);
}

function showRemoveButton(input) {
  input.parentElement.querySelector("button")?.remove();
  if (!input.files.length) return;
  const button = document.createElement("button");
  Object.assign(button, { type: "button", className: "button quiet", textContent: input.dataset.remove });
  button.addEventListener("click", () => {
    input.value = "";
    check(input);
    input.focus();
  });
  input.after(button);
}

// A screenshot pasted into the text, or a file dropped on it, joins those already chosen.
function add(event, transfer) {
  const input = event.target.form?.querySelector(".attach [type=file]");
  if (!input || !transfer.files.length || event.target === input) return;
  event.preventDefault();
  const all = new DataTransfer();
  for (const file of [...input.files, ...transfer.files]) all.items.add(file);
  input.files = all.files;
  check(input);
}

document.addEventListener("change", ({ target }) => target.matches(".attach [type=file]") && check(target));
document.addEventListener("drop", (event) => add(event, event.dataTransfer));
document.addEventListener("paste", (event) => {
  // Office programs copy a picture of the text along with the text.
  if (!event.clipboardData.types.includes("text/rtf")) add(event, event.clipboardData);
});
