"""Arrays in, arrays out: noise, features, comparisons and striation analysis."""

from seafix.signals.compare import coherence, level_db
from seafix.signals.features import cut_out, intensity_db, standardize
from seafix.signals.noise import add_noise

__all__ = ["add_noise", "coherence", "cut_out", "intensity_db", "level_db", "standardize"]
