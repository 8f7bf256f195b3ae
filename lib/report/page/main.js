// The address holds what is chosen. Any change to it, and a timer, draw the page again.

const REFRESH_MS = 15000;
const RETRY_MS = 2000;

/** @typedef {HTMLElement | Promise<HTMLElement>} Panel */
/** @type {Record<string, [title: string, panels: (choice: Choice) => Panel[] | Promise<Panel[]>]>} */
const TABS = {
  trend: ["Over time", trendPanels],
  labels: ["Labels", labelPanels],
  matrix: ["Matrix and threshold", matrixPanels],
  calibration: ["Calibration", calibrationPanels],
  drift: ["Drift", driftPanels],
  slices: ["Slices", slicePanels],
  models: ["Challengers", modelPanels],
};

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const addressed = () => new URLSearchParams(location.hash.slice(1));

/** @param {Query} changes */
function addressWith(changes) {
  const parameters = addressed();
  for (const [name, value] of Object.entries(changes)) {
    if (value == null) parameters.delete(name);
    else parameters.set(name, value);
  }
  return `#${parameters}`;
}

/**
 * What the address asks of this monitor, as far as the monitor has it.
 * @type {(monitor: MonitorChoices, wanted: URLSearchParams) => Promise<Choice>}
 */
async function choiceOf(monitor, wanted) {
  const among = (/** @type {string} */ name, /** @type {string[]} */ options) =>
    options.find((option) => option === wanted.get(name));
  const slice = monitor.slices.find(({ name }) => name === wanted.get("slice"));
  /** @type {Choice} */
  const choice = {
    monitor,
    model: among("model", monitor.models) ?? monitor.models[0],
    window: among("window", monitor.windows) ?? monitor.default_window,
    basis: "observed",
    class: among("class", monitor.classes) ?? monitor.classes[0],
    slice: slice?.name,
    value: among("value", slice?.values ?? []),
    tab: among("tab", Object.keys(TABS)) ?? "trend",
  };
  const { views } = await askMonitor(choice);
  const soundest = ["estimated", "observed", "mature"].find(
    (basis) => onBasis(views, basis)?.metrics.recall.value != null,
  );
  return { ...choice, basis: among("basis", monitor.bases) ?? soundest ?? "observed" };
}

/** @type {(name: string, options: string[], chosen: string | undefined, none?: string) => HTMLElement} */
function chooser(name, options, chosen, none = "") {
  const values = none ? [undefined, ...options] : options;
  const select = el(
    "select",
    { id: name },
    ...values.map((value) => el("option", {}, value ?? none)),
  );
  select.selectedIndex = values.indexOf(chosen);
  select.addEventListener("change", () => {
    location.hash = addressWith({
      ...(name === "slice" && { value: undefined }),
      [name]: values[select.selectedIndex],
    });
  });
  return el("label", {}, name, select);
}

/** @type {(choice: Choice, monitors: MonitorChoices[]) => HTMLElement[]} */
function choosers(choice, monitors) {
  const { monitor } = choice;
  const values = monitor.slices.find(({ name }) => name === choice.slice)?.values;
  return [
    chooser(
      "monitor",
      monitors.map(({ name }) => name),
      monitor.name,
    ),
    chooser("model", monitor.models, choice.model),
    chooser("window", monitor.windows, choice.window),
    chooser("basis", monitor.bases, choice.basis),
    ...(monitor.classes.length ? [chooser("class", monitor.classes, choice.class)] : []),
    ...(monitor.slices.length
      ? [
          chooser(
            "slice",
            monitor.slices.map(({ name }) => name),
            choice.slice,
            "none",
          ),
        ]
      : []),
    ...(values ? [chooser("value", values, choice.value, "all rows")] : []),
  ];
}

/** @param {Choice} choice */
const tabLinks = (choice) =>
  Object.entries(TABS).map(([tab, [title]]) =>
    el(
      "a",
      {
        id: `tab-${tab}`,
        href: addressWith({ tab }),
        ...(tab === choice.tab && { "aria-current": "page" }),
      },
      title,
    ),
  );

