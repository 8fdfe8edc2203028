// Draws the editor's controls. An element lasts as long as its control's description, so an update
// disturbs no drag, focus or scroll. Every string from the editor is set as text.

import { clamp } from "./input.js";

/** How long the user's own value shows before the editor's is believed again. */
const SETTLE_MS = 600;
/** A slider with no ends moves one step for this many pixels. */
const PIXELS_A_STEP = 1;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Gives `parent` these children, and moves none that is already in order. */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

// Each takes a control and `set(value, held)`, and gives an element and a way to show a value.
const KINDS = {
  button({ label, enabled }, set) {
    return { element: make("button", { disabled: !enabled, onclick: () => set() }, label) };
  },

  label({ label }) {
    const text = make("output");
    return { element: make("div", {}, make("span", {}, label), text), show: (value) => (text.textContent = value) };
  },

  toggle({ label, enabled }, set) {
    const input = make("input", { type: "checkbox", disabled: !enabled, onchange: () => set(input.checked) });
    return { element: make("label", {}, make("span", {}, label), input), show: (value) => (input.checked = value) };
  },

  picker({ label, enabled, choices }, set) {
    const options = choices.map((choice) => make("option", { value: choice.id }, choice.label));
    const select = make("select", { disabled: !enabled, onchange: () => set(select.value) }, ...options);
    select.ariaLabel = label;
    return { element: make("label", {}, make("span", {}, label), select), show: (value) => (select.value = value) };
  },

  slider({ label, enabled, min, max, step, unit, lane }, set) {
    const [low, high] = [min ?? -Infinity, max ?? Infinity];
    const hasEnds = Number.isFinite(high - low) && high > low;
    const fill = make("div", { className: "fill" });
    const track = make("div", { className: hasEnds ? "track" : "track endless", tabIndex: enabled ? 0 : -1 }, fill);
    const number = make("input", { type: "number", step: "any", disabled: !enabled });
    const name = `${label} ${lane}`.trim();
    Object.assign(track, { role: "slider", ariaLabel: name, ariaValueMin: min, ariaValueMax: max });
    number.ariaLabel = `${name}, typed`;

    let [value, grip] = [0, null];
    const show = (now) => {
      track.ariaValueNow = value = now;
      if (document.activeElement !== number) number.value = Number.isInteger(now) ? now : +now.toPrecision(6);
      if (hasEnds) fill.style.width = `${clamp((now - low) / (high - low), 0, 1) * 100}%`;
    };
    const move = (to, held) => {
      show(clamp(+(Math.round(to / step) * step).toPrecision(15), low, high));
      set(value, held);
    };
    const follow = (event, held) => {
      const { left, width } = track.getBoundingClientRect();
      const along = low + ((event.clientX - left) / width) * (high - low);
      move(hasEnds ? along : grip.value + ((event.clientX - grip.x) / PIXELS_A_STEP) * step, held);
    };
    number.onchange = () => Number.isFinite(number.valueAsNumber) && set(number.valueAsNumber);
    number.onblur = () => show(value);
    if (enabled) {
      track.onpointerdown = (event) => {
        grip = { x: event.clientX, value, moved: false };
        track.setPointerCapture(event.pointerId);
      };
      // Nothing is sent until the finger has gone sideways, since it may be about to scroll.
      track.onpointermove = (event) => {
        if (grip && (grip.moved ||= Math.abs(event.clientX - grip.x) > 6)) follow(event, true);
      };
      track.onpointerup = (event) => {
        if (grip && (grip.moved || hasEnds)) follow(event, false);
        grip = null;
      };
      track.onpointercancel = () => {
        if (grip?.moved) set(value, false);
        grip = null;
      };
      track.onkeydown = (event) => {
        const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (steps) move(value + steps * step, false);
      };
    }
    const title = make("span", {}, unit ? `${label} (${unit})` : label);
    const element = make("div", {}, title, make("b", {}, lane), track, number);
    element.dataset.lane = lane;
    return { element, show };
  },
};

export function drawOverlay(link) {
  let [sections, controls, values] = [new Map(), new Map(), {}];
  const touched = new Map();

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
    const drawn = KINDS[control.kind](control, setter(control.id));
    drawn.element.classList.add("control", control.kind);
    drawn.element.classList.toggle("disabled", !control.enabled);
    drawn.element.title = control.hint ?? "";
    return { ...drawn, description };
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
    controls = new Map(overlay.sections.flatMap(known).map((control) => [control.id, drawControl(control)]));
    sections = new Map(overlay.sections.map((section) => [section.id, drawSection(section)]));
    for (const section of overlay.sections) {
      arrange(sections.get(section.id).body, known(section).map(({ id }) => controls.get(id).element));
    }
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
