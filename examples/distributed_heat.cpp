// Usage: mpirun -n RANKS distributed_heat [ROWS COLUMNS STEPS]
// Heat spreads over a plate whose opposite sides are joined. Each rank holds a band of its columns. Rank 0
// then repeats the work alone, which checks the result.
#include <af/dist.h>
#include <arrayfire.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace {

/// A halo this wide serves as many steps, which then fuse.
constexpr int kHalo = 16;

af::array starting_heat(dim_t rows, af::dist::Share columns) {
  const af::dim4 dims(rows, columns.count);
  const af::array x = af::range(dims, 0, s32), y = af::range(dims, 1, s32) + static_cast<int>(columns.first);
  return ((x * 7 + y * 13) % 101).as(f32).copy();
}

af::array diffuse(af::array u, int steps) {
  for (int step = 0; step < steps; ++step)
    u += 0.2 * (af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1) - 4 * u);
  return u;
}

/// What the shifts bring round the ends of a band spoils one more column of its halo with each step.
af::array diffuse_together(const af::dist::Communicator& world, af::array band, int steps) {
  for (; steps > 0; steps -= kHalo) {
    const int width = std::min(steps, kHalo);
    const af::array wide = diffuse(world.exchangeHalo(band, 1, width).copy(), width);
    wide.eval();
    band = wide.cols(width, af::end - width);
  }
  return band;
}

int run(dim_t rows, dim_t columns, int steps) {
  const af::dist::Communicator world;
  const af::array start = starting_heat(rows, world.share(columns));
  af::array band;
  double seconds = 0;
  // The first turn compiles the kernels.
  for (int turn = 0; turn < 2; ++turn) {
    const af::timer timer = af::timer::start();
    band = diffuse_together(world, start, steps);
    af::sync();
    seconds = af::timer::stop(timer);
  }
  seconds = world.allReduce(af::constant(seconds, 1), AF_BINARY_MAX).scalar<float>();
  const af::array whole = world.allGather(band, 1);
  if (world.rank() != 0) return 0;

  const double error = af::max<double>(af::abs(whole - diffuse(starting_heat(rows, {0, columns}), steps)));
  std::printf("%d ranks over %s took %.3f s for %d steps on %lld x %lld cells.\n", world.size(),
              world.transport().c_str(), seconds, steps, rows, columns);
  std::printf("The largest difference from one process is %g.\n", error);
  // A GPU may round a product and a sum together in one kernel, and apart in another.
  return error <= (af::getActiveBackend() == AF_BACKEND_CPU ? 0 : 1e-4) ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const int status =
      argc == 4 ? run(std::atoll(argv[1]), std::atoll(argv[2]), std::atoi(argv[3])) : run(200, 301, 40);
  MPI_Finalize();
  return status;
} catch (const af::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
