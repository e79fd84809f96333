import assert from "node:assert/strict";
import test from "node:test";

import { pickerOf, press } from "./support.js";

const PARTS = ["Belt", "Cable", "Fan", "Hose", "Motor", "Pump", "Valve"];
const SEVERAL = { kind: "multi" };

function rowsAfter(picker, query) {
  picker.setQuery(query);
  return picker.rows.map((row) => (row.kind === "value" ? row.label : row.kind));
}

for (const [label, typed] of [
  ["Straße", "STRASSE"],
  ["Strasse", "straße"],
  ["ΟΔΟΣ", "οδοσ"],
  ["ﬁlter", "FILTER"],
  ["5 µm", "5 ΜM"],
]) {
  test(`${typed} is not offered as a new value beside ${label}`, () => {
    assert.deepEqual(rowsAfter(pickerOf([label]), typed), [label]);
  });
}

test("an open list offers to add what is typed", () => {
  assert.deepEqual(rowsAfter(pickerOf(PARTS), "pu"), ["Pump", "new"]);
});

test("a closed list does not", () => {
  assert.deepEqual(rowsAfter(pickerOf(PARTS, { field: { closed: true } }), "pu"), ["Pump"]);
});

test("a listed value is found by the server's key", () => {
  assert.deepEqual(rowsAfter(pickerOf(["Ж"], { step: { searchKeys: ["zh"] } }), "z"), ["Ж", "new"]);
});

test("a value that was just added is found, and not offered again", () => {
  const picker = pickerOf(PARTS, { field: SEVERAL });
  press(picker, [..."Maß", "Enter"]);
  assert.deepEqual(rowsAfter(picker, "MASS"), ["Maß"]);
});

test("an unticked value stays listed", () => {
  const picker = pickerOf(PARTS, { field: SEVERAL, ticked: ["Valve"] });
  picker.choose(picker.rows.at(-2));
  assert.deepEqual([...picker.ticked], []);
  assert.equal(picker.rows.at(-2).label, "Valve");
});

test("a search never unticks", () => {
  const picker = pickerOf(PARTS, { field: SEVERAL, ticked: ["Valve"] });
  assert.deepEqual(press(picker, ["v", "Enter", "Enter"]), ["Valve"]);
});

test("Enter does not leave a required field empty", () => {
  assert.equal(press(pickerOf(PARTS, { field: { required: true } }), ["Enter"]), undefined);
});

test("the cursor passes through no row between the last and the first", () => {
  const picker = pickerOf(["Belt"]);
  const stops = [1, 1, 1, 1].map((by) => {
    picker.moveCursor(by);
    return picker.cursor;
  });
  assert.deepEqual(stops, [0, 1, null, 0]);
});

test("matches beyond the rows are counted", () => {
  const picker = pickerOf(Array.from({ length: 60 }, (_, number) => `Part ${number}`));
  picker.setQuery("part");
  assert.equal(picker.hidden, 10);
});

test("the offer holds the suggestions that were shown", () => {
  const picker = pickerOf(PARTS);
  picker.setK(1);
  assert.deepEqual(picker.offer.offered, [{ value: "Belt", probability: 0.5 }]);
});

test("without suggestions, nothing was offered", () => {
  const picker = pickerOf(PARTS, { step: { probabilities: undefined } });
  assert.deepEqual(picker.offer, {});
});

const INTERFACES = ["x11", "web", "shell", "daemon", "text", "3d", "7zip"];

test("3d searches, and takes back the tick that its digit set", () => {
  const picker = pickerOf(INTERFACES, { field: SEVERAL });
  press(picker, "3d");
  assert.deepEqual([picker.query, [...picker.ticked], picker.touched], ["3d", [], false]);
});

test("a digit that turns out to begin no word keeps its tick", () => {
  assert.deepEqual(press(pickerOf(INTERFACES, { field: SEVERAL }), [..."3dae", "Enter", "Enter"]), ["shell", "daemon"]);
});

test("clearing a search that began with a digit leaves the ticks as they were", () => {
  assert.deepEqual(press(pickerOf(INTERFACES, { field: SEVERAL }), [..."3d", "Escape", "Enter"]), []);
});

test("a digit that has no row begins a search", () => {
  assert.deepEqual(press(pickerOf(INTERFACES, { field: SEVERAL }), [..."7zip", "Enter", "Enter"]), ["7zip"]);
});

test("737 finds the 737s", () => {
  const picker = pickerOf(["UNKNOWN", "B-737-300", "A-320", "B-737-800"], { step: { numbered: false } });
  assert.equal(press(picker, "737"), undefined);
  assert.deepEqual(picker.rows.slice(0, 2).map((row) => row.label), ["B-737-300", "B-737-800"]);
});

for (const typed of ["none", "NONE", "non", "0"]) {
  test(`${typed} leads to the row None`, () => {
    assert.deepEqual(press(pickerOf(["10", "20"], { step: { numbered: false } }), [...typed, "Enter"]), []);
  });
}

test("a value that is called none is still that value", () => {
  assert.deepEqual(press(pickerOf(["Some", "None"]), [..."none", "Enter"]), ["None"]);
});

test("a required field never takes none for a new value", () => {
  assert.deepEqual(rowsAfter(pickerOf(PARTS, { field: { required: true, mayBeNone: false } }), "none"), []);
});

test("every value can be listed without typing", () => {
  const picker = pickerOf(Array.from({ length: 500 }, (_, number) => `Part ${number}`));
  while (picker.hidden > 0) picker.showMore();
  assert.equal(new Set(picker.rows.map((row) => row.label).filter(Boolean)).size, 500);
});

test("ticking a value far down the list moves no row", () => {
  const picker = pickerOf(PARTS, { field: SEVERAL });
  picker.showMore();
  const before = picker.rows.map((row) => row.label);
  picker.choose(picker.rows.at(-1));
  assert.deepEqual(picker.rows.map((row) => row.label), before);
});

test("the answers that are prepared are the ticks, the first rows, none and a skip", () => {
  const picker = pickerOf(PARTS, { step: { preselected: ["Belt"] } });
  assert.deepEqual(picker.likelyAnswers, [["Belt"], ["Belt"], ["Cable"], ["Fan"], ["Hose"], ["Motor"], [], null]);
});

test("in a blind check no value is sent ahead", () => {
  assert.deepEqual(pickerOf(PARTS, { step: { probabilities: undefined } }).likelyAnswers, [[]]);
});
