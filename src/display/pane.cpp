#include "display/pane.h"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "api/cpp/files/with_file.h"
#include "display/parts.h"
#include "io/image_formats.h"

namespace fuse::display {
namespace {

namespace fs = std::filesystem;

/// Made once, for all of a process's windows.
struct TemporaryFolder {
  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr) fail(AF_ERR_RUNTIME, "{}", std::strerror(errno));
    fmt::print(stderr,
               "ArrayFuse: there is no screen, so frames go to {}; AF_WINDOW_OUTPUT names another folder\n",
               path);
  }

  std::string path = fs::absolute(setting("TMPDIR").value_or("/tmp")) / "arrayfuse-frames-XXXXXX";
};

class FrameFiles final : public Pane {
 public:
  explicit FrameFiles(Size size) : size_(size) {}

  Size size() const override { return size_; }
  void resize(Size size) override { size_ = size; }
  Events poll() override { return {.is_closed = frames_ >= frames_to_close_}; }

  void show(const char* function, const Frame& frame) override {
    const std::string name = fmt::format("window{}-{:06}.png", number_, frames_ + 1);
    write_frame(function, (make_folder(function) / name).c_str(), frame);
    ++frames_;
  }

 private:
  fs::path make_folder(const char* function) const {
    if (!folder_)
      return api::with_file(function, "create a folder for frames in", "$TMPDIR",
                            [] { return immortal<TemporaryFolder>().path; });
    std::error_code error;
    fs::create_directories(*folder_, error);
    if (error)
      fail(AF_ERR_RUNTIME, "{}: cannot create the folder '{}' that AF_WINDOW_OUTPUT names: {}", function,
           *folder_, error.message());
    return *folder_;
  }

  static inline std::atomic<int> windows = 0;

  Size size_;
  const std::optional<std::string> folder_ = setting("AF_WINDOW_OUTPUT");
  const int frames_to_close_ = number_setting("AF_WINDOW_FRAMES", 1).value_or(1);
  const int number_ = ++windows;
  std::int64_t frames_ = 0;
};

std::unique_ptr<Pane> open_on_screen(Size size, const char* title) {
  const auto* const screen = load_part<Screen>();
  if (screen == nullptr)
    fail(AF_ERR_NOT_CONFIGURED, "this build has no GLFW; install libglfw3-dev and build ArrayFuse again");
  return screen->open(size, title);
}

Sheet flatten(const Frame& frame) {
  Sheet sheet = frame.backdrop ? *frame.backdrop : Sheet(frame.size);
  for (const Picture& picture : frame.pictures) {
    const auto& [left, top, size] = picture.box;
    const std::vector<Pixel> pixels = picture.pixels.toVector<Pixel>();
    for (int y = 0; y < size.height; ++y)
      std::copy_n(&pixels[y * size.width], size.width, sheet.at(left, top + y));
  }
  return sheet;
}

}  // namespace

std::unique_ptr<Pane> open_pane(Size size, const char* title) {
  const bool has_display = setting("DISPLAY") || setting("WAYLAND_DISPLAY");
  if (has_display && !setting("AF_DISABLE_GRAPHICS")) try {
      return open_on_screen(size, title);
    } catch (const af::exception& error) {
      static std::once_flag told;
      std::call_once(told, [&] {
        fmt::print(stderr, "ArrayFuse: windows write files, as none can open: {}\n", error.message());
      });
    }
  return std::make_unique<FrameFiles>(size);
}

void write_frame(const char* function, const char* filename, const Frame& frame) {
  const io::Bitmap bitmap(frame.size.height, frame.size.width, 3, u8);
  unsigned char* sample = bitmap.samples.get();
  for (const Pixel pixel : flatten(frame).pixels)
    for (int which = 0; which < 3; ++which) *sample++ = channel(pixel, which);
  api::with_file(function, "write", filename, [&] { io::save_bitmap(filename, bitmap); });
}

}  // namespace fuse::display
