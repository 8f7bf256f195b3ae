// Champion against challenger, on the ids that both scored.

/** Each difference, and whether more of it is better. */
const DIFFERENCES = /** @type {const} */ ([
  ["auc_difference", "AUC", 1],
  ["recall_difference", "recall", 1],
  ["specificity_difference", "specificity", 1],
  ["brier_difference", "Brier score", -1],
  ["nri", "net reclassification", 1],
  ["idi", "integrated discrimination", 1],
]);

/** @param {Comparison} comparison */
function comparisonCard(comparison) {
  const {
    champion,
    challenger,
    positives_flagged: positives,
    negatives_flagged: negatives,
  } = comparison;
  const rows = DIFFERENCES.map(([key, name, better]) => {
    const { lower = 0, upper = 0, value } = comparison[key];
    const reach = 1.1 * Math.max(Math.abs(lower), Math.abs(upper), Math.abs(value ?? 0));
    const winner = lower * upper <= 0 ? "" : lower * better > 0 ? challenger : champion;
    return [
      name,
      rangeBar(comparison[key], [-reach, reach], 0),
      shown(comparison[key]),
      value == null ? NO_FIGURE : winner || "too close",
    ];
  });
  const overlap = (/** @type {string} */ name, /** @type {Overlap} */ by) => [
    name,
    ...[by.both, by.champion_only, by.challenger_only, by.neither].map(count),
  ];
  return wide(
    card(
      `${challenger} against ${champion}, ${comparison.basis}`,
      `Challenger minus champion, on ${count(comparison.rows)} shared rows. Each bar has its own scale; the line is no difference.`,
      table(["", "", "difference", "better"], rows),
      bullets(DIFFERENCES.flatMap(([key]) => comparison[key].reason ?? []).map(sentence)),
      positives &&
        negatives &&
        table(
          ["flagged by", "both", `only ${champion}`, `only ${challenger}`, "neither"],
          [overlap("positives", positives), overlap("negatives", negatives)],
        ),
    ),
  );
}

/** @param {Choice} choice */
async function modelPanels(choice) {
  const { comparisons = [] } = await askMonitor(choice);
  const withRows = comparisons.filter((comparison) => comparison.rows > 0);
  if (withRows.length === 0)
    return [
      card(
        "Champion against challenger",
        "",
        missing("no two models scored the same ids in this window"),
      ),
    ];
  // The chosen basis first, else the one with all its labels.
  const rank = (/** @type {Comparison} */ { basis }) =>
    [choice.basis, "mature", "estimated", "observed"].indexOf(basis);
  return withRows.sort((a, b) => rank(a) - rank(b)).map(comparisonCard);
}
