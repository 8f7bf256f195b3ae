#include "lib/config/node.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <simdjson.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "lib/base/text.h"

namespace hindsight {
namespace {

constexpr int kDeepestNesting = 16;
// Aliases can form cycles, or multiply a small file many times over.
constexpr size_t kLargestExpansion = 64 * kLargestConfig;

absl::Status ErrorAtLine(int line, std::string_view problem) {
  return absl::InvalidArgumentError(fmt::format("{}: {}", line, problem));
}

bool HoldsSecrets(std::string_view path) {
  return path == "http" || path == "schema_registry" || path == "kafka.properties";
}

class TreeBuilder {
 public:
  explicit TreeBuilder(const SecretLookup& secrets) : secrets_(secrets) {}

  // `node` already has its key, path and line.
  absl::Status Fill(const YAML::Node& yaml, int depth, ConfigNode& node) {
    if (depth > kDeepestNesting) {
      return node.Error(fmt::format("nested more than {} levels deep", kDeepestNesting));
    }
    RETURN_IF_ERROR(Spend(sizeof(node) + node.path.size(), node));
    if (yaml.IsMap()) return FillMap(yaml, depth, node);
    if (yaml.IsSequence()) return FillList(yaml, depth, node);
    if (!yaml.IsScalar()) return absl::OkStatus();
    node.kind = ConfigNode::Kind::kScalar;
    node.written = yaml.Scalar();
    return Expand(node);
  }

 private:
  absl::Status Spend(size_t bytes, const ConfigNode& node) {
    spent_ += bytes;
    return spent_ <= kLargestExpansion ? absl::OkStatus()
                                       : ErrorAtLine(node.line, "the config expands too far");
  }

  absl::Status FillList(const YAML::Node& yaml, int depth, ConfigNode& node) {
    node.kind = ConfigNode::Kind::kList;
    for (const YAML::Node& item : yaml) {
      ConfigNode child{.line = item.Mark().line + 1,
                       .path = fmt::format("{}[{}]", node.path, node.children.size())};
      RETURN_IF_ERROR(Fill(item, depth + 1, child));
      node.children.push_back(std::move(child));
    }
    return absl::OkStatus();
  }

  absl::Status FillMap(const YAML::Node& yaml, int depth, ConfigNode& node) {
    node.kind = ConfigNode::Kind::kMap;
    std::map<std::string, int> lines;
    ConfigNode merged;
    for (const auto& entry : yaml) {
      ConfigNode child{.line = entry.first.Mark().line + 1};
      if (!entry.first.IsScalar()) return ErrorAtLine(child.line, "a key must be plain text");
      child.key = entry.first.Scalar();
      if (entry.second.IsNull() && HoldsSecrets(node.path)) {
        // The key is not shown, as a slip such as `token:abc` has made the secret a part of it.
        return ErrorAtLine(
            child.line,
            node.path +
                ": a key has no value; write `KEY: VALUE`, and quote a value that has a comma");
      }
      const bool merges = child.key == "<<";
      child.path = node.path;
      if (!merges) child.path += (node.path.empty() ? "" : ".") + DisplayName(child.key);
      if (const auto [first, fresh] = lines.emplace(child.key, child.line); !fresh) {
        return child.Error(fmt::format("repeated key '{}'; it is already set on line {}",
                                       DisplayName(child.key), first->second));
      }
      RETURN_IF_ERROR(Spend(child.key.size(), child));
      RETURN_IF_ERROR(Fill(entry.second, depth + 1, child));
      (merges ? merged : node.children.emplace_back()) = std::move(child);
    }
    if (merged.kind == ConfigNode::Kind::kNull) return absl::OkStatus();
    if (merged.kind != ConfigNode::Kind::kList) merged.children = {ConfigNode(merged)};
    for (ConfigNode& map : merged.children) {
      if (map.kind != ConfigNode::Kind::kMap) return map.Expected("a map to merge");
      for (ConfigNode& child : map.children) {
        if (lines.emplace(child.key, child.line).second) node.children.push_back(std::move(child));
      }
    }
    return absl::OkStatus();
  }

  // Replaces each `${...}`; `$${` stands for `${` itself.
  absl::Status Expand(ConfigNode& node) {
    std::string_view rest = node.written;
    for (size_t open = rest.find("${"); open != rest.npos; open = rest.find("${")) {
      const bool escaped = open > 0 && rest[open - 1] == '$';
      node.text += rest.substr(0, open);
      rest.remove_prefix(open + 2);
      if (escaped) {
        node.text += '{';
        continue;
      }
      const size_t close = rest.find('}');
      if (close == rest.npos) return node.Error("'${' has no '}'; write '$${' for the plain text");
      const absl::StatusOr<std::string> secret = secrets_(std::string(rest.substr(0, close)));
      if (!secret.ok()) return node.Error(ToStd(secret.status().message()));
      RETURN_IF_ERROR(Spend(secret->size(), node));
      node.text += *secret;
      rest.remove_prefix(close + 1);
    }
    node.text += rest;
    return Spend(2 * node.written.size(), node);
  }

