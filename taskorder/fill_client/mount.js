// Streamlit calls `mount` whenever it draws the component. A form's session outlives that, and a visit to another page.

import { Keyboard } from "./keyboard.js";
import { Session } from "./session.js";
import { View } from "./view.js";

const OWN_PARAMETERS = ["form", "form_id", "draft", "record"];
const mounted = new Map();

export function mount(parent, form) {
  if (!mounted.has(form.id)) mounted.set(form.id, build(form));
  const { session, view } = mounted.get(form.id);
  const hasLearned = session.form.isLearning && !form.isLearning;
  session.form.isLearning = form.isLearning;
  const hasReturned = view.root.parentNode !== parent;
  if (hasReturned) {
    parent.querySelector(".fill")?.remove();
    parent.append(view.root);
    view.focus();
  }
  if (hasLearned) return session.takeUpSuggestions();
  if (session.busy) return;
  const linked = readAddress(form);
  if (session.draft === null || isAnother(linked, session.draft)) session.open(linked);
  else if (hasReturned) session.refresh();
  else writeAddress(session);
}

function build(form) {
  const session = new Session({ ...form });
  const view = new View(session);
  new Keyboard(session, view);
  for (const type of ["move", "change", "status"]) {
    session.addEventListener(type, () => view.root.isConnected && session.draft && writeAddress(session));
  }
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && view.root.isConnected && !session.busy && session.draft?.isBlank) session.refresh();
  });
  dismissConnectionDialogs(view);
  return { session, view };
}

/** Streamlit's would take the keyboard, and cover our own message that the answers are safe. */
function dismissConnectionDialogs(view) {
  new MutationObserver(() => {
    if (view.root.isConnected) document.querySelector("[role=dialog] button[aria-label=Close]")?.click();
  }).observe(document.body, { childList: true, subtree: true });
}

function readAddress(form) {
  const query = new URLSearchParams(location.search);
  if (query.get("form") !== form.name && query.get("form_id") !== String(form.id)) return {};
  const id = /^[0-9a-f]{32}$/.exec(query.get("draft"))?.[0];
  const record = /^\d+$/.test(query.get("record")) ? Number(query.get("record")) : undefined;
  const values = [...query].filter(([name]) => !OWN_PARAMETERS.includes(name));
  return { id, record, values };
}

const isAnother = ({ id, record }, draft) => (id ? id !== draft.id : record !== undefined && record !== draft.record);

/** A page without input names no draft, so that each copy of its tab, and each visit to a bookmark, gets its own. */
function writeAddress({ form, draft }) {
  const query = new URLSearchParams([["form", form.name], ...draft.link]);
  if (draft.record !== null) query.set("record", draft.record);
  if (draft.hasInput) query.set("draft", draft.id);
  if (!draft.isBlank) query.set("form_id", form.id); // the link outlives a new name
  if (location.search !== `?${query}`) history.replaceState(history.state, "", `?${query}`);
}
