// Draws each canvas from the description in its data-chart attribute: see chart_spec.cpp.
"use strict";

/**
 * @typedef {{low: number, high: number, text: string}} Interval
 * @typedef {{at: number, value: number, text: string, place?: string, interval?: Interval}} Mark
 * @typedef {{name: string, muted: boolean, predicted: boolean, marks: Mark[]}} Series
 *
 * @typedef {{value: number, text: string, room: number}} Tick
 * @typedef {{name: string, least: number, most: number, ticks: Tick[]}} Across
 * @typedef {{at: number, text: string}} Landmark
 *
 * @typedef {object} ChartSpec
 * @property {"lines" | "bars" | "stacks" | "dots"} kind
 * @property {string} title
 * @property {string} subtitle
 * @property {boolean} predicted
 * @property {boolean} logarithmic
 * @property {Across} [across]
 * @property {Landmark} [landmark]
 * @property {string[]} labels
 * @property {Tick[][]} axes From the longest to the shortest.
 * @property {Series[]} series
 *
 * @typedef {object} View A chart as its reader has arranged it.
 * @property {ChartSpec} spec
 * @property {HTMLCanvasElement} canvas
 * @property {Set<Series>} hidden
 *
 * @typedef {import("chart.js").Chart} Drawing
 * @typedef {import("chart.js").Scale} Scale
 */

/** @type {import("chart.js").PointStyle[]} */
const shapes = ["circle", "rect", "triangle", "rectRot", "crossRot", "star"];
const shapeSigns = ["●", "■", "▲", "◆", "✕", "✳"];
const savedPixels = 800;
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

/** @param {ChartSpec} spec */
function hasBars(spec) {
  return spec.kind === "bars" || spec.kind === "stacks";
}

/**
 * @param {ChartSpec} spec
 * @param {number} index
 */
function inkOf(spec, index) {
  const palette = colour("series").split(/\s+/);
  const place = spec.series.slice(0, index).filter((each) => !each.muted).length;
  return spec.series[index].muted ? colour("muted") : palette[place % palette.length];
}

/**
 * Predictions have dashed lines, hollow points and hatched bars.
 * @param {ChartSpec} spec
 * @param {Series} series
 * @param {number} index
 */
function datasetOf(spec, series, index) {
  const ink = inkOf(spec, index);
  if (hasBars(spec)) {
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
      autoSkipPadding: 4,
      callback: (/** @type {number} */ value) => ticks.find((tick) => tick.value === value)?.text,
    },
  };
}

/**
 * @param {Across} across
 * @param {number} width
 */
function acrossAxis({ name, least, most, ticks }, width) {
  const marginPixels = 80;
  const letters = (width - marginPixels) / (0.64 * fontPixels);
  const axis = axisWith(ticks.filter(({ room }) => room <= letters), true);
  return { ...axis, min: least, max: most, title: { display: true, text: name } };
}

/**
 * The shortest axis that holds all that is shown.
 * @param {View} view
 */
function valueTicks({ spec, hidden }) {
  const marks = spec.series.flatMap((series) => (hidden.has(series) ? [] : series.marks));
  const [whole] = spec.axes;
  if (hidden.size === 0 || marks.length === 0) return whole;
  const reach = (/** @type {Mark} */ { at, value, interval }) =>
    spec.kind === "stacks"
      ? marks.reduce((sum, each) => sum + (each.at === at ? each.value : 0), 0)
      : Math.min(interval?.high ?? value, 1.5 * value);
  const top = Math.max(...marks.map(reach));
  if (!spec.logarithmic) {
    return spec.axes.filter((ticks) => ticks[ticks.length - 1].value >= top).pop() ?? whole;
  }
  const bottom = Math.min(...marks.map(({ value }) => value));
  return whole.filter(({ value }) => 10 * value > bottom && value <= 10 * top);
}

/**
 * @param {View} view
 * @param {string[][]} labels
 * @param {number} width
 */
