// Windows on a screen, through GLFW. Pixels from the host need only OpenGL 1.4, which a remote X server has.
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>

#include <map>
#include <mutex>
#include <set>

#include "backend/opengl.h"
#include "backend/support.h"
#include "backend/trace.h"
#include "display/pane.h"
#include "runtime/device.h"

#define FUSE_IMPORT_GL(function) \
  decltype(::function)* const function = reinterpret_cast<decltype(::function)*>(find_gl(#function))

namespace fuse::display {
namespace {

/// What all windows have in common.
struct Shared {
  std::mutex mutex;  ///< GLFW is for one thread at a time.
  std::set<const Device*> through_host;
};

std::unique_lock<std::mutex> lock_glfw() { return std::unique_lock(immortal<Shared>().mutex); }

[[noreturn]] void fail_in_glfw() {
  const char* reason = nullptr;
  glfwGetError(&reason);
  fail(AF_ERR_NO_GFX, "{}", reason != nullptr ? reason : "GLFW gives no reason");
}

GLFWglproc find_gl(const char* name) {
  const GLFWglproc function = glfwGetProcAddress(name);
  if (function == nullptr) fail(AF_ERR_NO_GFX, "OpenGL lacks the function {}", name);
  return function;
}

/// The functions of the context that is current when it is made.
struct Gl {
  FUSE_IMPORT_GL(glBindBuffer);
  FUSE_IMPORT_GL(glBufferData);
  FUSE_IMPORT_GL(glClear);
  FUSE_IMPORT_GL(glClearColor);
  FUSE_IMPORT_GL(glDeleteBuffers);
  FUSE_IMPORT_GL(glDrawPixels);
  FUSE_IMPORT_GL(glGenBuffers);
  FUSE_IMPORT_GL(glPixelZoom);
  FUSE_IMPORT_GL(glViewport);
  FUSE_IMPORT_GL(glWindowPos2i);
};

/// Makes a window's context current, and then gives back any that the program has of its own.
class CurrentContext {
 public:
  explicit CurrentContext(GLFWwindow* window) { glfwMakeContextCurrent(window); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { glfwMakeContextCurrent(previous_); }

 private:
  GLFWwindow* const previous_ = glfwGetCurrentContext();
};

/// Draws frames into one context, which is current for each call, and for the destructor.
class Painter {
 public:
  Painter() = default;
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;
  ~Painter() {
    while (!links_.empty()) unlink(links_.begin()->first);
  }

  void paint(const Frame& frame) {
    height_ = frame.size.height;
    gl_.glViewport(0, 0, frame.size.width, frame.size.height);
    gl_.glClearColor(1, 1, 1, 1);
    gl_.glClear(GL_COLOR_BUFFER_BIT);
    if (frame.backdrop) draw({0, 0, frame.size}, frame.backdrop->pixels.data());
    for (const Picture& picture : frame.pictures)
      if (!draw_from_device(picture)) draw(picture.box, picture.pixels.toVector<Pixel>().data());
  }

 private:
  struct Link {
    GLuint buffer = 0;
    std::int64_t bytes = 0;
    std::unique_ptr<backend::SharedBuffer> shared;
  };

  /// `pixels` is an offset while a buffer is bound.
  void draw(const Box& box, const Pixel* pixels) const {
    gl_.glWindowPos2i(box.left, height_ - box.top);
    gl_.glPixelZoom(1, -1);
    gl_.glDrawPixels(box.size.width, box.size.height, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, pixels);
  }

  /// A device that fails once is not asked again: the usual cause is a screen on another GPU or machine.
  bool draw_from_device(const Picture& picture) {
    Device& device = *picture.device;
    std::set<const Device*>& through_host = immortal<Shared>().through_host;
    if (through_host.contains(&device)) return false;
    try {
      const std::int64_t bytes = picture.box.size.area() * sizeof(Pixel);
      const backend::Visit visit = device.visit();
      const Link& link = link_to(device, bytes);
      link.shared->fill(device.driver->default_queue(), picture.memory, bytes);
      gl_.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, link.buffer);
      draw(picture.box, nullptr);
      gl_.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
      return true;
    } catch (const af::exception& error) {
      unlink(&device);
      through_host.insert(&device);
      trace(Channel::Platform, "pixels of {} go through the host: {}", device.name, error.message());
      return false;
    }
  }

  const Link& link_to(Device& device, std::int64_t bytes) {
    const auto* const sharing = static_cast<const backend::OpenGlSharing*>(
        device.driver->vendor_calls(backend::OpenGlSharing::kFamily));
    if (sharing == nullptr) fail(AF_ERR_NOT_SUPPORTED, "it shares no memory with OpenGL");
    if (links_[&device].bytes >= bytes) return links_[&device];

    unlink(&device);
    Link& link = links_[&device];
    gl_.glGenBuffers(1, &link.buffer);
    gl_.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, link.buffer);
    gl_.glBufferData(GL_PIXEL_UNPACK_BUFFER, bytes, nullptr, GL_STREAM_DRAW);
    gl_.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    link.shared = sharing->share(link.buffer);
    link.bytes = bytes;
    trace(Channel::Platform, "{} registered an OpenGL buffer of {} bytes", device.name, bytes);
    return link;
  }

  void unlink(const Device* device) {
    Link& link = links_[device];
    link.shared.reset();
    if (link.buffer != 0) gl_.glDeleteBuffers(1, &link.buffer);
    links_.erase(device);
  }

  const Gl gl_;
  int height_ = 0;
  std::map<const Device*, Link> links_;
};

class ScreenPane final : public Pane {
 public:
  /// The caller holds the lock.
  ScreenPane(Size size, const char* title)
      : window_(glfwCreateWindow(size.width, size.height, title, nullptr, nullptr), glfwDestroyWindow) {
    if (!window_) fail_in_glfw();
    glfwSetWindowUserPointer(window(), this);
    glfwSetWindowRefreshCallback(window(), [](GLFWwindow* window) {
      static_cast<ScreenPane*>(glfwGetWindowUserPointer(window))->needs_repaint_ = true;
    });
    glfwSetKeyCallback(window(), [](GLFWwindow* window, int key, int, int action, int) {
      if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS) glfwSetWindowShouldClose(window, GLFW_TRUE);
    });
    const CurrentContext context(window());
    painter_ = std::make_unique<Painter>();
  }

  ~ScreenPane() override {
    const auto lock = lock_glfw();
    {
      const CurrentContext context(window());
      painter_.reset();
    }
    window_.reset();
  }

  Size size() const override {
    const auto lock = lock_glfw();
    Size size;
    glfwGetFramebufferSize(window(), &size.width, &size.height);
    return {std::max(size.width, 1), std::max(size.height, 1)};
  }

  void resize(Size size) override {
    const auto lock = lock_glfw();
    glfwSetWindowSize(window(), size.width, size.height);
  }

  void move(int x, int y) override {
    const auto lock = lock_glfw();
    glfwSetWindowPos(window(), x, y);
  }

  void set_title(const char* title) override {
    const auto lock = lock_glfw();
    glfwSetWindowTitle(window(), title);
  }

  void set_visible(bool is_visible) override {
    const auto lock = lock_glfw();
    (is_visible ? glfwShowWindow : glfwHideWindow)(window());
  }

  void show(const char* /*function*/, const Frame& frame) override {
    const auto lock = lock_glfw();
    needs_repaint_ = false;
    // A program that never asks whether to close must still answer the window manager.
    glfwPollEvents();
    const CurrentContext context(window());
    painter_->paint(frame);
    glfwSwapBuffers(window());
  }

  Events poll() override {
    const auto lock = lock_glfw();
    glfwPollEvents();
    return {glfwWindowShouldClose(window()) == GLFW_TRUE, needs_repaint_};
  }

 private:
  GLFWwindow* window() const { return window_.get(); }

  std::unique_ptr<GLFWwindow, decltype(&glfwDestroyWindow)> window_;
  std::unique_ptr<Painter> painter_;
  bool needs_repaint_ = false;
};

class GlfwScreen final : public Screen {
 public:
  /// GLFW is never terminated, as the program may use it too.
  std::unique_ptr<Pane> open(Size size, const char* title) const override {
    const auto lock = lock_glfw();
    if (glfwInit() != GLFW_TRUE) fail_in_glfw();
    glfwDefaultWindowHints();
    return std::make_unique<ScreenPane>(size, title);
  }
};

}  // namespace
}  // namespace fuse::display

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  return &fuse::immortal<fuse::display::GlfwScreen>();
}
