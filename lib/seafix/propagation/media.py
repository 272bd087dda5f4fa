"""Properties of water and seabed that several engines need."""

import numpy as np
from numpy.typing import ArrayLike

from seafix.base import Array
from seafix.scenario import Layer, Waveguide

DB_PER_NEPER = 20 / np.log(10)


def thorp_np_m(frequency_hz: ArrayLike) -> Array:
    """Thorp's absorption in sea water in nepers a metre (Jensen et al. 2011, eq. 1.47)."""
    square = (np.asarray(frequency_hz) / 1000) ** 2
    db_km = 3.3e-3 + 0.11 * square / (1 + square) + 44 * square / (4100 + square) + 3e-4 * square
    return db_km / 1000 / DB_PER_NEPER


def loss_tangent(layer: Layer) -> float:
    """η in the layer's complex wavenumber (ω / c)(1 − iη)."""
    return float(layer.attenuation_db_wavelength / (2 * np.pi * DB_PER_NEPER))


def greatest_slowness(waveguide: Waveguide) -> float:
    """1/c where sound is slowest, in water or seabed."""
    speeds = [min(layer.speed_m_s, layer.bottom_speed_m_s) for layer in waveguide.seabed]
    return 1 / min(waveguide.profile.speed_m_s.min(), *speeds)
