#include "jit/cache_entry.h"

#include <fmt/core.h>

namespace fuse::jit {
namespace {

/// FNV-1a, which unlike std::hash is the same in every build.
std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string header(const backend::Recipe& recipe) {
  return fmt::format("ArrayFuse kernel\n{}\n{}\n{}\n{}", recipe.architecture, recipe.compiler,
                     recipe.source.size(), recipe.source);
}

}  // namespace

std::string entry_name(const backend::Recipe& recipe) { return checksum(header(recipe)); }

std::string encode_entry(const backend::Recipe& recipe, std::string_view binary) {
  const std::string checked = header(recipe).append(binary);
  return checked + checksum(checked);
}

std::optional<std::string> decode_entry(const backend::Recipe& recipe, std::string_view entry) {
  const std::string expected = header(recipe);
  if (entry.size() < expected.size() + kChecksumDigits || !entry.starts_with(expected)) return std::nullopt;
  const std::string_view checked = entry.substr(0, entry.size() - kChecksumDigits);
  if (!entry.ends_with(checksum(checked))) return std::nullopt;
  return std::string(checked.substr(expected.size()));
}

}  // namespace fuse::jit
