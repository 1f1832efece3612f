#include <array>
#include <cstdio>
#include <vector>

// jpeglib.h needs FILE and size_t, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/codec.h"
#include "io/exif.h"

namespace fuse::io {
namespace {

constexpr int kQuality = 90;

[[noreturn]] void throw_error(j_common_ptr state) {
  if (state->err->msg_code == JWRN_JPEG_EOF) fail(AF_ERR_RUNTIME, "the JPEG data is truncated");
  std::array<char, JMSG_LENGTH_MAX> message{};
  state->err->format_message(state, message.data());
  fail(AF_ERR_RUNTIME, "libjpeg reports: {}", message.data());
}

/// Oddities that cameras write, and that leave the pixels whole.
bool is_harmless(j_common_ptr state) {
  switch (state->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL: return true;
    // Before the pixels it is padding; after them, a sign that decoding lost its way.
    case JWRN_EXTRANEOUS_DATA: return reinterpret_cast<j_decompress_ptr>(state)->input_scan_number == 0;
    default: return false;
  }
}

/// Of damaged data libjpeg only warns, and then makes pixels up. A level below 0 is a warning.
void handle_message(j_common_ptr state, int level) {
  if (level < 0 && !is_harmless(state)) throw_error(state);
}

/// Owns libjpeg's state for reading or for writing.
template <typename Info>
struct State {
  State() {
    info.err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = handle_message;
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&info)); }

  jpeg_error_mgr errors{};
  Info info{};
};

/// Appends the encoder's output to a string, which unlike the memory of `jpeg_mem_dest` is freed on an error.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr{nullptr, 0, start, grow, finish} {}

  static Destination& of(j_compress_ptr info) { return *static_cast<Destination*>(info->dest); }
  static void start(j_compress_ptr info) { grow(info); }
  static boolean grow(j_compress_ptr info) {
    Destination& self = of(info);
    const std::size_t used = self.bytes.size();
    self.free_in_buffer = used + 4096;
    self.bytes.resize(used + self.free_in_buffer);
    self.next_output_byte = reinterpret_cast<JOCTET*>(&self.bytes[used]);
    return TRUE;
  }
  static void finish(j_compress_ptr info) {
    of(info).bytes.resize(of(info).bytes.size() - of(info).free_in_buffer);
  }

  std::string bytes;
};

/// libjpeg leaves CMYK as it is stored, which by Adobe's convention is with 255 for no ink.
void read_cmyk_row(jpeg_decompress_struct& info, unsigned char* rgb) {
  std::vector<JSAMPLE> inks(4 * info.output_width);
  JSAMPROW row = inks.data();
  jpeg_read_scanlines(&info, &row, 1);
  for (std::size_t at = 0; at < inks.size(); at += 4)
    for (int channel = 0; channel < 3; ++channel) *rgb++ = (inks[at + channel] * inks[at + 3] + 127) / 255;
}

int orientation_of(const jpeg_decompress_struct& info) {
  for (jpeg_saved_marker_ptr marker = info.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (block.starts_with(kExifPrefix)) return exif_orientation(block);
  }
  return 1;
}

std::unique_ptr<ImageReader> open(const File& file, bool prefers_luma) {
  constexpr int kExifMarker = JPEG_APP0 + 1, kLongestMarker = 0xFFFF;
  const std::string bytes = file.read_at(0, file.size());
  State<jpeg_decompress_struct> reader;
  jpeg_decompress_struct& info = reader.info;
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&info, kExifMarker, kLongestMarker);
  jpeg_read_header(&info, TRUE);
  if (info.out_color_space == JCS_UNKNOWN)
    fail(AF_ERR_NOT_SUPPORTED, "its {} channels are not grey, RGB or CMYK", info.num_components);
  if (prefers_luma && info.jpeg_color_space == JCS_YCbCr) info.out_color_space = JCS_GRAYSCALE;
  Bitmap bitmap(info.image_height, info.image_width, info.out_color_space == JCS_GRAYSCALE ? 1 : 3, u8);
  bitmap.orientation = orientation_of(info);
  jpeg_start_decompress(&info);
  while (info.output_scanline < info.output_height) {
    JSAMPROW row = bitmap.row(info.output_scanline);
    if (info.out_color_space == JCS_CMYK)
      read_cmyk_row(info, row);
    else
      jpeg_read_scanlines(&info, &row, 1);
  }
  jpeg_finish_decompress(&info);
  return reader_of(std::move(bitmap));
}

std::string encode(const Bitmap& bitmap) {
  Destination destination;
  State<jpeg_compress_struct> writer;
  jpeg_compress_struct& info = writer.info;
  jpeg_create_compress(&info);
  info.dest = &destination;
  info.image_height = bitmap.height;
  info.image_width = bitmap.width;
  info.input_components = bitmap.channels;
  info.in_color_space = bitmap.is_colour() ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, kQuality, TRUE);
  jpeg_start_compress(&info, TRUE);
  while (info.next_scanline < info.image_height) {
    JSAMPROW row = bitmap.row(info.next_scanline);
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  return std::move(destination.bytes);
}

}  // namespace

const Codec kJpegCodec{open, write_whole<encode>};

}  // namespace fuse::io
