// Sends the picture's size, and the pointer, fingers and keys that act on it.

const PIXELS_A_LINE = 40;
const TRACE_MS = 250;

export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

/** Emits `traced` on `link`, with the id and the time of each input that the editor is to time. */
export function forwardInput(stage, link) {
  let view = {};
  let trace = { id: 0, time: -Infinity };
  const fingers = new Set();

  const sendSize = () => link.send({
    type: "size",
    width: clamp(stage.clientWidth, 64, 8192),
    height: clamp(stage.clientHeight, 64, 8192),
    scale: clamp(devicePixelRatio, 0.25, 4),
    coarse: matchMedia("(pointer: coarse)").matches,
  });
  let resizing = 0;
  new ResizeObserver(() => {
    clearTimeout(resizing);
    resizing = setTimeout(sendSize, 80);
  }).observe(stage);
  link.on("open", sendSize);
  link.on("view", (message) => {
    view = message;
    if (!view.cursor_locked && document.pointerLockElement) document.exitPointerLock();
  });

  const place = (event) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => clamp(share, -10, 10));
  };
  const send = (message, event) => {
    if (event.buttons && event.timeStamp - trace.time > TRACE_MS) {
      trace = { id: trace.id + 1, time: event.timeStamp };
      message.trace = trace.id;
      link.dispatchEvent(new CustomEvent("traced", { detail: trace }));
    }
    link.send(message);
  };
  const point = (event) => {
    if (event.pointerType === "mouse") {
      if (event.type === "pointermove" && view.game) {
        link.send({ type: "look", by: [event.movementX, event.movementY].map((by) => clamp(by, -1e4, 1e4)) });
      }
      return send({ type: "pointer", at: place(event), buttons: event.buttons & 7 }, event);
    }
    const id = event.pointerId >>> 0;
    if (event.type === "pointerdown") fingers.add(id);
    if (fingers.has(id)) send({ type: "touch", id, at: event.type === "pointerup" ? null : place(event) }, event);
    if (event.type === "pointerup") fingers.delete(id);
  };
  const release = () => {
    fingers.clear();
    link.send({ type: "release" });
  };

  stage.addEventListener("pointerdown", (event) => {
    stage.focus();
    if (view.cursor_locked && event.pointerType === "mouse") stage.requestPointerLock();
    else stage.setPointerCapture(event.pointerId);
    point(event);
  });
  stage.addEventListener("pointermove", point);
  stage.addEventListener("pointerup", point);
  stage.addEventListener("pointercancel", release);
  stage.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") link.send({ type: "pointer", at: null, buttons: 0 });
  });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    const lines = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 / PIXELS_A_LINE : 1;
    link.send({ type: "wheel", by: [event.deltaX, event.deltaY].map((by) => clamp(-by * lines, -100, 100)) });
  }, { passive: false });

  addEventListener("keydown", (event) => {
    const isBrowsers = event.metaKey || /^F\d/.test(event.code) || (event.code === "Tab" && !view.game);
    if (isBrowsers || (event.target !== stage && event.target !== document.body)) return;
    if (!event.ctrlKey) event.preventDefault();
    if (!event.repeat) link.send({ type: "key", code: event.code, down: true });
  });
  addEventListener("keyup", (event) => link.send({ type: "key", code: event.code, down: false }));
  addEventListener("blur", release);
  document.addEventListener("visibilitychange", release);
}
