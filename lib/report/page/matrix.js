// The confusion matrix, and what another threshold would do to it.

/** @type {(view: View, choice: Choice) => Child[]} */
function matrixOf(view, choice) {
  if (!view.matrix && view.tp == null)
    return [missing(view.metrics.recall.reason ?? "this basis has no counts")];
  const { classes } = choice.monitor;
  const named = (/** @type {Maybe} */ rows, /** @type {string} */ name) =>
    el("span", {}, el("b", {}, count(rows)), el("br"), el("small", {}, name));
  const matrix = view.matrix
    ? table(
        ["true \\ predicted", ...classes],
        view.matrix.map((row, index) => [classes[index], ...row.map(count)]),
      )
    : table(
        ["", "flagged", "not flagged"],
        [
          ["positive", named(view.tp, "caught"), named(view.fn, "missed")],
          ["negative", named(view.fp, "false alarms"), named(view.tn, "rightly passed")],
        ],
      );
  const corrected =
    view.basis === "observed" ? "" : " The counts above are corrected, and rounded.";
  return [
    matrix,
    hint(
      `${count(view.unlabelled)} of ${count(view.rows)} rows have no outcome so far.${corrected}`,
    ),
    bullets(view.notes ?? []),
  ];
}

/** @param {View} view */
function sidesOf(view) {
  if (!view.sides?.length) return [missing("sides are reported for all rows, once there are some")];
  return [
    table(
      ["side", "rows", "with an outcome", "the rest are", "effective rows"],
      view.sides.map((side) => {
        const rest = {
          counted: "left out",
          reweighted: "like their score band",
          audit: "like the audit",
          assumed: "assumed",
          unknown: "unknown",
        };
        const whole = side.method === "counted" && side.with_outcome >= side.rows;
        return [
          side.side + (side.thin ? " (thin)" : ""),
          count(side.rows),
          count(side.with_outcome),
          whole ? NO_FIGURE : rest[side.method],
          count(side.effective_rows),
        ];
      }),
    ),
  ];
}

/** The slider keeps its place through a refresh. */
let chosenCutOff = { view: "", threshold: /** @type {Maybe} */ (null) };

/** @type {(curves: Curves, metrics: Metrics, viewKey: string) => Child[]} */
function thresholdExplorer({ current, points }, { auc, average_precision }, viewKey) {
  // From flagging everything to flagging least, with the rule in force in its place.
  const stops = [...points.filter((point) => point.threshold != null), current].sort(
    (a, b) => b.flag_rate - a.flag_rate,
  );
  const kept =
    chosenCutOff.view === viewKey
      ? stops.findIndex((stop) => stop.threshold === chosenCutOff.threshold)
      : -1;
  const slider = el("input", {
    type: "range",
    id: "threshold",
    min: 0,
    max: stops.length - 1,
    value: kept < 0 ? stops.indexOf(current) : kept,
  });
  const stop = () => stops[slider.valueAsNumber];
  const smallest = Math.min(0.01, ...points.map((point) => point.fpr || 1));
  /** @type {(x: Axis, y: Axis, xKey: "fpr" | "recall", yKey: "recall" | "precision") => HTMLElement} */
  const curve = (x, y, xKey, yKey) => {
    const place = (/** @type {CutOff} */ point) => ({ x: point[xKey], value: point[yKey] });
    return chart(
      x,
      y,
      [
        { label: y.label, color: "lead", points: points.map(place) },
        { label: "in force", color: "observed", dots: true, points: [place(current)] },
      ],
      () => place(stop()),
    );
  };
  const drawings = [
    curve(
      {
        label: "false-positive rate",
        kind: "log",
        range: [10 ** Math.floor(Math.log10(smallest)), 1],
      },
      { label: "recall", range: [0, 1.02] },
      "fpr",
      "recall",
    ),
    curve(
      { label: "recall", range: [0, 1] },
      { label: "precision", range: [0, 1.02] },
      "recall",
      "precision",
    ),
  ];
  const readout = el("div", { id: "cut-off" });
  const show = () => {
    const at = stop();
    const threshold = at.threshold == null ? "as decided" : figure(at.threshold);
    const now = (/** @type {string} */ text) => (at === current ? "" : `now ${text}`);
    slider.setAttribute("aria-valuetext", threshold);
    readout.replaceChildren(
      tiles(
        tile("Threshold", threshold, at === current ? "in force" : now(figure(current.threshold))),
        tile("Queue, a day", count(at.alerts_per_day), now(count(current.alerts_per_day))),
        tile("Missed", count(at.fn), now(count(current.fn))),
        tile("Recall", figure(at.recall), now(figure(current.recall))),
        tile("Precision", figure(at.precision), now(figure(current.precision))),
        tile(
          "Cost",
          count(at.cost),
          at.cost == null ? "set costs in the config" : now(count(current.cost)),
        ),
      ),
    );
    for (const box of drawings) charts.get(box)?.plot?.redraw();
  };
  slider.addEventListener("input", () => {
    chosenCutOff = { view: viewKey, threshold: stop().threshold };
    show();
  });
  show();
  return [
    el("label", { for: "threshold", class: "hint" }, "Flag more ← threshold → flag less"),
    slider,
    readout,
    el(
      "div",
      { class: "pair" },
      el("div", {}, el("p", {}, "ROC curve. AUC ", shown(auc)), drawings[0]),
      el(
        "div",
        {},
        el("p", {}, "Precision against recall. Average precision ", shown(average_precision)),
        drawings[1],
      ),
    ),
  ];
}

/** @param {Choice} choice */
async function askView(choice) {
  const view = onBasis(await askViews(choice), choice.basis);
  if (!view)
    throw new Refusal(`these rows have no ${choice.basis} view in the window ${choice.window}`);
  return view;
}

/**
 * Those of the chosen class, if there are classes. Unlike a chart's own answer, their intervals
 * allow for the labels still to come.
 * @param {Choice} choice
 */
async function askMetrics(choice) {
  const view = await askView(choice);
  return (view.classes?.[choice.class ?? ""] ?? view).metrics;
}

/**
 * Asks about the chosen view only if it has what a chart needs, and otherwise gives its reason.
 * @template {"curves" | "calibration" | "prevalence"} Path
 * @param {Path} path
 * @param {Choice} choice
 * @param {string} needed A metric.
 */
async function askAboutView(path, choice, needed) {
  const { reason } = (await askMetrics(choice))[needed];
  if (reason) throw new Refusal(reason);
  return ask(path, { ...viewQuery(choice), split: path === "calibration" ? "none" : undefined });
}

/** @param {Choice} choice */
const matrixPanels = (choice) => [
  askingCard(`Confusion matrix, ${choice.basis}`, "", async () =>
    matrixOf(await askView(choice), choice),
  ),
  askingCard(
    choice.basis === "estimated" ? "Who will have an outcome" : "Who has an outcome",
    "",
    async () => sidesOf(await askView(choice)),
  ),
  askingCard(
    "Another threshold",
    "The ring follows the slider. Misses and cost are over the whole window.",
    async () =>
      thresholdExplorer(
        await askAboutView("curves", choice, "auc"),
        await askMetrics(choice),
        requestKey("curves", viewQuery(choice)),
      ),
  ).then(wide),
];
