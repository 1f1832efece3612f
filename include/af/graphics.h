/// \file
/// Windows that show images and charts, on a screen or as PNG files.
/// \ingroup display
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// A handle to an `af::Window`, for C.
typedef void* af_window;

/// Where and how a C function draws. A negative `row` or `col` stands for the whole window.
typedef struct {
  int row;            ///< The cell's row in the grid, from 0 at the top.
  int col;            ///< The cell's column in the grid, from 0 at the left.
  const char* title;  ///< The text for the picture, or null.
  af_colormap cmap;   ///< The colours for a grey image or a surface.
} af_cell;

#ifdef __cplusplus
namespace af {

/// A window that shows images and charts. Where none can open, each frame is written as a PNG file instead.
///
/// Drawing into the whole window shows a frame at once. Drawing into a cell, as in `window(0, 1).plot(x, y)`,
/// waits for `show` or `save`, and the charts that a cell gets until then share its axes.
///
/// Data has any real type (`AF_ERR_TYPE`). Charts leave out what is not finite. Text is UTF-8 (`AF_ERR_ARG`),
/// and may be null. Charts and titles need Cairo, without which `save` of a chart is `AF_ERR_NOT_CONFIGURED`.
/// One thread at a time may use a window.
class AFAPI Window {
 public:
  /// Opens a window of 1280 x 720 pixels.
  Window();
  Window(const char* title);

  /// Opens a window of this size in pixels.
  /// \throws exception `AF_ERR_ARG` unless each side is from 1 to 16384.
  Window(int width, int height, const char* title = "ArrayFuse");
  /// Takes over a handle from the C interface.
  Window(af_window handle) : handle_(handle) {}
  /// A window cannot be copied.
  Window(const Window&) = delete;
  /// A window cannot be assigned to.
  Window& operator=(const Window&) = delete;
  /// Closes the window.
  ~Window();

  /// The handle for the C interface, which stays this window's.
  af_window get() const { return handle_; }
  /// Gives up the handle without destroying the window.
  af_window release() noexcept {
    af_window handle = handle_;
    handle_ = nullptr;
    return handle;
  }

  /// Moves the top left corner to this pixel of the screen.
  void setPos(unsigned x, unsigned y);
  /// Sets the text of the title bar.
  void setTitle(const char* title);

  /// Sets the size in pixels.
  /// \throws exception `AF_ERR_ARG` unless each side is from 1 to 16384.
  void setSize(unsigned width, unsigned height);
  /// Shows or hides the window on the screen.
  void setVisibility(bool is_visible);
  /// Chooses the colours for the grey images and the surfaces that are drawn from now on.
  void setColorMap(ColorMap map);

  /// Divides the window into equal cells. A grid of another shape empties them all.
  /// \throws exception `AF_ERR_ARG` unless there is at least one row and one column.
  void grid(int rows, int columns);

  /// Chooses the cell for all later calls. (0, 0) is at the top left, and (-1, -1) is the whole window. To
  /// draw into a cell outside the grid is `AF_ERR_ARG`.
  Window& operator()(int row, int column) {
    row_ = row;
    column_ = column;
    return *this;
  }

  /// Draws an image, fitted to the cell. White is 1 for floats and b8, 255 for u8 and 65535 for u16. Other
  /// integers are stretched over their range, with 0 and 1 included.
  /// \throws exception `AF_ERR_SIZE` unless `in` is height x width x 1 to 4 channels.
  void image(const array& in, const char* title = nullptr);

  /// Draws a line through n x 2 or n x 3 points. A column of values is drawn against 0, 1, 2...
  /// \throws exception `AF_ERR_SIZE` for another shape.
  void plot(const array& points, const char* title = nullptr);

  /// Draws a line through points whose coordinates are in separate vectors.
  /// \throws exception `AF_ERR_SIZE` unless they are vectors of one length.
  void plot(const array& x, const array& y, const char* title = nullptr);
  void plot(const array& x, const array& y, const array& z, const char* title = nullptr);

  /// Draws a line through points that are n x 3, 3 x n, or a vector of all x, then all y, then all z
  /// (`AF_ERR_SIZE`). Deprecated: use `plot`.
  AF_DEPRECATED("Use plot") void plot3(const array& points, const char* title = nullptr);