function scalesOf(view, labels, width) {
  const { spec } = view;
  const values = axisWith(valueTicks(view), spec.logarithmic);
  if (spec.across) return { x: acrossAxis(spec.across, width), y: values };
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
 * @param {Landmark} landmark
 */
function drawLandmark(drawing, { at, text }) {
  const { ctx: pen, chartArea: area } = drawing;
  const x = drawing.scales.x.getPixelForValue(at);
  const side = x > (area.left + area.right) / 2 ? -1 : 1;
  pen.strokeStyle = colour("faint");
  pen.setLineDash([2, 3]);
  stroke(pen, x, area.top, x, area.bottom);
  pen.textAlign = side < 0 ? "right" : "left";
  pen.fillText(text, x + 5 * side, area.top + fontPixels);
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
      if (spec.landmark) drawLandmark(drawing, spec.landmark);
      drawing.ctx.restore();
    },
  };
}

/**
 * @param {ChartSpec} spec
 * @param {Series} series
 * @param {Mark} mark
 */
function wordsFor(spec, series, mark) {
  const where = spec.across ? `${spec.across.name} ${mark.place}` : spec.labels[mark.at];
  return {
    title: series.predicted ? `${where} (predicted)` : where,
    label: [series.name, mark.text].filter(Boolean).join(": "),
    afterLabel: mark.interval?.text ?? "",
  };
}

/** @param {ChartSpec} spec */
function tooltipOf(spec) {
  /** @typedef {{datasetIndex: number, dataIndex: number}} Item */
  const wordsOf = (/** @type {Item} */ { datasetIndex, dataIndex }) => {
    const series = spec.series[datasetIndex];
    const mark = hasBars(spec) ? markAt(series, dataIndex) : series.marks[dataIndex];
    return mark && wordsFor(spec, series, mark);
  };
  return {
    callbacks: {
      title: (/** @type {Item[]} */ [item]) => wordsOf(item)?.title,
      label: (/** @type {Item} */ item) => wordsOf(item)?.label,
      afterLabel: (/** @type {Item} */ item) => wordsOf(item)?.afterLabel,
    },
  };
}

/**
 * The titles are part of the picture, so a saved one still says whether it is a prediction.
 * @param {ChartSpec} spec
 * @param {number} width
 * @param {boolean} withLegend
 */
function captionsOf(spec, width, withLegend) {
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
      text: wrap(spec.subtitle, 0.85 * width),
    },
    legend: {
      display: withLegend && spec.series.some(({ name }) => name !== ""),
      position: "bottom",
      align: "start",
      maxHeight: 1000,
      labels: { color: colour("ink"), usePointStyle: !hasBars(spec), boxWidth: 14, boxHeight: 9 },
    },
    tooltip: tooltipOf(spec),
  };
}

/**
 * @param {View} view
 * @param {number} width
 * @param {boolean} standsAlone On the page, its legend is a row of buttons.
 */
