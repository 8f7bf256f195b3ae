// Line charts, by uPlot. A chart is drawn once its box is on the page and has a width.

/**
 * @typedef {{x: Maybe, value: Maybe, lower?: number, upper?: number}} Point
 * @typedef {{label: string, color: string, points: Point[], dots?: boolean, dashed?: boolean}} Line
 * @typedef {{label: string, kind?: "time" | "log", range?: [number, number]}} Axis
 */

/** @type {Map<Element, {draw: (width: number) => uPlot, plot?: uPlot}>} */
const charts = new Map();

function drawCharts() {
  for (const [box, entry] of charts) {
    if (box.isConnected) {
      entry.plot ??= entry.draw(box.clientWidth);
      if (entry.plot.width !== box.clientWidth)
        entry.plot.setSize({ width: box.clientWidth, height: entry.plot.height });
    } else if (entry.plot) {
      entry.plot.destroy();
      charts.delete(box);
    }
  }
}

/** @param {string} name */
const cssColor = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {number} seconds */
const dayOf = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString("en-GB", {
    day: "numeric",
    month: "short",
    timeZone: "UTC",
  });

/** @param {Axis} axis @returns {uPlot.Axis} */
function axisOptions(axis) {
  const rule = { stroke: cssColor("line"), width: 1 };
  const tick = (/** @type {number | null} */ value) => {
    if (value == null) return "";
    if (axis.kind === "time") return dayOf(value);
    return value > 0 && value < 0.0009
      ? value.toExponential(0)
      : String(Number(value.toPrecision(3)));
  };
  return {
    label: axis.label,
    labelFont: "12px system-ui",
    labelSize: 18,
    stroke: cssColor("muted"),
    grid: rule,
    ticks: rule,
    values: (_, values) => values.map(tick),
    ...(axis.kind === "time" && {
      space: 52,
      incrs: [1, 2, 7, 14, 28, 56, 112].map((days) => days * 86400),
    }),
    ...(axis.kind === "log" && {
      splits: (_, __, low, high) =>
        [...Array(19).keys()]
          .map((power) => 10 ** (power - 12))
          .filter((value) => value >= low * 0.99 && value <= high * 1.01),
      filter: (_, values) => values,
    }),
  };
}

/** @param {Axis} axis @returns {uPlot.Scale} */
const scaleOptions = (axis) => ({
  time: false,
  ...(axis.kind === "log" && { distr: 3 }),
  ...(axis.range && { range: axis.range }),
});

/**
 * uPlot wants one column of x for all series, so each point gets a row and is null in the others.
 * @type {(lines: Line[], x: Axis, y: Axis) => {data: uPlot.AlignedData, series: uPlot.Series[], bands: uPlot.Band[]}}
 */
function columnsOf(lines, x, y) {
  const fits = (/** @type {Maybe} */ value, /** @type {Axis} */ axis) =>
    value != null && (axis.kind !== "log" || value > 0);
  const rows = lines
    .flatMap((line) =>
      line.points.filter((point) => fits(point.x, x)).map((point) => ({ line, point })),
    )
    .sort((a, b) => Number(a.point.x) - Number(b.point.x));
  /** @type {(line: Line, part: keyof Point) => (number | null)[]} */
  const column = (line, part) =>
    rows.map((row) => {
      const value = row.line === line ? row.point[part] : null;
      return value == null
        ? null
        : Math.max(value, y.kind === "log" ? (y.range?.[0] ?? 0) : -Infinity);
    });
  /** @type {uPlot.AlignedData} */
  const data = [rows.map((row) => Number(row.point.x))];
  /** @type {uPlot.Series[]} */
  const series = [
    {
      label: " ",
      value: (_, value) => (value == null ? "" : x.kind === "time" ? dayOf(value) : figure(value)),
    },
  ];
  /** @type {uPlot.Band[]} */
  const bands = [];
  for (const line of lines) {
    const stroke = cssColor(line.color);
    data.push(column(line, "value"));
    series.push({
      label: line.label,
      stroke,
      width: line.dots ? 0 : 2,
      spanGaps: true,
      dash: line.dashed ? [6, 5] : undefined,
      points: { show: line.dots || line.points.length === 1, size: 8, fill: stroke },
      value: (_, value) => (value == null ? "" : figure(value)),
    });
    if (!line.points.some((point) => point.lower != null)) continue;
    for (const part of /** @type {const} */ (["upper", "lower"])) {
      data.push(column(line, part));
      series.push({
        class: "u-edge",
        stroke: `${stroke}00`,
        spanGaps: true,
        points: { show: false },
      });
    }
    bands.push({ series: [series.length - 2, series.length - 1], fill: `${stroke}30` });
  }
  return { data, series, bands };
}

/**
 * Under the cursor each series shows its nearest point, if the cursor is within its span.
 * @type {uPlot.Cursor.DataIdxRefiner}
 */
function nearestPoint(plot, series, index) {
  const values = plot.data[series];
  let [before, after] = [index, index];
  while (before >= 0 && values[before] == null) before--;
  while (after < values.length && values[after] == null) after++;
  if (before < 0 || after >= values.length) return index;
  return plot.data[0][index] - plot.data[0][before] <= plot.data[0][after] - plot.data[0][index]
    ? before
    : after;
}

/**
 * `marker`, if given, is a point to ring, asked for at each drawing.
 * @type {(x: Axis, y: Axis, lines: Line[], marker?: () => Point) => HTMLElement}
 */
const chart = (x, y, lines, marker) => {
  const drawn = lines.filter((line) =>
    line.points.some((point) => point.value != null || point.lower != null),
  );
  if (drawn.length === 0) return missing("there is nothing to draw yet");
  const box = el("div", {
    class: "chart",
    role: "img",
    "aria-label": `${y.label} against ${x.label}`,
  });
  const ring = (/** @type {uPlot} */ plot) => {
    const point = marker?.();
    if (point?.x == null || point.value == null) return;
    const left = plot.valToPos(Math.max(point.x, plot.scales.x.min ?? 0), "x", true);
    Object.assign(plot.ctx, { strokeStyle: cssColor("ink"), lineWidth: 2 * devicePixelRatio });
    plot.ctx.setLineDash([]);
    plot.ctx.beginPath();
    plot.ctx.arc(left, plot.valToPos(point.value, "y", true), 7 * devicePixelRatio, 0, 2 * Math.PI);
    plot.ctx.stroke();
  };
  const draw = (/** @type {number} */ width) => {
    const { data, series, bands } = columnsOf(drawn, x, y);
    const colors = series.map((one) => String(one.stroke ?? ""));
    return new uPlot(
      {
        width,
        height: 270,
        series,
        bands,
        scales: { x: scaleOptions(x), y: scaleOptions(y) },
        axes: [
          { ...axisOptions(x), size: 32 },
          { ...axisOptions(y), size: 52 },
        ],
        cursor: { y: false, drag: { x: false }, dataIdx: nearestPoint, points: { show: false } },
        legend: { markers: { fill: (_, index) => colors[index], width: 0 } },
        hooks: { draw: [ring] },
      },
      data,
      box,
    );
  };
  charts.set(box, { draw });
  return box;
};