  const SecretLookup& secrets_;
  size_t spent_ = 0;
};

// Notes where a document first holds something. YAML::LoadAll would loop for ever on a stray comma.
struct ContentFinder : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Word = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void Note(Mark mark) { line = line.value_or(mark.line + 1); }
  void OnDocumentStart(Mark) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark mark, YAML::anchor_t) override { Note(mark); }
  void OnScalar(Mark mark, Word, YAML::anchor_t, Word) override { Note(mark); }
  void OnSequenceStart(Mark mark, Word, YAML::anchor_t, Style) override { Note(mark); }
  void OnSequenceEnd() override {}
  void OnMapStart(Mark mark, Word, YAML::anchor_t, Style) override { Note(mark); }
  void OnMapEnd() override {}

  std::optional<int> line;
};

std::optional<int> SecondDocumentLine(const std::string& yaml) {
  std::istringstream stream(yaml);
  YAML::Parser parser(stream);
  ContentFinder first;
  ContentFinder second;
  parser.HandleNextDocument(first);
  parser.HandleNextDocument(second);
  return second.line;
}

std::string_view SyntaxHint(std::string_view yaml, int line) {
  if (yaml.find("\xC2\xA0") != yaml.npos)
    return "; the file has no-break spaces, which YAML takes as text";
  for (int skipped = 1; skipped < line; ++skipped) yaml.remove_prefix(yaml.find('\n') + 1);
  const std::string_view text = yaml.substr(0, yaml.find('\n'));
  if (text.find('\t') != text.npos) return "; indent with spaces, not tabs";
  if (text.find("${") != text.npos) return "; inside {} or [], put \"${...}\" in quotes";
  return "";
}

}  // namespace

const ConfigNode* ConfigNode::Find(std::string_view keys) const {
  const size_t dot = keys.find('.');
  const auto child = std::ranges::find(children, keys.substr(0, dot), &ConfigNode::key);
  if (child == children.end()) return nullptr;
  return dot == keys.npos ? &*child : child->Find(keys.substr(dot + 1));
}

const ConfigNode& ConfigNode::Near(std::string_view keys) const {
  if (const ConfigNode* node = Find(keys)) return *node;
  const size_t dot = keys.rfind('.');
  return dot == keys.npos ? *this : Near(keys.substr(0, dot));
}

absl::Status ConfigNode::Error(std::string_view problem) const {
  return ErrorAtLine(line, fmt::format("{}{}{}", path, path.empty() ? "" : ": ", problem));
}

absl::Status ConfigNode::Expected(std::string_view what) const {
  std::string found = "nothing";
  if (kind == Kind::kScalar) found = fmt::format("'{}'", DisplayName(written));
  if (kind == Kind::kList) found = "a list";
  if (kind == Kind::kMap) found = "a map";
  return Error(fmt::format("expected {}, found {}", what, found));
}

absl::StatusOr<ConfigNode> ParseYaml(std::string_view yaml, const SecretLookup& secrets) {
  if (yaml.size() > kLargestConfig) return ErrorAtLine(1, "a config may hold at most 1 MiB");
  if (!simdjson::validate_utf8(yaml.data(), yaml.size()) || yaml.find('\0') != yaml.npos) {
    return ErrorAtLine(1, "the text is not UTF-8; save the config in that encoding");
  }
  const std::string text = absl::StrReplaceAll(ToAbsl(yaml), {{"\r\n", "\n"}, {"\r", "\n"}});
  try {
    if (const std::optional<int> line = SecondDocumentLine(text)) {
      return ErrorAtLine(*line, "a second YAML document starts here; a config is one document");
    }
    ConfigNode root;
    RETURN_IF_ERROR(TreeBuilder(secrets).Fill(YAML::Load(text), 0, root));
    return root;
  } catch (const YAML::DeepRecursion& error) {
    return ErrorAtLine(error.mark.line + 1, "nested too deeply");
  } catch (const YAML::Exception& error) {
    const int line = std::max(error.mark.line + 1, 1);
    return ErrorAtLine(line,
                       fmt::format("not valid YAML: {}{}", error.msg, SyntaxHint(text, line)));
  }
}

}  // namespace hindsight
