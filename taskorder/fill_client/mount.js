// Streamlit calls `mount` whenever it draws the component. A form's session outlives that, and a visit to another page.

import { Keyboard } from "./keyboard.js";
import { Session } from "./session.js";
import { View } from "./view.js";

const mounted = new Map();

export function mount(parent, form) {
  if (!mounted.has(form.name)) mounted.set(form.name, build(form));
  const { session, view } = mounted.get(form.name);
  if (view.root.parentNode !== parent) {
    parent.querySelector(".fill")?.remove();
    parent.append(view.root);
    view.focus();
  }
  const linked = linkedDraft(form.name);
  if (session.busy) return;
  if (session.draft === null || (linked && linked !== session.draft.id)) session.open(linked);
  else link(session);
}

function build(form) {
  const session = new Session(form);
  const view = new View(session);
  new Keyboard(session, view);
  session.addEventListener("move", () => view.root.isConnected && link(session));
  dismissConnectionDialogs(view);
  return { session, view };
}

/** Streamlit's would take the keyboard, and cover our own message that the answers are safe. */
function dismissConnectionDialogs(view) {
  new MutationObserver(() => {
    if (view.root.isConnected) document.querySelector("[role=dialog] button[aria-label=Close]")?.click();
  }).observe(document.body, { childList: true, subtree: true });
}

function linkedDraft(formName) {
  const query = new URLSearchParams(location.search);
  return query.get("form") === formName && /^[0-9a-f]{32}$/.test(query.get("draft")) ? query.get("draft") : undefined;
}

function link({ form, draft }) {
  const search = `?${new URLSearchParams({ form: form.name, draft: draft.id })}`;
  if (location.search !== search) history.replaceState(history.state, "", search);
}
