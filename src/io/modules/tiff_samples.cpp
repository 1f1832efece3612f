#include "io/modules/tiff_samples.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace fuse::io::tiff {
namespace {

af_dtype type_holding(int format, int bits) {
  const int bytes = std::bit_ceil((bits + 7U) / 8);
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64))
    return std::array{f16, f32, f64}[bytes / 4];
  const bool is_signed = format == SAMPLEFORMAT_INT;
  if ((!is_signed && format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) || bits < 1 ||
      (bits > 32 && bits != 64))
    fail(AF_ERR_NOT_SUPPORTED,
         "it is a TIFF with {} bits in sample format {}; convert it to integers, or to f16, f32 or f64", bits,
         format);
  return (is_signed ? std::array{s8, s16, s32, s64}
                    : std::array{u8, u16, u32, u64})[std::countr_zero(1U * bytes)];
}

/// Values from 0 to 1. The Lab is relative to D50, as TIFF's writers and ICC profiles have it.
std::array<double, 3> lab_to_srgb(double lightness, double a, double b) {
  // From XYZ to linear sRGB by Bradford's adaptation, with each column scaled by that of the white point.
  constexpr std::array<std::array<double, 3>, 3> kToRgb{{{3.0217267, -1.6168667, -0.4048600},
                                                         {-0.9437481, 1.9161415, 0.0276066},
                                                         {0.0693711, -0.2289914, 1.1596203}}};
  constexpr double kKnee = 6.0 / 29;
  const double middle = (lightness + 16) / 116;
  std::array xyz{middle + a / 500, middle, middle - b / 200};
  for (double& t : xyz) t = t > kKnee ? t * t * t : 3 * kKnee * kKnee * (t - 4.0 / 29);
  std::array<double, 3> rgb{};
  for (int channel = 0; channel < 3; ++channel) {
    const auto& [x, y, z] = kToRgb[channel];
    const double linear = std::clamp(x * xyz[0] + y * xyz[1] + z * xyz[2], 0.0, 1.0);
    rgb[channel] = linear > 0.0031308 ? 1.055 * std::pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
  }
  return rgb;
}

}  // namespace

Samples::Samples(const Handle& file)
    : bits(file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
      stored_channels(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      stored_type(type_holding(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), bits)),
      colours_(colours_of(file)) {
  if (colours_ == Colours::Palette) read_palette(file);
  if (needs_rgba()) stored_channels = stored_channels < 3 ? 1 : 3;
}

Samples::Colours Samples::colours_of(const Handle& file) const {
  const int model = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC,
                                              bits == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK);
  const auto if_plain = [&](Colours colours) {
    if (!is_unsigned(stored_type) || (bits != 8 && bits != 16) || model == PHOTOMETRIC_ITULAB)
      fail(AF_ERR_NOT_SUPPORTED, "it is a TIFF in colour model {} with {} bits of {}; convert it to RGB",
           model, bits, stored_type);
    return colours;
  };
  switch (model) {
    case PHOTOMETRIC_MINISWHITE: return is_unsigned(stored_type) ? Colours::Inverted : Colours::AsStored;
    case PHOTOMETRIC_PALETTE:
      return stored_type == u8 || stored_type == u16 ? Colours::Palette : Colours::AsStored;
    case PHOTOMETRIC_SEPARATED:
      return stored_channels >= 4 && file.field<std::uint16_t>(TIFFTAG_INKSET) == INKSET_CMYK
                 ? if_plain(Colours::Cmyk)
                 : Colours::AsStored;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
      if (stored_channels < 3) return Colours::AsStored;
      return if_plain(model == PHOTOMETRIC_CIELAB ? Colours::Lab : Colours::IccLab);
    case PHOTOMETRIC_YCBCR: return stored_channels < 3 ? Colours::AsStored : Colours::FromLibtiff;
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV: return Colours::FromLibtiff;
    default: return Colours::AsStored;
  }
}

