// What each format of named arrays provides. An error gives only the cause.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backend/support.h"
#include "io/layout.h"

namespace fuse::io {

/// An open file of named arrays. It reads only what it is asked for.
class Archive {
 public:
  virtual ~Archive() = default;

  /// Nothing if there is no such key.
  /// \throws af::exception `AF_ERR_TYPE` for what is no array of ours, such as text.
  virtual std::optional<Entry> find(const std::string& key) = 0;
  /// Those that are arrays of ours.
  virtual std::vector<Entry> entries() = 0;
  /// The place of the first with that key among the entries, or -1.
  virtual int index_of(const std::string& key) {
    const std::vector<Entry> all = entries();
    const auto found = std::ranges::find(all, key, &Entry::key);
    return found == all.end() ? -1 : static_cast<int>(found - all.begin());
  }
  /// Refuses a `part` of the entry that is past the limits. Only a format in which elements may take less
  /// room than in memory needs that.
  virtual void check_size(const Entry& /*entry*/, const Shape& /*part*/) {}
  /// It is for one entry only. Unless that is sequential, several threads may call this at once.
  virtual void read(const Entry& entry, const Box& box, char* to) = 0;

 protected:
  /// What `find` gives for each key that names an array of ours.
  std::vector<Entry> entries_among(const std::vector<std::string>& keys) {
    std::vector<Entry> arrays;
    for (const std::string& key : keys) {
      try {
        if (std::optional<Entry> entry = find(key)) arrays.push_back(*std::move(entry));
      } catch (const af::exception& error) {
        if (error.err() != AF_ERR_TYPE) throw;
      }
    }
    return arrays;
  }
};

struct ArchiveFormat {
  /// `file`, which was opened by `path`, outlives the result.
  std::unique_ptr<Archive> (*open)(const File& file, const char* path);
  /// Fills the empty file `to` with all that `old` holds, unless that is null, and then with `arrays`.
  void (*write)(const File& to, const File* old, std::span<const Outgoing> arrays, bool compresses);
};

}  // namespace fuse::io
