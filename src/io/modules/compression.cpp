// gzip through zlib, and bzip2 through libbz2.
#include "io/compression.h"

#include <bzlib.h>
#include <zlib.h>

#include "backend/support.h"
#include "io/module.h"

namespace fuse::io {
namespace {

/// The two libraries' streams have members of the same names.
template <typename Stream, typename Run>
int run_on(Stream& stream, std::string_view& from, std::span<char>& to, Run run) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(from.data()));
  stream.avail_in = from.size();
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(to.data());
  stream.avail_out = to.size();
  const int status = run();
  from.remove_prefix(from.size() - stream.avail_in);
  to = to.last(stream.avail_out);
  return status;
}

class Gzip final : public Coder {
 public:
  explicit Gzip(bool compresses) : compresses_(compresses) {
    constexpr int kWindowWithGzipHeader = MAX_WBITS + 16, kUsualMemory = 8;
    if ((compresses ? deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kWindowWithGzipHeader,
                                   kUsualMemory, Z_DEFAULT_STRATEGY)
                    : inflateInit2(&stream_, kWindowWithGzipHeader)) != Z_OK)
      throw std::bad_alloc();
  }
  ~Gzip() override { compresses_ ? deflateEnd(&stream_) : inflateEnd(&stream_); }

  bool step(std::string_view& from, std::span<char>& to, bool is_last) override {
    const int status = run_on(stream_, from, to, [&] {
      return compresses_ ? deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH) : inflate(&stream_, Z_NO_FLUSH);
    });
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      fail(AF_ERR_RUNTIME, "the gzip data is damaged: {}",
           stream_.msg != nullptr ? stream_.msg : zError(status));
    return status == Z_STREAM_END;
  }

 private:
  z_stream stream_{};
  bool compresses_;
};

class Bzip2 final : public Coder {
 public:
  explicit Bzip2(bool compresses) : compresses_(compresses) {
    constexpr int kLargestBlocks = 9;
    if ((compresses ? BZ2_bzCompressInit(&stream_, kLargestBlocks, 0, 0)
                    : BZ2_bzDecompressInit(&stream_, 0, 0)) != BZ_OK)
      throw std::bad_alloc();
  }
  ~Bzip2() override { compresses_ ? BZ2_bzCompressEnd(&stream_) : BZ2_bzDecompressEnd(&stream_); }

  bool step(std::string_view& from, std::span<char>& to, bool is_last) override {
    const int status = run_on(stream_, from, to, [&] {
      return compresses_ ? BZ2_bzCompress(&stream_, is_last ? BZ_FINISH : BZ_RUN)
                         : BZ2_bzDecompress(&stream_);
    });
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) fail(AF_ERR_RUNTIME, "the bzip2 data is damaged");
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
  bool compresses_;
};

std::unique_ptr<Coder> make(Packing packing, bool compresses) {
  if (packing == Packing::Gzip) return std::make_unique<Gzip>(compresses);
  return std::make_unique<Bzip2>(compresses);
}

}  // namespace
}  // namespace fuse::io

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<Coders> coders({make});
  return &coders;
}