  /// Draws a marker at each point, and no line. Shapes and errors are as for `plot`.
  void scatter(const array& points, markerType marker = AF_MARKER_POINT, const char* title = nullptr);
  void scatter(const array& x, const array& y, markerType marker = AF_MARKER_POINT,
               const char* title = nullptr);
  void scatter(const array& x, const array& y, const array& z, markerType marker = AF_MARKER_POINT,
               const char* title = nullptr);
  /// Draws a marker at each of the points that `plot3` takes. Deprecated: use `scatter`.
  AF_DEPRECATED("Use scatter")
  void scatter3(const array& points, markerType marker = AF_MARKER_POINT, const char* title = nullptr);

  /// Draws a bar for each of the `counts`, whose bins divide the range from `low` to `high`.
  /// \throws exception `AF_ERR_SIZE` unless `counts` is a vector; `AF_ERR_ARG` unless the range is finite and
  /// runs upwards.
  void hist(const array& counts, double low, double high, const char* title = nullptr);

  /// Draws a shaded surface, with x along dimension 0 of `heights` and y along dimension 1.
  /// \throws exception `AF_ERR_SIZE` unless `heights` is a matrix of at least 2 x 2.
  void surface(const array& heights, const char* title = nullptr);

  /// The same at given coordinates.
  /// \throws exception `AF_ERR_SIZE` unless `x` and `y` are each a vector as long as its dimension, or have
  /// the shape of `heights`.
  void surface(const array& x, const array& y, const array& heights, const char* title = nullptr);

  /// Draws an arrow at each point, scaled so that the longest nearly reaches a neighbour.
  /// \throws exception `AF_ERR_SIZE` unless both arrays are n x 2, or both n x 3.
  void vectorField(const array& points, const array& directions, const char* title = nullptr);
  /// The same, with each coordinate in a vector of its own. They have one length (`AF_ERR_SIZE`).
  void vectorField(const array& x, const array& y, const array& dx, const array& dy,
                   const char* title = nullptr);
  void vectorField(const array& x, const array& y, const array& z, const array& dx, const array& dy,
                   const array& dz, const char* title = nullptr);

  /// Fixes the cell's axes, which otherwise follow the data. Unless `exact`, they grow to the next ticks. An
  /// axis whose first limit is the greater runs backwards.
  /// \throws exception `AF_ERR_ARG` for a limit that is not finite.
  void setAxesLimits(float x_first, float x_last, float y_first, float y_last, bool exact = false);
  void setAxesLimits(float x_first, float x_last, float y_first, float y_last, float z_first, float z_last,
                     bool exact = false);

  /// The same, from the least and the greatest finite value of each array.
  /// \throws exception `AF_ERR_ARG` if an array has no finite value.
  void setAxesLimits(const array& x, const array& y, bool exact = false);
  void setAxesLimits(const array& x, const array& y, const array& z, bool exact = false);
  /// Names the cell's axes.
  void setAxesTitles(const char* x = "X-Axis", const char* y = "Y-Axis", const char* z = nullptr);

  /// Sets how the numbers on the cell's axes are written. Each is a `printf` format for one `double`, or null
  /// for as many digits as the ticks need.
  /// \throws exception `AF_ERR_ARG` unless a format has exactly one conversion, which is `f`, `e` or `g`.
  void setAxesLabelFormat(const char* x = "%4.1f", const char* y = "%4.1f", const char* z = nullptr);

  /// Shows what the cells hold as one frame.
  void show();
  /// Whether the user has pressed Escape or the close button. With no screen, whether `AF_WINDOW_FRAMES`
  /// frames have been written.
  bool close();

  /// Writes what the cells hold to an image file, at the window's size and in the format of the extension.
  /// \throws exception as `af::saveImage` does.
  void save(const char* filename);

