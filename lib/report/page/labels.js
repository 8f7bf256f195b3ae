// How labels arrive, and how well their delay has been corrected for.

const CURVE_COLORS = ["lead", "observed", "mature", "other", "bad", "muted"];
const TRIANGLE_SIZE = { rows: 18, columns: 14 };

/** @param {LabelKind} kind */
const kindName = (kind) =>
  `${kind.source}: ${kind.class}, ${kind.side}${kind.audited ? ", audited" : ""}`;

/** @param {DelayCurve[]} curves */
function delayCurves(curves) {
  const slowest = [...curves].sort((a, b) => b.median_seconds - a.median_seconds);
  const lines = slowest.slice(0, CURVE_COLORS.length).map((curve, index) => ({
    label: kindName(curve),
    color: CURVE_COLORS[index],
    points: curve.points.map(([seconds, share]) => ({ x: seconds / 86400, value: share })),
  }));
  return [
    chart(
      { label: "days after the prediction" },
      { label: "share arrived", range: [0, 1.02] },
      lines,
    ),
    curves.length > 0 &&
      table(
        ["", "labels", "half within", "90% within"],
        slowest.map((curve) => [
          kindName(curve) + (curve.origin === "own" ? "" : ` (${curve.origin})`),
          count(curve.labels),
          duration(curve.median_seconds),
          duration(curve.p90_seconds),
        ]),
      ),
  ];
}

/** @type {(triangles: Triangle[], curves: DelayCurve[]) => Child[]} */
function cohortTriangle(triangles, curves) {
  // The labels that keep recall waiting: the most numerous of the slow positives.
  const waiting = (/** @type {Triangle} */ triangle) => {
    const curve = curves.find((one) => kindName(one) === kindName(triangle));
    return (
      (triangle.class === "positive" ? 1 : 0) * (curve ? curve.median_seconds * curve.labels : 1)
    );
  };
  const triangle = [...triangles].sort((a, b) => waiting(b) - waiting(a))[0];
  if (!triangle) return [missing("no label with a time of its own has come yet")];
  const { cohorts } = triangle;
  const longest = Math.max(...cohorts.map((cohort) => cohort.labels.length));
  const every = Math.ceil(cohorts.length / TRIANGLE_SIZE.rows);
  const step = Math.ceil(longest / TRIANGLE_SIZE.columns);
  const ages = [...Array(longest).keys()].filter((age) => age % step === 0);
  const rows = cohorts.filter((_, index) => (cohorts.length - 1 - index) % every === 0);
  const most = Math.max(1, ...rows.flatMap((cohort) => cohort.labels));
  const grid = table(
    ["day", ...ages.map(String)],
    rows.map((cohort) => [
      dayOf(epochSeconds(cohort.day)),
      ...ages.map((age) => (age < cohort.labels.length ? count(cohort.labels[age]) : "")),
    ]),
  );
  grid.classList.add("triangle");
  grid.querySelectorAll("td").forEach((cell, index) => {
    const labels = rows[Math.floor(index / ages.length)].labels[ages[index % ages.length]] ?? 0;
    cell.style.background = `${cssColor("lead")}${Math.round((130 * labels) / most)
      .toString(16)
      .padStart(2, "0")}`;
  });
  return [grid, hint(`${kindName(triangle)}.${every > 1 ? ` One day in ${every} is shown.` : ""}`)];
}

/** @type {(records: TrackRecord[], window: string) => Child[]} */
function trackRecord(records, window) {
  const tried = records.filter((one) => one.history.length > 0);
  const record = tried.find((one) => one.window === window) ?? tried.at(-1);
  if (!record) return [missing("there is too little history to have made an estimate before")];
  /** @type {(part: "observed" | "truth") => Point[]} */
  const points = (part) =>
    record.history.map((trial) => ({ x: epochSeconds(trial.as_of), value: trial.recall?.[part] }));
  return [
    chart({ label: "as of", kind: "time" }, { label: `recall, window ${record.window}` }, [
      { label: "labels said", color: "observed", dashed: true, points: points("observed") },
      {
        label: "estimate said",
        color: "lead",
        points: record.history.map((trial) => ({
          x: epochSeconds(trial.as_of),
          value: null,
          ...trial.recall?.estimated,
        })),
      },
      { label: "came true", color: "mature", dots: true, points: points("truth") },
    ]),
    record.trials === 0
      ? missing("no estimate has matured yet")
      : table(
          [`over ${record.trials} past estimates`, "mean error", "interval held"],
          record.accuracy
            .filter((line) => line.figure === "recall")
            .map((line) => [line.basis, figure(line.error), percent(line.coverage)]),
        ),
  ];
}

/** @param {Monitor} monitor */
function feedsAndCounts({ maturation, predictions, labels }) {
  const counts = /** @type {const} */ ([
    "read",
    "duplicate",
    "rejected",
    "ignored",
    "late",
    "unmatched",
    "expired",
  ]);
  const examples = [predictions, labels].flatMap((stream) => stream.rejected_examples ?? []);
  return [
    maturation.feeds.length > 0 &&
      table(
        ["feed", "latest label", "usual quiet", "state"],
        maturation.feeds.map((feed) => [
          `${feed.source} on ${feed.side}`,
          feed.age_seconds === null ? "never" : `${duration(feed.age_seconds)} ago`,
          duration(feed.usual_quiet_seconds),
          el("span", { class: feed.stalled ? "bad" : "" }, feed.stalled ? "stalled" : "live"),
        ]),
      ),
    table(
      ["events", "predictions", "labels"],
      counts.map((key) => [key, count(predictions[key]), count(labels[key])]),
    ),
    bullets(
      examples.map((example) =>
        [example.where, example.reason, example.detail].filter(Boolean).join(": "),
      ),
    ),
  ];
}

/** @param {Choice} choice */
function labelPanels(choice) {
  const askCurves = async () => (await askMonitor(choice)).maturation.curves;
  const ofModel = { ...modelQuery(choice), class: choice.class };
  return [
    askingCard(
      "Delay of labels",
      "The share of each kind of label that has arrived, by its age.",
      async () => delayCurves(await askCurves()),
    ),
    askingCard(
      "The estimator's track record",
      "What it said on past days, beside what came true once the labels were in.",
      async () => trackRecord((await ask("track-record", ofModel)).track_record, choice.window),
    ),
    askingCard(
      "Cohort triangle",
      "Labels so far for each day of predictions, by days since. The empty corner is what has to be estimated.",
      async () => cohortTriangle((await ask("triangle", ofModel)).triangles, await askCurves()),
    ),
    askingCard("Feeds and events", "", async () => feedsAndCounts(await askMonitor(choice))),
  ];
}
