"""The twins of fields.cpp, for NumPy, CuPy, torch.compile and JAX."""

from functools import reduce

import numpy as np
from harness import Array, Jax, NumPy, Prepared, Results, noise, run_workloads


def gas_dynamics(lib: NumPy, large: bool) -> Prepared:
    grid, xp = (3067, 4093) if large else (383, 509), lib.xp
    lo, hi, inner = slice(0, -1), slice(1, None), slice(1, -1)

    def step(*q: Array) -> Results:
        u, v = q[1] / q[0], q[2] / q[0]
        p = 0.4 * (q[3] - 0.5 * q[0] * (u * u + v * v))
        sound = xp.sqrt(1.4 * p / q[0])
        fast_x, fast_y = abs(u) + sound, abs(v) + sound
        dt = 0.8 / (fast_x + fast_y).max()
        f = q[1], q[1] * u + p, q[2] * u, (q[3] + p) * u
        g = q[2], q[1] * v, q[2] * v + p, (q[3] + p) * v
        wave_x = xp.maximum(fast_x[inner, lo], fast_x[inner, hi])
        wave_y = xp.maximum(fast_y[lo, inner], fast_y[hi, inner])
        following = []
        for k in range(4):
            flux_x = f[k][inner, lo] + f[k][inner, hi] - wave_x * (q[k][inner, hi] - q[k][inner, lo])
            flux_y = g[k][lo, inner] + g[k][hi, inner] - wave_y * (q[k][hi, inner] - q[k][lo, inner])
            outflow = flux_x[:, hi] - flux_x[:, lo] + (flux_y[hi] - flux_y[lo])
            following.append(q[k] - lib.pad(0.5 * dt * outflow, 1))
        return tuple(following)

    steps = lib.repeat(step, 10)
    start = [1 + noise(grid, 1), noise(grid, 2) - 0.5, noise(grid, 3) - 0.5, 2.5 + noise(grid, 4)]
    return lambda *q: steps(*q)[::3], start


def seismic_waves(lib: NumPy, large: bool) -> Prepared:
    inside, inner = (379, 385, 397) if large else (79, 85, 97), (slice(2, -2),) * 3

    def curvature(u: Array, axis: int) -> Array:
        def at(offset: int) -> Array:
            return u[(*inner[:axis], slice(2 + offset, u.shape[axis] - 2 + offset), *inner[axis + 1 :])]

        return (at(-1) + at(1)) * (4 / 3) - (at(-2) + at(2)) * (1 / 12) - 2.5 * at(0)

    def step(p: Array, q: Array, old_p: Array, old_q: Array, speed: Array, stretch: Array) -> Results:
        along, across = curvature(p, 2) + curvature(p, 1), curvature(q, 0)
        new_p = lib.pad(2 * p[inner] - old_p[inner] + speed * (stretch * along + across), 2)
        new_q = lib.pad(2 * q[inner] - old_q[inner] + speed * (1.1 * along + across), 2)
        return new_p, new_q, p, q, speed, stretch

    compiled = lib.compile(step)

    # A host loop, as JAX is slower with several of these steps in one program, and copies to swap in its own.
    def job(start: Array, *rock: Array) -> Results:
        state = (start, start, start, start, *rock)
        for _ in range(10):
            state = compiled(*state)
        return state[:2]

    rock = [0.05 + 0.05 * noise(inside, 1), 1.2 + 0.2 * noise(inside, 2)]
    return job, [np.pad(noise(inside, 3) - 0.5, 2), *rock]


def neurons(lib: NumPy, large: bool) -> Prepared:
    count, dt, xp = 4000037 if large else 50021, 0.02, lib.xp

    def relax(gate: Array, v: Array, *shape: float) -> Array:
        half, slope, peak, width, most, least = shape
        away, target = (v - peak) / width, 1 / (1 + xp.exp((half - v) / slope))
        return gate + dt * (target - gate) / (least + most * xp.exp(-away * away))

    def step(v: Array, m: Array, n: Array, h: Array, current: Array) -> Results:
        m = relax(m, v, -40, 9, -38, 30, 0.46, 0.04)
        h = relax(h, v, -62, -7, -67, 20, 7.4, 1.2)
        n = relax(n, v, -53, 15, -79, 50, 4.7, 1.1)
        flow = current - 120 * m * m * m * h * (v - 50) - 36 * n * n * n * n * (v + 77) - 0.3 * (v + 54.4)
        return v + dt * flow, m, n, h, current

    steps = lib.recur(step, 100)
    gates = [np.full(count, value, np.float32) for value in (0.05, 0.3, 0.6)]
    return lambda *state: steps(*state)[:3:2], [20 * noise(count, 2) - 70, *gates, 20 * noise(count, 1)]


