// The responses that KServe's logger sends, in protocol v1 or v2. Each row of a response is an
// event, which sees the response's own fields and its row of each output.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "lib/base/parse_time.h"
#include "lib/decode/json_document.h"
#include "lib/decode/reader.h"
#include "lib/decode/record_limits.h"

namespace hindsight {
namespace {

struct Tensor {
  std::string_view name;
  bool floating = false;
  std::vector<Json> items;  // Row by row.
};

void Flatten(Json json, std::vector<Json>& items) {
  simdjson::dom::array array;
  if (json.get(array) != simdjson::SUCCESS) return items.push_back(json);
  for (const Json item : array) Flatten(item, items);
}

class KserveReader : public Reader {
 public:
  KserveReader(const ReaderPlan& plan, const MonitorSettings& monitor) : root_(plan.tree->root()) {
    const FieldPath& score = monitor.predictions.score;
    score_name_ = score.substr(0, score.find('.'));
    if (monitor.classes.empty()) {
      binary_score_ = plan.tree->Find(score);
      last_column_ = {plan.tree->Add(score + ".0"), plan.tree->Add(score + ".1")};
    }
    shared_ = plan.tree->MakeRow();
    row_ = plan.tree->MakeRow();
    if (plan.stream->id.size() == 1) id_ = plan.tree->Find(plan.stream->id[0]);
    request_id_ = plan.tree->Find("id");
    model_ = plan.tree->Find("model");
  }

  bool needs_headers() const override { return true; }

  absl::Status Read(const Message& message, RowSink sink) override {
    if (FindHeader(message, "ce_type").value_or("").ends_with(".request")) return absl::OkStatus();
    RETURN_IF_ERROR(document_.Parse(message.value));
    Json body = document_.root();
    const bool structured = !StringOr(body["specversion"]).empty();
    if (Json data; structured && Holds(body["data"], data)) body = data;
    if (Json input; Holds(body["instances"], input) || Holds(body["inputs"], input)) {
      return absl::OkStatus();
    }
    ReadShared(message, body, structured);

    simdjson::dom::array array;
    if (Holds(body["predictions"], array)) return ReadVersion1(array, sink);
    if (Holds(body["outputs"], array)) return ReadVersion2(array, sink);
    return absl::InvalidArgumentError("the response has no `predictions` or `outputs` array");
  }

 private:
  void ReadShared(const Message& message, Json body, bool structured) {
    const auto attribute = [&](std::string_view header) {
      return structured ? StringOr(document_.root()[header.substr(3)])
                        : FindHeader(message, header).value_or("");
    };
    const auto fill = [&](Slot slot, std::string_view text) {
      if (slot != kUnmapped && shared_[slot].absent()) shared_[slot] = Value::String(text);
    };
    shared_.Clear();
    document_.Collect(body, root_, shared_);
    fill(request_id_, attribute("ce_id"));
    fill(model_, StringOr(body["model_name"]));
    fill(model_, attribute("ce_inferenceservicename"));
    row_.envelope_time = ParseIsoTime(attribute("ce_time"));
  }

  absl::Status ReadVersion1(simdjson::dom::array predictions, RowSink sink) {
    if (predictions.size() > kMostEventsInRecord) return TooManyEvents();
    size_t place = 0;
    for (const Json prediction : predictions) {
      StartRow(place++);
      const FieldNode* node = prediction.is_object() ? &root_ : root_.Child(score_name_);
      if (node != nullptr) document_.Collect(prediction, *node, row_);
      FinishRow(predictions.size(), sink);
    }
    return absl::OkStatus();
  }

  absl::Status ReadVersion2(simdjson::dom::array outputs, RowSink sink) {
    ASSIGN_OR_RETURN(const size_t rows, ReadTensors(outputs));
    const Tensor* unnamed_score = DefaultScores();
    for (size_t place = 0; place < rows; ++place) {
      StartRow(place);
      for (const Tensor& tensor : tensors_) {
        if (tensor.items.size() % rows != 0) continue;
        CollectRow(tensor, rows, root_.Child(tensor.name));
        if (&tensor == unnamed_score) CollectRow(tensor, rows, root_.Child(score_name_));
      }
      FinishRow(rows, sink);
    }
    return absl::OkStatus();
  }

