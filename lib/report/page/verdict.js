// The first thing on the page: how each monitor is doing, in words.

/** @type {(views: View[], basis: string) => View | undefined} */
const onBasis = (views, basis) => views.find((view) => view.basis === basis);

/**
 * Whether each row has a label of its own, so that nothing is left to estimate.
 * @param {View | undefined} observed
 */
const isFullyLabelled = (observed) => observed?.unlabelled === 0 && !observed.recall_of;

/** @type {(views: View[], monitor: Monitor) => string} */
function verdictSentence(views, monitor) {
  const observed = onBasis(views, "observed");
  if (monitor.predictions.latest == null) return "No prediction has been read yet.";
  if (observed?.tp === null) return `Choose a model: ${observed.metrics.recall.reason}.`;
  if (!observed?.rows) return "This window holds no rows.";
  const [estimated, soFar, mature] = ["estimated", "observed", "mature"].map(
    (basis) => onBasis(views, basis)?.metrics.recall,
  );
  const recall = observed.classes ? "Mean recall over the classes" : "Recall";
  if (estimated?.value == null) {
    if (soFar?.value != null && isFullyLabelled(observed))
      return `${recall} is ${figure(soFar.value)}. Every row has its label.`;
    if (soFar?.value != null)
      return `${recall} is ${figure(soFar.value)} by the labels so far, which flatter it while more are due.`;
    if (soFar?.lower != null)
      return `${recall} is unknown: the labels so far allow anything from ${interval(soFar)}.`;
    return `${recall} is unknown: ${soFar?.reason}.`;
  }
  const words = [`${recall} is about ${figure(estimated.value)}.`];
  if (mature?.value != null && (estimated.upper ?? 1) < (mature.lower ?? 0))
    words.push(`It has fallen from ${figure(mature.value)}.`);
  if (mature?.value != null && (estimated.lower ?? 0) > (mature.upper ?? 1))
    words.push(`It has risen from ${figure(mature.value)}.`);
  if (soFar?.value != null && soFar.value > (estimated.upper ?? 1)) {
    words.push(
      `The labels so far say ${figure(soFar.value)}, because misses are still to be reported.`,
    );
  }
  return words.join(" ");
}

/**
 * An objective is missed when the whole interval is on the wrong side of it.
 * @type {(view: View | undefined, monitor: Monitor) => string[]}
 */
function missedObjectives(view, monitor) {
  return Object.entries(monitor.objectives).flatMap(([key, { at_least, at_most }]) => {
    const estimate = view?.metrics[key];
    const has = `${spoken(key)} is ${figure(estimate?.value)} (${view?.basis})`;
    if (at_least != null && (estimate?.upper ?? Infinity) < at_least)
      return [sentence(`${has}, under its objective of ${at_least}`)];
    if (at_most != null && (estimate?.lower ?? -Infinity) > at_most)
      return [sentence(`${has}, over its objective of ${at_most}`)];
    return [];
  });
}

/** @param {Choice} choice */
async function verdictCard(choice) {
  const subject = [
    choice.model,
    `window ${choice.window}`,
    choice.value != null && `${choice.slice} = ${choice.value}`,
  ];
  return askingCard(choice.monitor.name, "", async () => {
    const [monitor, views] = await Promise.all([askMonitor(choice), askViews(choice)]);
    const [estimated, observed, mature] = ["estimated", "observed", "mature"].map((basis) =>
      onBasis(views, basis),
    );
    const lead = estimated?.metrics.precision.value == null ? observed : estimated;
    const facts = [
      ...subject,
      `${count(observed?.rows ?? 0)} rows`,
      `${observed?.classes ? "predicts" : "flagged by"} ${monitor.flag_rule}` +
        (monitor.threshold_note ? ` (${monitor.threshold_note})` : ""),
      monitor.population === "passed" && "only the rows that were passed",
      (estimated ?? observed)?.recall_of && "recall is that of reported positives",
    ];
    const problems = [...missedObjectives(lead, monitor), ...monitor.warnings];
    return [
      el("p", { class: "sentence" }, verdictSentence(views, monitor)),
      Boolean(observed?.rows) &&
        tiles(
          estimated &&
            (estimated.metrics.recall.value != null || !isFullyLabelled(observed)) &&
            estimateTile("Recall, estimated", estimated.metrics.recall, "estimated"),
          estimateTile("Recall, labels so far", observed?.metrics.recall, "observed"),
          mature?.to &&
            estimateTile(
              `Recall to ${dayOf(epochSeconds(mature.to))}, mature`,
              mature.metrics.recall,
              "mature",
            ),
          observed?.completeness != null &&
            tile("Labels complete", percent(observed.completeness), "of the misses are due"),
          estimateTile(`Precision, ${lead?.basis}`, lead?.metrics.precision),
        ),
      hint(facts.filter(Boolean).join(" · ")),
      bullets(problems, "bad"),
    ];
  });
}
