"""The twins of held_out.cpp, for NumPy, CuPy, torch.compile and JAX."""

from functools import reduce

import numpy as np
from harness import Array, NumPy, Prepared, Results, noise, run_workloads


def catchments(lib: NumPy, large: bool) -> Prepared:
    n, xp = 4000037 if large else 60013, lib.xp

    def step(soil: Array, discharge: Array, *state: Array) -> Results:
        snow, upper, lower, weather, capacity, climate, drainage = state
        weather = weather + 0.375
        front = xp.sin(weather)
        warmth, fall = climate - 6 * front, 12 * xp.clip(front, 0, None)
        rain, thaw = fall * xp.clip(0.5 + 0.25 * warmth, 0, 1), xp.clip(warmth, 0, None)
        melt, wetness = xp.minimum(snow, 3 * thaw), soil / capacity
        recharge = (rain + melt) * wetness * xp.sqrt(wetness)
        soil = soil + (rain + melt - recharge - 0.3 * thaw * xp.clip(1.5 * wetness, None, 1))
        seepage, quick, slow = 1.5 * upper / (upper + 4), drainage * upper, 0.03 * lower
        stores = snow + (fall - rain - melt), upper + (recharge - seepage - quick), lower + (seepage - slow)
        return (soil, discharge + (quick + slow), *stores, weather, capacity, climate, drainage)

    steps, capacity = lib.recur(step, 120), 100 + 200 * noise(n, 1)
    empty = [np.zeros(n, np.float32) for _ in range(4)]
    land = [capacity, 12 * noise(n, 2) - 2, 0.1 + 0.2 * noise(n, 3)]
    return lambda *state: steps(*state)[:2], [0.5 * capacity, *empty, 6 * noise(n, 4), *land]


def parity_decoding(lib: NumPy, large: bool) -> Prepared:
    checks, xp = 4000037 if large else 50021, lib.xp
    bits, edges = 2 * checks, 6 * checks

    # The checks and the bits are innermost, and the reductions over six and three edges are written out.
    def step(belief: Array, advice: Array, received: Array, bit_of: Array, edges_of: Array) -> Results:
        opinion = lib.take(belief, bit_of) - advice
        strength, is_negative = abs(opinion), opinion < 0
        least, second = xp.minimum(strength[0], strength[1]), xp.maximum(strength[0], strength[1])
        for k in range(2, 6):
            second = xp.minimum(second, xp.maximum(least, strength[k]))
            least = xp.minimum(least, strength[k])
        others = 0.75 * xp.where(strength == least, second, least)
        is_odd = reduce(xp.logical_xor, [is_negative[k] for k in range(6)])
        advice = xp.where(is_negative != is_odd, -others, others)
        belief = received + sum(lib.take(advice.reshape(-1), edges_of[k]) for k in range(3))
        return belief, advice, received, bit_of, edges_of

    edge = np.arange(edges, dtype=np.int64)
    socket, edges_of = edge * 2654435761 % edges, np.empty(edges, np.int32)
    edges_of[socket] = edge % 6 * checks + edge // 6
    graph = [(socket // 3).astype(np.int32).reshape(checks, 6).T.copy(), edges_of.reshape(bits, 3).T.copy()]
    steps, received = lib.repeat(step, 8), 4 * (noise(bits, 1) + noise(bits, 2)) - 2.5
    inputs: list[Array] = [received.copy(), np.zeros((6, checks), np.float32), received, *graph]
    return lambda *state: steps(*state)[:1], inputs


def magnetic_film(lib: NumPy, large: bool) -> Prepared:
    film, roll = (4001, 4999) if large else (523, 701), lib.xp.roll

    def around(a: Array) -> Array:
        return roll(a, 1, 1) + roll(a, -1, 1) + roll(a, 1, 0) + roll(a, -1, 0)

    def along(a: Array, axis: int) -> Array:
        return roll(a, -1, axis) - roll(a, 1, axis)

    def step(x: Array, y: Array, z: Array, anisotropy: Array) -> Results:
        hx, hy = around(x) + 0.3 * along(z, 1), around(y) + 0.3 * along(z, 0)
        hz = around(z) - 0.3 * (along(x, 1) + along(y, 0)) + anisotropy * z + 0.1
        tx, ty, tz = y * hz - z * hy, z * hx - x * hz, x * hy - y * hx
        next_x = x - 0.03 * (tx + 0.3 * (y * tz - z * ty))
        next_y = y - 0.03 * (ty + 0.3 * (z * tx - x * tz))
        next_z = z - 0.03 * (tz + 0.3 * (x * ty - y * tx))
        scale = lib.rsqrt(next_x * next_x + next_y * next_y + next_z * next_z)
        return next_x * scale, next_y * scale, next_z * scale, anisotropy

    steps, x, y = lib.repeat(step, 16), noise(film, 2) - 0.5, noise(film, 3) - 0.5
    return lambda *state: steps(*state)[:3:2], [x, y, np.sqrt(1 - x * x - y * y), 0.4 + 0.2 * noise(film, 1)]


def food_web(lib: NumPy, large: bool) -> Prepared:
    species, xp = 12007 if large else 1301, lib.xp

    def relations(diet: Array) -> Results:
        return xp.minimum(diet, diet.T), diet * (1 - 0.5 * diet.T)

    def step(biomass: Array, _intake: Array, growth: Array, rivalry: Array, advantage: Array) -> Results:
        food, crowding = advantage @ biomass / species, rivalry @ biomass / species
        offered = advantage * biomass
        eaten = offered * biomass[:, None] / (1 + offered + food[:, None])
        intake = eaten.mean(1)
        change = biomass * (growth - crowding) + 0.6 * intake - eaten.mean(0)
        return biomass + 0.1 * change, intake, growth, rivalry, advantage

    begin, steps = lib.compile(relations), lib.repeat(step, 12)
    start = [0.5 + noise(species, 3), np.zeros(species, np.float32), 0.2 + 0.6 * noise(species, 2)]
    job = lib.whole(lambda diet, *state: steps(*state, *begin(diet))[:2])
    return job, [noise((species, species), 1), *start]


def savings(lib: NumPy, large: bool) -> Prepared:
    n, wages, choices, xp = 400009 if large else 2503, 7, 29, lib.xp
    spacing = 20 / (n - 1)

    def options(wealth: Array, wage: Array, share: Array, offset: Array) -> Results:
        cash = 1.03 * wealth + wage
        kept = share * cash[..., None]
        place = kept / spacing
        whole = xp.floor(place)
        return xp.log(cash), xp.log(cash[..., None] - kept), lib.i32(whole) + offset, place - whole

    def step(value: Array, utility: Array, below: Array, fraction: Array, chances: Array) -> Results:
        expected = (chances @ value).reshape(-1)
        low, high = lib.take(expected, below), lib.take(expected, below + 1)
        return xp.amax(utility + 0.95 * (low + fraction * (high - low)), 2), utility, below, fraction, chances

    odds = noise((wages, wages), 2) + 2 * np.eye(wages, dtype=np.float32)
    wealth, share = spacing * np.arange(n, dtype=np.float32), 0.03125 * np.arange(choices, dtype=np.float32)
    offset = np.arange(wages, dtype=np.int32)[:, None, None] * n
    begin, steps = lib.compile(options), lib.repeat(step, 15)
    job = lib.whole(lambda chances, *grid: steps(*begin(*grid), chances)[:1])
    return job, [(odds / odds.sum(0)).T.copy(), wealth, 0.5 + noise((wages, 1), 1), share, offset]


if __name__ == "__main__":
    run_workloads([catchments, parity_decoding, magnetic_film, food_web, savings])