/**
 * Keeps the focus, and through a refresh how far each table is scrolled.
 * @type {(id: string, children: HTMLElement[]) => void}
 */
function replace(id, children) {
  const focused = document.activeElement?.id;
  const scrollers = () => [...byId(id).querySelectorAll(".scroll")];
  const isRefresh = byId(id).getAttribute("aria-busy") !== "true";
  const places = isRefresh
    ? scrollers().map((box) => ({ left: box.scrollLeft, top: box.scrollTop }))
    : [];
  byId(id).replaceChildren(...children);
  scrollers().forEach((box, index) => box.scrollTo(places[index]));
  if (focused && focused !== document.activeElement?.id)
    document.getElementById(focused)?.focus({ preventScroll: true });
  drawCharts();
}

/** @type {(text: string, bad?: boolean) => void} */
function setStatus(text, bad = false) {
  Object.assign(byId("status"), { textContent: text, className: bad ? "bad" : "" });
}

/** Each drawing takes a number, and stops once a later one has begun. */
let drawings = 0;
let refreshTimer = 0;
let shownChoices = "";

/** @param {() => boolean} outdated */
async function drawPage(outdated) {
  const { as_of, monitors } = await ask("monitors");
  if (monitors.length === 0) throw new Refusal("Catching up with the topics");
  const wanted = addressed();
  const monitor = monitors.find(({ name }) => name === wanted.get("monitor")) ?? monitors[0];
  const choice = await choiceOf(monitor, wanted);
  const others = monitors
    .filter((other) => other !== monitor)
    .map((other) => choiceOf(other, new URLSearchParams()).then(verdictCard));
  const verdicts = await Promise.all([verdictCard(choice), ...others]);
  if (outdated()) return;
  document.title = `${monitor.name} · hindsight`;
  setStatus(
    `${as_of ? `As of ${minute(as_of)} UTC` : "No events with a time"}${isLive ? "" : " (a saved page)"}`,
  );
  replace("verdicts", verdicts);
  // A refresh must not close a list that is open.
  const choices = JSON.stringify([choice, monitors, location.hash]);
  if (choices !== shownChoices) {
    replace("choices", choosers(choice, monitors));
    replace("tabs", tabLinks(choice));
  }
  shownChoices = choices;
  const panels = await Promise.all(await TABS[choice.tab][1](choice));
  if (!outdated()) replace("panels", panels);
}

async function draw() {
  const number = ++drawings;
  const outdated = () => number !== drawings;
  let wait = REFRESH_MS;
  try {
    await drawPage(outdated);
  } catch (error) {
    wait = RETRY_MS;
    if (outdated()) return;
    const refused = error instanceof Refusal;
    const why = refused ? sentence(error.message) : "The daemon is not answering.";
    setStatus(shownChoices ? `${why} These figures are old.` : "", true);
    if (!shownChoices)
      replace("verdicts", [
        card(
          "No figures yet",
          "",
          el("p", { class: "sentence" }, why),
          el(
            "p",
            { class: "hint" },
            "This page tries again by itself. ",
            el("a", { href: "readyz" }, "See how far the daemon is."),
          ),
        ),
      ]);
    if (!refused) console.warn(error);
  }
  if (outdated()) return;
  byId("panels").setAttribute("aria-busy", "false");
  clearTimeout(refreshTimer);
  if (isLive) refreshTimer = setTimeout(refresh, wait);
}

function refresh() {
  // Not while nobody is looking, or while a control is held.
  if (document.hidden || document.querySelector("input:active")) {
    refreshTimer = setTimeout(refresh, RETRY_MS);
    return;
  }
  answers.clear();
  draw();
}

addEventListener("hashchange", () => {
  byId("panels").setAttribute("aria-busy", "true");
  draw();
});
addEventListener("resize", drawCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
