#include "lib/simulate/simulation.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>
#include <numbers>
#include <queue>

#include "lib/simulate/scores.h"

namespace hindsight {
namespace {

constexpr double kWaveFactor = 2.5;
constexpr Duration kWaveLength = 10 * kDay;
// Ordinary fraud is flagged 80% of the time, and the new pattern 1.5%, as good payments are.
constexpr double kNewPatternShare = 0.25 / (0.8 - 0.0154);
constexpr double kChallengerSeparationOnNewPattern = 2.0;
constexpr double kModelCorrelation = 0.8;
constexpr int kAccounts = 50'000;
constexpr Duration kMedianReview = 3 * kHour;

using Uuid = std::array<char, 36>;
using IsoTime = std::array<char, 24>;

template <size_t N>
std::string_view ViewOf(const std::array<char, N>& text) {
  return {text.data(), N};
}

// FormatTime would take most of the run.
IsoTime ToIso(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  IsoTime text;
  fmt::format_to(text.data(), FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z"),
                 static_cast<int>(date.year()) % 10'000, static_cast<unsigned>(date.month()),
                 static_cast<unsigned>(date.day()), clock.hours().count(), clock.minutes().count(),
                 clock.seconds().count(), clock.subseconds().count());
  return text;
}

Duration Scaled(Duration span, double factor) {
  return Duration(std::llround(span.count() * factor));
}

}  // namespace

struct Payment {
  Time time;
  Uuid id;
  int cents = 0;
  int account = 0;
  int account_age = 0;
  std::string_view country;
  std::string_view channel;
};

struct DueLabel {
  Time time;
  Uuid id;
  bool fraud = false;
  bool chargeback = false;

  friend bool operator>(const DueLabel& a, const DueLabel& b) {
    return std::tie(a.time, a.id) > std::tie(b.time, b.id);
  }
};

class Simulation::State {
 public:
  State(const Scenario& scenario, SimulatedFormat format)
      : scenario_(scenario),
        format_(format),
        threshold_(SimulatedThreshold(scenario)),
        random_(scenario.seed) {
    ScheduleNextPayment();
  }

  absl::Status Run(Time until, const Sink& sink) {
    while (true) {
      const bool label_first = !due_.empty() && due_.top().time < next_payment_;
      if ((label_first ? due_.top().time : next_payment_) >= until) return absl::OkStatus();
      RETURN_IF_ERROR(label_first ? SendLabel(sink) : Pay(sink));
    }
  }

  const std::map<Time, DayTruth>& truth() const { return truth_; }

 private:
  double Uniform() { return boost::random::uniform_01<double>()(random_); }
  double Normal() { return boost::random::normal_distribution<double>()(random_); }
  double Exponential() { return boost::random::exponential_distribution<double>()(random_); }

  // As shares of the usual traffic.
  double FraudRate(Time time) const {
    const bool wave = time >= scenario_.wave && time < scenario_.wave + kWaveLength;
    return scenario_.fraud_share * (wave ? kWaveFactor : 1);
  }
  double PaymentRate(Time time) const { return 1 - scenario_.fraud_share + FraudRate(time); }

  double Traffic(Time time) const {
    const double growth = time >= scenario_.traffic_doubles ? 2 : 1;
    if (!scenario_.weekly_rhythm) return growth;
    const std::chrono::weekday day(std::chrono::floor<std::chrono::days>(time));
    return growth * (day.iso_encoding() >= 6 ? 7.0 / 12 : 7.0 / 6);
  }

  // A Poisson process whose rate is held from one payment to the next.
  void ScheduleNextPayment() {
    const Time now = scenario_.start + Scaled(kDay, elapsed_days_);
    elapsed_days_ += Exponential() / (scenario_.payments_per_day * Traffic(now) * PaymentRate(now));
    next_payment_ = scenario_.start + Scaled(kDay, elapsed_days_);
  }

  Uuid DrawId() {
    const uint64_t high = random_();
    const uint64_t low = random_();
    Uuid id;
    fmt::format_to(id.data(), FMT_COMPILE("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}"), high >> 32,
                   high >> 16 & 0xFFFF, high & 0xFFF, 0x8000 | low >> 50, low & 0xFFFF'FFFF'FFFF);
    return id;
  }

  Payment DrawPayment(Time time, bool fraud) {
    static constexpr std::array<std::string_view, 10> kCountries = {"US", "US", "US", "US", "GB",
                                                                    "GB", "DE", "DE", "FR", "BR"};
    static constexpr std::array<std::string_view, 3> kChannels = {"web", "app", "store"};
    const bool shifted = time >= scenario_.feature_shift;
    const double log_amount = (fraud ? 4.3 : 3.7) + (shifted ? 0.6 : 0);
    return {.time = time,
            .id = DrawId(),
            .cents = 1 + static_cast<int>(100 * std::exp(log_amount + Normal())),
            .account = static_cast<int>(Uniform() * kAccounts),
            .account_age = static_cast<int>(Exponential() * (fraud ? 300 : 700)),
            .country = kCountries[static_cast<size_t>(Uniform() * kCountries.size())],
            .channel = kChannels[static_cast<size_t>(Uniform() * (shifted ? 2.2 : 3))]};
  }

  // With a median of 1.
  double DrawRelativeDelay() {
    switch (scenario_.delay_shape) {
      case DelayShape::kLognormal:
        return std::exp(0.55 * Normal());
      case DelayShape::kWeibull:
        return std::pow(Exponential() / std::numbers::ln2, 1 / 1.5);
      case DelayShape::kTwoHumped:
        const double hump = Uniform() < 0.5 ? 0.4 : 2.5;
        return hump * std::exp(0.25 * Normal());
    }
    return 1;
  }

