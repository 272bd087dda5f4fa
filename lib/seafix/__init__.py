"""Find the range and depth of an underwater sound source."""

from seafix.propagation import simulate
from seafix.scenario import Profile, Scenario, load_scenario, read_profile

__all__ = ["Profile", "Scenario", "load_scenario", "read_profile", "simulate"]
