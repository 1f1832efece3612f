#pragma once

#include <tiffio.h>

#include <array>
#include <cstdio>
#include <exception>

#include "backend/support.h"
#include "io/file.h"

namespace fuse::io::tiff {

/// libtiff's handle over one of our files. It prints nothing.
class Handle {
 public:
  Handle(const File& file, const char* mode) : file_(file), size_(file.size()), is_reading_(*mode == 'r') {
    TIFFOpenOptions* const options = TIFFOpenOptionsAlloc();
    if (options == nullptr) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_.reset(TIFFClientOpenExt(
        "image", mode, this, read, write, seek, [](thandle_t) { return 0; },
        [](thandle_t self) { return of(self).size_; }, nullptr, nullptr, options));
    TIFFOpenOptionsFree(options);
    check(tiff_ != nullptr);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  operator TIFF*() const { return tiff_.get(); }

  void check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) fail(AF_ERR_RUNTIME, "libtiff reports: {}", error_.data());
  }

  /// Of the current directory.
  /// \param otherwise For one that is absent and has no default.
  template <typename T>
  T field(std::uint32_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(*this, tag, &otherwise);
    return otherwise;
  }

 private:
  static Handle& of(thandle_t self) { return *static_cast<Handle*>(self); }

  static int note_error(TIFF*, void* self, const char*, const char* format, va_list arguments) {
    std::vsnprintf(of(self).error_.data(), of(self).error_.size(), format, arguments);
    return 1;
  }

  /// An exception waits until libtiff has returned.
  tmsize_t move_by(const auto& transfer) try {
    const std::uint64_t count = transfer();
    at_ += count;
    return static_cast<tmsize_t>(count);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
    return 0;
  }

  static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
    Handle& self = of(handle);
    return self.move_by([&] {
      const std::uint64_t got =
          self.file_.read_into(std::min(self.at_, self.size_), count, static_cast<char*>(to));
      if (self.is_reading_ && std::cmp_less(got, count)) fail(AF_ERR_RUNTIME, "the TIFF data is truncated");
      return got;
    });
  }

  static tmsize_t write(thandle_t handle, void* from, tmsize_t count) {
    Handle& self = of(handle);
    return self.move_by([&] {
      self.file_.write_at(self.at_, std::string_view(static_cast<const char*>(from), count));
      self.size_ = std::max(self.size_, self.at_ + count);
      return count;
    });
  }

  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    Handle& self = of(handle);
    if (origin != SEEK_CUR) self.at_ = origin == SEEK_END ? self.size_ : 0;
    return self.at_ += offset;
  }

  const File& file_;
  toff_t size_, at_ = 0;
  bool is_reading_;
  std::exception_ptr failure_;
  std::array<char, 256> error_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace fuse::io::tiff