  // Gives the number of rows.
  absl::StatusOr<size_t> ReadTensors(simdjson::dom::array outputs) {
    constexpr size_t kMostOutputs = 256;
    if (outputs.size() > kMostOutputs) {
      return absl::ResourceExhaustedError("the response has more than 256 outputs");
    }
    tensors_.resize(outputs.size());
    uint64_t rows = 0;
    auto tensor = tensors_.begin();
    for (const Json output : outputs) {
      tensor->name = StringOr(output["name"]);
      tensor->floating = StringOr(output["datatype"]).starts_with("FP");
      tensor->items.clear();
      if (Json data; Holds(output["data"], data)) Flatten(data, tensor->items);
      if (tensor == tensors_.begin() && !Holds(output["shape"].at(0), rows)) {
        rows = tensor->items.size();
      }
      ++tensor;
    }
    if (rows > kMostEventsInRecord) return TooManyEvents();
    if (rows == 0 || tensors_[0].items.empty() || tensors_[0].items.size() % rows != 0) {
      return absl::InvalidArgumentError("the first output's `data` does not fill its `shape`");
    }
    return rows;
  }

  // Where no output has the score's name: the only output, or else the only one of floats.
  const Tensor* DefaultScores() const {
    if (std::ranges::count(tensors_, score_name_, &Tensor::name) > 0) return nullptr;
    if (tensors_.size() == 1) return tensors_.data();
    if (std::ranges::count(tensors_, true, &Tensor::floating) != 1) return nullptr;
    return &*std::ranges::find(tensors_, true, &Tensor::floating);
  }

  void CollectRow(const Tensor& tensor, size_t rows, const FieldNode* node) {
    if (node == nullptr) return;
    const size_t width = tensor.items.size() / rows;
    const Json* items = tensor.items.data() + row_.place * width;
    node->Set(row_, Value::Array(width));
    if (width == 1) document_.Collect(items[0], *node, row_);
    for (size_t index = 0; index < std::min(width, node->items_end()); ++index) {
      if (const FieldNode* item = node->Item(index)) document_.Collect(items[index], *item, row_);
    }
  }

  void StartRow(size_t place) {
    row_.Clear();
    row_.values = shared_.values;
    row_.place = place;
    row_[id_] = Value();
  }

  void FinishRow(size_t rows, RowSink sink) {
    // A binary classifier's row is [p] or [1 - p, p].
    Value& score = row_[binary_score_];
    if (score.kind == Value::Kind::kArray && (score.integer == 1 || score.integer == 2)) {
      score = row_[last_column_[score.integer - 1]];
    }
    if (id_ != kUnmapped && row_[id_].absent()) {
      TextBuffer buffer;
      const std::string_view request = TextOf(shared_[id_], buffer);
      const bool numbered = rows > 1 && !request.empty() && request.size() <= kLongestId;
      row_[id_] = numbered ? row_.Keep(fmt::format("{}:{}", request, row_.place)) : shared_[id_];
    }
    sink(row_);
  }

  const FieldNode& root_;
  Row shared_{0};
  Row row_{0};
  std::string score_name_;
  Slot binary_score_ = kUnmapped;
  std::array<Slot, 2> last_column_{};  // Of a row of one score, and of two.
  Slot id_ = kUnmapped;
  Slot request_id_ = kUnmapped;
  Slot model_ = kUnmapped;
  JsonDocument document_;
  std::vector<Tensor> tensors_;
};

}  // namespace

MadeReader MakeKserveReader(const ReaderPlan& plan, const MonitorSettings& monitor) {
  if (plan.format != Format::kJson) {
    return absl::InvalidArgumentError("`envelope: kserve` needs `format: json`");
  }
  return WithRecordFields(plan, std::make_unique<KserveReader>(plan, monitor));
}

}  // namespace hindsight
