// The parts of the API's answers that the page reads. schemas.json describes them for users.

type Maybe = number | null | undefined;
type Query = Record<string, string | undefined>;

interface Estimate {
  value: number | null;
  lower?: number;
  upper?: number;
  method?: string;
  reason?: string;
}
type Metrics = Record<string, Estimate>;

interface MonitorChoices {
  name: string;
  models: string[];
  windows: string[];
  default_window: string;
  bases: string[];
  classes: string[];
  slices: { name: string; values: string[] }[];
}

interface Choice {
  monitor: MonitorChoices;
  model: string;
  window: string;
  basis: string;
  class?: string;
  slice?: string;
  value?: string;
  tab: string;
}

interface Side {
  side: string;
  rows: number;
  with_outcome: number;
  thin: boolean;
  method: "counted" | "reweighted" | "audit" | "assumed" | "unknown";
  effective_rows: number;
}

interface View {
  slice: Record<string, string>;
  basis: string;
  from?: string;
  to: string | null;
  completeness: Maybe;
  rows: number;
  unlabelled: number;
  tp: Maybe;
  fp: Maybe;
  fn: Maybe;
  tn: Maybe;
  recall_of?: string;
  metrics: Metrics;
  sides?: Side[];
  notes?: string[];
  matrix?: number[][] | null;
  classes?: Record<string, { metrics: Metrics }>;
}

interface Stream {
  read: number;
  duplicate: number;
  rejected: number;
  expired: number;
  ignored?: number;
  late?: number;
  unmatched?: number;
  latest: string | null;
  rejected_examples?: { reason: string; where: string; detail: string }[];
}

type Overlap = Record<"both" | "champion_only" | "challenger_only" | "neither", number>;

interface Comparison extends Record<
  `${"auc" | "recall" | "specificity" | "brier"}_difference` | "nri" | "idi",
  Estimate
> {
  champion: string;
  challenger: string;
  basis: string;
  rows: number;
  positives_flagged?: Overlap;
  negatives_flagged?: Overlap;
}

interface Monitor {
  warnings: string[];
  flag_rule: string;
  threshold_note?: string;
  population: string;
  objectives: Record<string, { at_least?: number; at_most?: number }>;
  predictions: Stream;
  labels: Stream;
  views: View[];
  maturation: Maturation;
  changes?: { signal: string; direction: string; onset: string; before: number; after: number }[];
  comparisons?: Comparison[];
}

interface Day {
  day: string | null;
  mature: boolean;
  rows: number;
  observed: Metrics;
  estimated?: Metrics;
}

interface LabelKind {
  source: string;
  side: string;
  class: string;
  audited: boolean;
}

interface DelayCurve
  extends LabelKind, Record<"labels" | "median_seconds" | "p90_seconds", number> {
  origin: string;
  points: [seconds: number, share: number][];
}

interface Maturation {
  feeds: {
    source: string;
    side: string;
    age_seconds: Maybe;
    usual_quiet_seconds: number;
    stalled: boolean;
  }[];
  curves: DelayCurve[];
}

interface Triangle extends LabelKind {
  cohorts: { day: string; rows: number; labels: number[] }[];
}

interface TrackRecord {
  window: string;
  trials: number;
  accuracy: { figure: string; basis: string; error: Maybe; coverage: Maybe }[];
  history: { as_of: string; recall?: { estimated: Estimate; observed: Maybe; truth: Maybe } }[];
}

interface CutOff extends Record<
  "threshold" | "recall" | "fpr" | "precision" | "fn" | "alerts_per_day" | "cost",
  Maybe
> {
  flag_rate: number;
}

interface Curves {
  current: CutOff;
  points: CutOff[];
}

interface Calibration {
  observed_to_expected: Estimate;
  reliability: { predicted: number; observed: Estimate }[];
}

interface Prevalences {
  prevalence: Estimate;
  predictive_values: { prevalence: number; precision: Estimate }[];
}

interface Drift extends Record<
  "psi" | "js" | "ks" | "wasserstein" | "missing" | "rate" | "reference_rate",
  Maybe
> {
  feature: string;
  drifted: boolean | null;
  reason?: string;
  reference?: { from: string | null; to: string | null };
  bins?: { bin: string; reference: number; current: number; psi: number }[];
}

interface Pooled {
  random_effects: { diagnostic_odds_ratio?: Estimate; i_squared?: Estimate };
  bivariate: {
    reason?: string;
    recall?: Estimate;
    specificity?: Estimate;
    hsroc?: { reason?: string; curve?: { fpr: number; recall: number }[] };
  };
}

interface SliceAnalysis {
  worse: { value: string; metric: string }[];
  fields: Record<string, { pooled: Pooled }>;
}

interface Answers {
  monitors: { as_of: string | null; monitors: MonitorChoices[] };
  report: { monitors: Monitor[] };
  "by-date": { step: number; days: Day[] };
  triangle: { triangles: Triangle[] };
  "track-record": { track_record: TrackRecord[] };
  curves: Curves;
  calibration: Calibration;
  prevalence: Prevalences;
  drift: { drift: Drift[]; drift_signals: Drift[] };
  slices: SliceAnalysis;
}
