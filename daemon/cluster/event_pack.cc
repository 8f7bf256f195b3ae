#include "daemon/cluster/event_pack.h"

#include <utility>

namespace hindsight {
namespace {

constexpr size_t kMostTextInEvent = 7 << 20;

// Each event starts with one of these. A full prediction has fields that most streams leave out.
enum class PackedKind : uint8_t {
  kPrediction,
  kFullPrediction,
  kLabel,
  kAuditedLabel,
  kReject,
  kOrigin
};

bool IsFull(const Prediction& p) {
  return p.action.size > 0 || p.decision || p.held || p.acting || p.audit_rate != 0 ||
         p.amount != 0 || p.entity != 0;
}

void RareMembers(auto& p, auto& archive) {
  archive(p.decision, p.held, p.acting, p.audit_rate, p.amount, p.entity);
}

void OriginMembers(auto& o, auto& archive) { archive(o.name, o.partition, o.position); }

void RejectMembers(auto& r, auto& archive) {
  archive(r.kind, r.reason, r.time, r.detail);
  OriginMembers(r.origin, archive);
}

Text UnpackText(ByteReader& reader, EventBatch& batch) {
  std::string_view text;
  reader(text);
  return batch.Keep(text);
}

Time UnpackTime(ByteReader& reader, Time& last) {
  Duration step{};
  reader(step);
  return last += step;
}

void UnpackPrediction(ByteReader& reader, const MonitorSettings& monitor, bool full, Time time,
                      EventBatch& batch) {
  Prediction& prediction = batch.predictions.emplace_back();
  prediction.time = time;
  reader(prediction.id, prediction.score);
  prediction.model = UnpackText(reader, batch);
  if (full) {
    RareMembers(prediction, reader);
    prediction.action = UnpackText(reader, batch);
  }
  prediction.first_slice = batch.slices.size();
  for (size_t i = 0; i < monitor.slices.size(); ++i)
    batch.slices.push_back(UnpackText(reader, batch));
  prediction.first_feature = batch.features.size();
  for (size_t i = 0; i < monitor.features.size(); ++i) {
    FeatureValue& feature = batch.features.emplace_back();
    reader(feature.kind);
    if (feature.kind == FeatureValue::Kind::kNumber) reader(feature.number);
    if (feature.kind == FeatureValue::Kind::kCategory) feature.category = UnpackText(reader, batch);
  }
  prediction.first_class_score = batch.class_scores.size();
  for (size_t i = 0; i < monitor.classes.size(); ++i) reader(batch.class_scores.emplace_back());
}

}  // namespace

void EventPack::Add(const MonitorSettings& monitor, const EventBatch& batch,
                    const Prediction& prediction) {
  const std::span slices(batch.slices.data() + prediction.first_slice, monitor.slices.size());
  const std::span features(batch.features.data() + prediction.first_feature,
                           monitor.features.size());
  size_t text = size_t{prediction.model.size} + prediction.action.size;
  for (const Text slice : slices) text += slice.size;
  for (const FeatureValue& feature : features) text += feature.category.size;
  if (text > kMostTextInEvent) {
    return Add(Reject{.reason = RejectReason::kTooLarge,
                      .time = prediction.time,
                      .origin = prediction.origin,
                      .detail = "in a cluster, its model, slices and features may take 7 MiB"});
  }

  const bool full = IsFull(prediction);
  writer_(full ? PackedKind::kFullPrediction : PackedKind::kPrediction,
          prediction.time - std::exchange(last_, prediction.time), prediction.id, prediction.score,
          batch.View(prediction.model));
  if (full) {
    RareMembers(prediction, writer_);
    writer_(batch.View(prediction.action));
  }
  for (const Text slice : slices) writer_(batch.View(slice));
  for (const FeatureValue& feature : features) {
    writer_(feature.kind);
    if (feature.kind == FeatureValue::Kind::kNumber) writer_(feature.number);
    if (feature.kind == FeatureValue::Kind::kCategory) writer_(batch.View(feature.category));
  }
  for (size_t i = 0; i < monitor.classes.size(); ++i)
    writer_(batch.class_scores[prediction.first_class_score + i]);
}

void EventPack::Add(const Label& label) {
  const bool audited = label.audit_rate != 0;
  writer_(audited ? PackedKind::kAuditedLabel : PackedKind::kLabel,
          label.time - std::exchange(last_, label.time), label.id, label.verdict, label.source);
  if (audited) writer_(label.audit_rate);
}

void EventPack::Add(const Reject& reject) {
  writer_(PackedKind::kReject);
  RejectMembers(reject, writer_);
}

void EventPack::Add(const Origin& origin) {
  writer_(PackedKind::kOrigin);
  OriginMembers(origin, writer_);
}

void EventPack::Clear() {
  writer_.Clear();
  last_ = {};
}

absl::Status UnpackEvents(std::string_view bytes, const MonitorSettings& monitor,
                          EventBatch& batch) {
  batch.Clear();
  ByteReader reader(bytes);
  for (Time last{}; !reader.done();) {
    PackedKind kind{};
    Origin origin;
    reader(kind);
    if (kind == PackedKind::kOrigin) {
      OriginMembers(origin, reader);
      reader(kind);
    }
    if (kind == PackedKind::kPrediction || kind == PackedKind::kFullPrediction) {
      UnpackPrediction(reader, monitor, kind == PackedKind::kFullPrediction,
                       UnpackTime(reader, last), batch);
      batch.predictions.back().origin = origin;
    } else if (kind == PackedKind::kLabel || kind == PackedKind::kAuditedLabel) {
      Label& label =
          batch.labels.emplace_back(Label{.time = UnpackTime(reader, last), .origin = origin});
      reader(label.id, label.verdict, label.source);
      if (kind == PackedKind::kAuditedLabel) reader(label.audit_rate);
      reader.Require(label.source < monitor.labels.sources.size());
    } else {
      RejectMembers(batch.rejects.emplace_back(), reader);
      reader.Require(kind == PackedKind::kReject);
    }
  }
  return reader.ok() ? absl::OkStatus() : absl::DataLossError("a packet of events is damaged");
}

}  // namespace hindsight
