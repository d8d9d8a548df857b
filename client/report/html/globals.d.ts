// The page loads Chart.js as a plain script, before report.js.
declare const Chart: typeof import("chart.js").Chart;
