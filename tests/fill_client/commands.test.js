import assert from "node:assert/strict";
import test from "node:test";

import { commandFor } from "../../taskorder/fill_client/commands.js";
import { REVIEW } from "../../taskorder/fill_client/draft.js";
import { pickerOf, press } from "./support.js";

const ACTIONS = ["back", "skip", "save", "confirmText", "confirmChoice", "choose", "explain", "adjustPicker"];

/** The name of the session's action that a key sets off, "typing", or "nothing". */
function actionOf(state, key, { shift = false, view = { pressFocusedRow: () => false } } = {}) {
  const taken = [];
  const actions = Object.fromEntries(ACTIONS.map((name) => [name, () => taken.push(name)]));
  const command = commandFor({ ...actions, ...state }, view, { key, shift });
  if (!command) return "typing";
  command();
  return taken.join() || "nothing";
}

const inText = (text) => ({ place: 0, draft: { fields: [{ kind: "text" }], textOf: () => text } });

function inChoice(typed) {
  const picker = pickerOf(["Belt", "Cable"]);
  press(picker, typed);
  return { place: 1, picker };
}

for (const [where, state, actions] of [
  ["while loading", { place: null }, { PageDown: "typing" }],
  ["in an empty text", inText(""), { Enter: "confirmText", ArrowLeft: "back", ArrowRight: "skip" }],
  ["in a text", inText("leak"), { ArrowLeft: "typing", PageUp: "back", PageDown: "skip" }],
  ["in a list", inChoice(""), { 2: "choose", 9: "nothing", "?": "explain", " ": "nothing", b: "typing" }],
  ["in a search", inChoice("b"), { 2: "typing", "?": "typing", ArrowLeft: "typing", Enter: "confirmChoice" }],
  ["after a slash", inChoice("/"), { 2: "typing", "/": "typing", ArrowLeft: "back" }],
  ["in the review", { place: REVIEW }, { Enter: "save", ArrowLeft: "back" }],
]) {
  for (const [key, action] of Object.entries(actions)) {
    test(`${where}, "${key}" means ${action}`, () => assert.equal(actionOf(state, key), action));
  }
}

test("Shift+Enter types a new line", () => {
  assert.equal(actionOf(inText("leak"), "Enter", { shift: true }), "typing");
});

test("Enter on a row of the review does not save", () => {
  assert.equal(actionOf({ place: REVIEW }, "Enter", { view: { pressFocusedRow: () => true } }), "nothing");
});

for (const keys of [
  ["/", "Backspace"],
  ["b", "Escape"],
]) {
  test(`after ${keys.join(" and ")}, a digit picks its row again`, () => {
    assert.deepEqual(press(pickerOf(["Belt", "Cable"]), [...keys, "2"]), ["Cable"]);
  });
}
