// Five programs that show whether gains are general: time them, but never profile them or tune for them.
// held_out_peers.py holds their twins.
#include "harness.h"

using af::array;
using af::dim4;

namespace {

// Rain and snow pass through the soil and two reservoirs of many catchments, a day at a time.
Job catchments(bool large) {
  const dim_t n = large ? 4000037 : 60013;
  const array capacity = stored(100 + 200 * noise(n, 1)), climate = stored(12 * noise(n, 2) - 2);
  const array drainage = stored(0.1f + 0.2f * noise(n, 3)), firstWeather = stored(6 * noise(n, 4));
  return [=] {
    array weather = firstWeather, soil = 0.5f * capacity, snow = af::constant(0, n);
    array upper = snow, lower = snow, discharge = snow;
    for (int day = 0; day < 120; ++day) {
      weather += 0.375f;
      const array front = af::sin(weather), warmth = climate - 6 * front, fall = 12 * af::max(front, 0.0);
      const array rain = fall * af::clamp(0.5f + 0.25f * warmth, 0.0, 1.0);
      const array melt = af::min(snow, 3 * af::max(warmth, 0.0));
      snow += fall - rain - melt;
      const array wetness = soil / capacity, recharge = (rain + melt) * wetness * af::sqrt(wetness);
      soil += rain + melt - recharge - 0.3f * af::max(warmth, 0.0) * af::min(1.5f * wetness, 1.0);
      const array seepage = 1.5f * upper / (upper + 4), quick = drainage * upper, slow = 0.03f * lower;
      upper += recharge - seepage - quick;
      lower += seepage - slow;
      discharge += quick + slow;
    }
    return Results{soil, discharge};
  };
}

// Min-sum decoding of a parity-check code with six bits in each check and three checks on each bit.
Job parityDecoding(bool large) {
  const dim_t checks = large ? 4000037 : 50021, bits = 2 * checks, edges = 6 * checks;
  std::vector<int> bitOfEdge(edges), edgesOfBit(edges);
  for (dim_t edge = 0; edge < edges; ++edge) {
    const dim_t socket = edge * 2654435761 % edges;  // A permutation, as the factor is a larger prime.
    bitOfEdge[edge] = static_cast<int>(socket / 3);
    edgesOfBit[socket] = static_cast<int>(edge);
  }
  const array bitOf(edges, bitOfEdge.data()), edgesOf(edges, edgesOfBit.data());
  const array received = stored(4 * (noise(bits, 1) + noise(bits, 2)) - 2.5f);
  return [=] {
    array belief = received, advice = af::constant(0, 6, checks);
    for (int step = 0; step < 8; ++step) {
      const array opinion = af::moddims(belief(bitOf), 6, checks) - advice, strength = af::abs(opinion);
      const array least = af::min(strength, 0), isLeast = strength == least, isNegative = opinion < 0;
      const array next =
          af::select(af::count(isLeast, 0) > 1, least, af::min(af::select(isLeast, 1e9, strength), 0));
      const array others = 0.75f * af::select(isLeast, af::tile(next, 6), af::tile(least, 6));
      advice = af::select(isNegative != (af::count(isNegative, 0) % 2 == 1), -others, others);
      belief = received + af::flat(af::sum(af::moddims(advice(edgesOf), 3, bits), 0));
    }
    return Results{belief};
  };
}

// Landau and Lifshitz's equation in a periodic film with exchange, a chiral coupling and an easy axis.
Job magneticFilm(bool large) {
  const dim4 film = large ? dim4(4999, 4001) : dim4(701, 523);
  const array anisotropy = stored(0.4f + 0.2f * noise(film, 1));
  const array tiltX = noise(film, 2) - 0.5f, tiltY = noise(film, 3) - 0.5f;
  const std::vector<array> start{stored(tiltX), stored(tiltY),
                                 stored(af::sqrt(1 - tiltX * tiltX - tiltY * tiltY))};
  return [=] {
    const auto around = [](const array& a) {
      return af::shift(a, 1) + af::shift(a, -1) + af::shift(a, 0, 1) + af::shift(a, 0, -1);
    };
    const auto alongX = [](const array& a) { return af::shift(a, -1) - af::shift(a, 1); };
    const auto alongY = [](const array& a) { return af::shift(a, 0, -1) - af::shift(a, 0, 1); };
    array x = start[0], y = start[1], z = start[2];
    for (int step = 0; step < 16; ++step) {
      const array hx = around(x) + 0.3f * alongX(z), hy = around(y) + 0.3f * alongY(z);
      const array hz = around(z) - 0.3f * (alongX(x) + alongY(y)) + anisotropy * z + 0.1f;
      const array tx = y * hz - z * hy, ty = z * hx - x * hz, tz = x * hy - y * hx;
      const array nextX = x - 0.03f * (tx + 0.3f * (y * tz - z * ty));
      const array nextY = y - 0.03f * (ty + 0.3f * (z * tx - x * tz));
      const array nextZ = z - 0.03f * (tz + 0.3f * (x * ty - y * tx));
      const array length = af::sqrt(nextX * nextX + nextY * nextY + nextZ * nextZ);
      x = nextX / length;
      y = nextY / length;
      z = nextZ / length;
    }
    return Results{x, z};
  };
}

// Species that eat and compete with each other. The diet has a row for each prey and a column for each eater.
Job foodWeb(bool large) {
  const dim_t species = large ? 12007 : 1301;
  const array diet = noise(dim4(species, species), 1), growth = stored(0.2f + 0.6f * noise(species, 2));
  const array start = stored(0.5f + noise(species, 3));
  return [=] {
    const array rivalry = af::min(diet, diet.T()), advantage = diet * (1 - 0.5f * diet.T());
    array biomass = start, intake;
    for (int step = 0; step < 12; ++step) {
      const array food = af::matmulTN(advantage, biomass) / species;
      const array crowding = af::matmul(rivalry, biomass) / species;
      // An eater tires of one prey that abounds, and of all prey when food is plentiful.
      const array offered = advantage * biomass, eaten = offered * biomass.T() / (1 + offered + food.T());
      intake = af::mean(eaten, 0).T();
      biomass += 0.1f * (biomass * (growth - crowding) + 0.6f * intake - af::mean(eaten, 1));
    }
    return Results{biomass, intake};
  };
}

// Value iteration for households that choose what share of their cash to keep while their wage is uncertain.
Job savings(bool large) {
  const int n = large ? 400009 : 2503, wages = 7, choices = 29;
  const float spacing = 20.0f / (n - 1);
  const array wealth = stored(spacing * af::range(dim4(1, n), 1));
  const array wage = stored(0.5f + noise(dim4(1, 1, wages), 1));
  const array share = stored(0.03125f * af::range(dim4(choices)));
  const array odds = noise(dim4(wages, wages), 2) + 2 * af::identity(wages, wages);
  const array chances = stored(odds / af::sum(odds, 1));
  const array offset = stored(af::range(dim4(1, 1, wages), 2, s32) * n);
  return [=] {
    const array cash = 1.03f * wealth + wage, kept = share * cash, utility = af::log(cash - kept);
    const array place = kept / spacing, whole = af::floor(place), fraction = place - whole;
    const array below = af::flat(whole.as(s32) + offset);
    array value = af::moddims(af::log(cash), n, wages);
    for (int step = 0; step < 15; ++step) {
      const array expected = af::flat(af::matmulNT(value, chances));
      const array low = af::moddims(expected(below), place.dims());
      const array high = af::moddims(expected(below + 1), place.dims());
      value = af::moddims(af::max(utility + 0.95f * (low + fraction * (high - low)), 0), n, wages);
    }
    return Results{value};
  };
}

}  // namespace

int main(int argc, char** argv) {
  return runWorkloads(argc, argv,
                      {{"catchments", catchments},
                       {"parity_decoding", parityDecoding},
                       {"magnetic_film", magneticFilm},
                       {"food_web", foodWeb},
                       {"savings", savings}});
}
