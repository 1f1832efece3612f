#include "io/file.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <random>

#include "backend/support.h"

namespace fuse::io {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) fail(AF_ERR_RUNTIME, "{}", std::strerror(errno));
}

struct stat status_of(const File& file) {
  struct stat status{};
  check(fstat(file.descriptor(), &status) == 0);
  return status;
}

/// Nothing if there is no such file.
std::optional<struct stat> status_of_target(const char* path) {
  struct stat status{};
  if (stat(path, &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) fail(AF_ERR_RUNTIME, "it exists, and is not a regular file");
  return status;
}

bool add_name(const File& file, const std::string& name) {
  return linkat(AT_FDCWD, file.path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

/// The sole right to change a file.
class Turn {
 public:
  explicit Turn(const File& file) : file_(file) {
    if (TEMP_FAILURE_RETRY(flock(file.descriptor(), LOCK_EX)) == 0) return;
    // Some clusters mount their file systems without locks. Our own threads can still take turns there.
    check(errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP);
    among_threads_ = std::unique_lock<std::mutex>(immortal<Unlockable>());
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  /// Closing would not do: a child that was forked meanwhile has the file open too.
  ~Turn() { flock(file_.descriptor(), LOCK_UN); }

 private:
  struct Unlockable : std::mutex {};

  const File& file_;
  std::unique_lock<std::mutex> among_threads_;
};

}  // namespace

File::File(const char* path, int flags, mode_t mode)
    : descriptor_(TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, mode))) {
  check(descriptor_ >= 0);
}

std::optional<File> File::try_open(const char* path, int flags, mode_t mode) {
  const int descriptor = TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, mode));
  if (descriptor < 0) return std::nullopt;
  return File(descriptor);
}

File File::to_read(const char* path) {
  File file(path, O_RDONLY);
  return file.is_regular() ? std::move(file) : holding(file.read_to_end());
}

File File::holding(std::string_view bytes) {
  File file(memfd_create("arrayfuse", MFD_CLOEXEC));
  check(file.descriptor_ >= 0);
  file.write_at(0, bytes);
  return file;
}

std::string File::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File::Identity File::identity() const {
  const struct stat status = status_of(*this);
  return {status.st_dev, status.st_ino};
}

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }

std::uint64_t File::size() const { return status_of(*this).st_size; }

std::string File::read_to_end() const {
  std::string bytes;
  if (is_regular()) bytes.reserve(size());
  std::array<char, 16384> block{};
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, block.data(), block.size()))) {
    check(count > 0);
    bytes.append(block.data(), count);
  }
  return bytes;
}

std::string File::read_at(std::uint64_t offset, std::uint64_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(read_into(offset, count, bytes.data()));
  return bytes;
}

std::uint64_t File::read_into(std::uint64_t offset, std::uint64_t count, char* to) const {
  std::uint64_t done = 0;
  for (ssize_t got = 1; got > 0 && done < count; done += got) {
    got = TEMP_FAILURE_RETRY(pread(descriptor_, to + done, count - done, static_cast<off_t>(offset + done)));
    check(got >= 0);
  }
  return done;
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    check(written >= 0);
    bytes.remove_prefix(written);
    offset += written;
  }
}

void File::copy_at(std::uint64_t offset, const File& source, std::uint64_t from, std::uint64_t count) const {
  constexpr std::uint64_t kBlockBytes = 1 << 20;
  for (std::uint64_t done = 0; done < count; done += kBlockBytes) {
    const std::uint64_t wanted = std::min(kBlockBytes, count - done);
    const std::string block = source.read_at(from + done, wanted);
    if (block.size() < wanted) fail(AF_ERR_RUNTIME, "it is cut short");
    write_at(offset + done, block);
  }
}

void File::resize(std::uint64_t bytes) const {
  check(TEMP_FAILURE_RETRY(ftruncate(descriptor_, static_cast<off_t>(bytes))) == 0);
}

void File::start_sync(std::uint64_t offset, std::uint64_t count) const {
  if (!expects_sync_) return;
  // It is only a hint: `sync` reports any failure.
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(count), SYNC_FILE_RANGE_WRITE);
}

void File::sync() const { check(fsync(descriptor_) == 0); }

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         strncasecmp(&path[path.size() - extension.size()], extension.data(), extension.size()) == 0;
}

void publish(const std::string& target, const std::string& aside, mode_t mode,
             const std::function<void(const File&)>& fill) {
  const fs::path folder = fs::path(target).parent_path() / ".";
  std::optional<File> unnamed = File::try_open(folder.c_str(), O_RDWR | O_TMPFILE, mode);
  const bool is_unnamed = unnamed && access(unnamed->path().c_str(), F_OK) == 0;
  const File file = is_unnamed ? *std::move(unnamed) : File(aside.c_str(), O_RDWR | O_CREAT | O_EXCL, mode);
  try {
    fill(file);
    if (is_unnamed && add_name(file, target)) return;
    if (is_unnamed) check(errno == EEXIST && add_name(file, aside));
    check(std::rename(aside.c_str(), target.c_str()) == 0);
  } catch (...) {
    unlink(aside.c_str());
    throw;
  }
}

void replace_file(const char* path, const std::function<void(const File&)>& fill) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) fail(AF_ERR_RUNTIME, "{}", error.message());
  const std::optional<struct stat> old = status_of_target(target.c_str());
  // Renaming would replace even a file that is write-protected.
  if (old) check(access(target.c_str(), W_OK) == 0);

  const fs::path aside = target.parent_path() / fmt::format(".arrayfuse-{:08x}", std::random_device()());
  publish(target, aside, DEFFILEMODE, [&](const File& file) {
    if (old) check(fchmod(file.descriptor(), old->st_mode & ACCESSPERMS) == 0);
    // Waiting for the disk takes longer than all the rest, and is needed only where an old file is at stake.
    if (old) file.expect_sync();
    fill(file);
    if (old) return file.sync();
    // A network file system reports a failed write when a descriptor is closed.
    check(close(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0)) == 0);
  });
}

void change_in_place(const char* path, const std::function<void(const File&)>& change) {
  for (;;) {
    const bool existed = status_of_target(path).has_value();
    const File file(path, O_RDWR | O_CREAT, DEFFILEMODE);
    const Turn turn(file);
    // It may have been replaced or removed during the wait.
    const std::optional<struct stat> named = status_of_target(path);
    if (!named || File::Identity(named->st_dev, named->st_ino) != file.identity()) continue;
    try {
      return change(file);
    } catch (...) {
      std::error_code ignored;
      if (!existed && named->st_size == 0) fs::remove(fs::canonical(path, ignored), ignored);
      throw;
    }
  }
}

}  // namespace fuse::io
