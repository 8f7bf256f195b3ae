// Whether the probabilities mean what they say, and what a flag means at another prevalence.

/** @type {(calibration: Calibration, metrics: Metrics) => Child[]} */
function reliabilityDiagram(calibration, metrics) {
  const bins = calibration.reliability;
  // Rare outcomes crowd a linear diagram into its corner.
  const least = Math.max(1e-6, Math.min(...bins.map((bin) => bin.predicted)));
  const rare = bins[Math.floor(bins.length / 2)]?.predicted < 0.05;
  /** @type {Omit<Axis, "label"> & {range: [number, number]}} */
  const scale = rare
    ? { kind: "log", range: [10 ** Math.floor(Math.log10(least)), 1] }
    : { range: [0, 1] };
  const points = bins.map((bin) => ({ x: bin.predicted, ...bin.observed }));
  return [
    chart({ label: "predicted", ...scale }, { label: "share positive", ...scale }, [
      {
        label: "calibrated",
        color: "muted",
        dashed: true,
        points: scale.range.map((end) => ({ x: end, value: end })),
      },
      { label: "share positive", color: "lead", dots: true, points },
    ]),
    tiles(
      estimateTile("Observed / expected", calibration.observed_to_expected),
      estimateTile("Slope", metrics.calibration_slope),
      estimateTile("Intercept", metrics.calibration_intercept),
    ),
  ];
}

/**
 * On logit scales, a straight line from the probability before a result through its likelihood
 * ratio meets the probability after it.
 * @type {(before: number, results: {after: number, color: string}[]) => Element}
 */
function nomogram(before, results) {
  const logit = (/** @type {number} */ p) => Math.max(-11.6, Math.min(11.6, Math.log(p / (1 - p))));
  const reach = Math.max(
    7,
    ...[before, ...results.map((result) => result.after)].map((p) => Math.abs(logit(p))),
  );
  const y = (/** @type {number} */ height) => 180 - (145 * height) / reach;
  const shares = [1e-5, 1e-4, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999].filter(
    (p) => Math.abs(logit(p)) <= reach,
  );
  /** @type {(x: number, title: string, side: number, ticks: [number, string][]) => Element} */
  const scale = (x, title, side, ticks) =>
    svg(
      "g",
      { stroke: "var(--muted)" },
      svg("text", { x, y: 16, "text-anchor": "middle", stroke: "none" }, title),
      svg("line", { x1: x, x2: x, y1: y(reach), y2: y(-reach) }),
      ...ticks.flatMap(([height, text]) => [
        svg("line", { x1: x, x2: x + 5 * side, y1: y(height), y2: y(height) }),
        svg(
          "text",
          {
            x: x + 8 * side,
            y: y(height) + 4,
            "text-anchor": side < 0 ? "end" : "start",
            stroke: "none",
          },
          text,
        ),
      ]),
    );
  return svg(
    "svg",
    {
      viewBox: "0 0 440 335",
      role: "img",
      "aria-label": "Fagan nomogram",
      style: "max-height: 335px",
    },
    scale(
      70,
      "before",
      -1,
      shares.map((p) => [-logit(p), percent(p)]),
    ),
    scale(
      220,
      "likelihood ratio",
      1,
      [0.001, 0.01, 0.1, 1, 10, 100, 1000].map((ratio) => [Math.log(ratio) / 2, String(ratio)]),
    ),
    scale(
      370,
      "after",
      1,
      shares.map((p) => [logit(p), percent(p)]),
    ),
    ...results.map(({ after, color }) =>
      svg("line", {
        x1: 70,
        x2: 370,
        y1: y(-logit(before)),
        y2: y(logit(after)),
        stroke: `var(--${color})`,
        "stroke-width": 2,
      }),
    ),
  );
}

/** @type {(metrics: Metrics) => Child[]} */
function faganOf(metrics) {
  const [before, precision, npv] = [metrics.prevalence, metrics.precision, metrics.npv].map(
    (estimate) => estimate.value,
  );
  if (before == null || precision == null || npv == null) {
    return [
      missing(metrics.prevalence.reason ?? metrics.precision.reason ?? metrics.npv.reason ?? ""),
    ];
  }
  return [
    nomogram(before, [
      { after: precision, color: "lead" },
      { after: 1 - npv, color: "observed" },
    ]),
    tiles(
      tile("Before", percent(before), "the prevalence"),
      tile("If flagged", percent(precision), `ratio ${figure(metrics.lr_positive.value)}`, "lead"),
      tile("If not", percent(1 - npv), `ratio ${figure(metrics.lr_negative.value)}`, "observed"),
    ),
  ];
}

/** @type {(answer: Prevalences, precision: Estimate) => HTMLElement} */
const prevalenceChart = (answer, precision) =>
  chart(
    { label: "prevalence", kind: "log", range: [1e-4, 1] },
    { label: "precision", range: [0, 1.02] },
    [
      {
        label: "precision",
        color: "lead",
        points: answer.predictive_values.map((row) => ({ x: row.prevalence, ...row.precision })),
      },
      {
        label: "these rows",
        color: "observed",
        dots: true,
        points: [{ x: answer.prevalence.value, value: precision.value }],
      },
    ],
  );

/** @param {Choice} choice */
function calibrationPanels(choice) {
  return [
    askingCard(
      "Reliability diagram",
      "Rows in bins of equal size. Above the diagonal, the scores are too low.",
      async () =>
        reliabilityDiagram(
          await askAboutView("calibration", choice, "brier"),
          await askMetrics(choice),
        ),
    ),
    askingCard(
      "Fagan nomogram",
      "How a flag, or its absence, moves the chance that a row is positive.",
      async () => faganOf(await askMetrics(choice)),
    ),
    askingCard(
      "Precision against prevalence",
      "With recall and specificity unchanged: rarer positives make a poorer queue.",
      async () => [
        prevalenceChart(
          await askAboutView("prevalence", choice, "youden_j"),
          (await askMetrics(choice)).precision,
        ),
      ],
    ).then(wide),
  ];
}