  Time DrawChargebackTime(Time paid) {
    const double factor = paid >= scenario_.delay_change ? scenario_.delay_factor : 1;
    const Time ready = paid + Scaled(scenario_.median_delay, factor * DrawRelativeDelay());
    const Duration cycle = scenario_.batch_every;
    return cycle > Duration(0) ? Floor(ready, cycle) + cycle : ready;
  }

  void DecideOutcome(const Payment& payment, bool fraud, bool flagged) {
    DayTruth& truth = truth_[Floor(payment.time, kDay)];
    if (flagged) {
      ++(fraud ? truth.tp : truth.fp);
      due_.push({payment.time + Scaled(kMedianReview, std::exp(Normal())), payment.id, fraud});
    } else if (fraud) {
      const Time time = DrawChargebackTime(payment.time);
      ++truth.fn;
      if (time - payment.time > scenario_.horizon) ++truth.fn_past_horizon;
      if (time < scenario_.stall) due_.push({time, payment.id, true, true});
    } else {
      ++truth.tn;
    }
  }

  absl::Status Pay(const Sink& sink) {
    const Time time = next_payment_;
    ScheduleNextPayment();
    const bool fraud = Uniform() * PaymentRate(time) < FraudRate(time);
    const bool novel = fraud && time >= scenario_.new_pattern && Uniform() < kNewPatternShare;
    const Payment payment = DrawPayment(time, fraud);

    const double noise = Normal();
    const double score =
        Score(noise + (fraud && !novel ? kActingSeparation : 0), kActingSeparation);
    DecideOutcome(payment, fraud, score >= threshold_);
    RETURN_IF_ERROR(SendPrediction(payment, ActingModel(time), score, true, sink));
    if (time < scenario_.challenger_from) return absl::OkStatus();

    const double shift = novel ? kChallengerSeparationOnNewPattern : kChallengerSeparation;
    const double signal = kModelCorrelation * noise +
                          std::sqrt(1 - kModelCorrelation * kModelCorrelation) * Normal() +
                          (fraud ? shift : 0);
    return SendPrediction(payment, "challenger", Score(signal, kChallengerSeparation), false, sink);
  }

  double Score(double signal, double separation) const {
    return RoundedScore(CalibratedScore(signal, separation, scenario_.fraud_share));
  }

  std::string ActingModel(Time time) const {
    const Duration every = scenario_.retrain_every;
    return "v" + std::to_string(1 + (every > Duration(0) ? (time - scenario_.start) / every : 0));
  }

  absl::Status SendPrediction(const Payment& payment, std::string_view model, double score,
                              bool acting, const Sink& sink) {
    const int64_t millionths = std::llround(score * 1e6);
    const auto write = [&](const auto& layout) {
      line_.clear();
      fmt::format_to(fmt::appender(line_), layout, ViewOf(payment.id), ViewOf(ToIso(payment.time)),
                     model, acting, millionths / 1'000'000, millionths % 1'000'000,
                     payment.cents / 100, payment.cents % 100, payment.account, payment.account_age,
                     payment.country, payment.channel);
    };
    if (format_ == SimulatedFormat::kCsv) {
      write(FMT_COMPILE("{},{},{},{},{}.{:06},{}.{:02},a{},{},{},{}"));
    } else {
      write(FMT_COMPILE(R"({{"id":"{}","ts":"{}","model":"{}","acting":{},"score":{}.{:06},)"
                        R"("amount":{}.{:02},"account":"a{}","account_age":{},"country":"{}",)"
                        R"("channel":"{}"}})"));
    }
    return sink({kSimulatedPredictions, payment.time, ViewOf(payment.id), Line()});
  }

  absl::Status SendLabel(const Sink& sink) {
    const DueLabel label = due_.top();
    due_.pop();
    const auto write = [&](const auto& layout) {
      line_.clear();
      fmt::format_to(fmt::appender(line_), layout, ViewOf(label.id), ViewOf(ToIso(label.time)),
                     label.fraud ? 1 : 0);
    };
    if (format_ == SimulatedFormat::kCsv) {
      write(FMT_COMPILE("{},{},{}"));
    } else {
      write(FMT_COMPILE(R"({{"id":"{}","ts":"{}","label":{}}})"));
    }
    const std::string_view source = label.chargeback ? kSimulatedChargebacks : kSimulatedReviews;
    return sink({scenario_.one_label_topic ? kSimulatedLabels : source, label.time,
                 ViewOf(label.id), Line()});
  }

  std::string_view Line() const { return {line_.data(), line_.size()}; }

  const Scenario scenario_;
  const SimulatedFormat format_;
  const double threshold_;
  boost::random::mt19937_64 random_;
  double elapsed_days_ = 0;
  Time next_payment_;
  std::priority_queue<DueLabel, std::vector<DueLabel>, std::greater<>> due_;
  std::map<Time, DayTruth> truth_;
  fmt::memory_buffer line_;
};

Simulation::Simulation(const Scenario& scenario, SimulatedFormat format)
    : state_(std::make_unique<State>(scenario, format)) {}

Simulation::~Simulation() = default;

absl::Status Simulation::Run(Time until, const Sink& sink) { return state_->Run(until, sink); }

const std::map<Time, DayTruth>& Simulation::truth() const { return state_->truth(); }

std::vector<std::string_view> SimulatedTopics(const Scenario& scenario) {
  if (scenario.one_label_topic) return {kSimulatedPredictions, kSimulatedLabels};
  return {kSimulatedPredictions, kSimulatedReviews, kSimulatedChargebacks};
}

std::string_view SimulatedCsvHeader(std::string_view topic) {
  return topic == kSimulatedPredictions
             ? "id,ts,model,acting,score,amount,account,account_age,country,channel"
             : "id,ts,label";
}

}  // namespace hindsight