function draw(view, width, standsAlone) {
  const { spec, canvas, hidden } = view;
  const labels = spec.labels.map((label) => wrap(label, 0.36 * width));
  const bars = hasBars(spec);
  const datasets = spec.series.map((series, index) => ({
    ...datasetOf(spec, series, index),
    hidden: hidden.has(series),
  }));
  const rowPixels = Math.max(
    spec.kind === "bars" ? 22 * spec.series.length : 0,
    ...labels.map((lines) => linePixels * lines.length + 7),
  );
  const plotPixels = spec.kind === "lines" ? 260 : rowPixels * labels.length;
  const configuration = {
    type: bars ? "bar" : "scatter",
    data: { labels, datasets },
    options: {
      animation: false,
      responsive: false,
      devicePixelRatio: standsAlone ? 2 : devicePixelRatio,
      maintainAspectRatio: false,
      indexAxis: bars ? "y" : "x",
      layout: { padding: { top: 10, left: 10, bottom: 4, right: spec.kind === "bars" ? 60 : 14 } },
      scales: scalesOf(view, labels, width),
      plugins: captionsOf(spec, width, standsAlone),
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
  return drawing;
}

/** @param {View} view */
function drawInPlace(view) {
  draw(view, view.canvas.parentElement?.clientWidth ?? 0, false);
  view.canvas.parentElement?.querySelectorAll("button span").forEach((sign, index) => {
    /** @type {HTMLElement} */ (sign).style.color = inkOf(view.spec, index);
  });
}

/** @param {View} view */
function save(view) {
  const drawing = draw({ ...view, canvas: document.createElement("canvas") }, savedPixels, true);
  const name = view.spec.title.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "chart";
  const link = { href: drawing.toBase64Image(), download: `${name}.png` };
  drawing.destroy();
  Object.assign(document.createElement("a"), link).click();
}

/**
 * @param {View} view
 * @param {Series} series
 * @param {number} index
 */
function switchFor(view, series, index) {
  const button = document.createElement("button");
  const sign = document.createElement("span");
  sign.textContent = hasBars(view.spec) ? "█ " : `${shapeSigns[index % shapeSigns.length]} `;
  sign.setAttribute("aria-hidden", "true");
  button.append(sign, series.name);
  button.setAttribute("aria-pressed", "true");
  button.addEventListener("click", () => {
    if (!view.hidden.delete(series)) view.hidden.add(series);
    button.setAttribute("aria-pressed", `${!view.hidden.has(series)}`);
    drawInPlace(view);
  });
  return button;
}

/**
 * The arrow keys go from mark to mark, and show what pointing at one would.
 * @param {View} view
 * @param {HTMLOutputElement} readout
 */
function followKeys({ spec, canvas, hidden }, readout) {
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  let position = -1;
  /** @param {{datasetIndex: number, index: number}[]} active */
  const point = (active) => {
    const drawing = Chart.getChart(canvas);
    drawing?.setActiveElements(active);
    drawing?.tooltip?.setActiveElements(active, { x: 0, y: 0 });
    drawing?.update();
  };
  canvas.addEventListener("keydown", (event) => {
    const step = steps[event.key];
    const stops = spec.series.flatMap((series, datasetIndex) =>
      hidden.has(series) ? [] : series.marks.map((mark, place) => ({ datasetIndex, mark, place })),
    );
    if (step === undefined || stops.length === 0) return;
    event.preventDefault();
    position = Math.min(Math.max(position + step, 0), stops.length - 1);
    const { datasetIndex, mark, place } = stops[position];
    point([{ datasetIndex, index: hasBars(spec) ? mark.at : place }]);
    const words = wordsFor(spec, spec.series[datasetIndex], mark);
    readout.value = Object.values(words).filter(Boolean).join(", ");
  });
  canvas.addEventListener("blur", () => point([]));
}

/** @param {HTMLCanvasElement} canvas */
function viewOf(canvas) {
  /** @type {View} */
  const view = { spec: JSON.parse(canvas.dataset.chart ?? ""), canvas, hidden: new Set() };
  const caption = document.createElement("figcaption");
  if (view.spec.series.some(({ name }) => name !== "")) {
    caption.append(...view.spec.series.map((series, index) => switchFor(view, series, index)));
  }
  const saver = document.createElement("button");
  Object.assign(saver, { className: "save", textContent: "Save as PNG" });
  saver.addEventListener("click", () => save(view));
  const readout = document.createElement("output");
  followKeys(view, readout);
  caption.append(saver, readout);
  canvas.after(caption);
  return view;
}

const views = [...document.querySelectorAll("canvas")].map(viewOf);
let drawnFor = "";

function drawAll() {
  const conditions = `${document.body.clientWidth} ${devicePixelRatio} ${colour("page")}`;
  if (conditions === drawnFor) return;
  drawnFor = conditions;
  Chart.defaults.color = colour("faint");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  views.forEach(drawInPlace);
}

drawAll();
addEventListener("resize", drawAll);
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", drawAll);
