// A form that is posted after the sign-in has ended never reaches its view. The tab keeps a copy of each post
// until its next page in Admin, and puts it back if that is the same form and not the answer to the post.

const NOT_COPIED = "[type=password], [type=file], [type=submit], button, [name=csrfmiddlewaretoken], [name=replace]";
const KEY = "admin-post";
const banner = document.getElementById("unsaved-restored");
const posted = JSON.parse(sessionStorage.getItem(KEY));
sessionStorage.removeItem(KEY);

const controlsOf = (form) => [...form.elements].filter((each) => each.name && !each.matches(NOT_COPIED));

// The stamp is put back too, so an old copy cannot undo a newer change.
function restore(form, fields) {
  for (const control of controlsOf(form).filter((each) => !each.disabled)) {
    const values = fields.filter(([name]) => name === control.name).map(([, value]) => value);
    if (control.options) for (const option of control.options) option.selected = values.includes(option.value);
    else if (["checkbox", "radio"].includes(control.type)) control.checked = values.includes(control.value);
    else control.value = values[0] ?? control.value;
  }
  banner.hidden = false;
}

if (banner) {
  const form = banner.closest("form");
  const page = `${banner.dataset.user}:${location.pathname}`;
  const isTheAnswer = document.referrer && new URL(document.referrer).pathname === location.pathname;
  if (posted?.page === page && !isTheAnswer) restore(form, posted.fields);
  form.addEventListener("submit", () => {
    const names = controlsOf(form).map((control) => control.name);
    const fields = [...new FormData(form)].filter(([name]) => names.includes(name));
    sessionStorage.setItem(KEY, JSON.stringify({ page, fields }));
  });
}
