// libFuzzer's entry, for the target that FUZZ_TARGET names.

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const auto target = hindsight::FuzzTargets().at(name == nullptr ? "json" : name);
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
