// Puts the page together, and shows the link's state and latency.

import { forwardInput } from "./input.js";
import { Link } from "./link.js";
import { drawOverlay } from "./overlay.js";

const STATES = { connected: "Connected", weak: "No answer", reconnecting: "Reconnecting", disconnected: "Disconnected" };
const NOTICE_MS = 4000;
const LATENCY_LASTS_MS = 5000;
const FRAMES_KEPT = 120;

const [stage, state, figures, notice, curtain] = ["stage", "state", "figures", "notice", "curtain"]
  .map((id) => document.getElementById(id));
const video = stage.querySelector("video");

export const link = new Link();
forwardInput(stage, link);
drawOverlay(link);

link.on("stream", (stream) => (video.srcObject = stream));
video.onplaying = () => (curtain.hidden = true);
link.on("state", (now) => {
  document.body.dataset.state = now.state;
  if (state.textContent !== STATES[now.state]) state.textContent = STATES[now.state];
  if (now.state !== "connected") figures.textContent = "";
  if (now.reason) Object.assign(curtain, { hidden: false, textContent: now.reason });
});
// Keys should reach the game that a button has just started.
link.on("view", ({ game }) => game && stage.focus());

let noticeTimer = 0;
link.on("notice", ({ text }) => {
  Object.assign(notice, { hidden: false, textContent: text });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
});

// The editor names the frame that shows a traced input, before or after that frame is shown here.
let [input, awaited, latency] = [null, null, null];
const frames = [];
function matchFrame() {
  const frame = frames.find(({ rtp }) => rtp === awaited?.rtp);
  if (frame) [latency, awaited] = [{ ms: frame.time - awaited.time, at: performance.now() }, null];
}
link.on("traced", (traced) => (input = traced));
link.on("trace", ({ id, rtp }) => {
  if (id === input?.id) awaited = { rtp, time: input.time };
  matchFrame();
});
video.requestVideoFrameCallback?.(function onFrame(_, { rtpTimestamp, presentationTime }) {
  if (frames.push({ rtp: rtpTimestamp, time: presentationTime }) > FRAMES_KEPT) frames.shift();
  if (awaited) matchFrame();
  video.requestVideoFrameCallback(onFrame);
});

link.on("pong", ({ id, bitrate }) => {
  const now = performance.now();
  const delay = now - latency?.at < LATENCY_LASTS_MS
    ? `${Math.round(latency.ms)} ms to frame`
    : `${(Math.round(now) - id) >>> 0} ms ping`;
  figures.textContent = `${delay} · ${video.videoWidth}×${video.videoHeight} · ${(bitrate / 1e6).toFixed(1)}\u00a0Mbit/s`;
});

link.connect();
