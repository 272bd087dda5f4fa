"""Data sets, the one training loop, metrics and checkpoints."""

from seafix.learning.frames import Frames, grid_positions, random_positions, simulate_frames
from seafix.learning.loop import Recipe, fit
from seafix.learning.metrics import headed, mean_errors
from seafix.learning.regression import Noise, Regressor, train_regressor

__all__ = [
    "Frames",
    "Noise",
    "Recipe",
    "Regressor",
    "fit",
    "grid_positions",
    "headed",
    "mean_errors",
    "random_positions",
    "simulate_frames",
    "train_regressor",
]
