// Prints the predictions per CPU-second that a config's first monitor decodes, from bytes to
// hashed ids. RECORDS holds each record after its length as a varint.

#include <fmt/format.h>

#include <ctime>
#include <fstream>
#include <iterator>
#include <vector>

#include "daemon/files/load_settings.h"
#include "daemon/registry/schema_registry.h"
#include "lib/decode/decoder.h"
#include "lib/decode/wire.h"

namespace hindsight {
namespace {

absl::StatusOr<double> MeasureDecoding(const std::string& config, const std::string& records) {
  ASSIGN_OR_RETURN(const Settings settings, LoadSettings(config));
  ASSIGN_OR_RETURN(const auto schemas, MakeSchemaSource(settings.schema_registry));
  const MonitorSettings& monitor = settings.monitors[0];
  ASSIGN_OR_RETURN(const auto decoder,
                   MakeDecoder(monitor, {}, monitor.predictions.format, schemas.get()));
  std::ifstream file(records, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});

  EventBatch batch;
  size_t events = 0;
  const std::clock_t start = std::clock();
  while (std::clock() - start < CLOCKS_PER_SEC) {
    for (Wire wire(bytes); !wire.done();) {
      batch.Clear();
      while (!wire.done() && batch.size() < 4096) {
        RETURN_IF_ERROR(decoder->Decode({wire.Bytes(wire.Varint()), "", FromMillis(0)}, batch));
      }
      if (!batch.rejects.empty()) return absl::DataLossError(batch.rejects[0].detail);
      events += batch.predictions.size();
    }
  }
  return static_cast<double>(events) * CLOCKS_PER_SEC / (std::clock() - start);
}

}  // namespace
}  // namespace hindsight

int main(int argc, char** argv) {
  const absl::StatusOr<double> rate =
      argc == 3 ? hindsight::MeasureDecoding(argv[1], argv[2])
                : absl::InvalidArgumentError("only_decode CONFIG RECORDS");
  std::puts((rate.ok() ? fmt::to_string(*rate) : rate.status().ToString()).c_str());
  return rate.ok() ? 0 : 1;
}
