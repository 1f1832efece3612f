// Programs from further fields, for tuning the library on. field_peers.py holds their twins.
#include "harness.h"

using af::array;
using af::dim4;
using af::seq;
using af::span;

namespace {

// Euler's equations by finite volumes with Rusanov's flux. The outermost cells stay as they are.
Job gasDynamics(bool large) {
  const int nx = large ? 4093 : 509, ny = large ? 3067 : 383;
  const dim4 grid(nx, ny);
  const std::vector<array> start{stored(1 + noise(grid, 1)), stored(noise(grid, 2) - 0.5f),
                                 stored(noise(grid, 3) - 0.5f), stored(2.5f + noise(grid, 4))};
  return [=] {
    const seq left(0, nx - 2), right(1, nx - 1), below(0, ny - 2), above(1, ny - 1);
    const seq inX(1, nx - 2), inY(1, ny - 2);
    std::vector<array> q = start;
    for (int step = 0; step < 10; ++step) {
      const array u = q[1] / q[0], v = q[2] / q[0], p = 0.4f * (q[3] - 0.5f * q[0] * (u * u + v * v));
      const array sound = af::sqrt(1.4f * p / q[0]), fastX = af::abs(u) + sound, fastY = af::abs(v) + sound;
      const float dt = 0.8f / af::max<float>(fastX + fastY);
      const array f[] = {q[1], q[1] * u + p, q[2] * u, (q[3] + p) * u};
      const array g[] = {q[2], q[1] * v, q[2] * v + p, (q[3] + p) * v};
      const array waveX = af::max(fastX(left, inY), fastX(right, inY));
      const array waveY = af::max(fastY(inX, below), fastY(inX, above));
      for (int k = 0; k < 4; ++k) {
        const array fluxX = f[k](left, inY) + f[k](right, inY) - waveX * (q[k](right, inY) - q[k](left, inY));
        const array fluxY =
            g[k](inX, below) + g[k](inX, above) - waveY * (q[k](inX, above) - q[k](inX, below));
        q[k](inX, inY) -= 0.5f * dt * (af::diff1(fluxX, 0) + af::diff1(fluxY, 1));
      }
    }
    return Results{q[0], q[3]};
  };
}

// The second derivative along `dim`, to fourth order, at points two or more from every face.
array curvature(const array& u, int dim) {
  const auto at = [&](int offset) -> array {
    const auto range = [&](int d) { return seq(2, double(u.dims(d) - 3)) + (d == dim ? offset : 0); };
    return u(range(0), range(1), range(2));
  };
  return (at(-1) + at(1)) * (4.0f / 3) - (at(-2) + at(2)) * (1.0f / 12) - 2.5f * at(0);
}

// Two coupled pressure waves in rock whose speed differs along and across its layers.
Job seismicWaves(bool large) {
  const dim4 inside = large ? dim4(397, 385, 379) : dim4(97, 85, 79), rim(2, 2, 2, 0);
  const array speed = stored(0.05f + 0.05f * noise(inside, 1)),
              stretch = stored(1.2f + 0.2f * noise(inside, 2));
  const array start = stored(af::pad(noise(inside, 3) - 0.5f, rim, rim, AF_PAD_ZERO));
  return [=] {
    const seq in(2, af::end - 2);
    array p = start, q = start, oldP = start, oldQ = start;
    for (int step = 0; step < 10; ++step) {
      const array along = curvature(p, 0) + curvature(p, 1), across = curvature(q, 2);
      oldP(in, in, in) = 2 * p(in, in, in) - oldP(in, in, in) + speed * (stretch * along + across);
      oldQ(in, in, in) = 2 * q(in, in, in) - oldQ(in, in, in) + speed * (1.1f * along + across);
      std::swap(p, oldP);
      std::swap(q, oldQ);
    }
    return Results{p, q};
  };
}

// Hodgkin and Huxley's neuron under many currents. Each gate has a sigmoid target and a bell-shaped delay.
Job neurons(bool large) {
  const dim_t count = large ? 4000037 : 50021;
  const array current = stored(20 * noise(count, 1)), start = stored(20 * noise(count, 2) - 70);
  return [=] {
    const float dt = 0.02f;
    array v = start, m = af::constant(0.05, count), h = af::constant(0.6, count),
          n = af::constant(0.3, count);
    const auto relax = [&](array& gate, float half, float slope, float peak, float width, float most,
                           float least) {
      const array away = (v - peak) / width;
      gate += dt * (af::sigmoid((v - half) / slope) - gate) / (least + most * af::exp(-away * away));
    };
    for (int step = 0; step < 100; ++step) {
      relax(m, -40, 9, -38, 30, 0.46f, 0.04f);
      relax(h, -62, -7, -67, 20, 7.4f, 1.2f);
      relax(n, -53, 15, -79, 50, 4.7f, 1.1f);
      v += dt *
           (current - 120 * m * m * m * h * (v - 50) - 36 * n * n * n * n * (v + 77) - 0.3f * (v + 54.4f));
    }
    return Results{v, n};
  };
}

// A column for each site of a periodic cubic lattice, which lists the 56 sites nearest to it.
array neighbourList(int side) {
  const array site = af::range(dim4(1, side * side * side), 1, s32);
  array list(56, site.elements(), s32);
  int row = 0;
  for (int k = 0; k < 125; ++k) {
    const int x = k % 5 - 2, y = k / 5 % 5 - 2, z = k / 25 - 2, square = x * x + y * y + z * z;
    if (square == 0 || square > 5) continue;
    list.row(row++) = (site + side + x) % side + (site / side + side + y) % side * side +
                      (site / (side * side) + side + z) % side * side * side;
  }
  return stored(list);
}

// Lennard-Jones atoms in a periodic box, between two builds of their neighbour list.
Job molecularDynamics(bool large) {
  const int side = large ? 127 : 23, n = side * side * side;
  const float spacing = 1.1f, box = spacing * side;
  const array list = neighbourList(side), site = af::range(dim4(1, n), 1, s32);
  std::vector<array> start;
  for (int stride : {1, side, side * side})
    start.push_back(
        stored(spacing * (site / stride % side).as(f32) + 0.1f * noise(dim4(1, n), start.size() + 1)));
  return [=] {
    std::vector<array> x = start, v(3, af::constant(0, 1, n));
    array energy;
    for (int step = 0; step < 10; ++step) {
      array d[3];
      for (int k = 0; k < 3; ++k) {
        d[k] = x[k] - af::moddims(x[k](af::flat(list)), list.dims());
        d[k] -= box * af::round(d[k] / box);
      }
      const array r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      const array inverse = af::select(r2 < 6.25f, 1 / r2, 0.0), sixth = inverse * inverse * inverse;
      const array push = 48 * inverse * sixth * (sixth - 0.5f);
      // Half of each pair's energy, shifted to be zero at the cut-off.
      energy = af::sum(af::select(r2 < 6.25f, 2 * sixth * (sixth - 1) + 0.0081584f, 0.0), 0);
      for (int k = 0; k < 3; ++k) {
        v[k] += 0.004f * af::sum(push * d[k], 0);
        x[k] += 0.004f * v[k];
      }
    }
    return Results{v[0], energy};
  };
}

// The forward and Viterbi scores of many recordings, whose frames are normalised and matched with each
// state's.
Job hiddenMarkov(bool large) {
  const dim_t n = large ? 500009 : 10007, states = 5, bands = 61;
  const array frames = noise(dim4(bands, n, 12), 1),
              patterns = stored(0.5f * (noise(dim4(bands, states), 2) - 0.5f));
  const array odds = noise(dim4(states, states), 3) + 0.1f, moves = stored(af::log(odds / af::sum(odds, 1)));
  return [=] {
    array forward = af::constant(0, states, 1, n), best = forward;
    for (int step = 0; step < 12; ++step) {
      const array frame = frames(span, span, step), centred = frame - af::mean(frame, 0);
      const array unit = centred / af::sqrt(af::mean(centred * centred, 0));
      const array match = af::moddims(af::matmulTN(patterns, unit), 1, states, n);
      const array paths = forward + moves, top = af::max(paths, 0);
      forward = af::reorder(top + af::log(af::sum(af::exp(paths - top), 0)) + match, 1, 0);
      best = af::reorder(af::max(best + moves, 0) + match, 1, 0);
    }
    return Results{forward, best};
  };
}

// Ridge logistic regression with momentum on standardised genotypes, which arrive with a column for each
// person.
Job geneticRisk(bool large) {
  const dim_t people = large ? 50021 : 7001, markers = large ? 2003 : 307;
  const array genotypes = stored(af::floor(3 * noise(dim4(markers, people), 1)).as(u8));
  const array ill = stored((noise(people, 2) < 0.3f).as(f32));
  return [=] {
    const array dose = genotypes.T().as(f32), centred = dose - af::mean(dose, 0);
    const array x = centred / af::sqrt(af::mean(centred * centred, 0));
    array effect = af::constant(0, markers), velocity = effect, bias = af::constant(0, 1);
    for (int step = 0; step < 20; ++step) {
      const array error = af::sigmoid(af::matmul(x, effect) + bias) - ill;
      velocity = 0.5f * velocity - (af::matmulTN(x, error) / people + 0.01f * effect);
      effect += velocity;
      bias -= af::mean(error);
    }
    return Results{effect, af::sigmoid(af::matmul(x, effect) + bias)};
  };
}

// TV-L1 optical flow by primal and dual steps, with periodic borders.
Job opticalFlow(bool large) {
  const dim4 size = large ? dim4(3841, 2161) : dim4(641, 479);
  const array first = noise(size, 1), second = stored(0.7f * first + 0.3f * af::shift(first, 1, 1));
  return [=] {
    const array ix = 0.5f * (af::shift(second, -1) - af::shift(second, 1));
    const array iy = 0.5f * (af::shift(second, 0, -1) - af::shift(second, 0, 1));
    const array it = second - first, zero = af::constant(0, size);
    array flow[] = {zero, zero}, px[] = {zero, zero}, py[] = {zero, zero};
    for (int step = 0; step < 20; ++step) {
      const array mismatch = it + ix * flow[0] + iy * flow[1];
      const array pull = af::clamp(-mismatch / (ix * ix + iy * iy + 1e-3f), -1.5, 1.5);
      for (int k = 0; k < 2; ++k) {
        flow[k] +=
            pull * (k ? iy : ix) + 0.3f * (px[k] - af::shift(px[k], 1) + py[k] - af::shift(py[k], 0, 1));
        const array gx = af::shift(flow[k], -1) - flow[k], gy = af::shift(flow[k], 0, -1) - flow[k];
        const array scale = 1 + 0.4f * af::sqrt(gx * gx + gy * gy);
        px[k] = (px[k] + 0.4f * gx) / scale;
        py[k] = (py[k] + 0.4f * gy) / scale;
      }
    }
    return Results{flow[0], flow[1]};
  };
}

array laplacian(const array& u) {
  return af::shift(u, 1) + af::shift(u, -1) + af::shift(u, 0, 1) + af::shift(u, 0, -1) +
         af::shift(u, 0, 0, 1) + af::shift(u, 0, 0, -1) - 6 * u;
}

// A phase field that freezes where the melt is cold, and warms it as it does, in a periodic box.
Job solidification(bool large) {
  const dim4 box = large ? dim4(397, 389, 383) : dim4(97, 89, 83);
  const array firstPhase = noise(box, 1), firstHeat = noise(box, 2);
  return [=] {
    array phase = firstPhase, heat = firstHeat;
    for (int step = 0; step < 12; ++step) {
      const array drive = 0.45f * af::tanh(4 * (1 - heat));
      const array frozen = 0.05f * laplacian(phase) + 0.3f * phase * (1 - phase) * (phase - 0.5f + drive);
      phase += frozen;
      heat += 0.1f * laplacian(heat) + 1.6f * frozen;
    }
    return Results{phase, heat};
  };
}

// Rollouts of a two-link arm under gravity, each with its own gains for a controller whose torque is limited.
Job robotArms(bool large) {
  const dim_t n = large ? 4000037 : 50021;
  const array stiffness = stored(20 + 30 * noise(n, 1)), damping = stored(4 + 4 * noise(n, 2));
  const array firstShoulder = stored(noise(n, 3) - 0.5f), firstElbow = noise(n, 4);
  return [=] {
    const float dt = 0.01f;
    array shoulder = firstShoulder, elbow = firstElbow, w1 = af::constant(0, n), w2 = w1, effort = w1;
    for (int step = 0; step < 100; ++step) {
      const array t1 = af::clamp(stiffness * (1 - shoulder) - damping * w1, -30.0, 30.0);
      const array t2 = af::clamp(stiffness * (0.5f - elbow) - damping * w2, -15.0, 15.0);
      const array bend = 0.5f * af::cos(elbow), swing = 0.5f * af::sin(elbow);
      const array sag = 4.9f * af::cos(shoulder + elbow);
      const array f1 = t1 + swing * w2 * (2 * w1 + w2) - 14.7f * af::cos(shoulder) - sag;
      const array f2 = t2 - swing * w1 * w1 - sag;
      const array m11 = 2 + 2 * bend, m12 = 0.5f + bend, scale = dt / (0.5f * m11 - m12 * m12);
      w1 += scale * (0.5f * f1 - m12 * f2);
      w2 += scale * (m11 * f2 - m12 * f1);
      shoulder += dt * w1;
      elbow += dt * w2;
      effort += dt * (t1 * t1 + t2 * t2);
    }
    return Results{shoulder, effort};
  };
}

// Fan-beam back-projection with linear interpolation, a block of views at a time.
Job tomography(bool large) {
  const int n = large ? 2039 : 251, bins = 2 * n + 1, views = 61, blocks = large ? 11 : 3;
  const array sinogram = stored(noise(dim4(bins, views, blocks), 1) - 0.5f);
  const array angle =
      af::moddims(af::range(dim4(views * blocks)), 1, 1, views, blocks) * (6.2831853f / (views * blocks));
  const array cosine = stored(af::cos(angle)), sine = stored(af::sin(angle));
  const array x = stored(af::range(dim4(n)) - 0.5f * (n - 1)), y = stored(x.T());
  const array offset = stored(af::range(dim4(1, 1, views), 2, s32) * bins);
  return [=] {
    const float source = 2.0f * n;
    array image = af::constant(0, n, n);
    for (int block = 0; block < blocks; ++block) {
      const array c = cosine(span, span, span, block), s = sine(span, span, span, block);
      const array zoom = source / (source + x * s - y * c), place = zoom * (x * c + y * s) + n;
      const array whole = af::floor(place), bin = af::flat(whole.as(s32) + offset);
      const array measured = af::flat(sinogram(span, span, block));
      const array low = af::moddims(measured(bin), place.dims()),
                  high = af::moddims(measured(bin + 1), place.dims());
      image += af::sum(zoom * zoom * (low + (place - whole) * (high - low)), 2);
    }
    return Results{image};
  };
}

// Expectation and maximisation for a mixture of Gaussians with diagonal covariances, fitted to colours.
Job gaussianMixture(bool large) {
  const dim_t n = large ? 2000003 : 30011, parts = 37;
  const array points = noise(dim4(3, 1, n), 1), start = noise(dim4(3, parts), 2);
  return [=] {
    array mean = start, variance = af::constant(0.05, 3, parts), weight = af::constant(1.0 / parts, 1, parts);
    for (int step = 0; step < 5; ++step) {
      const array offset = points - mean;
      const array score = af::log(weight) - 0.5f * af::sum(af::log(variance), 0) -
                          0.5f * af::sum(offset * offset / variance, 0);
      const array e = af::exp(score - af::max(score, 1)), share = e / af::sum(e, 1),
                  count = af::sum(share, 2);
      mean = af::sum(share * points, 2) / count;
      variance = af::sum(share * points * points, 2) / count - mean * mean + 1e-3f;
      weight = count / n;
    }
    return Results{mean, variance};
  };
}

// Sinkhorn's iteration between depots and shops, where a trip costs the way out and the way back.
Job optimalTransport(bool large) {
  const dim_t depots = large ? 8191 : 1021, shops = large ? 10007 : 1531;
  const array out = noise(dim4(depots, shops), 1), back = noise(dim4(shops, depots), 2);
  const array supply = stored((0.5f + noise(depots, 3)) / depots),
              demand = stored((0.5f + noise(shops, 4)) / shops);
  return [=] {
    const array cost = out + back.T(), kernel = af::exp(-10 * (cost - af::min(cost, 0)));
    array u, v = af::constant(1, shops);
    for (int step = 0; step < 20; ++step) {
      u = supply / af::matmul(kernel, v);
      v = demand / af::matmulTN(kernel, u);
    }
    const array plan = u * kernel * v.T();
    return Results{af::sum(plan * cost, 1), af::max(plan, 0)};
  };
}

// Gauss and Newton's method fits the height, centre and width of a Lorentzian line to each of many spectra.
Job spectralLines(bool large) {
  const dim_t channels = 83, n = large ? 1000003 : 12007;
  const float spacing = 2.0f / (channels - 1);
  const dim4 each(1, n);
  const array x = stored(spacing * af::range(dim4(channels)) - 1);
  const array detuning = (x - 0.3f * (noise(each, 1) - 0.5f)) / (0.15f + 0.1f * noise(each, 2));
  const array spectra =
      stored((1 + noise(each, 3)) / (1 + detuning * detuning) + 0.05f * (noise(dim4(channels, n), 4) - 0.5f));
  return [=] {
    array height = af::max(spectra, 0), width = af::sum(spectra, 0) * (spacing / 3) / height;
    array centre = af::sum(x * spectra * spectra, 0) / af::sum(spectra * spectra, 0);
    for (int step = 0; step < 5; ++step) {
      const array z = (x - centre) / width, shape = 1 / (1 + z * z), misfit = spectra - height * shape;
      const array byCentre = 2 * height / width * z * shape * shape, byWidth = z * byCentre;
      const array hh = af::sum(shape * shape, 0), hc = af::sum(shape * byCentre, 0);
      const array hw = af::sum(shape * byWidth, 0), rh = af::sum(shape * misfit, 0);
      // The height is eliminated from the normal equations, which leaves two.
      const array cc = af::sum(byCentre * byCentre, 0) - hc * hc / hh;
      const array cw = af::sum(byCentre * byWidth, 0) - hc * hw / hh;
      const array ww = af::sum(byWidth * byWidth, 0) - hw * hw / hh;
      const array rc = af::sum(byCentre * misfit, 0) - hc * rh / hh;
      const array rw = af::sum(byWidth * misfit, 0) - hw * rh / hh;
      const array determinant = cc * ww - cw * cw;
      const array move = (ww * rc - cw * rw) / determinant, widen = (cc * rw - cw * rc) / determinant;
      height += (rh - hc * move - hw * widen) / hh;
      centre += move;
      width += widen;
    }
    return Results{height, centre, width};
  };
}

}  // namespace

int main(int argc, char** argv) {
  return runWorkloads(argc, argv,
                      {{"gas_dynamics", gasDynamics},
                       {"seismic_waves", seismicWaves},
                       {"neurons", neurons},
                       {"molecular_dynamics", molecularDynamics},
                       {"hidden_markov", hiddenMarkov},
                       {"genetic_risk", geneticRisk},
                       {"optical_flow", opticalFlow},
                       {"solidification", solidification},
                       {"robot_arms", robotArms},
                       {"tomography", tomography},
                       {"gaussian_mixture", gaussianMixture},
                       {"optimal_transport", optimalTransport},
                       {"spectral_lines", spectralLines}});
}
