"""How steep a ray must be to be right."""

import numpy as np

from seafix.base import Array
from seafix.propagation.fullwave import SPREAD, Edge
from seafix.scenario import Waveguide

SEABED_ERROR = 0.08
ECHO_ERROR = 0.12
"""The largest relative errors allowed to a ray, for each of two causes."""


class RayLimits:
    """Estimates of the error of rays that meet both surface and seabed, by horizontal slowness p.

    Rays come from the wavenumber integral by stationary phase, which misses a factor F(p) by
    F″ / (2ω dX/dp). They also lack the echoes from fine structure in the profile.
    """

    def __init__(self, waveguide: Waveguide, frequency_hz: Array, reflection: Array) -> None:
        """`reflection` is the seabed's `reflection_table`."""
        profile, self.depth_m = waveguide.profile, waveguide.depth_m
        self.mean = 1 / profile.speed_at(np.linspace(0, self.depth_m, 101)).mean()
        self.flattest, self.lowest = 1 / profile.speed_m_s.max(), 2 * np.pi * frequency_hz.min()
        p = np.sin(np.linspace(1e-6, np.pi / 2, len(reflection))) / profile.speed_m_s[-1]
        steep = p < 0.995 * self.flattest
        some = np.unique(np.linspace(0, len(frequency_hz) - 1, 5).astype(int))
        self.p, self.omega = p[steep], 2 * np.pi * frequency_hz[some]
        self.reflection = reflection[::-1][steep][:, some % reflection.shape[1]].astype(complex)
        self.slope = np.gradient(self.reflection, self.p, axis=0)
        self.curvature = np.gradient(self.slope, self.p, axis=0)
        sampled = self.flattest * np.cos(np.geomspace(1.2, 0.1, 16))
        self.echo = np.interp(self.p, sampled, _echo(waveguide, self.omega, sampled))

    def edge(self, range_m: float) -> Edge | None:
        """Where rays take over, for ranges up to twice `range_m`; None if they should not."""
        flattest = min(self.flattest, self._first_failure(range_m))
        # The edge is itself a factor F(p), so it must be wide enough.
        reach, width, phase = 2.8, 0.0, self.lowest * range_m
        for _ in range(8):
            vertical2 = 1.001 * self.mean**2 - (flattest - reach * width) ** 2
            width = max(np.sqrt(5 * vertical2 / (phase * self.mean)), SPREAD / phase)
        edge = Edge(flattest - reach * width, width)
        return edge if edge.start > 0.4 * self.mean else None

    def _first_failure(self, range_m: float) -> float:
        p, vertical = self.p[:, None], np.sqrt(self.mean**2 - self.p[:, None] ** 2)
        bounces = np.ceil(range_m * vertical / (2 * self.depth_m * p))
        size = np.abs(self.reflection).clip(1e-9, 1)
        bend = np.abs(self.reflection * self.curvature + (bounces - 1) * self.slope**2)
        spreading = range_m * self.mean**2 / (p * vertical**2)  # dX/dp
        seabed = bounces * size ** (bounces - 2) * bend / (2 * self.omega * spreading)
        echoes = 2 * bounces * size**bounces * self.echo[:, None]
        # A ray that the seabed has made faint may be further off.
        heard = np.maximum(size**bounces, min(0.2, np.median(size)))
        fails = ((seabed > SEABED_ERROR * heard) | (echoes > ECHO_ERROR * heard)).any(axis=1)
        return float(self.p[fails.argmax()]) if fails.any() else np.inf


def _echo(waveguide: Waveguide, omega: Array, p: Array) -> Array:
    """The water's own reflection, ½ ∫ exp(−2iωτ) d ln q to first order, as an RMS over `omega`."""
    depth, square = waveguide.nodes()
    vertical = np.sqrt(square - p[:, None] ** 2)
    tau = (vertical[:, 1:] + vertical[:, :-1]) / 2 * np.diff(depth)
    across = (omega[:, None, None] * tau).astype(np.float32)
    phase = 2 * across.cumsum(-1) - across
    size = np.diff(np.log(vertical)).astype(np.float32) / 2 * np.sin(across) / across
    return np.sqrt(
        np.mean((size * np.cos(phase)).sum(-1) ** 2 + (size * np.sin(phase)).sum(-1) ** 2, 0)
    )
