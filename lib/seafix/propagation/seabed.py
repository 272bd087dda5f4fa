"""Plane-wave reflection from the layered seabed."""

import numpy as np
from numpy.typing import ArrayLike

from seafix.base import Array
from seafix.propagation.column import Column
from seafix.propagation.kernels import sweep
from seafix.scenario import Profile, Waveguide


def reflection(waveguide: Waveguide, frequency_hz: ArrayLike, grazing_deg: ArrayLike) -> Array:
    """The complex reflection coefficient, as [angle, frequency]."""
    frequencies, grazing = np.atleast_1d(frequency_hz), np.radians(np.atleast_1d(grazing_deg))
    speed = waveguide.profile.speed_m_s[-1]
    film = Waveguide(Profile(np.array([0, 1.0]), np.full(2, speed)), waveguide.seabed)
    column = Column(film, frequencies.max(), (0, 1 / speed), np.array([1.0]))
    table = np.empty((len(grazing), len(frequencies)), complex)
    for index, frequency in enumerate(frequencies):
        kappa = 2 * np.pi * frequency / speed
        k2 = (kappa * np.cos(grazing)) ** 2 + 0j
        below = sweep(column.at(frequency), column.station, k2, True)[0][0]
        above = 1j * kappa * np.sin(grazing).clip(min=1e-9)
        table[:, index] = (above + below) / (above - below)
    return table


def reflection_table(waveguide: Waveguide, frequency_hz: Array) -> Array:
    """[angle, frequency] at even steps from 0° to 90°, close enough to interpolate.

    A bare half-space reflects all frequencies alike, and has one column.
    """
    delay_s = sum(layer.thickness_m / layer.speed_m_s for layer in waveguide.seabed[:-1])
    angles = int(np.clip(400 * delay_s * frequency_hz.max(), 2000, 50_000))
    frequencies = frequency_hz if delay_s else frequency_hz[:1]
    return reflection(waveguide, frequencies, np.linspace(0, 90, angles + 1))
