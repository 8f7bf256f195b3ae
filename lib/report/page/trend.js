// Recall and precision by prediction date, and every metric on every basis.

/** @type {(days: Day[], key: string) => HTMLElement} */
function chartByDate(days, key) {
  /** @type {(basis: "observed" | "estimated", wanted: (day: Day) => boolean) => Point[]} */
  const points = (basis, wanted) =>
    days.flatMap((day) => {
      const estimate = day[basis]?.[key];
      return estimate && day.day && day.rows > 0 && wanted(day)
        ? [{ x: epochSeconds(day.day), ...estimate }]
        : [];
    });
  const plain = (/** @type {Point} */ point) =>
    point.value == null ? point : { x: point.x, value: point.value };
  return chart({ label: "prediction date", kind: "time" }, { label: key, range: [0, 1.02] }, [
    {
      label: "labels so far",
      color: "observed",
      dashed: true,
      points: points("observed", () => true).map(plain),
    },
    {
      label: "mature",
      color: "mature",
      points: points("estimated", (day) => day.mature).map(plain),
    },
    { label: "estimated", color: "lead", points: points("estimated", (day) => !day.mature) },
  ]);
}

/** @param {View[]} views */
function metricsTable(views) {
  if (!views.some((view) => view.rows > 0 || (view.tp === null && view.basis === "observed")))
    return [missing("this window holds no rows")];
  const ordered = ["estimated", "observed", "mature", "expected"].flatMap(
    (basis) => onBasis(views, basis) ?? [],
  );
  const keys = Object.keys(ordered[0]?.metrics ?? {});
  /** @type {Map<string, Set<string>>} */
  const absent = new Map();
  for (const view of ordered) {
    const whole = keys.every((key) => key === "flag_rate" || view.metrics[key].value == null);
    for (const key of keys) {
      const { reason } = view.metrics[key];
      if (reason)
        absent.set(reason, (absent.get(reason) ?? new Set()).add(whole ? view.basis : spoken(key)));
    }
  }
  return [
    table(
      ["", ...ordered.map((view) => view.basis)],
      [
        [
          "predictions from",
          ...ordered.map((view) => (view.from ? minute(view.from) : "the start")),
        ],
        ["to", ...ordered.map((view) => (view.to ? minute(view.to) : "the end"))],
        ...keys.map((key) => [spoken(key), ...ordered.map((view) => shown(view.metrics[key]))]),
      ],
    ),
    bullets([
      ...[...absent].map(([reason, names]) => `No figure for ${[...names].join(", ")}: ${reason}.`),
      ...ordered.flatMap((view) => view.notes ?? []),
    ]),
  ];
}

/** @param {Choice} choice */
function trendPanels(choice) {
  const byDate = (/** @type {string} */ key, /** @type {string} */ explanation) =>
    askingCard(`${sentence(key).slice(0, -1)} by prediction date`, explanation, async () => {
      const { days, step } = await ask("by-date", { ...rowsQuery(choice), positives: "200" });
      const reason = days.filter((day) => day.rows > 0).at(-1)?.estimated?.[key].reason;
      const notes = [
        step > 1 && `Each point is ${step} days.`,
        reason && `The latest have no estimate: ${reason}.`,
      ];
      return [chartByDate(days, key), hint(notes.filter(Boolean).join(" "))];
    });
  return [
    byDate("recall", "The band is where days that still await labels will end up."),
    byDate("precision", "It settles as soon as the flagged rows have been judged."),
    askingCard(
      "Every metric",
      "With 95% intervals. Bounds with no value are the worst case.",
      async () => metricsTable(await askViews(choice)),
    ).then(wide),
  ];
}
