// The controls that are only looked at: plots, gradients and pictures.

import { make } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";

const brief = (number) => String(+number.toPrecision(4));

export function plot({ label }) {
  const [graph, line] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  const ends = make("output");
  graph.setAttribute("viewBox", "0 0 1 1");
  graph.setAttribute("preserveAspectRatio", "none");
  graph.append(line);
  const show = (points) => {
    const known = points.filter((point) => point !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    ends.textContent = known.length ? `${brief(low)} to ${brief(high)}` : "No values";
    const step = (point, index) => {
      if (point === null) return "";
      const place = `${points.length > 1 ? index / (points.length - 1) : 0.5} ${high > low ? (high - point) / (high - low) : 0.5}`;
      // A line of no length shows as a dot.
      return (points[index - 1] ?? null) === null ? `M${place}h0` : `L${place}`;
    };
    line.setAttribute("d", points.map(step).join(""));
  };
  return { element: make("div", {}, make("span", {}, label), ends, graph), show };
}

export function gradient({ label }) {
  const strip = make("div", { className: "strip" });
  const show = (colors) => strip.style.setProperty("--colors", `linear-gradient(90deg, ${colors})`);
  return { element: make("div", {}, make("span", {}, label), strip), show };
}

/** `paint` takes the decoded image, which comes apart from the overlay. */
export function picture({ label, height }) {
  const canvas = make("canvas", { width: 1, height: 1, role: "img", ariaLabel: label });
  canvas.style.height = `${height}px`;
  const paint = (image) => {
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d").putImageData(image, 0, 0);
  };
  return { element: make("div", {}, canvas), paint };
}

export function decodeImage({ width, height, pixels }) {
  return new ImageData(Uint8ClampedArray.from(atob(pixels), (letter) => letter.charCodeAt(0)), width, height);
}
