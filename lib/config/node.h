// A YAML document as a plain tree: aliases, merges and `${...}` are resolved, and keys are unique.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/status.h"
#include "lib/config/parse.h"

namespace hindsight {

struct ConfigNode {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  int line = 1;
  std::string key;      // Within a map.
  std::string path;     // Such as `monitors[0].labels.horizon`.
  std::string text;     // May be a secret.
  std::string written;  // Before `${...}` was replaced, so fit for a message.
  std::vector<ConfigNode> children;

  // The node at this dotted path below, or null.
  const ConfigNode* Find(std::string_view keys) const;
  // The same, or else the nearest node above it that exists: the place for an error to point at.
  const ConfigNode& Near(std::string_view keys) const;

  // "LINE: PATH: problem"; ParseSettings puts the file's name in front.
  absl::Status Error(std::string_view problem) const;
  // An Error that says what belongs here and what stands here.
  absl::Status Expected(std::string_view what) const;
};

absl::StatusOr<ConfigNode> ParseYaml(std::string_view yaml, const SecretLookup& secrets);

}  // namespace hindsight
