// Every figure comes from the API: over HTTP, or from the answers that a saved page carries.

/** The API's reason for having no answer. */
class Refusal extends Error {}

const savedAnswers = [...document.querySelectorAll("script.answer")].map((script) => {
  const text = script.textContent ?? "";
  const lineEnd = text.indexOf("\n");
  /** @type {{path: string, query: Query}} */
  const asked = JSON.parse(text.slice(0, lineEnd));
  return { key: requestKey(asked.path, asked.query), body: text.slice(lineEnd + 1) };
});
const isLive = savedAnswers.length === 0;

/** @type {(path: string, query: Query) => string} */
function requestKey(path, query) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value != null) parameters.set(name, value);
  parameters.sort();
  return `api/v1/${path}?${parameters}`;
}

/** @type {(path: string, query: Query) => string} */
function savedAnswer(path, query) {
  // A saved report holds all of a slice's values together.
  const key = requestKey(path, path === "report" ? { ...query, value: undefined } : query);
  const saved = savedAnswers.find((answer) => answer.key === key);
  if (saved) return saved.body;
  throw new Refusal("a saved page has room for only some of the slices' views, and this is not one");
}

/**
 * What this refresh has asked, so that panels share answers.
 * @type {Map<string, Promise<string>>}
 */
const answers = new Map();

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Query} query
 * @returns {Promise<Answers[Path]>}
 */
async function ask(path, query = {}) {
  const key = requestKey(path, query);
  if (isLive && !answers.has(key)) {
    // From the origin, as a relative address would inherit credentials, which fetch refuses.
    const address = new URL(key, location.origin + location.pathname);
    answers.set(
      key,
      fetch(address).then((response) => response.text()),
    );
  }
  const body = JSON.parse((await answers.get(key)) ?? savedAnswer(path, query));
  if (body.error) throw new Refusal(body.error);
  return body;
}

/** @param {Choice} choice */
const modelQuery = ({ monitor, model }) => ({ monitor: monitor.name, model });

/** @param {Choice} choice */
const windowQuery = (choice) => ({ ...modelQuery(choice), window: choice.window });

/** @param {Choice} choice */
const rowsQuery = (choice) => ({
  ...modelQuery(choice),
  class: choice.class,
  ...(choice.value == null ? {} : { slice: choice.slice, value: choice.value }),
});

/** @param {Choice} choice */
const viewQuery = (choice) => ({
  ...rowsQuery(choice),
  window: choice.window,
  basis: choice.basis,
});

/** @param {Choice} choice */
const askMonitor = async (choice) =>
  (await ask("report", { ...windowQuery(choice), slices: "false" })).monitors[0];

/**
 * The views of one value of the chosen slice, or of them all.
 * @type {(choice: Choice, value?: string) => Promise<View[]>}
 */
async function askSliceViews(choice, value = undefined) {
  const slice = choice.slice ?? "";
  const report = await ask("report", { ...windowQuery(choice), slice, value, sections: "false" });
  return report.monitors[0].views.filter(
    (view) => Object.hasOwn(view.slice, slice) && (value == null || view.slice[slice] === value),
  );
}

/**
 * The chosen rows, on every basis.
 * @param {Choice} choice
 */
const askViews = async (choice) =>
  choice.value == null ? (await askMonitor(choice)).views : askSliceViews(choice, choice.value);

/**
 * A card whose content needs the API, and that says why if there is none.
 * @type {(title: string, explanation: string, content: () => Promise<Child[]>) => Promise<HTMLElement>}
 */
async function askingCard(title, explanation, content) {
  try {
    return card(title, explanation, ...(await content()));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return card(title, "", missing(error.message));
  }
}
