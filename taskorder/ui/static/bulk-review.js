// Queued records with their proposals for one field. Digits untick rows, and Enter confirms the rest.

export default function show({ parentElement, data, setTriggerValue }) {
  const form = parentElement.querySelector("form") ?? parentElement.appendChild(node("form", { tabIndex: -1 }));
  if (form.dataset.token === data.token) return; // the page was drawn anew, and the ticks must stay
  const boxes = data.rows.map((row) => node("input", { type: "checkbox", checked: true, value: row.id }));
  const button = node("button");
  const ticked = () => boxes.filter((box) => box.checked).map((box) => Number(box.value));
  const count = () => {
    button.textContent = `Confirm ${ticked().length} of ${boxes.length}`;
  };

  form.dataset.token = data.token;
  form.ariaBusy = "false";
  form.style.setProperty("--longest-typed", Math.max(...data.rows.map((row) => row.typed.length)));
  form.replaceChildren(
    node("h3", {}, `${data.field}: `, node("strong", {}, data.proposal)),
    node("p", {}, "Least sure first. Untick the wrong ones with their digit or a click. Enter confirms the rest."),
    ...data.rows.map((row, at) => line(row, boxes[at], at + 1)),
    node("footer", {}, button, node("span", { role: "status" }, data.outcome)),
  );
  count();
  form.onchange = count;
  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    setTriggerValue("verdict", { token: data.token, ticked: ticked() });
  };
  form.onkeydown = (event) => {
    const act = actionOf(event, form, boxes);
    if (!act) return;
    event.preventDefault();
    // A key that comes during the wait, or is held down, would act on rows that nobody has seen.
    if (form.ariaBusy !== "true" && !event.repeat) act();
  };
  form.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

function actionOf(event, form, boxes) {
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (event.key === "Enter") return () => form.requestSubmit();
  const box = boxes[Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key) - 1];
  if (box && !event.key.startsWith("Arrow")) return () => box.click();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  return step && (() => boxes[boxes.indexOf(event.target) + step]?.focus());
}

function line(row, box, digit) {
  const chance = `${Math.min(Math.round(100 * row.confidence), 99)}%`;
  const [before, marked, after] = row.text;
  const words = marked ? [before, node("mark", {}, marked), after] : [before || `Number ${row.id} of the queue`];
  const typed = row.typed ? [node("strong", { className: "typed" }, row.typed)] : [];
  const text = node("span", { className: "text" }, ...words);
  const key = node("kbd", {}, String(digit));
  return node("label", {}, key, box, ...typed, text, node("span", { className: "chance" }, chance));
}

function node(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
