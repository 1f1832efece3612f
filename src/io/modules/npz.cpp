// NumPy's .npz, which is a zip archive of .npy files, through libzip.
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <exception>

#include "io/byte_reader.h"
#include "io/module.h"
#include "io/npy.h"
#include "io/size_limits.h"

namespace fuse::io {
namespace {

constexpr std::string_view kSuffix = ".npy";
constexpr std::uint64_t kBlockBytes = 1 << 20;

/// Bytes that libzip gets or puts through a callback. An exception waits in `failure` until it has returned.
class Source {
 public:
  explicit Source(std::exception_ptr& failure) : failure_(failure) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  zip_source_t* for_libzip() {
    zip_source_t* const source = zip_source_function_create(call, this, nullptr);
    if (source == nullptr) throw std::bad_alloc();
    return source;
  }

 protected:
  /// Any command but those for the size and for errors.
  virtual zip_int64_t obey(zip_source_cmd_t command, char* data, std::uint64_t count) = 0;
  virtual std::uint64_t size() const = 0;

 private:
  static zip_int64_t call(void* state, void* data, zip_uint64_t count, zip_source_cmd_t command) {
    Source& self = *static_cast<Source*>(state);
    try {
      if (command == ZIP_SOURCE_ERROR) {
        const zip_error_t error{ZIP_ER_READ, 0, nullptr};
        return zip_error_to_data(&error, data, count);
      }
      if (command != ZIP_SOURCE_STAT) return self.obey(command, static_cast<char*>(data), count);
      auto* const status = static_cast<zip_stat_t*>(data);
      zip_stat_init(status);
      status->size = self.size();
      status->valid = ZIP_STAT_SIZE;
      return sizeof *status;
    } catch (...) {
      if (!self.failure_) self.failure_ = std::current_exception();
      return -1;
    }
  }

  std::exception_ptr& failure_;
};

/// The archive as it was, if there was one, and the file that takes the changed archive, if it is to change.
class WholeArchive final : public Source {
 public:
  WholeArchive(std::exception_ptr& failure, const File* old, const File* to)
      : Source(failure), old_(old), to_(to), size_(old != nullptr ? old->size() : 0) {}

 private:
  std::uint64_t size() const override { return size_; }

  zip_int64_t obey(zip_source_cmd_t command, char* data, std::uint64_t count) override {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_READ:
        count = old_ != nullptr ? old_->read_into(read_at_, count, data) : 0;
        read_at_ += count;
        return count;
      case ZIP_SOURCE_TELL: return read_at_;
      case ZIP_SOURCE_SEEK: return seek(read_at_, size_, data, count);
      case ZIP_SOURCE_WRITE:
        unwritten_.append(data, count);
        if (unwritten_.size() >= kBlockBytes) flush();
        return count;
      case ZIP_SOURCE_TELL_WRITE: return write_at_ + unwritten_.size();
      case ZIP_SOURCE_SEEK_WRITE: flush(); return seek(write_at_, to_->size(), data, count);
      case ZIP_SOURCE_COMMIT_WRITE: flush(); return 0;
      default: return 0;
    }
  }

  static zip_int64_t seek(std::uint64_t& position, std::uint64_t end, char* data, std::uint64_t count) {
    const zip_int64_t target = zip_source_seek_compute_offset(position, end, data, count, nullptr);
    if (target < 0) fail(AF_ERR_ARG, "it is cut short or damaged: its directory points outside it");
    position = target;
    return 0;
  }

  void flush() {
    to_->write_at(write_at_, unwritten_);
    if (unwritten_.size() >= kBlockBytes) to_->start_sync(write_at_, unwritten_.size());
    write_at_ += unwritten_.size();
    unwritten_.clear();
  }

  const File *old_, *to_;
  std::uint64_t size_, read_at_ = 0, write_at_ = 0;
  std::string unwritten_;  ///< libzip writes 8 KiB at a time.
};

/// An array as a .npy file. It keeps our column-major order, which NumPy reads as well as its own.
class NpyMember final : public Source {
 public:
  NpyMember(std::exception_ptr& failure, const Outgoing& array)
      : Source(failure),
        array_(array),
        header_(npy_header(array, false)),
        pieces_({.key = {}, .type = array.type, .shape = array.shape}, array.shape),
        rest_(header_) {}

 private:
  std::uint64_t size() const override { return header_.size() + array_.bytes(); }

  zip_int64_t obey(zip_source_cmd_t command, char* data, std::uint64_t count) override {
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command != ZIP_SOURCE_READ) return 0;
    if (rest_.empty() && next_ < pieces_.count()) rest_ = array_.fetch(pieces_[next_++], false);
    count = rest_.copy(data, count);
    rest_.remove_prefix(count);
    return count;
  }

  const Outgoing& array_;
  std::string header_;
  Pieces pieces_;
  std::string_view rest_;
  std::int64_t next_ = 0;
};

/// An open archive.
class Zip {
 public:
  Zip(const File* old, const File* to) : whole_(failure, old, to) {
    zip_source_t* const source = whole_.for_libzip();
    zip_error_t error;
    zip_error_init(&error);
    handle.reset(zip_open_from_source(source, to != nullptr ? ZIP_CREATE : ZIP_RDONLY, &error));
    if (handle) return;
    zip_source_free(source);
    const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> message(&error, zip_error_fini);
    refuse(&error);
  }

