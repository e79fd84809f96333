// One record that two people answered differently. A digit picks an answer and moves on, and Enter settles the record.

export default function show({ parentElement, data, setTriggerValue }) {
  const form = parentElement.querySelector("form") ?? parentElement.appendChild(node("form", { tabIndex: -1 }));
  if (form.dataset.token === data.token) return; // the page was drawn anew, and the picks must stay
  const groups = data.differences.map(group);
  const status = node("span", { role: "status" }, data.outcome);
  const radiosOf = (fieldset) => [...fieldset.querySelectorAll("input")];
  const picks = () => groups.map((fieldset) => radiosOf(fieldset).findIndex((radio) => radio.checked));
  let current = 0;

  const moveTo = (position) => {
    current = Math.max(0, Math.min(position, groups.length - 1));
    for (const fieldset of groups) fieldset.classList.toggle("current", fieldset === groups[current]);
    groups[current].scrollIntoView({ block: "nearest" });
  };
  const send = (choices) => {
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    setTriggerValue("ruling", { token: data.token, choices });
  };
  const actions = {
    Enter: () => form.requestSubmit(),
    ArrowDown: () => moveTo(current + 1),
    ArrowUp: () => moveTo(current - 1),
    ArrowRight: () => send(null),
  };

  form.dataset.token = data.token;
  form.ariaBusy = "false";
  const neither = node("a", { href: data.link, target: "_blank" }, "correct the record");
  const later = node("button", { type: "button", className: "plain", onclick: () => send(null) }, "Later ", node("kbd", {}, "→"));
  form.replaceChildren(
    node("h3", {}, node("strong", {}, `Record ${data.record}`), ` · ${data.left}`),
    node("dl", { tabIndex: 0 }, ...data.rest.flatMap(([title, answer]) => [node("dt", {}, title), node("dd", { dir: "auto" }, answer)])),
    node("p", {}, "Pick the right answer with its digit, then press Enter. If neither is right, ", neither, " first."),
    ...groups,
    node("footer", {}, node("button", {}, "Settle"), later, status),
  );
  form.onchange = (event) => moveTo(groups.indexOf(event.target.closest("fieldset")) + 1);
  form.onsubmit = (event) => {
    event.preventDefault();
    const open = picks().indexOf(-1);
    if (open === -1) return send(picks());
    status.textContent = `Pick an answer for “${data.differences[open].field}” first.`;
    moveTo(open);
  };
  form.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && event.target.matches("a, button")) return;
    const radio = radiosOf(groups[current])[Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key) - 1];
    const act = actions[event.key] ?? (radio && (() => (radio.checked ? moveTo(current + 1) : radio.click())));
    if (!act) return;
    event.preventDefault();
    // A key that comes during the wait, or is held down, would act on a record that nobody has seen.
    if (form.ariaBusy !== "true" && !event.repeat) act();
  };
  form.focus({ preventScroll: true });
  moveTo(0);
}

function group({ field, options }, position) {
  const option = ([who, answer], at) =>
    node(
      "label",
      {},
      node("kbd", {}, String(at + 1)),
      node("input", { type: "radio", name: `field-${position}` }),
      node("strong", { dir: "auto" }, answer),
      node("span", {}, who),
    );
  return node("fieldset", {}, node("legend", {}, field), ...options.map(option));
}

function node(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