def molecular_dynamics(lib: NumPy, large: bool) -> Prepared:
    side, xp = 127 if large else 23, lib.xp
    n, box, strides = side**3, 1.1 * side, (1, side, side * side)

    def step(neighbours: Array, _energy: Array, *state: Array) -> Results:
        x, v = state[:3], state[3:]
        d = [a[:, None] - lib.take(a, neighbours) for a in x]
        d = [a - box * xp.round(a / box) for a in d]
        r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
        inverse = xp.where(r2 < 6.25, 1 / r2, 0)
        sixth = inverse * inverse * inverse
        push = 48 * inverse * sixth * (sixth - 0.5)
        v = tuple(v[k] + 0.004 * (push * d[k]).sum(1) for k in range(3))
        energy = xp.where(r2 < 6.25, 2 * sixth * (sixth - 1) + 0.0081584, 0).sum(1)
        return (neighbours, energy, *(x[k] + 0.004 * v[k] for k in range(3)), *v)

    cells = [np.arange(n, dtype=np.int32) // stride % side for stride in strides]
    moves = [(k % 5 - 2, k // 5 % 5 - 2, k // 25 - 2) for k in range(125)]
    near = np.array([move for move in moves if 0 < np.dot(move, move) <= 5], np.int32)
    neighbours: Array = sum((cells[k][:, None] + near[:, k]) % side * strides[k] for k in range(3))
    start = [1.1 * cells[k].astype(np.float32) + 0.1 * noise(n, k + 1) for k in range(3)]
    steps, (energy, *still) = lib.repeat(step, 10), (np.zeros(n, np.float32) for _ in range(4))
    return lambda *state: steps(*state)[5:0:-4], [neighbours, energy, *start, *still]


def hidden_markov(lib: NumPy, large: bool) -> Prepared:
    n, states, bands, xp = 500009 if large else 10007, 5, 61, lib.xp

    def step(forward: Array, best: Array, frame: Array, patterns: Array, moves: Array) -> Results:
        centred = frame - frame.mean(1)[:, None]
        match = patterns @ centred.T * lib.rsqrt((centred * centred).mean(1))
        # The recordings are innermost, and the sums over five states are written out.
        paths, routes = ([scores[k] + moves[k] for k in range(states)] for scores in (forward, best))
        top = reduce(xp.maximum, paths)
        return top + xp.log(sum(xp.exp(a - top) for a in paths)) + match, reduce(xp.maximum, routes) + match

    compiled, turn = lib.compile(step), lib.compile(lambda *scores: [a.T.reshape(-1) for a in scores])

    def job(forward: Array, best: Array, frames: Array, *model: Array) -> Results:
        for k in range(12):
            forward, best = compiled(forward, best, frames[k], *model)
        return turn(forward, best)

    odds = noise((states, states), 3) + 0.1
    model = [0.5 * (noise((states, bands), 2) - 0.5), np.log(odds / odds.sum(0)).T[..., None].copy()]
    scores = [np.zeros((states, n), np.float32) for _ in range(2)]
    return lib.whole(job), [*scores, noise((12, n, bands), 1), *model]


def genetic_risk(lib: NumPy, large: bool) -> Prepared:
    (people, markers), xp = (50021, 2003) if large else (7001, 307), lib.xp

    def job(genotypes: Array, ill: Array) -> Results:
        dose = lib.f32(genotypes)
        centred = dose - dose.mean(0)
        x = centred / xp.sqrt((centred * centred).mean(0))

        def risk(effect: Array, bias: Array) -> Array:
            return 1 / (1 + xp.exp(-(x @ effect + bias)))

        effect, velocity, bias = xp.zeros_like(x[0]), 0, 0
        for _ in range(20):
            error = risk(effect, bias) - ill
            velocity = 0.5 * velocity - (error @ x / people + 0.01 * effect)
            effect, bias = effect + velocity, bias - error.mean()
        return effect, risk(effect, bias)

    genotypes = (3 * noise((people, markers), 1)).astype(np.uint8)
    return lib.compile(job), [genotypes, (noise(people, 2) < 0.3).astype(np.float32)]


def optical_flow(lib: NumPy, large: bool) -> Prepared:
    size, xp, roll = (2161, 3841) if large else (479, 641), lib.xp, lib.xp.roll

    def begin(first: Array, second: Array) -> Results:
        ix, iy = (0.5 * (roll(second, -1, axis) - roll(second, 1, axis)) for axis in (1, 0))
        return (*(xp.zeros_like(first) for _ in range(6)), ix, iy, second - first)

    def step(*state: Array) -> Results:
        flow, px, py, (ix, iy, it) = list(state[:2]), list(state[2:4]), list(state[4:6]), state[6:]
        pull = xp.clip(-(it + ix * flow[0] + iy * flow[1]) / (ix * ix + iy * iy + 1e-3), -1.5, 1.5)
        for k in range(2):
            spread = px[k] - roll(px[k], 1, 1) + py[k] - roll(py[k], 1, 0)
            flow[k] = flow[k] + (pull * (iy if k else ix) + 0.3 * spread)
            gx, gy = roll(flow[k], -1, 1) - flow[k], roll(flow[k], -1, 0) - flow[k]
            scale = 1 + 0.4 * xp.sqrt(gx * gx + gy * gy)
            px[k], py[k] = (px[k] + 0.4 * gx) / scale, (py[k] + 0.4 * gy) / scale
        return (*flow, *px, *py, ix, iy, it)

    prepare, steps, image = lib.compile(begin), lib.repeat(step, 20), noise(size, 1)
    inputs = [image, 0.7 * image + 0.3 * np.roll(image, (1, 1), (0, 1))]
    return lib.whole(lambda *images: steps(*prepare(*images))[:2]), inputs


def solidification(lib: NumPy, large: bool) -> Prepared:
    box, xp, roll = (383, 389, 397) if large else (83, 89, 97), lib.xp, lib.xp.roll

    def laplacian(u: Array) -> Array:
        return sum(roll(u, by, axis) for axis in (2, 1, 0) for by in (1, -1)) - 6 * u

    def step(phase: Array, heat: Array) -> Results:
        drive = 0.45 * xp.tanh(4 * (1 - heat))
        frozen = 0.05 * laplacian(phase) + 0.3 * phase * (1 - phase) * (phase - 0.5 + drive)
        return phase + frozen, heat + (0.1 * laplacian(heat) + 1.6 * frozen)

    return lib.repeat(step, 12), [noise(box, 1), noise(box, 2)]


def robot_arms(lib: NumPy, large: bool) -> Prepared:
    n, dt, xp = 4000037 if large else 50021, 0.01, lib.xp

    def step(shoulder: Array, effort: Array, elbow: Array, w1: Array, w2: Array, *gains: Array) -> Results:
        stiffness, damping = gains
        t1 = xp.clip(stiffness * (1 - shoulder) - damping * w1, -30, 30)
        t2 = xp.clip(stiffness * (0.5 - elbow) - damping * w2, -15, 15)
        bend, swing, sag = 0.5 * xp.cos(elbow), 0.5 * xp.sin(elbow), 4.9 * xp.cos(shoulder + elbow)
        f1 = t1 + swing * w2 * (2 * w1 + w2) - 14.7 * xp.cos(shoulder) - sag
        f2 = t2 - swing * w1 * w1 - sag
        m11, m12 = 2 + 2 * bend, 0.5 + bend
        scale = dt / (0.5 * m11 - m12 * m12)
        w1, w2 = w1 + scale * (0.5 * f1 - m12 * f2), w2 + scale * (m11 * f2 - m12 * f1)
        return (shoulder + dt * w1, effort + dt * (t1 * t1 + t2 * t2), elbow + dt * w2, w1, w2, *gains)

    steps = lib.recur(step, 100)
    effort, w1, w2 = (np.zeros(n, np.float32) for _ in range(3))
    inputs = [noise(n, 3) - 0.5, effort, noise(n, 4), w1, w2, 20 + 30 * noise(n, 1), 4 + 4 * noise(n, 2)]
    return lambda *state: steps(*state)[:2], inputs


def tomography(lib: NumPy, large: bool) -> Prepared:
    n, views, blocks, xp = 2039 if large else 251, 61, 11 if large else 3, lib.xp
    bins, source = 2 * n + 1, 2.0 * n

    def project(image: Array, measured: Array, c: Array, s: Array, grid: Array, offset: Array) -> Array:
        x, y = grid[:, None], grid[:, None, None]
        zoom = source / (source + x * s - y * c)
        place = zoom * (x * c + y * s) + n
        whole = xp.floor(place)
        low, high = (lib.take(measured, lib.i32(whole) + offset + k) for k in range(2))
        terms = zoom * zoom * (low + (place - whole) * (high - low))
        # JAX is several times as fast with this sum written out.
        return image + (sum(terms[..., k] for k in range(views)) if isinstance(lib, Jax) else terms.sum(2))

    compiled = lib.compile(project)

    def job(image: Array, sinogram: Array, cosine: Array, sine: Array, *grid: Array) -> Results:
        for block in range(blocks):
            image = compiled(image, sinogram[block], cosine[block], sine[block], *grid)
        return (image,)

    angle = np.arange(views * blocks, dtype=np.float32).reshape(blocks, views) * (
        6.2831853 / (views * blocks)
    )
    scan = [noise((blocks, views * bins), 1) - 0.5, np.cos(angle), np.sin(angle)]
    x, offset = np.arange(n, dtype=np.float32) - 0.5 * (n - 1), np.arange(views, dtype=np.int32) * bins
    return job, [np.zeros((n, n), np.float32), *scan, x, offset]


def gaussian_mixture(lib: NumPy, large: bool) -> Prepared:
    n, parts, xp = 2000003 if large else 30011, 37, lib.xp

    # JAX is fastest with the parts innermost, and PyTorch with the points.
    axis = 1 if isinstance(lib, Jax) else 0
    each_part, each_point = (np.s_[None], np.s_[:, None]) if axis else (np.s_[:, None], np.s_[None])

    def step(mean: Array, variance: Array, weight: Array, points: Array) -> Results:
        centre, precision = mean.T, 1 / variance.T
        distance = sum(
            (points[k][each_point] - centre[k][each_part]) ** 2 * precision[k][each_part] for k in range(3)
        )
        score = (xp.log(weight) - 0.5 * xp.log(variance).sum(1))[each_part] - 0.5 * distance
        e = xp.exp(score - xp.amax(score, axis)[each_point])
        share = e / e.sum(axis)[each_point]
        # One product gives all three moments.
        powers = xp.concatenate([xp.ones_like(points[:1]), points, points * points])
        moments = powers @ (share if axis else share.T)
        mean = (moments[1:4] / moments[0]).T
        return mean, (moments[4:] / moments[0]).T - mean * mean + 1e-3, moments[0] / n, points

    steps = lib.repeat(step, 5)
    start = [
        noise((parts, 3), 2),
        np.full((parts, 3), 0.05, np.float32),
        np.full(parts, 1 / parts, np.float32),
    ]
    return lambda *state: steps(*state)[:2], [*start, noise((n, 3), 1).T.copy()]


def optimal_transport(lib: NumPy, large: bool) -> Prepared:
    (depots, shops), xp = (8191, 10007) if large else (1021, 1531), lib.xp

    def job(out: Array, back: Array, supply: Array, demand: Array) -> Results:
        cost = out + back.T
        kernel, v = xp.exp(-10 * (cost - xp.amin(cost, 1)[:, None])), xp.ones_like(demand)
        for _ in range(20):
            u = supply / (v @ kernel)
            v = demand / (kernel @ u)
        plan = u * kernel * v[:, None]
        return (plan * cost).sum(0), xp.amax(plan, 1)

    amounts = [(0.5 + noise(depots, 3)) / depots, (0.5 + noise(shops, 4)) / shops]
    return lib.compile(job), [noise((shops, depots), 1), noise((depots, shops), 2), *amounts]


def spectral_lines(lib: NumPy, large: bool) -> Prepared:
    channels, n, xp = 83, 1000003 if large else 12007, lib.xp
    spacing = 2 / (channels - 1)

    def total(a: Array) -> Array:
        return a.sum(1)[:, None]

    def guess(x: Array, spectra: Array) -> Results:
        height = xp.amax(spectra, 1)[:, None]
        centre = total(x * spectra * spectra) / total(spectra * spectra)
        return height, centre, total(spectra) * (spacing / 3) / height, x, spectra

    def step(height: Array, centre: Array, width: Array, x: Array, spectra: Array) -> Results:
        z = (x - centre) / width
        shape = 1 / (1 + z * z)
        misfit, by_centre = spectra - height * shape, 2 * height / width * z * shape * shape
        by_width = z * by_centre
        hh, hc, hw, rh = (total(shape * a) for a in (shape, by_centre, by_width, misfit))
        cc, cw = total(by_centre * by_centre) - hc * hc / hh, total(by_centre * by_width) - hc * hw / hh
        ww = total(by_width * by_width) - hw * hw / hh
        rc, rw = total(by_centre * misfit) - hc * rh / hh, total(by_width * misfit) - hw * rh / hh
        determinant = cc * ww - cw * cw
        move, widen = (ww * rc - cw * rw) / determinant, (cc * rw - cw * rc) / determinant
        return height + (rh - hc * move - hw * widen) / hh, centre + move, width + widen, x, spectra

    x = spacing * np.arange(channels, dtype=np.float32) - 1
    detuning = (x - 0.3 * (noise((n, 1), 1) - 0.5)) / (0.15 + 0.1 * noise((n, 1), 2))
    spectra = (1 + noise((n, 1), 3)) / (1 + detuning * detuning) + 0.05 * (noise((n, channels), 4) - 0.5)
    begin, steps = lib.compile(guess), lib.repeat(step, 5)
    return lib.whole(lambda *data: steps(*begin(*data))[:3]), [x, spectra]


if __name__ == "__main__":
    run_workloads(
        [
            gas_dynamics,
            seismic_waves,
            neurons,
            molecular_dynamics,
            hidden_markov,
            genetic_risk,
            optical_flow,
            solidification,
            robot_arms,
            tomography,
            gaussian_mixture,
            optimal_transport,
            spectral_lines,
        ]
    )