  [[noreturn]] void refuse(zip_error_t* error) const {
    if (failure) std::rethrow_exception(failure);
    if (zip_error_code_zip(error) == ZIP_ER_NOZIP)
      fail(AF_ERR_ARG, "it is cut short or damaged: the directory at the end of the zip archive is missing");
    fail(AF_ERR_ARG, "libzip reports: {}", zip_error_strerror(error));
  }
  void check(bool succeeded) const {
    if (!succeeded) refuse(zip_get_error(handle.get()));
  }

  std::exception_ptr failure;

 private:
  WholeArchive whole_;

 public:
  std::unique_ptr<zip_t, decltype(&zip_discard)> handle{nullptr, zip_discard};
};

/// One file in an archive, which is read forwards.
class Member {
 public:
  Member(const Zip& zip, zip_int64_t index) : zip_(zip) {
    zip.check(zip_stat_index(zip.handle.get(), index, 0, &status_) == 0);
    file_.reset(zip_fopen_index(zip.handle.get(), index, 0));
    zip.check(file_ != nullptr);
  }

  std::uint64_t size() const { return status_.size; }

  void read(std::uint64_t offset, std::uint64_t count, char* to) {
    if (offset > position_ && status_.comp_method == ZIP_CM_STORE) {
      check(zip_fseek(file_.get(), static_cast<zip_int64_t>(offset), SEEK_SET) == 0);
      position_ = offset;
    }
    while (position_ < offset) {
      skipped_.resize(std::min(offset - position_, kBlockBytes));
      read_next(skipped_.size(), skipped_.data());
    }
    read_next(count, to);
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) zip_.refuse(zip_file_get_error(file_.get()));
  }

  void read_next(std::uint64_t count, char* to) {
    // In blocks, so that the checksum finds each in the cache.
    for (const std::uint64_t end = position_ + count; position_ < end;) {
      const zip_int64_t got = zip_fread(file_.get(), to, std::min(end - position_, kBlockBytes));
      check(got >= 0);
      if (got == 0) check_room(end - position_, 0, "the data");
      position_ += got;
      to += got;
    }
    // libzip compares the checksum when it is asked for more than there is.
    if (char more = 0; position_ == size()) check(zip_fread(file_.get(), &more, 1) >= 0);
  }

  const Zip& zip_;
  zip_stat_t status_{};
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_{nullptr, zip_fclose};
  std::uint64_t position_ = 0;
  std::string skipped_;
};

class Reader final : public Archive {
 public:
  explicit Reader(const File& file) : file_(file), zip_(&file, nullptr) {}

  std::optional<Entry> find(const std::string& key) override {
    const zip_int64_t index = member_for(key);
    if (index < 0) return std::nullopt;
    Member member(zip_, index);
    Entry entry = read_npy_header(bytes_of(member), member.size());
    entry.key = key;
    entry.is_sequential = true;
    return entry;
  }

  std::vector<Entry> entries() override {
    std::vector<std::string> keys;
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.handle.get(), 0); ++index) {
      const char* const name = zip_get_name(zip_.handle.get(), index, 0);
      zip_.check(name != nullptr);
      if (std::string_view(name).ends_with(kSuffix))
        keys.emplace_back(name, std::strlen(name) - kSuffix.size());
    }
    return entries_among(keys);
  }

  void check_size(const Entry& entry, const Shape& part) override {
    check_expansion(part.elements(), size_of(entry.type), file_.size());
  }

  void read(const Entry& entry, const Box& box, char* to) override {
    if (!reading_) {
      // The checksum counts only if the header is read too.
      std::string header(entry.offset, '\0');
      reading_.emplace(zip_, member_for(entry.key)).read(0, header.size(), header.data());
    }
    read_box(entry, box, bytes_of(*reading_), to);
  }

 private:
  zip_int64_t member_for(const std::string& key) const {
    return zip_name_locate(zip_.handle.get(), (key + std::string(kSuffix)).c_str(), 0);
  }

  static ReadBytes bytes_of(Member& member) {
    return [&](std::uint64_t offset, std::uint64_t count, char* to) { member.read(offset, count, to); };
  }

  const File& file_;
  Zip zip_;
  std::optional<Member> reading_;
};

void write(const File& to, const File* old, std::span<const Outgoing> arrays, bool compresses) {
  // That of zlib, and so of NumPy. libzip's own default is far slower.
  constexpr int kLevel = 6;
  // libzip writes no empty archive, which is a record that ends a directory of nothing.
  if (arrays.empty()) return to.write_at(0, std::string("PK\5\6") + std::string(18, '\0'));
  std::deque<NpyMember> members;
  Zip zip(old, &to);
  for (const Outgoing& array : arrays) {
    zip_source_t* const source = members.emplace_back(zip.failure, array).for_libzip();
    const zip_int64_t index =
        zip_file_add(zip.handle.get(), (array.key + std::string(kSuffix)).c_str(), source, ZIP_FL_ENC_GUESS);
    if (index < 0) zip_source_free(source);
    zip.check(index >= 0 &&
              zip_set_file_compression(zip.handle.get(), index, compresses ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                       kLevel) == 0);
  }
  zip.check(zip_close(zip.handle.get()) == 0);
  std::ignore = zip.handle.release();
}

std::unique_ptr<Archive> open(const File& file, const char* /*path*/) {
  return std::make_unique<Reader>(file);
}

}  // namespace
}  // namespace fuse::io

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<ArchiveFormat> format({fuse::io::open, fuse::io::write});
  return &format;
}
