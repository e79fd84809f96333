// One choice field: its suggestions, the search, and what Enter will do.

import { TOP } from "./code-list.js";
import { SPOT_CHECK, answerView, button, element, fill, keyCap, notesView, percent, plural, positionView, whyButton } from "./dom.js";
import { explanation } from "./why.js";

function instruction(draft, { several, field, isSpotCheck }) {
  const carried = field.carriesOver && draft.carried[field.id]?.length && !draft.reached(field.id) && "starts from your previous record";
  return [several ? "Tick all that apply" : "Pick one", field.required && "required", carried, isSpotCheck && SPOT_CHECK].filter(Boolean).join(" · ");
}

export class ChoiceScreen {
  #session;
  #picker;
  #list;
  #more = element("p.more");
  #about = element("div.about", { id: "about", dir: "auto" });
  #why = element("div.why", { "aria-live": "polite" });
  #verdict = element("p.verdict", { id: "verdict" });
  #confirm;
  #skip;

  constructor(session) {
    const { draft, picker, place } = session;
    const name = picker.field.name;
    this.#session = session;
    this.#picker = picker;
    this.#list = element("div.options", {
      id: "options",
      role: "listbox",
      "aria-label": "Values",
      "aria-multiselectable": picker.several,
      tabindex: -1,
      onmousedown: (event) => event.preventDefault(), // the search keeps the focus
    });
    this.input = element("input.search", {
      type: "text",
      role: "combobox",
      "aria-label": name,
      "aria-controls": "options",
      "aria-expanded": true,
      "aria-autocomplete": "list",
      "aria-describedby": "about verdict",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
      dir: "auto",
      oninput: () => session.busy || session.adjustPicker(() => picker.setQuery(this.input.value)),
    });
    this.#skip = button("", element("span"), () => session.skip(), "→");
    this.#confirm = button(".primary", "Confirm", () => session.confirmChoice(), "Enter");
    this.root = element(
      "section.card",
      {},
      element(
        "div.position",
        {},
        positionView(draft, place),
        picker.aided && this.#kControl(),
      ),
      picker.field.section && element("p.section", { dir: "auto" }, picker.field.section),
      notesView(draft, place),
      element("div.title", {}, element("h2", { dir: "auto" }, name), element("p", {}, instruction(draft, picker))),
      picker.field.help && element("p.help", { dir: "auto" }, picker.field.help),
      draft.reached(place) && draft.problems[place] && element("p.notice.warning", {}, draft.problems[place]),
      this.input,
      this.#list,
      this.#more,
      this.#about,
      this.#why,
      this.#verdict,
      element(
        "div.actions",
        {},
        button("", "Back", () => session.back(), "←"),
        this.#skip,
        element("span.spacer"),
        this.#confirm,
      ),
    );
    this.update();
  }

  focus() {
    // On a tablet, focus would raise a keyboard over the suggestions.
    if (!matchMedia("(pointer: coarse)").matches) this.input.focus({ preventScroll: true });
  }

  update() {
    const picker = this.#picker;
    if (this.input.value !== picker.query) this.input.value = picker.query;
    this.input.placeholder = picker.typing
      ? "Search: digits are typed now"
      : `Type to search ${plural(picker.valueCount, "value")}${picker.field.closed ? "" : ", or to add one"}`;
    const rows = picker.rows.map((row, position) => this.#option(row, position));
    fill(this.#list, rows).classList.toggle("several", picker.several);
    this.#list.classList.toggle("coded", picker.codes !== null);
    this.#list.classList.toggle("scrolling", picker.searching || picker.browsing);
    const mayBrowse = picker.codes && !picker.searching && !picker.browsing;
    fill(this.#more, (picker.hidden > 0 || mayBrowse) && this.#moreButton(mayBrowse));
    this.#describe(picker.currentRow);
    fill(this.#verdict, picker.note && element("strong.unsure", {}, `${picker.note} `), this.#whatEnterDoes());
    fill(this.#why, explanation(this.#session));
    fill(this.#skip.firstChild, picker.touched || this.#session.draft.answerTo(picker.field.id) ? "Next" : "Skip: I don't know");
    this.#confirm.disabled = !picker.mayConfirm && picker.cursor === null;
    const active = rows[picker.cursor];
    if (active) this.input.setAttribute("aria-activedescendant", active.id);
    else this.input.removeAttribute("aria-activedescendant");
    active?.scrollIntoView({ block: "nearest" });
  }

  #option(row, position) {
    const picker = this.#picker;
    const known = typeof row.probability === "number";
    const option = element(
      `div.option.${row.kind}`,
      {
        id: `option-${position}`,
        role: "option",
        "aria-selected": picker.isSelected(row),
        onmousemove: () => this.#describe(row),
        onclick: () => {
          this.#session.choose(row);
          if (!this.#session.busy) this.focus();
        },
      },
      picker.numbered && !picker.searching && picker.branch === null && (row.number === null ? element("span.unnumbered") : keyCap(String(row.number))),
      element("span.mark", { "aria-hidden": true }),
      element("span.label", { dir: "auto" }, this.#wording(row)),
      row.probability > 0 && !picker.searching && whyButton(() => this.#session.explain(row.label)),
      known && element("span.bar", { "aria-hidden": true }, element("span", { style: `width: ${100 * row.probability}%` })),
      row.kind === "value" && picker.aided && element("span.share", {}, known ? percent(row.probability) : !picker.codes?.get(row.label) && "new"),
      picker.codes && this.#openButton(row),
    );
    option.classList.toggle("active", position === picker.cursor);
    return option;
  }

  #wording({ kind, label }) {
    const { codes, field, branch } = this.#picker;
    if (kind === "none") return field.required ? "Not applicable" : "None of these";
    if (kind === "new") return `Add “${label}” as a new value`;
    if (kind === "up") return branch === TOP ? "‹ Back to the suggestions" : `‹ Up from: ${this.#picker.caption(branch)}`;
    const meaning = codes?.get(label)?.label;
    if (field.hidesCodes) return meaning || label;
    return meaning ? [element("span.code", {}, label), " ", meaning] : label;
  }

  /** The path and the definition of a code. */
  #describe(row) {
    const picker = this.#picker;
    if (!picker.codes || picker.field.hidesCodes) return;
    const { definition } = picker.codes.get(row?.label) ?? {};
    const path = [...picker.codes.ancestorsOf(row?.label), row?.label];
    const crumbs = path.map((code) => picker.caption(code)).join(" › ");
    fill(this.#about, element("p.path", {}, definition !== undefined && crumbs), definition && element("p", {}, definition));
  }

  /** The key → does the same in the tree, so this is for the pointer alone. */
  #openButton({ label, opens }) {
    const onclick = (event) => {
      event.stopPropagation();
      this.#session.adjustPicker((picker) => picker.browse(label));
    };
    return element("span.open", opens ? { "aria-hidden": true, title: "Show the codes below", onclick } : {}, opens && "›");
  }

  #moreButton(opensTree) {
    const { hidden, searching, browsing, valueCount } = this.#picker;
    const label = searching || browsing ? `Show more (${hidden.toLocaleString()} left)` : `Show all ${plural(valueCount, "value")}`;
    const onclick = () => {
      this.#session.adjustPicker((picker) => picker.showMore());
      this.focus();
    };
    return opensTree ? button(".link", "Browse the list", onclick, ">") : button(".link", label, onclick);
  }

  #whatEnterDoes() {
    const picker = this.#picker;
    const row = picker.rows[picker.cursor];
    const chips = (labels) => answerView([...labels].map((label) => picker.caption(label)));
    if (row?.kind === "up") return "Enter goes back.";
    if (row?.kind === "heading") return ["Enter opens ", chips([row.label])];
    if (picker.note && !row) return picker.rows.length > 0 ? "Use ↓ to pick one of these." : "Esc clears the search.";
    if (picker.searching && picker.rows.length === 0) return `No value matches${picker.field.closed ? ", and this list is closed" : ""}. Esc clears the search.`;
    if (!row && picker.searching) return `No exact match. Use ↓ to pick one of these${picker.field.closed ? "" : ", or ↑ to add what you typed"}.`;
    const unsure = picker.unsure && picker.ticked.size === 0 && element("strong.unsure", {}, "The form is not sure here, so nothing is ticked. ");
    if (!row && !picker.mayConfirm) return [unsure, "This field is required: pick an answer."];
    if (row ? row.kind === "none" : picker.ticked.size === 0) return [unsure, "Press Enter if none of these applies."];
    if (!row) return ["Enter confirms ", chips(picker.ticked)];
    const verb = !picker.several ? "picks" : picker.wouldUntick(row) ? "unticks" : "ticks";
    const kept = picker.several && picker.searching && picker.ticked.size > 0;
    return [
      `Enter ${verb} ${row.kind === "new" ? "the new value " : ""}`,
      chips([row.label]),
      kept && [" and keeps ", chips(picker.ticked)],
      row.opens && picker.branch !== null && [" and → opens it"],
    ];
  }

  #kControl() {
    const session = this.#session;
    const shown = element("span", { "aria-hidden": true }, session.k);
    const slider = element("input", {
      type: "range",
      min: 1,
      max: 9,
      value: session.k,
      oninput: () => {
        session.setK(slider.valueAsNumber);
        fill(shown, session.k);
      },
      onpointerup: () => this.focus(),
    });
    return element("label.k", {}, "Suggestions shown", slider, shown);
  }
}
