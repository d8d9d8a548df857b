// Draws each canvas from the description in its data-chart attribute: see chart.cpp.
"use strict";

/**
 * @typedef {{low: number, high: number, text: string}} Interval
 * @typedef {{at: number, value: number, text: string, place?: string, interval?: Interval}} Mark
 * @typedef {{name: string, muted: boolean, predicted: boolean, marks: Mark[]}} Series
 *
 * @typedef {object} ChartSpec
 * @property {"lines" | "bars" | "stacks" | "dots"} kind
 * @property {string} title
 * @property {boolean} predicted
 * @property {boolean} logarithmic
 * @property {number} cpus
 * @property {string} across
 * @property {string[]} labels
 * @property {{value: number, text: string}[]} ticks
 * @property {Series[]} series
 *
 * @typedef {import("chart.js").Chart} Drawing
 * @typedef {import("chart.js").Scale} Scale
 */

/** @type {import("chart.js").PointStyle[]} */
const shapes = ["circle", "rect", "triangle", "rectRot", "crossRot", "star"];
const fontPixels = 12;
const linePixels = 15;

/** @param {string} name */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {string} text
 * @param {number} pixels
 */
function wrap(text, pixels) {
  const letters = Math.max(8, Math.floor(pixels / (0.56 * fontPixels)));
  const line = new RegExp(`\\S.{0,${letters - 1}}(?:(?=\\s|$)|(?<=-))|\\S{${letters}}`, "gu");
  return text.match(line) ?? [""];
}

