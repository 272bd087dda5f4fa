"""The compiled loops over the depth equation u″ + (κ² − k²) u = 0.

The state is the pressure u and v = u′/ρ, which are both continuous at interfaces. Each step is a
fourth-order Magnus step: exact where κ is constant, and corrected for its gradient.

They share one file because numba's cache notices a change only in a function's own file.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from seafix.base import Array

compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

BLOCK = 256
"""Wavenumbers handled together, few enough to stay in the processor's cache."""


class Medium(NamedTuple):
    """A column at one frequency, by step. κ² and ρ have one more entry, for the half-space."""

    thickness: Array
    density: Array
    kappa2: Array
    slope: Array  # of the real part of κ² with depth


class Sources(NamedTuple):
    """Each source's depth, as cubic Hermite interpolation between two stations."""

    interval: Array  # [case]: the upper station
    weights: Array  # [case, 4]: of g and g′ at the upper station, and at the lower


class Receivers(NamedTuple):
    """Receivers sorted by depth. Those from first[i] to first[i + 1] are at station[i]."""

    station: Array
    first: Array
    offset_m: Array


class Phases(NamedTuple):
    """The parts of exp(−ik(r + x)) that every block of evenly spaced wavenumbers shares."""

    range_m: Array  # [case]
    of_range: Array  # [case, real and imaginary, BLOCK]
    to_nodes: Array  # [node, BLOCK]: interpolation in k, across which exp(−ikx) is smooth
    of_offset: Array  # [real and imaginary, node, receiver]


@numba.njit(inline="always")
def step(u: Any, v: Any, vertical2: Any, slope: float, h: float, density: float) -> Any:
    """(u, v) a distance h deeper, given the mean of κ² − k² on the way. Real or complex."""
    a = slope * h * h * h / 12
    x = vertical2 * (h * h) - a * a
    x2 = x * x
    x3, x4 = x2 * x, x2 * x2
    x5 = x4 * x
    # cos √x and sin √x / √x
    cos = 1 - x * 0.5 + x2 * (1 / 24) - x3 * (1 / 720) + x4 * (1 / 40320) - x5 * (1 / 3628800)
    sinc = 1 - x * (1 / 6) + x2 * (1 / 120) - x3 * (1 / 5040) + x4 * (1 / 362880)
    sinc -= x5 * (1 / 39916800)
    return (
        cos * u + sinc * (a * u + (h * density) * v),
        cos * v - sinc * (a * v + (h / density) * vertical2 * u),
    )


@compiled
def _advance(state: Array, kappa2: complex, slope: float, h: float, density: float) -> None:
    # Real and imaginary parts lie apart, so that the compiler can use vector instructions.
    ur, ui, vr, vi, kr, ki = state[0], state[1], state[2], state[3], state[4], state[5]
    for j in range(state.shape[1]):
        vertical2 = kappa2 - complex(kr[j], ki[j])
        u, v = step(complex(ur[j], ui[j]), complex(vr[j], vi[j]), vertical2, slope, h, density)
        ur[j], ui[j], vr[j], vi[j] = u.real, u.imag, v.real, v.imag


@compiled
def sweep(medium: Medium, station: Array, k2: Array, upward: bool) -> tuple[Array, Array]:
    """The solution that meets the surface's condition or, going upward, the half-space's.

    Returns v/u, and u at the station passed before over u here, both as [station, k].
    """
    count, last = len(k2), len(medium.thickness)
    admittance = np.empty((len(station), count), np.complex128)
    ratio = np.empty((len(station), count), np.complex128)
    state, scale = np.zeros((6, count)), np.ones(count)
    for j in range(count):
        v = -np.sqrt(k2[j] - medium.kappa2[last]) / medium.density[last] if upward else 1 + 0j
        state[0, j], state[2, j], state[3, j] = upward, v.real, v.imag
        state[4, j], state[5, j] = k2[j].real, k2[j].imag
    node, way = (last, -1) if upward else (0, 1)
    for turn in range(len(station)):
        s = len(station) - 1 - turn if upward else turn
        while node != station[s]:
            n = node - 1 if upward else node
            h = way * medium.thickness[n]
            _advance(state, medium.kappa2[n], medium.slope[n], h, medium.density[n])
            node += way
            if node % 64 == 0:  # keep growing solutions from overflowing
                for j in range(count):
                    shrink = 1 / (abs(state[0, j]) + abs(state[1, j]) + abs(state[2, j]))
                    scale[j] *= shrink
                    for part in range(4):
                        state[part, j] *= shrink
        for j in range(count):
            inverse = complex(state[0, j], -state[1, j]) * (
                1 / (state[0, j] ** 2 + state[1, j] ** 2)
            )
            v = complex(state[2, j], state[3, j]) * inverse
            admittance[s, j], ratio[s, j] = v, scale[j] * inverse
            state[0, j], state[1, j], state[2, j], state[3, j], scale[j] = 1, 0, v.real, v.imag, 1
    return admittance, ratio


