// Where a window's frames go: to a screen, or into files.
#pragma once

#include <af/array.h>

#include <memory>
#include <optional>

#include "backend/vendor.h"
#include "display/raster.h"

namespace fuse {
struct Device;
}

namespace fuse::display {

/// Finished pixels that are still on a device.
struct Picture {
  Box box;
  af::array pixels;  ///< Stored without gaps, at `memory`, and ready for the device's main stream.
  Device* device;
  const void* memory;
};

struct Frame {
  Size size;
  std::optional<Sheet> backdrop;  ///< Charts and titles. Without it, the background is white.
  std::vector<Picture> pictures;
};

struct Events {
  bool is_closed = false;
  bool needs_repaint = false;
};

/// Files have no use for the settings that do nothing here.
class Pane {
 public:
  virtual ~Pane() = default;

  virtual Size size() const = 0;
  virtual void resize(Size size) = 0;
  virtual void move(int /*x*/, int /*y*/) {}
  virtual void set_title(const char* /*title*/) {}
  virtual void set_visible(bool /*is_visible*/) {}

  /// \param function The public name, for messages.
  virtual void show(const char* function, const Frame& frame) = 0;
  virtual Events poll() = 0;
};

class Screen : public backend::VendorCalls {
 public:
  static constexpr const char* kFamily = "screen";

  /// \throws af::exception with only the cause.
  virtual std::unique_ptr<Pane> open(Size size, const char* title) const = 0;

 protected:
  ~Screen() = default;
};

/// A window on the screen if one can open, and otherwise numbered files.
std::unique_ptr<Pane> open_pane(Size size, const char* title);

void write_frame(const char* function, const char* filename, const Frame& frame);

}  // namespace fuse::display
