// Files on disk. An error gives only the cause, to which the caller adds the function and the file's name.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace fuse::io {

/// An open file.
class File {
 public:
  /// Like the system's `open`.
  File(const char* path, int flags, mode_t mode = 0);
  /// Nothing if that fails, and then `errno` has the cause.
  static std::optional<File> try_open(const char* path, int flags, mode_t mode);
  /// One that can be read at any offset. A pipe is first read to its end.
  static File to_read(const char* path);
  /// One that has no name, and lies in memory.
  static File holding(std::string_view bytes);
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  int descriptor() const { return descriptor_; }
  /// A path that opens it again, even if it has no name.
  std::string path() const;
  /// The device and the inode, which tell one file from another whatever their names.
  using Identity = std::pair<dev_t, ino_t>;
  Identity identity() const;
  bool is_regular() const;
  std::uint64_t size() const;

  /// Also takes a pipe.
  std::string read_to_end() const;
  /// Fewer bytes if the file ends before.
  std::string read_at(std::uint64_t offset, std::uint64_t count) const;
  /// The same into `to`. Returns how many there were.
  std::uint64_t read_into(std::uint64_t offset, std::uint64_t count, char* to) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  /// Writes `count` bytes that `source` has at `from`.
  void copy_at(std::uint64_t offset, const File& source, std::uint64_t from, std::uint64_t count) const;
  void resize(std::uint64_t bytes) const;
  /// Says that `sync` will be called.
  void expect_sync() const { expects_sync_ = true; }
  /// If it will, lets the disk start on those bytes, so that there is less to wait for.
  void start_sync(std::uint64_t offset, std::uint64_t count) const;
  /// Waits until the disk has the contents.
  void sync() const;

 private:
  explicit File(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
  mutable bool expects_sync_ = false;
};

/// Whether `path` ends in `extension`, in either letter case.
bool has_extension(std::string_view path, std::string_view extension);

/// Has `target` name the file that `fill` writes, once that is whole. Until then the file has no name, and so
/// a killed process leaves nothing behind.
/// \param aside A free name in the same folder. Replacing a file needs it for an instant, and a file system
/// that has no unnamed files needs it throughout.
void publish(const std::string& target, const std::string& aside, mode_t mode,
             const std::function<void(const File&)>& fill);

/// A file that exists is either replaced whole or left as it was, even if the power fails. It keeps its
/// permissions, and a symbolic link is followed.
void replace_file(const char* path, const std::function<void(const File&)>& fill);

/// Runs `change` on the file, which starts empty if there was none, while every other thread and process
/// waits for its turn. A file that was made for a change that throws is removed again.
void change_in_place(const char* path, const std::function<void(const File&)>& change);

}  // namespace fuse::io
