// Draws the editor's controls. An update keeps each element that it can, so that it disturbs no
// drag, focus or scroll. Every string from the editor is set as text.

import { decodeImage, gradient, picture, plot } from "./drawings.js";
import { arrange, make } from "./elements.js";
import { slider } from "./slider.js";

/** How long the user's own value shows before the editor's is believed again. */
const SETTLE_MS = 600;

// Each takes a control and ways to tell the editor, and gives an `element`. It may also give ways
// to `show` a value, to `describe` the control anew in place, and to `finish` what is half typed.
const KINDS = {
  button({ label, enabled }, { set }) {
    return { element: make("button", { disabled: !enabled, onclick: () => set() }, label) };
  },

  label({ label }) {
    const text = make("output");
    return { element: make("div", {}, make("span", {}, label), text), show: (value) => (text.textContent = value) };
  },

  toggle({ label, enabled }, { set }) {
    const input = make("input", { type: "checkbox", disabled: !enabled, onchange: () => set(input.checked) });
    return { element: make("label", {}, make("span", {}, label), input), show: (value) => (input.checked = value) };
  },

  picker({ label, enabled, choices }, { set }) {
    const options = choices.map((choice) => make("option", { value: choice.id }, choice.label));
    const select = make("select", { disabled: !enabled, onchange: () => set(select.value) }, ...options);
    select.ariaLabel = label;
    return { element: make("label", {}, make("span", {}, label), select), show: (value) => (select.value = value) };
  },

  swatch({ label, enabled }, { set }) {
    const input = make("input", { type: "color", disabled: !enabled, onchange: () => set(input.value) });
    return { element: make("label", {}, make("span", {}, label), input), show: (value) => (input.value = value) };
  },

  text({ style }) {
    const element = make("p", { className: style });
    return { element, show: (value) => (element.textContent = value) };
  },

  separator: () => ({ element: make("hr") }),
  slider,
  plot,
  gradient,
  picture,
};

/** A key press as the editor spells shortcuts. Command stands for Ctrl. */
function chordOf({ ctrlKey, metaKey, altKey, shiftKey, key = "", code }) {
  // On a layout without Latin letters, a key goes by its place.
  const name = /^[ -~]+$/.test(key) ? key.toUpperCase() : code?.replace(/^Key/, "");
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

export function drawOverlay(link) {
  let [sections, controls, values] = [new Map(), new Map(), {}];
  let rows = new Map();
  const [touched, images] = [new Map(), new Map()];
  let typingIn = null;

  const show = (id) => id in values && !touched.has(id) && controls.get(id)?.show?.(values[id]);
  const setter = (id) => (value, held = false) => {
    if (value === undefined) return link.send({ type: "press", id });
    link.send({ type: "set", id, value, held });
    // The editor may refuse the value, or change it.
    clearTimeout(touched.get(id));
    touched.set(id, setTimeout(() => touched.delete(id) && show(id), held ? SETTLE_MS * 5 : SETTLE_MS));
  };

  const drawControl = (control) => {
    const [description, earlier] = [JSON.stringify(control), controls.get(control.id)];
    if (earlier?.description === description) return earlier;
    const beginTyping = () => link.send({ type: "typing", id: (typingIn = control.id) });
    const isKept = earlier?.describe && earlier.control.kind === control.kind;
    if (isKept) earlier.describe(control);
    const drawn = isKept ? earlier : KINDS[control.kind](control, { set: setter(control.id), beginTyping });
    drawn.element.classList.add("control", control.kind);
    drawn.element.classList.toggle("disabled", !control.enabled);
    drawn.element.title = control.hint ?? "";
    if (images.has(control.image)) drawn.paint(images.get(control.image));
    return { ...drawn, control, description };
  };

  /** The elements of some controls, with neighbours that share a row gathered into one of `rows`. */
  const inRows = (listed, earlierRows) => {
    const [elements, members] = [[], new Map()];
    for (const { id, row } of listed) {
      const { element } = controls.get(id);
      if (row && !members.has(row)) {
        members.set(row, []);
        rows.set(row, earlierRows.get(row) ?? make("div", { className: "row" }));
        elements.push(rows.get(row));
      }
      (members.get(row) ?? elements).push(element);
    }
    for (const [row, children] of members) arrange(rows.get(row), children);
    return elements;
  };

  const drawSection = ({ id, title, place }) => {
    const isPanel = place === "inspector" || place === "menus";
    const [heading, body] = [make("summary"), make("div", { className: "controls" })];
    const element = isPanel ? make("details", { open: true }, heading, body) : body;
    const section = sections.get(id) ?? { element, heading, body };
    section.heading.textContent = title;
    section.heading.onclick = () => section.element.open || link.send({ type: "open", id });
    return { ...section, place };
  };

  link.on("overlay", (overlay) => {
    const known = (section) => section.controls.filter((control) => Object.hasOwn(KINDS, control.kind));
    const before = controls;
    controls = new Map(overlay.sections.flatMap(known).map((control) => [control.id, drawControl(control)]));
    // As in the window, half-typed text is sent when its control goes.
    if (!controls.has(typingIn)) before.get(typingIn)?.finish?.();
    sections = new Map(overlay.sections.map((section) => [section.id, drawSection(section)]));
    const earlierRows = rows;
    rows = new Map();
    for (const section of overlay.sections) arrange(sections.get(section.id).body, inRows(known(section), earlierRows));
    const shown = new Set([...controls.values()].map(({ control }) => control.image));
    for (const id of images.keys()) if (!shown.has(id)) images.delete(id);
    for (const place of ["bar", "tools", "inspector", "menus"]) {
      const here = [...sections.values()].filter((section) => section.place === place);
      arrange(document.getElementById(place), here.map((section) => section.element));
    }
    values = overlay.values;
    Object.keys(values).forEach(show);
  });

  link.on("values", (message) => {
    Object.assign(values, message.values);
    Object.keys(message.values).forEach(show);
  });

  link.on("image", (message) => {
    const image = decodeImage(message);
    images.set(message.id, image);
    for (const { control, paint } of controls.values()) if (control.image === message.id) paint(image);
  });

  link.on("open", () => typingIn && link.send({ type: "typing", id: typingIn }));

  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const button = [...controls.values()].find(({ control }) => control.shortcuts?.includes(chord));
    if (!button) return;
    event.preventDefault();
    button.element.click();
  });

  const tabs = [...document.querySelectorAll("[data-tab]")];
  const choose = (chosen) => {
    for (const tab of tabs) {
      tab.ariaPressed = tab === chosen;
      document.getElementById(tab.dataset.tab).hidden = tab !== chosen;
    }
    for (const [id, { place }] of sections) if (place === chosen?.dataset.tab) link.send({ type: "open", id });
  };
  for (const tab of tabs) tab.onclick = () => choose(tab.ariaPressed === "true" ? null : tab);
  if (matchMedia("(min-width: 900px) and (min-height: 500px)").matches) choose(tabs[0]);
}
