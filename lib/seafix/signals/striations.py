"""Interference striations: what an ocean predicts of them, and what an image shows.

A stripe follows f ∝ r^β, and two arrivals a lag Δ apart put stripes every 1/Δ in frequency.
Intensity is |p|², not decibels, as [frequency, range]; a frame's elements count as ranges.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.ndimage import map_coordinates

from seafix.base import Array
from seafix.scenario import Waveguide

PATH_NAMES = ("B", "SB", "BS", "SBS")
"""The paths with one seabed bounce, by their reflections (Bottom, Surface) from the source on."""
_SIGNS = ((-1, -1), (1, -1), (-1, 1), (1, 1))  # of the source's and the receiver's depth
_PADDING = 4
_RADON_SUBSTEPS = 32
_LAG_STEPS_A_CYCLE = 24
_MOST_LAGS = 8000


class RayIntegrals(NamedTuple):
    """X = ∫ p/q dz and τ = ∫ q dz, with q = sqrt(1/c² − p²). The travel time is p X + τ."""

    range_m: Array
    intercept_s: Array


class Arrivals(NamedTuple):
    """Travel time and horizontal slowness, each as [path, ...]."""

    delay_s: Array
    slowness_s_m: Array


class Spectrum(NamedTuple):
    """Power as [along frequency, along range], over cycles per unit of ln f and of ln r."""

    along_frequency: Array
    along_range: Array
    power: Array


def ray_integrals(waveguide: Waveguide, depth_m: float, slowness_s_m: ArrayLike) -> RayIntegrals:
    """X and τ over the water above `depth_m`, with the shape of `slowness_s_m`.

    Depths where sound is too fast for the ray add nothing, so for a ray that turns in a single
    sound channel, the integrals down to the seabed are those of half its cycle.
    """
    if not 0 < depth_m <= waveguide.depth_m:
        raise ValueError(
            f"depth_m is {depth_m:g}, but the water is from 0 to {waveguide.depth_m:g} m"
        )
    nodes, square = waveguide.nodes()
    depth = np.r_[nodes[nodes < depth_m], depth_m]
    p = np.asarray(slowness_s_m, dtype=float)
    q2 = np.interp(depth, nodes, square) - p[..., None] ** 2
    q = np.sqrt(q2.clip(min=0))
    upper, lower, tiny = q[..., :-1], q[..., 1:], 1e-40
    reached = np.where(upper * lower > 0, 1, (upper**2 + lower**2) / (np.abs(np.diff(q2)) + tiny))
    scale = 2 * np.diff(depth) * reached / (upper + lower + tiny)
    intercept = scale * (upper**2 + upper * lower + lower**2) / 3
    return RayIntegrals(p * scale.sum(-1), intercept.sum(-1))


def bounce_slowness_s_m(waveguide: Waveguide, range_m: ArrayLike) -> Array:
    """p of the ray that goes from surface to seabed to surface in `range_m`; NaN if none does."""
    fan = _fan(waveguide)
    reach = 2 * ray_integrals(waveguide, waveguide.depth_m, fan).range_m
    return _reaching(fan, reach, range_m)


def bounce_arrivals(
    waveguide: Waveguide, range_m: ArrayLike, depth_m: float, receiver_depth_m: float
) -> Arrivals:
    """The four paths of `PATH_NAMES`, each from r = 2 X(seabed) ± X(source) ± X(receiver).

    A path is NaN where no ray that can meet both surface and seabed goes so far.
    """
    fan, delays, slownesses = _fan(waveguide), [], []
    depths = waveguide.depth_m, depth_m, receiver_depth_m
    reaches = [ray_integrals(waveguide, depth, fan).range_m for depth in depths]
    for signs in _SIGNS:
        p = _reaching(fan, np.dot((2, *signs), reaches), range_m)
        intercepts = [ray_integrals(waveguide, depth, p).intercept_s for depth in depths]
        delays.append(p * np.asarray(range_m) + np.tensordot((2, *signs), intercepts, 1))
        slownesses.append(p)
    return Arrivals(np.array(delays), np.array(slownesses))


def striation_period_hz(waveguide: Waveguide, depth_m: float, slowness_s_m: ArrayLike) -> Array:
    """Frequency spacing of the fringes between a ray and its surface image, 1 / 2τ(`depth_m`).

    The source's depth gives Δf₁ and the receiver's Δf₂ (Huang et al. 2025, eqs. 16 and 17). It is
    infinite for a ray that stays below `depth_m`.
    """
    with np.errstate(divide="ignore"):
        return 0.5 / ray_integrals(waveguide, depth_m, slowness_s_m).intercept_s


def bounce_invariant(waveguide: Waveguide, depth_m: float, range_m: ArrayLike) -> Array:
    """β = d ln Δf / d ln r of those fringes, for sound that has met the seabed once.

    The source's depth gives β₁, the receiver's β₂, and the water's the β of adjacent modes.
    """
    step = 1e-4
    slowness = bounce_slowness_s_m(waveguide, np.multiply.outer(np.exp([-step, step]), range_m))
    nearer, farther = np.log(striation_period_hz(waveguide, depth_m, slowness))
    return (farther - nearer) / (2 * step)


def modal_invariant(phase_speed_m_s: ArrayLike, group_speed_m_s: ArrayLike) -> Array:
    """β = −Δ(phase slowness) / Δ(group slowness) of each mode and the next (eq. 8)."""
    phase, group = (1 / np.asarray(v, dtype=float) for v in (phase_speed_m_s, group_speed_m_s))
    with np.errstate(divide="ignore"):
        return -np.diff(phase) / np.diff(group)


def lag_spectrum(intensity: Array, frequency_hz: ArrayLike, lag_s: ArrayLike) -> Array:
    """The strength of the ripple with each lag in `intensity` [..., frequency, range].

    The result is [..., lag]: m for 1 + m cos(2π f Δ + φ), as an RMS over range. It cannot part
    lags that are closer than about 2 / bandwidth.
    """
    frequency = _axis("frequency_hz", frequency_hz, intensity, -2)
    taper = _taper(len(frequency))
    waves = np.exp(2j * np.pi * np.outer(np.asarray(lag_s), frequency)) * taper
    return 2 * np.sqrt(np.mean(np.abs(waves @ _contrast(intensity, taper)) ** 2, axis=-1))


def fit_lags_s(intensity: Array, frequency_hz: ArrayLike, longest_s: float) -> Array:
    """[..., 2]: the lags Δ, shorter first, of the best fit by (1 − cos 2πfΔ₁)(1 − cos 2πfΔ₂).

    `intensity` is [..., frequency, range], and is averaged over range. The fit knows where the
    nulls belong, so it finds periods that are longer than the band. It needs a flat source.
    """
    frequency = _axis("frequency_hz", frequency_hz, intensity, -2)
    step_s = 1 / (_LAG_STEPS_A_CYCLE * frequency[-1])
    limit_s = min(0.5 / np.diff(frequency).min(), _MOST_LAGS * step_s)
    if not 2 * step_s < longest_s <= limit_s * (1 + 1e-9):
        raise ValueError(
            f"longest_s is {longest_s:g}, but these frequencies allow {2 * step_s:.2g} to "
            f"{limit_s:.2g} s"
        )
    lag_s = np.arange(step_s, longest_s, step_s)
    fringes = 1 - np.cos(2 * np.pi * np.outer(lag_s, frequency))
    variance = fringes**2 @ (fringes**2).T - (fringes @ fringes.T) ** 2 / len(frequency)
    weight = (variance.clip(min=1e-12) ** -0.5).astype(np.float32)
    fringes = fringes.astype(np.float32)

    def fit(spectrum: Array) -> Array:
        ripple = (spectrum / spectrum.mean() - 1).astype(np.float32)
        match = (fringes * ripple) @ fringes.T
        match *= weight
        return np.sort(lag_s[list(np.unravel_index(match.argmax(), match.shape))])

    return np.apply_along_axis(fit, -1, np.mean(intensity, axis=-1, dtype=float))


def striation_spectrum(intensity: Array, frequency_hz: ArrayLike, range_m: ArrayLike) -> Spectrum:
    """The 2-D FFT of an image over ln f and ln r, where its stripes are straight with slope β.

    Their power lies on the line `along_range` = −β `along_frequency`.
    """
    image, steps = _straightened(intensity, frequency_hz, range_m)
    shape = [_PADDING * size for size in image.shape]
    power = np.abs(np.fft.fftshift(np.fft.rfftn(image, shape[::-1], axes=(1, 0)), 1)) ** 2
    along_range = np.fft.fftshift(np.fft.fftfreq(shape[1], steps[1]))
    return Spectrum(np.fft.rfftfreq(shape[0], steps[0]), along_range, power)


def beta_by_fft(
    intensity: Array, frequency_hz: ArrayLike, range_m: ArrayLike, beta: ArrayLike
) -> Array:
    """The power of `striation_spectrum` along the line of each trial `beta`, over the largest.

    The peak marks the image's β if several fringes cross the band. With two or three it is some
    per cent too near zero, and upright stripes are removed with the spreading loss.
    """
    along_frequency, along_range, power = striation_spectrum(intensity, frequency_hz, range_m)
    line = -np.outer(np.asarray(beta), along_frequency)
    column = (line - along_range[0]) / (along_range[1] - along_range[0])
    row = np.broadcast_to(np.arange(len(power)), column.shape)
    score = map_coordinates(power, [row, column]).clip(min=0).sum(1)
    return score / score.max()


def beta_by_radon(
    intensity: Array, frequency_hz: ArrayLike, range_m: ArrayLike, beta: ArrayLike
) -> Array:
    """The energy of the image's sums along f ∝ r^β for each trial `beta`, over the largest.

    By the projection-slice theorem this is `beta_by_fft` by another route, with the same limits.
    """
    image, steps = _straightened(intensity, frequency_hz, range_m)
    rows, columns = (np.arange(size) for size in image.shape)
    fine = CubicSpline(rows, image)(np.arange(0, rows[-1], 1 / _RADON_SUBSTEPS)).T
    # [range, fraction of a row, row]: each column as sampled at each fractional shift.
    shifted = fine.reshape(len(columns), -1, _RADON_SUBSTEPS).swapaxes(1, 2)
    score = []
    for slope in np.atleast_1d(beta) * steps[1] / steps[0]:
        whole, part = np.divmod(np.rint(_RADON_SUBSTEPS * slope * columns), _RADON_SUBSTEPS)
        line = rows[:-1] + (whole.max() - whole).astype(int)[:, None]
        sums = np.bincount(line.ravel(), shifted[columns, part.astype(int)].ravel())
        score.append(sums @ sums)
    return np.array(score) / max(score)


def _fan(waveguide: Waveguide) -> Array:
    """Slownesses of rays that meet both surface and seabed, from steep to flat."""
    return np.cos(np.arctan(np.geomspace(1e3, 1e-4, 400))) / waveguide.profile.speed_m_s.max()


def _reaching(fan: Array, reach_m: Array, range_m: ArrayLike) -> Array:
    """The slowness at which the rising `reach_m` of a fan is `range_m`."""
    ranges = np.asarray(range_m, dtype=float)
    if not (ranges > 0).all():
        raise ValueError(f"range_m holds {ranges.min():g}, but must be positive")
    return CubicSpline(np.log(reach_m), fan, extrapolate=False)(np.log(ranges))


def _axis(name: str, values: ArrayLike, intensity: Array, axis: int) -> Array:
    grid, shape = np.asarray(values, dtype=float), np.shape(intensity)
    if len(shape) < 2 or grid.shape != (shape[axis],):
        raise ValueError(
            f"{name} has {grid.size} values, but intensity, as [frequency, range], is {shape}"
        )
    if len(grid) < 4 or not (np.diff(grid, prepend=0) > 0).all():
        raise ValueError(f"{name} must hold 4 or more values that are positive and increase")
    if np.iscomplexobj(intensity) or not (np.isfinite(intensity) & (intensity >= 0)).all():
        raise ValueError("intensity must be |p|²: real, finite, and not in decibels")
    if not np.any(intensity, axis=-2).all():
        raise ValueError("intensity is zero at every frequency of some range; leave that range out")
    return grid


def _taper(size: int) -> Array:
    window = np.hanning(size + 2)[1:-1]
    return window / window.sum()


def _contrast(intensity: Array, taper: Array) -> Array:
    """Each range's departure from its own mean over frequency, which takes out the spreading."""
    return intensity / (taper @ intensity)[..., None, :] - 1


def _straightened(
    intensity: Array, frequency_hz: ArrayLike, range_m: ArrayLike
) -> tuple[Array, list[float]]:
    """The tapered contrast at even steps of ln f and ln r, and those steps."""
    if np.ndim(intensity) != 2:
        raise ValueError(f"intensity is {np.shape(intensity)}, but must be [frequency, range]")
    image, steps = np.asarray(intensity), []
    grids = _axis("frequency_hz", frequency_hz, image, 0), _axis("range_m", range_m, image, 1)
    image = _contrast(image, _taper(len(image)))
    for axis, grid in enumerate(map(np.log, grids)):
        count = int(min(np.ptp(grid) / np.diff(grid).min(), 4 * len(grid))) + 2
        even = np.linspace(grid[0], grid[-1], count)
        image = CubicSpline(grid, image, axis=axis)(even)
        steps.append(float(even[1] - even[0]))
    along_frequency, along_range = map(_taper, image.shape)
    image -= along_frequency @ image
    return image * np.outer(along_frequency, along_range), steps
