// What the module for compressed text files provides.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace fuse::io {

enum class Packing : std::uint8_t { Gzip, Bzip2 };

/// Compresses or expands one stream.
class Coder {
 public:
  Coder() = default;
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  virtual ~Coder() = default;

  /// Moves both past the bytes that it has used. Returns whether the stream has ended.
  /// \param is_last For compressing: whether nothing follows `from`.
  virtual bool step(std::string_view& from, std::span<char>& to, bool is_last) = 0;
};

struct Coders {
  std::unique_ptr<Coder> (*make)(Packing packing, bool compresses);
};

}  // namespace fuse::io
