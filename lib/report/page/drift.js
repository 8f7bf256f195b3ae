// The reference against the window, worst first.

const MOST_DRIFT_CHARTS = 6;
const MOST_BINS_SHOWN = 14;

/** @param {Drift} drift */
function driftVerdict(drift) {
  if (drift.drifted == null) return el("span", { class: "missing" }, "no verdict");
  return el("span", { class: drift.drifted ? "bad" : "" }, drift.drifted ? "drifted" : "steady");
}

/** @param {Drift} drift */
function driftBins(drift) {
  const all = drift.bins ?? [];
  const largest = new Set([...all].sort((a, b) => b.psi - a.psi).slice(0, MOST_BINS_SHOWN));
  const bins = all.filter((bin) => largest.has(bin));
  const most = Math.max(...bins.flatMap((bin) => [bin.reference, bin.current]));
  const bar = (/** @type {number} */ share, /** @type {string} */ color) =>
    el("span", { class: color, style: `width: ${(100 * share) / most}%` });
  return card(
    drift.feature,
    bins.length < all.length ? `The ${bins.length} of ${all.length} bins that moved most.` : "",
    el("p", {}, driftVerdict(drift), `, PSI ${figure(drift.psi)}`),
    table(
      ["", "", el("span", { class: "hint" }, "reference"), el("span", { class: "lead" }, "now")],
      bins.map((bin) => [
        bin.bin,
        el("div", { class: "bars" }, bar(bin.reference, "hint"), bar(bin.current, "lead")),
        percent(bin.reference),
        percent(bin.current),
      ]),
    ),
  );
}

/** @param {Choice} choice */
async function askDrift(choice) {
  const { drift, drift_signals } = await ask("drift", windowQuery(choice));
  return [...drift, ...drift_signals].sort(
    (a, b) =>
      Number(b.drifted === true) - Number(a.drifted === true) || (b.psi ?? 0) - (a.psi ?? 0),
  );
}

/** @param {Choice} choice */
async function driftPanels(choice) {
  /** @type {Drift[]} */
  let all = [];
  const summary = await askingCard(
    "Drift, worst first",
    "Of all rows, whatever the basis or slice. A verdict needs a real effect and more than sampling noise.",
    async () => {
      all = await askDrift(choice);
      const { changes = [] } = await askMonitor(choice);
      const reference = all.find((drift) => drift.reference?.from)?.reference;
      return [
        table(
          ["", "verdict", "PSI", "Jensen-Shannon", "Kolmogorov-Smirnov", "Wasserstein", "missing"],
          all.map((drift) => [
            drift.feature +
              (drift.rate == null
                ? ""
                : `: ${percent(drift.reference_rate)} to ${percent(drift.rate)}`),
            driftVerdict(drift),
            ...[drift.psi, drift.js, drift.ks, drift.wasserstein].map(figure),
            percent(drift.missing),
          ]),
        ),
        bullets([
          ...(reference?.from && reference.to
            ? [`The reference is ${minute(reference.from)} to ${minute(reference.to)}.`]
            : []),
          ...changes.map(
            (change) =>
              sentence(
                `${spoken(change.signal)} went ${change.direction} from ${figure(change.before)} to ${figure(change.after)}, starting about ${minute(change.onset)}`,
              ),
          ),
          ...all.flatMap((drift) => (drift.reason ? [`No verdict: ${drift.reason}.`] : [])),
        ]),
      ];
    },
  );
  return [
    wide(summary),
    ...all
      .filter((drift) => drift.bins?.length)
      .slice(0, MOST_DRIFT_CHARTS)
      .map(driftBins),
  ];
}
