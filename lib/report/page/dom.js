// Builds elements and formats figures. Text always goes in as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, attributes, children);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => Element} */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  fill(element, attributes, children);
  return element;
}

const NO_FIGURE = "–";

/** @param {Maybe} value */
function figure(value) {
  if (value == null) return NO_FIGURE;
  const size = Math.abs(value);
  if (size >= 100) return count(value);
  if (size < 1e-4 && size >= 1e-9) return value.toExponential(1);
  return size >= 0.1 || size < 1e-9 ? value.toFixed(size >= 10 ? 1 : 3) : value.toPrecision(3);
}

/** @param {Maybe} value */
const count = (value) => (value == null ? NO_FIGURE : Math.round(value).toLocaleString("en"));

/** @param {Maybe} share */
const percent = (share) => (share == null ? NO_FIGURE : `${Number((100 * share).toPrecision(3))}%`);

/** @param {Maybe} seconds */
function duration(seconds) {
  if (seconds == null) return NO_FIGURE;
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800
    ? `${(seconds / 3600).toFixed(1)} h`
    : `${(seconds / 86400).toFixed(1)} days`;
}

/** @param {string} time */
const minute = (time) => time.slice(0, 16).replace("T", " ");

/** @param {string} time */
const epochSeconds = (time) => Date.parse(time) / 1000;

/** @param {string} text */
const sentence = (text) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

/** @param {string} key Of a metric or a signal. */
const spoken = (key) =>
  key
    .replaceAll("_", " ")
    .replace(/\b(auc|npv|fpr|mcc|ece|lr|f1|j)\b|^b(?=rier)|^y(?=ouden)/g, (letters) =>
      letters.toUpperCase(),
    );

/** @param {Estimate | undefined} estimate */
function interval(estimate) {
  if (estimate?.lower == null && estimate?.upper == null) return "";
  return `${figure(estimate.lower)} to ${figure(estimate.upper)}`;
}

/** @param {Estimate | undefined} estimate */
function shown(estimate) {
  const value = el("span", { class: "value" }, figure(estimate?.value));
  return el(
    "span",
    { title: estimate?.reason ?? estimate?.method ?? "" },
    value,
    " ",
    el("small", {}, interval(estimate)),
  );
}

/** @param {string} text */
const hint = (text) => el("p", { class: "hint" }, text);

/** @param {string} reason */
const missing = (reason) => el("p", { class: "missing" }, sentence(reason));

/** @type {(title: string, explanation: string, ...children: Child[]) => HTMLElement} */
const card = (title, explanation, ...children) =>
  el(
    "section",
    { class: "card" },
    el("h2", {}, title),
    explanation && hint(explanation),
    ...children,
  );

/** @param {HTMLElement} element */
function wide(element) {
  element.classList.add("wide");
  return element;
}

/** @type {(label: string, value: string, detail?: string, color?: string) => HTMLElement} */
const tile = (label, value, detail = "", color = "") =>
  el(
    "div",
    {},
    el("dt", {}, label),
    el("dd", {}, el("b", { class: color }, value), el("small", {}, detail)),
  );

/** @type {(label: string, estimate: Estimate | undefined, color?: string) => HTMLElement} */
function estimateTile(label, estimate, color = "") {
  const detail = [interval(estimate), estimate?.reason].filter(Boolean).join(": ");
  return tile(label, figure(estimate?.value), detail, color);
}

/** @param {Child[]} children */
const tiles = (...children) => el("dl", { class: "tiles" }, ...children);

/** @type {(items: string[], color?: string) => Child} */
const bullets = (items, color = "hint") =>
  items.length > 0 &&
  el("ul", { class: color }, ...[...new Set(items)].map((item) => el("li", {}, item)));

/**
 * The first cell of each row names it.
 * @type {(heads: Child[], rows: Child[][]) => HTMLElement}
 */
function table(heads, rows) {
  const head = el("tr", {}, ...heads.map((text) => el("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) =>
    el("tr", {}, el("th", { scope: "row" }, name), ...cells.map((cell) => el("td", {}, cell))),
  );
  return el(
    "div",
    { class: "scroll" },
    el("table", {}, el("thead", {}, head), el("tbody", {}, ...body)),
  );
}

/**
 * An estimate as a dot on its interval, against a line at `mark`.
 * @type {(estimate: Estimate, ends: [number, number], mark: Maybe, color?: string) => Element}
 */
function rangeBar(estimate, [low, high], mark, color = "lead") {
  const x = (/** @type {number} */ value) => `${(100 * (value - low)) / (high - low || 1)}%`;
  const { value, lower, upper } = estimate;
  return svg(
    "svg",
    { class: `range ${color}`, "aria-hidden": "true" },
    mark != null &&
      svg("line", { x1: x(mark), x2: x(mark), y1: -7, y2: 23, stroke: "var(--muted)" }),
    lower != null &&
      upper != null &&
      svg("line", {
        x1: x(lower),
        x2: x(upper),
        y1: 8,
        y2: 8,
        stroke: "currentColor",
        "stroke-width": 2,
      }),
    value != null && svg("circle", { cx: x(value), cy: 8, r: 4, fill: "currentColor" }),
  );
}