 private:
  af_window handle_;
  int row_ = -1;
  int column_ = -1;
  ColorMap map_ = AF_COLORMAP_DEFAULT;
};

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// Opens an `af::Window`, to be given to `af_destroy_window`.
AFAPI af_err af_create_window(af_window* out, int width, int height, const char* title);
/// Closes a window, and gives up its handle.
AFAPI af_err af_destroy_window(af_window window);
/// The C form of `af::Window::setPos`.
AFAPI af_err af_set_position(af_window window, unsigned x, unsigned y);
/// The C form of `af::Window::setTitle`.
AFAPI af_err af_set_title(af_window window, const char* title);
/// The C form of `af::Window::setSize`.
AFAPI af_err af_set_size(af_window window, unsigned width, unsigned height);
/// The C form of `af::Window::setVisibility`.
AFAPI af_err af_set_visibility(af_window window, bool is_visible);
/// The C form of `af::Window::grid`.
AFAPI af_err af_grid(af_window window, int rows, int columns);
/// The C form of `af::Window::show`.
AFAPI af_err af_show(af_window window);
/// The C form of `af::Window::close`.
AFAPI af_err af_is_window_closed(bool* out, af_window window);

/// The C form of `af::Window::image`.
AFAPI af_err af_draw_image(af_window window, af_array in, const af_cell* cell);
/// The C form of `af::Window::hist`.
AFAPI af_err af_draw_hist(af_window window, af_array counts, double low, double high, const af_cell* cell);
/// The C form of `af::Window::surface`.
AFAPI af_err af_draw_surface(af_window window, af_array x, af_array y, af_array heights, const af_cell* cell);

/// The C form of `af::Window::plot`, with a row for each point.
AFAPI af_err af_draw_plot_nd(af_window window, af_array points, const af_cell* cell);
/// The C form of `af::Window::plot`, with two vectors.
AFAPI af_err af_draw_plot_2d(af_window window, af_array x, af_array y, const af_cell* cell);
/// The C form of `af::Window::plot`, with three vectors.
AFAPI af_err af_draw_plot_3d(af_window window, af_array x, af_array y, af_array z, const af_cell* cell);
/// Deprecated: use `af_draw_plot_2d`, which is the same.
AF_DEPRECATED("Use af_draw_plot_2d")
AFAPI af_err af_draw_plot(af_window window, af_array x, af_array y, const af_cell* cell);
/// The C form of `af::Window::plot3`. Deprecated: use `af_draw_plot_nd`.
AF_DEPRECATED("Use af_draw_plot_nd")
AFAPI af_err af_draw_plot3(af_window window, af_array points, const af_cell* cell);

/// The C form of `af::Window::scatter`, with a row for each point.
AFAPI af_err af_draw_scatter_nd(af_window window, af_array points, af_marker_type marker,
                                const af_cell* cell);
/// The C form of `af::Window::scatter`, with two vectors.
AFAPI af_err af_draw_scatter_2d(af_window window, af_array x, af_array y, af_marker_type marker,
                                const af_cell* cell);
/// The C form of `af::Window::scatter`, with three vectors.
AFAPI af_err af_draw_scatter_3d(af_window window, af_array x, af_array y, af_array z, af_marker_type marker,
                                const af_cell* cell);
/// Deprecated: use `af_draw_scatter_2d`, which is the same.
AF_DEPRECATED("Use af_draw_scatter_2d")
AFAPI af_err af_draw_scatter(af_window window, af_array x, af_array y, af_marker_type marker,
                             const af_cell* cell);
/// The C form of `af::Window::scatter3`. Deprecated: use `af_draw_scatter_nd`.
AF_DEPRECATED("Use af_draw_scatter_nd")
AFAPI af_err af_draw_scatter3(af_window window, af_array points, af_marker_type marker, const af_cell* cell);

/// The C form of `af::Window::vectorField`, with a row for each point.
AFAPI af_err af_draw_vector_field_nd(af_window window, af_array points, af_array directions,
                                     const af_cell* cell);
/// The C form of `af::Window::vectorField`, with vectors in two dimensions.
AFAPI af_err af_draw_vector_field_2d(af_window window, af_array x, af_array y, af_array dx, af_array dy,
                                     const af_cell* cell);
/// The C form of `af::Window::vectorField`, with vectors in three dimensions.
AFAPI af_err af_draw_vector_field_3d(af_window window, af_array x, af_array y, af_array z, af_array dx,
                                     af_array dy, af_array dz, const af_cell* cell);

/// The C form of `af::Window::setAxesLimits`, from arrays. `z` is null for a chart of two dimensions.
AFAPI af_err af_set_axes_limits_compute(af_window window, af_array x, af_array y, af_array z, bool exact,
                                        const af_cell* cell);
/// The C form of `af::Window::setAxesLimits`, for two axes.
AFAPI af_err af_set_axes_limits_2d(af_window window, float x_first, float x_last, float y_first, float y_last,
                                   bool exact, const af_cell* cell);
/// The C form of `af::Window::setAxesLimits`, for three axes.
AFAPI af_err af_set_axes_limits_3d(af_window window, float x_first, float x_last, float y_first, float y_last,
                                   float z_first, float z_last, bool exact, const af_cell* cell);
/// The C form of `af::Window::setAxesTitles`.
AFAPI af_err af_set_axes_titles(af_window window, const char* x, const char* y, const char* z,
                                const af_cell* cell);
/// The C form of `af::Window::setAxesLabelFormat`.
AFAPI af_err af_set_axes_label_format(af_window window, const char* x, const char* y, const char* z,
                                      const af_cell* cell);

#ifdef __cplusplus
}
#endif
