// The page's half of the benchmark; tests/bench/remote.rs has the method.

async function timeJumps(count) {
  const [link, video] = [await theLink(), theVideo()];
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  await pause(3000);
  const room = video.getBoundingClientRect();
  const cube = () => {
    const found = blob(CUBE, 8);
    return found && [(found.x - room.left) / room.width, (found.y - room.top) / room.height];
  };
  const hold = (at, trace) => link.send({ type: "pointer", at, buttons: 1, trace });
  const traces = new Map();
  link.on("trace", (trace) => traces.set(trace.id, trace));
  hold(cube());

  const [started, jumps, sizes] = [performance.now(), [], []];
  let [awaited, ticks] = [null, 0];
  video.requestVideoFrameCallback(function onFrame(_, frame) {
    sizes.push(frame.height);
    if (awaited && Math.abs(cube()?.[0] - awaited.x) < 0.1) [awaited.frame, awaited] = [frame, null];
    video.requestVideoFrameCallback(onFrame);
  });
  for (let id = 0; id <= count; id++) {
    awaited = { id, x: [0.3, 0.7][id % 2], sent: performance.now() };
    jumps.push(awaited);
    for (let tick = 0, rest = 5 + ((id * 3) % 7); awaited || --rest; tick++) {
      hold([jumps[id].x, 0.45 + 0.1 * Math.sin(ticks * 0.2)], tick ? undefined : id);
      await pause(started + (++ticks * 1000) / 60 - performance.now());
    }
  }
  return {
    rate: (sizes.length * 1000) / (performance.now() - started),
    full: sizes.filter((height) => height === 720).length / sizes.length,
    jumps: jumps.slice(1).map(({ id, sent, frame }) => ({
      // The stages count only if they are of the frame that was seen.
      ...(traces.get(id)?.rtp === frame.rtpTimestamp && traces.get(id)),
      received: frame.receiveTime - sent,
      decode: frame.processingDuration * 1000,
      present: frame.presentationTime - frame.receiveTime - frame.processingDuration * 1000,
      total: frame.presentationTime - sent,
    })),
  };
}

/** Orbits without end, and gives a function that says how the picture has fared since it was last asked. */
async function orbit() {
  const [link, video] = [await theLink(), theVideo()];
  let [since, frames, ticks] = [performance.now(), 0, 0];
  const [sent, shown] = [new Map(), new Map()];
  let traces = [];
  link.on("trace", (trace) => traces.push(trace));
  video.requestVideoFrameCallback(function onFrame(_, frame) {
    frames++;
    shown.set(frame.rtpTimestamp, frame.presentationTime);
    video.requestVideoFrameCallback(onFrame);
  });
  // Each stroke is new, so that the orbit goes on after a reconnection.
  setInterval(() => {
    const along = ++ticks % 60;
    sent.set(ticks, performance.now());
    link.send({ type: "touch", id: 1, at: along ? [0.1 + along / 250, 0.1] : null, trace: ticks % 5 ? undefined : ticks });
  }, 1000 / 30);
  return () => {
    const delays = traces.map(({ id, rtp }) => shown.get(rtp) - sent.get(id)).filter(Number.isFinite).sort((a, b) => a - b);
    const result = { rate: (frames * 1000) / (performance.now() - since), delay: delays[delays.length >> 1] };
    [since, frames, traces] = [performance.now(), 0, []];
    return { ...result, height: video.videoHeight, state: `${state.textContent}  ${figures.textContent}` };
  };
}
