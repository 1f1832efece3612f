// Usage: mpirun -n RANKS distributed_kmeans
// Lloyd's algorithm, with a share of the points on each rank. Rank 0 then repeats the work alone. The
// coordinates are whole numbers, whose sums are exact, so the two results are equal.
#include <af/dist.h>
#include <arrayfire.h>

#include <cstdio>

namespace {

constexpr int kPoints = 50001;
constexpr int kClusters = 6;
constexpr int kFeatures = 3;
constexpr int kSteps = 10;

/// Points and centres are rows. Each row of the result sums a cluster's points, and ends with their number.
af::array totals_of(const af::array& points, const af::array& centres) {
  const af::array offsets = points - af::reorder(centres, 2, 1, 0);
  af::array distance, label;
  af::min(distance, label, af::sum(offsets * offsets, 1), 2);
  const af::array is_member = label == af::range(af::dim4(1, 1, kClusters), 2, u32);
  const af::array counted = af::join(1, points, af::constant(1, points.dims(0)));
  return af::reorder(af::sum(counted * is_member, 0), 2, 1, 0);
}

af::array means_of(const af::array& totals) {
  return (totals.cols(0, kFeatures - 1) / af::max(totals.col(kFeatures), 1)).copy();
}

int run() {
  const af::dist::Communicator world;
  af::array all;
  if (world.rank() == 0)
    all = af::round(4 * af::randn(kPoints, kFeatures)) + 12 * (af::range(kPoints) % kClusters);
  all = world.broadcast(all);

  const af::dist::Share share = world.share(kPoints);
  const af::array points = all.rows(share.first, share.first + share.count - 1);
  af::array centres = all.rows(0, kClusters - 1), alone = centres;
  for (int step = 0; step < kSteps; ++step) centres = means_of(world.allReduce(totals_of(points, centres)));
  if (world.rank() != 0) return 0;

  for (int step = 0; step < kSteps; ++step) alone = means_of(totals_of(all, alone));
  af::print("centres", centres);
  const double error = af::max<double>(af::abs(centres - alone));
  std::printf("%d ranks over %s differ from one process by %g.\n", world.size(), world.transport().c_str(),
              error);
  return error == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const int status = run();
  MPI_Finalize();
  return status;
} catch (const af::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
