// What each key means in each place. docs/clerk.md has the same table for people.

import { REVIEW } from "./draft.js";

/** The action for a key, or nothing if the key is just typing. */
export function commandFor(session, view, { key, shift, control }) {
  if (session.place === null) return undefined;
  if (key === "Enter" && control) return () => session.acceptRest();
  if (key === "PageUp") return () => (shift ? view.scrollDocument(-1) : session.back());
  if (key === "PageDown") return () => (shift ? view.scrollDocument(1) : session.skip());
  if (session.place === REVIEW) return inReview(session, view)[key];
  if (session.picker) return inChoice(session, key);
  if (session.completer) return inSuggested(session, shift)[key];
  if (session.draft.fields[session.place].kind === "document") return inDocument(session, view)[key];
  return inText(session, shift)[key];
}

const sideways = (session) => ({ ArrowLeft: () => session.back(), ArrowRight: () => session.skip() });

function inText(session, shift) {
  return {
    Enter: shift ? undefined : () => session.confirmText(),
    ...(session.draft.textOf(session.place) === "" && sideways(session)),
  };
}

function inSuggested(session, shift) {
  const { completer } = session;
  const adjust = (change) => () => session.adjustCompleter(change);
  return {
    Enter: shift ? undefined : () => session.confirmText(),
    ArrowUp: adjust(() => completer.moveCursor(-1)),
    ArrowDown: adjust(() => completer.moveCursor(1)),
    Escape: adjust(() => completer.reset()),
    ...(completer.text === "" && sideways(session)),
    ...(completer.isSelected && completer.current && { "?": () => session.explain(completer.text) }),
  };
}

const inDocument = (session, view) => ({ Enter: () => session.confirmText(), " ": () => view.chooseFile(), ...sideways(session) });

function inReview(session, view) {
  const saveAnyway = () => session.save({ anyway: true });
  return {
    Enter: () => view.pressFocusedRow() || session.save(),
    ArrowLeft: () => session.back(),
    ...(session.questioned && { y: saveAnyway, Y: saveAnyway }),
    ArrowUp: () => view.moveAmongRows(-1),
    ArrowDown: () => view.moveAmongRows(1),
  };
}

function inChoice(session, key) {
  const { picker } = session;
  const adjust = (change) => () => session.adjustPicker(change);
  const always = {
    Enter: () => session.confirmChoice(),
    ArrowUp: adjust(() => picker.moveCursor(-1)),
    ArrowDown: adjust(() => picker.moveCursor(1)),
    Escape: adjust(() => picker.setQuery("")),
  };
  if (picker.codes && key === ">") {
    return adjust(() => picker.browseAround(picker.rows[picker.cursor]));
  }
  if (picker.branch !== null) return { ...always, ...inTree(session) }[key];
  if (picker.query !== "") return always[key];
  if (picker.typing) return { ...always, ...sideways(session), Backspace: always.Escape }[key];
  if (picker.numbered && /^\d$/.test(key)) {
    const row = picker.rows.find(({ number }) => number === Number(key));
    if (!row && picker.hasWordBeginning(key)) return undefined;
    return () => row && session.choose(row, key);
  }
  return {
    ...always,
    ...sideways(session),
    "/": adjust(() => Object.assign(picker, { typing: true, cursor: null })),
    End: () => session.acceptRest(),
    "?": () => session.explain(picker.explainable),
    " ": () => picker.cursor !== null && session.confirmChoice(),
  }[key];
}

function inTree(session) {
  const { picker } = session;
  const row = picker.rows[picker.cursor];
  return {
    ArrowLeft: () => session.adjustPicker(() => picker.browseUp()),
    ArrowRight: () => row?.opens && session.adjustPicker(() => picker.browse(row.label)),
    " ": () => row && session.confirmChoice(),
  };
}