/** @param {string} ink */
function hatched(ink) {
  const size = 8;
  const tile = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.fillStyle = ink;
  pen.fillRect(0, 0, size, size);
  pen.strokeStyle = colour("page");
  for (const shift of [-size, 0, size]) stroke(pen, shift, size, shift + size, 0);
  return pen.createPattern(tile, "repeat") ?? ink;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {[number, number, number, number]} ends
 */
function stroke(pen, ...[x1, y1, x2, y2]) {
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
  pen.stroke();
}

/**
 * Predictions have dashed lines, hollow points and hatched bars.
 * @param {ChartSpec} spec
 * @param {Series} series
 * @param {number} index
 */
function datasetOf(spec, series, index) {
  const palette = colour("series").split(/\s+/);
  const place = spec.series.slice(0, index).filter((each) => !each.muted).length;
  const ink = series.muted ? colour("muted") : palette[place % palette.length];
  if (spec.kind === "bars" || spec.kind === "stacks") {
    return {
      label: series.name,
      data: spec.labels.map((_, row) => markAt(series, row)?.value ?? null),
      backgroundColor: series.predicted ? hatched(ink) : ink,
      borderColor: colour("page"),
      borderWidth: { right: spec.kind === "stacks" ? 1 : 0 },
      maxBarThickness: 18,
    };
  }
  const upright = spec.kind === "lines";
  return {
    label: series.name,
    data: series.marks.map(({ at, value }) => (upright ? { x: at, y: value } : { x: value, y: at })),
    showLine: upright,
    clip: 8,
    borderColor: ink,
    borderWidth: 2,
    borderDash: series.predicted ? [6, 4] : [],
    backgroundColor: series.predicted ? colour("page") : ink,
    pointStyle: shapes[index % shapes.length],
    pointBorderWidth: 1.5,
    pointRadius: 4.5,
    pointHoverRadius: 6,
  };
}

/**
 * @param {Series} series
 * @param {number} at
 */
function markAt(series, at) {
  return series.marks.find((mark) => mark.at === at);
}

/**
 * An axis with these ticks and no others.
 * @param {{value: number, text: string | string[]}[]} ticks
 * @param {boolean} logarithmic
 */
function axisWith(ticks, logarithmic) {
  return {
    type: logarithmic ? "logarithmic" : "linear",
    min: ticks[0].value,
    max: ticks[ticks.length - 1].value,
    grid: { color: colour("rule"), drawBorder: false },
    afterBuildTicks: (/** @type {Scale} */ scale) => {
      scale.ticks = ticks.map(({ value }) => ({ value }));
    },
    ticks: {
      maxRotation: 0,
      autoSkipPadding: 10,
      callback: (/** @type {number} */ value) => ticks.find((tick) => tick.value === value)?.text,
    },
  };
}

/** @param {ChartSpec} spec */
function acrossAxis(spec) {
  const places = new Map(spec.series.flatMap(({ marks }) => marks.map((m) => [m.at, m.place])));
  const counts = [...places.keys()].sort((a, b) => a - b);
  const ticks = counts.map((value) => ({ value, text: places.get(value) ?? "" }));
  const shown = spec.cpus > 0 ? [...counts, spec.cpus] : counts;
  const margin = 1.15;
  return {
    ...axisWith(ticks, true),
    min: Math.min(...shown) / margin,
    max: Math.max(...shown) * margin,
    title: { display: true, text: spec.across },
  };
}

/**
 * @param {ChartSpec} spec
 * @param {string[][]} labels
 */
function scalesOf(spec, labels) {
  const values = axisWith(spec.ticks, spec.logarithmic);
  if (spec.kind === "lines") return { x: acrossAxis(spec), y: values };
  if (spec.kind === "dots") {
    const rows = axisWith(labels.map((text, value) => ({ value, text })), false);
    const ticks = { ...rows.ticks, autoSkip: false };
    return { x: values, y: { ...rows, ticks, reverse: true, min: -0.5, max: labels.length - 0.5 } };
  }
  const stacked = spec.kind === "stacks";
  return {
    x: { ...values, stacked },
    y: { stacked, grid: { display: false }, ticks: { autoSkip: false } },
  };
}

/**
 * An interval that runs off the chart has no cap at that end.
 * @param {Drawing} drawing
 * @param {boolean} upright
 * @param {number} across The pixel that it stands on.
 * @param {Interval} interval
 */
function drawWhisker(drawing, upright, across, { low, high }) {
  const scale = drawing.scales[upright ? "y" : "x"];
  /** @type {(along1: number, across1: number, along2: number, across2: number) => void} */
  const line = (a, b, c, d) =>
    upright ? stroke(drawing.ctx, b, a, d, c) : stroke(drawing.ctx, a, b, c, d);
  const [from, to] = [low, high].map((value) => {
    const inside = Math.min(Math.max(value, scale.min), scale.max);
    const along = scale.getPixelForValue(inside);
    if (inside === value) line(along, across - 4, along, across + 4);
    return along;
  });
  line(from, across, to, across);
}

/**
 * Intervals, and each bar's figure in the right margin.
 * @param {Drawing} drawing
 * @param {ChartSpec} spec
 */
function annotate(drawing, spec) {
  const upright = spec.kind === "lines";
  const pen = drawing.ctx;
  spec.series.forEach((series, index) => {
    if (!drawing.isDatasetVisible(index)) return;
    const elements = drawing.getDatasetMeta(index).data;
    pen.strokeStyle = upright ? `${drawing.data.datasets[index].borderColor}` : colour("ink");
    series.marks.forEach((mark, place) => {
      const { x, y } = elements[upright ? place : mark.at];
      if (mark.interval) drawWhisker(drawing, upright, upright ? x : y, mark.interval);
      if (!upright) pen.fillText(mark.text, drawing.width - 10, y);
    });
  });
}

/**
 * @param {Drawing} drawing
 * @param {number} cpus
 */
function markCpus(drawing, cpus) {
  const { ctx: pen, chartArea: area } = drawing;
  const x = drawing.scales.x.getPixelForValue(cpus);
  const side = x > (area.left + area.right) / 2 ? -1 : 1;
  pen.strokeStyle = colour("faint");
  pen.setLineDash([2, 3]);
  stroke(pen, x, area.top, x, area.bottom);
  pen.textAlign = side < 0 ? "right" : "left";
  pen.fillText(`${cpus} CPU${cpus === 1 ? "" : "s"}`, x + 5 * side, area.top + fontPixels);
}

/**
 * @param {ChartSpec} spec
 * @returns {import("chart.js").Plugin}
 */
function overlayOf(spec) {
  return {
    id: "overlay",
    // An opaque ground keeps a saved picture legible wherever it is pasted.
    beforeDraw({ ctx: pen, width, height }) {
      pen.fillStyle = colour("page");
      pen.fillRect(0, 0, width, height);
    },
    afterDatasetsDraw(drawing) {
      drawing.ctx.save();
      Object.assign(drawing.ctx, {
        font: `${fontPixels}px ${Chart.defaults.font.family}`,
        fillStyle: colour("ink"),
        lineWidth: 1.25,
        textAlign: "right",
        textBaseline: "middle",
      });
      if (spec.kind === "lines" || spec.kind === "bars") annotate(drawing, spec);
      if (spec.kind === "lines" && spec.cpus > 0) markCpus(drawing, spec.cpus);
      drawing.ctx.restore();
    },
  };
}

/** @param {ChartSpec} spec */
function tooltipOf(spec) {
  /** @typedef {{datasetIndex: number, dataIndex: number}} Item */
  const markOf = (/** @type {Item} */ { datasetIndex, dataIndex }) => {
    const series = spec.series[datasetIndex];
    const byRow = spec.kind === "bars" || spec.kind === "stacks";
    return byRow ? markAt(series, dataIndex) : series.marks[dataIndex];
  };
  const title = (/** @type {Item[]} */ [item]) => {
    const at = markOf(item)?.at ?? item.dataIndex;
    const where = spec.kind === "lines" ? `${spec.across} ${markOf(item)?.place}` : spec.labels[at];
    return spec.series[item.datasetIndex].predicted ? `${where} (predicted)` : where;
  };
  const label = (/** @type {Item} */ item) =>
    [spec.series[item.datasetIndex].name, markOf(item)?.text].filter(Boolean).join(": ");
  const afterLabel = (/** @type {Item} */ item) => markOf(item)?.interval?.text ?? "";
  return { callbacks: { title, label, afterLabel } };
}

/**
 * The titles are part of the picture, so a saved one still says whether it is a prediction.
 * @param {ChartSpec} spec
 * @param {number} width
 */
function captionsOf(spec, width) {
  const bars = spec.kind === "bars" || spec.kind === "stacks";
  return {
    title: {
      display: true,
      align: "start",
      color: colour("ink"),
      font: { size: fontPixels + 2 },
      padding: 0,
      text: wrap(spec.title, 0.68 * width),
    },
    subtitle: {
      display: true,
      align: "start",
      color: colour(spec.predicted ? "caution" : "faint"),
      padding: { top: 2, bottom: 10 },
      text: spec.predicted ? "PREDICTED by the model, not measured" : "measured",
    },
    legend: {
      display: spec.series.some(({ name }) => name !== ""),
      position: "bottom",
      align: "start",
      maxHeight: 1000,
      labels: { color: colour("ink"), usePointStyle: !bars, boxWidth: 14, boxHeight: 9 },
    },
    tooltip: tooltipOf(spec),
  };
}

/** @param {HTMLCanvasElement} canvas */
function draw(canvas) {
  /** @type {ChartSpec} */
  const spec = JSON.parse(canvas.dataset.chart ?? "");
  const width = canvas.parentElement?.clientWidth ?? 0;
  const labels = spec.labels.map((label) => wrap(label, 0.36 * width));
  const bars = spec.kind === "bars" || spec.kind === "stacks";
  const rowPixels = Math.max(
    spec.kind === "bars" ? 22 * spec.series.length : 0,
    ...labels.map((lines) => linePixels * lines.length + 7),
  );
  const plotPixels = spec.kind === "lines" ? 260 : rowPixels * labels.length;
  const configuration = {
    type: bars ? "bar" : "scatter",
    data: { labels, datasets: spec.series.map((series, index) => datasetOf(spec, series, index)) },
    options: {
      animation: false,
      responsive: false,
      maintainAspectRatio: false,
      indexAxis: bars ? "y" : "x",
      layout: { padding: { top: 10, left: 10, bottom: 4, right: spec.kind === "bars" ? 60 : 14 } },
      scales: scalesOf(spec, labels),
      plugins: captionsOf(spec, width),
    },
    plugins: [overlayOf(spec)],
  };
  Chart.getChart(canvas)?.destroy();
  // Laid out once with room to spare, to learn how much the captions take.
  Object.assign(canvas, { width, height: plotPixels + 600 });
  const drawing = new Chart(
    canvas,
    /** @type {import("chart.js").ChartConfiguration} */ (/** @type {unknown} */ (configuration)),
  );
  drawing.resize(width, drawing.height - drawing.chartArea.height + plotPixels);
  canvas.dataset.drawn = "";
}

let drawnFor = "";

function drawAll() {
  const conditions = `${document.body.clientWidth} ${devicePixelRatio} ${colour("page")}`;
  if (conditions === drawnFor) return;
  drawnFor = conditions;
  Chart.defaults.color = colour("faint");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  document.querySelectorAll("canvas").forEach(draw);
}

drawAll();
addEventListener("resize", drawAll);
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", drawAll);