void Samples::read_palette(const Handle& file) {
  const std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  if (TIFFGetField(file, TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    fail(AF_ERR_RUNTIME, "the TIFF data is not valid: its palette is missing");
  int brightest = 0;
  for (int i = 0; i < 1 << bits; ++i) {
    palette_.push_back({red[i], green[i], blue[i]});
    brightest = std::max<int>({brightest, red[i], green[i], blue[i]});
  }
  // Old programs stored 8 bits where the format has 16.
  for (std::array<std::uint16_t, 3>& colour : palette_)
    for (std::uint16_t& level : colour) level >>= stored_type == u8 && brightest > 255 ? 8 : 0;
}

int Samples::channels() const {
  if (colours_ == Colours::Palette) return stored_channels + 2;
  return colours_ == Colours::Cmyk ? stored_channels - 1 : stored_channels;
}

void Samples::unpack(const unsigned char* from, std::int64_t count, unsigned char* to, int step) const {
  const int bytes = size_of(stored_type);
  if (bits == 8 * bytes && step == 1) {
    std::memcpy(to, from, count * bytes);
    return;
  }
  const bool stretches = bits < 8 && is_unsigned(stored_type) && colours_ != Colours::Palette;
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - bits);
  std::uint64_t unused = 0;
  for (int unused_bits = 0; count > 0; --count, to += step * bytes) {
    std::uint64_t value = 0;
    if (bits % 8 == 0) {
      // libtiff has put whole bytes in the host's order.
      std::memcpy(&value, std::exchange(from, from + bits / 8), bits / 8);
    } else {
      for (; unused_bits < bits; unused_bits += 8) unused = unused << 8 | *from++;
      unused_bits -= bits;
      value = unused >> unused_bits & most;
    }
    if (stretches) value = (value * 255 + most / 2) / most;
    if (!is_unsigned(stored_type) && value > most / 2) value |= ~most;
    std::memcpy(to, &value, bytes);
  }
}

template <typename Sample>
void Samples::mix(const Sample* from, Sample* to) const {
  constexpr std::uint32_t kFull = std::numeric_limits<Sample>::max();
  if (colours_ == Colours::Palette) {
    std::ranges::copy(palette_[from[0]], to);
  } else if (colours_ == Colours::Cmyk) {
    for (int channel = 0; channel < 3; ++channel)
      to[channel] = (kFull - from[channel]) * (kFull - from[3]) / kFull;
  } else {
    constexpr double kUnit = (kFull + 1) / 256.0;
    const bool is_icc = colours_ == Colours::IccLab;
    const auto opposed = [&](Sample sample) {
      return is_icc ? sample / kUnit - 128 : static_cast<std::make_signed_t<Sample>>(sample) / kUnit;
    };
    const std::array rgb =
        lab_to_srgb(100 * from[0] / (is_icc ? 255 * kUnit : kFull), opposed(from[1]), opposed(from[2]));
    for (int channel = 0; channel < 3; ++channel) to[channel] = std::lround(rgb[channel] * kFull);
  }
  // Further channels, such as alpha, stay as they are.
  const int further = channels() - 3;
  std::memmove(to + 3, from + stored_channels - further, further * sizeof(Sample));
}

void Samples::convert(const Bitmap& stored, std::int64_t rows, int first_channel,
                      const Bitmap& pixels) const {
  const std::int64_t count = rows * stored.width;
  const int bytes = size_of(stored_type);
  if (colours_ == Colours::Inverted && first_channel == 0) {
    const std::uint64_t most = ~std::uint64_t{0} >> (64 - std::max(bits, 8));
    for (std::int64_t pixel = 0; pixel < count; ++pixel)
      for (int byte = 0; byte < bytes; ++byte)
        stored.samples[pixel * stored.channels * bytes + byte] ^= most >> 8 * byte;
  }
  const auto mix_all = [&]<typename Sample>(const Sample* from) {
    for (std::int64_t pixel = 0; pixel < count; ++pixel)
      mix(from + pixel * stored.channels, reinterpret_cast<Sample*>(pixels.data()) + pixel * pixels.channels);
  };
  if (mixes_channels())
    bytes == 1 ? mix_all(stored.row(0)) : mix_all(reinterpret_cast<const std::uint16_t*>(stored.data()));
}

}  // namespace fuse::io::tiff
