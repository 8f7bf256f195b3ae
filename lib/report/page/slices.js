// The values of one slice side by side.

/** @type {(choice: Choice, views: View[], overall: View, analysis: SliceAnalysis | undefined) => Child[]} */
function forestPlot(choice, views, overall, analysis) {
  const valueOf = (/** @type {View} */ view) => view.slice[choice.slice ?? ""];
  const worst = (/** @type {View} */ view) => view.metrics.recall.upper ?? 2;
  /** @type {(key: string) => [number, number]} */
  const ends = (key) => {
    const estimates = [overall, ...views].map((view) => view.metrics[key]);
    return [
      Math.floor(10 * Math.min(0.9, ...estimates.map(({ lower }) => lower ?? 1))) / 10,
      Math.ceil(10 * Math.max(0.1, ...estimates.map(({ upper }) => upper ?? 0))) / 10,
    ];
  };
  /** @type {Record<string, [number, number]>} */
  const scales = { recall: ends("recall"), precision: ends("precision") };
  const heads = Object.entries(scales).flatMap(([key, [low, high]]) => [
    el(
      "div",
      { class: "ends" },
      ...[low, high].map((end) => el("span", {}, low < high && String(end))),
    ),
    key,
  ]);
  /** @type {(view: View, name: Child) => Child[]} */
  const row = (view, name) => [
    name,
    count(view.rows),
    ...["recall", "precision"].flatMap((key) => {
      const worse =
        view !== overall &&
        analysis?.worse.some(
          (finding) => finding.value === valueOf(view) && finding.metric === key,
        );
      const bar = rangeBar(
        view.metrics[key],
        scales[key],
        overall.metrics[key].value,
        worse ? "bad" : "lead",
      );
      return [
        bar,
        el("span", { class: worse ? "bad" : "" }, worse && "▼ ", shown(view.metrics[key])),
      ];
    }),
  ];
  const link = (/** @type {View} */ view) =>
    el(
      "a",
      {
        id: `value-${valueOf(view)}`,
        href: addressWith({ slice: choice.slice, value: valueOf(view), tab: "trend" }),
      },
      valueOf(view),
    );
  const rows = [...views].sort((a, b) => worst(a) - worst(b)).map((view) => row(view, link(view)));
  const plot = table(
    [choice.slice, "rows", ...heads],
    [row(overall, el("b", {}, "all rows")), ...rows],
  );
  plot.classList.add("forest");
  Object.assign(plot, { id: "forest", tabIndex: 0 });
  const reasons = views.flatMap((view) =>
    [view.metrics.recall.reason ?? [], view.metrics.precision.reason ?? []].flat(),
  );
  return [
    plot,
    hint(`${views.length} values have rows. Choose one to see only its figures.`),
    bullets(reasons.map((reason) => `Where a figure is missing: ${reason}.`)),
  ];
}

/** @type {(views: View[], pooled: Pooled) => Child[]} */
function summaryRoc(views, { bivariate, random_effects }) {
  const points = views.map((view) => ({
    x: view.metrics.fpr.value,
    value: view.metrics.recall.value,
  }));
  const least = Math.min(1, ...points.map((point) => point.x || 1));
  const most = Math.max(0, ...points.map((point) => point.x ?? 0));
  // The curve says nothing far from the values that it was fitted to.
  const curve = (bivariate.hsroc?.curve ?? []).filter(
    ({ fpr }) => fpr >= least / 1.15 && fpr <= most * 1.15,
  );
  const specificity = bivariate.specificity?.value;
  const reason = bivariate.reason ?? bivariate.hsroc?.reason;
  return [
    chart(
      {
        label: "false-positive rate",
        kind: "log",
        range: [
          10 ** Math.floor(Math.log10(least / 1.2)),
          Math.min(1, 10 ** Math.ceil(Math.log10(1.2 * most || 1))),
        ],
      },
      { label: "recall", range: [0, 1.02] },
      [
        { label: "a value", color: "lead", dots: true, points },
        {
          label: "summary curve",
          color: "mature",
          points: curve.map((point) => ({ x: point.fpr, value: point.recall })),
        },
        {
          label: "pooled",
          color: "observed",
          dots: true,
          points:
            specificity == null ? [] : [{ x: 1 - specificity, value: bivariate.recall?.value }],
        },
      ],
    ),
    reason && missing(`no summary curve: ${reason}`),
    random_effects.diagnostic_odds_ratio &&
      tiles(
        bivariate.recall && estimateTile("Pooled recall", bivariate.recall),
        estimateTile("Pooled odds ratio", random_effects.diagnostic_odds_ratio),
        tile("I²", percent(random_effects.i_squared?.value), "of the spread is more than chance"),
      ),
  ];
}

/** @param {Choice} chosen */
function slicePanels(chosen) {
  const slice = chosen.slice ?? chosen.monitor.slices[0]?.name;
  if (slice == null)
    return [
      card(
        "Slices",
        "",
        missing("this monitor has none: list fields under `slices` in its config"),
      ),
    ];
  const choice = { ...chosen, slice, value: undefined };
  const askValues = async () =>
    (await askSliceViews(choice)).filter((view) => view.basis === choice.basis && view.rows > 0);
  const askAnalysis = async () => {
    await askView(choice);
    return ask("slices", { ...windowQuery(choice), basis: choice.basis, slice, split: "none" });
  };
  return [
    askingCard(
      `By ${slice}, ${choice.basis}`,
      "The surest low recall first. The line is all rows; ▼ marks a value worse than the rest by more than chance.",
      async () => {
        const [views, overall, analysis] = await Promise.all([
          askValues(),
          askView(choice),
          askAnalysis().catch(() => undefined),
        ]);
        return forestPlot(choice, views, overall, analysis);
      },
    ).then(wide),
    askingCard(
      `Summary ROC over ${slice}`,
      "Each value is one study of the same test. Along the curve they differ only in how strict the threshold is.",
      async () => {
        const [views, analysis] = await Promise.all([askValues(), askAnalysis()]);
        if (!Object.hasOwn(analysis.fields, slice)) throw new Refusal("the slice has no rows");
        return summaryRoc(views, analysis.fields[slice].pooled);
      },
    ).then(wide),
  ];
}