@compiled
def tabulate(
    above: tuple[Array, Array], below: tuple[Array, Array], receiver: int, weight: Array
) -> Array:
    """`weight` times g and g′ at the ends of each interval: [interval, 4, real and imaginary, k].

    g solves g″ + (κ² − k²) g = −2 δ(z − receiver), so that the pressure is ∫ g J₀(kr) k dk.
    `above` and `below` are the downward and the upward sweep.
    """
    stations, count = above[0].shape
    table = np.empty((stations - 1, 4, 2, count), np.float32)
    start = 2 * weight / (above[0][receiver] - below[0][receiver])
    for way in (-1, 1):
        admittance, ratio = above if way < 0 else below
        g = start.copy()
        for s in range(receiver, 0 if way < 0 else stations - 1, way):
            rows, near, far = table[min(s, s + way)], 1 - way, 1 + way
            for j in range(count):
                onward = g[j] * ratio[s, j]
                onward = onward if abs(onward.real) + abs(onward.imag) > 1e-25 else 0j
                slope, onward_slope = g[j] * admittance[s, j], onward * admittance[s + way, j]
                rows[near, 0, j], rows[near, 1, j] = g[j].real, g[j].imag
                rows[near + 1, 0, j], rows[near + 1, 1, j] = slope.real, slope.imag
                rows[far, 0, j], rows[far, 1, j] = onward.real, onward.imag
                rows[far + 1, 0, j], rows[far + 1, 1, j] = onward_slope.real, onward_slope.imag
                g[j] = onward
    return table


@compiled
def transform(
    medium: Medium,
    station: Array,
    k: Array,
    weight: Array,
    sources: Sources,
    receivers: Receivers,
    phases: Phases,
) -> Array:
    """Σ weight g exp(−i Re(k) (r + x)) over `k`, as [case, real and imaginary, receiver]."""
    total = np.zeros((len(phases.range_m), 2, len(receivers.offset_m)), np.float32)
    term, steering = np.empty((2, BLOCK), np.float32), np.empty_like(phases.of_offset)
    for start in range(0, len(k), BLOCK):
        k2, first_k = k[start : start + BLOCK] ** 2, k[start].real
        above, below = sweep(medium, station, k2, False), sweep(medium, station, k2, True)
        for e in range(len(receivers.offset_m)):
            turn = np.exp(-1j * first_k * receivers.offset_m[e])
            for node in range(steering.shape[1]):
                value = turn * complex(phases.of_offset[0, node, e], phases.of_offset[1, node, e])
                steering[0, node, e], steering[1, node, e] = value.real, value.imag
        carrier = np.exp(-1j * first_k * phases.range_m).astype(np.complex64)
        for level in range(len(receivers.station)):
            table = tabulate(above, below, receivers.station[level], weight[start : start + BLOCK])
            first, stop = np.uint64(receivers.first[level]), np.uint64(receivers.first[level + 1])
            for case in range(len(carrier)):
                s, w = sources.interval[case], sources.weights[case]
                w0, w1, w2, w3 = w[0], w[1], w[2], w[3]
                for j in range(len(k2)):
                    re = w0 * table[s, 0, 0, j] + w1 * table[s, 1, 0, j]
                    re += w2 * table[s, 2, 0, j] + w3 * table[s, 3, 0, j]
                    im = w0 * table[s, 0, 1, j] + w1 * table[s, 1, 1, j]
                    im += w2 * table[s, 2, 1, j] + w3 * table[s, 3, 1, j]
                    cos, sin = phases.of_range[case, 0, j], phases.of_range[case, 1, j]
                    term[0, j], term[1, j] = re * cos - im * sin, re * sin + im * cos
                for node in range(steering.shape[1]):
                    re = im = np.float32(0)
                    for j in range(len(k2)):
                        re += term[0, j] * phases.to_nodes[node, j]
                        im += term[1, j] * phases.to_nodes[node, j]
                    cos, sin = carrier[case].real, carrier[case].imag
                    re, im = re * cos - im * sin, re * sin + im * cos
                    for i in range(first, stop):
                        total[case, 0, i] += re * steering[0, node, i] - im * steering[1, node, i]
                        total[case, 1, i] += re * steering[1, node, i] + im * steering[0, node, i]
    return total


