"""Sensor noise."""

import numpy as np
from numpy.typing import ArrayLike

from seafix.base import Array
from seafix.signals.compare import level_db


def add_noise(pressure: Array, snr_db: ArrayLike, *, seed: int | np.random.Generator) -> Array:
    """Frames plus white circular Gaussian noise (Huang et al. 2025, eq. 22).

    `snr_db`, one number or one a frame, is the frame's mean |p|² over the noise variance.
    """
    deviation = 10 ** ((level_db(pressure) - np.asarray(snr_db)) / 20) / np.sqrt(2)
    noise = np.random.default_rng(seed).standard_normal((*pressure.shape, 2), dtype=np.float32)
    noise *= deviation.astype(np.float32)[..., None, None, None]
    return pressure + noise.view(np.complex64)[..., 0]