@compiled
def count_modes(medium: Medium, k2: Array) -> Array:
    """How many modes have a squared wavenumber above each of `k2`."""
    u, v, zeros = np.zeros(len(k2)), np.ones(len(k2)), np.zeros(len(k2))
    for n in range(len(medium.thickness)):
        kappa2, slope = medium.kappa2[n].real, medium.slope[n]
        h, density = medium.thickness[n], medium.density[n]
        for j in range(len(k2)):
            onward, v[j] = step(u[j], v[j], kappa2 - k2[j], slope, h, density)
            zeros[j] += 1.0 if (onward < 0) != (u[j] < 0) else 0.0
            u[j] = onward
        if n % 64 == 0:
            for j in range(len(k2)):
                shrink = 1 / (abs(u[j]) + abs(v[j]))
                u[j], v[j] = u[j] * shrink, v[j] * shrink
    for j in range(len(k2)):
        decay = np.sqrt(max(k2[j] - medium.kappa2[-1].real, 0))
        zeros[j] += u[j] * (v[j] + decay / medium.density[-1] * u[j]) < 0
    return zeros


@compiled
def bisect_modes(medium: Medium, low: float, high: float, count: int) -> Array:
    """The squared wavenumbers of the first `count` modes, which lie between `low` and `high`."""
    k2, gap = np.full(count, (low + high) / 2), (high - low) / 4
    while gap > 1e-12 * high:
        above = count_modes(medium, k2)
        for m in range(count):
            k2[m] += gap if above[m] > m else -gap
        gap /= 2
    return k2


@compiled
def join_sweeps(
    medium: Medium, k2: Array, above: tuple[Array, Array], below: tuple[Array, Array]
) -> tuple[Array, Array]:
    """[u and v, node, mode], normalized, and [step, mode] each step's share of ∫ ψ²/ρ dz.

    Each sweep is accurate until it has passed the mode's peak, where the two agree best.
    """
    steps, count = above[0].shape
    state, energy = np.zeros((2, steps + 1, count)), np.empty((steps + 1, count))
    u, v = state[0], state[1]
    best, peak = np.full(count, 1e300), np.zeros(count, np.int64)
    for n in range(steps):
        for m in range(count):
            gap = abs(above[0][n, m].real - below[0][n, m].real)
            if gap < best[m]:
                best[m], peak[m] = gap, n
    for n in range(steps - 1, -1, -1):
        for m in range(count):
            if n <= peak[m]:
                u[n + 1, m] = 1 if n == peak[m] else u[n + 2, m] * above[1][n + 1, m].real
                v[n + 1, m] = u[n + 1, m] * above[0][n, m].real
    for m in range(count):
        v[0, m] = u[1, m] * above[1][0, m].real
    total = np.zeros(count)
    for n in range(steps):
        h, density, slope = medium.thickness[n], medium.density[n], medium.slope[n]
        for m in range(count):
            if n > peak[m]:
                u[n + 1, m] = u[n, m] * below[1][n - 1, m].real if abs(u[n, m]) > 1e-100 else 0
                v[n + 1, m] = u[n + 1, m] * below[0][n, m].real
            vertical2 = medium.kappa2[n].real - slope * h / 4 - k2[m]
            middle = step(u[n, m], v[n, m], vertical2, slope, h / 2, density)[0]
            # Simpson's rule with end slopes, of sixth order
            values = 7 * u[n, m] ** 2 + 16 * middle**2 + 7 * u[n + 1, m] ** 2
            slopes = u[n, m] * v[n, m] - u[n + 1, m] * v[n + 1, m]
            energy[n, m] = h / 30 * (values / density + h * slopes)
            total[m] += energy[n, m]
    for m in range(count):
        decay = np.sqrt(k2[m] - medium.kappa2[-1].real)
        energy[-1, m] = u[-1, m] ** 2 / (2 * decay * medium.density[-1])
        total[m] += energy[-1, m]
    scale = np.where(v[0] < 0, -1, 1) / np.sqrt(total)
    for n in range(steps + 1):
        for m in range(count):
            u[n, m], v[n, m] = u[n, m] * scale[m], v[n, m] * scale[m]
            energy[n, m] /= total[m]
    return state, energy


@compiled
def shapes_between(medium: Medium, state: Array, k2: Array, node: Array, below_m: Array) -> Array:
    """[depth, mode] at `below_m` under each `node`."""
    shapes = np.empty((len(node), len(k2)))
    for i in range(len(node)):
        n, h = node[i], below_m[i]
        if n == len(medium.thickness):
            for m in range(len(k2)):
                shapes[i, m] = state[0, n, m] * np.exp(-h * np.sqrt(k2[m] - medium.kappa2[n].real))
            continue
        slope, density = medium.slope[n], medium.density[n]
        kappa2 = medium.kappa2[n].real + slope * (h - medium.thickness[n]) / 2
        for m in range(len(k2)):
            shapes[i, m] = step(state[0, n, m], state[1, n, m], kappa2 - k2[m], slope, h, density)[
                0
            ]
    return shapes
