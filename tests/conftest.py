import os
from pathlib import Path

import pytest
from hypothesis import settings

import seafix

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of measured files. Where it is named, a missing file fails its test."""
    if "SEAFIX_DATA" not in os.environ:
        pytest.skip("SEAFIX_DATA does not name a folder of measured files")
    return Path(os.environ["SEAFIX_DATA"])


@pytest.fixture(scope="session")
def deep():
    return seafix.load_scenario("deep-towed")


@pytest.fixture(scope="session")
def sparse(deep):
    """The deep scenario at three of its frequencies."""
    return deep.replace(frequency_hz=[200, 250, 300])


@pytest.fixture(scope="session")
def uniform(deep):
    """Makes uniform water of 1500 m/s on a half-space."""

    def make(depth_m, speed=1500, density=1, attenuation=0, *, array, frequency_hz):
        seabed = {
            "speed_m_s": speed,
            "density_g_cm3": density,
            "attenuation_db_wavelength": attenuation,
        }
        return deep.replace(
            ocean={"depth_m": depth_m, "profile": [[0, 1500], [depth_m, 1500]], "seabed": [seabed]},
            array={"offset_m": 0} | array,
            frequency_hz=frequency_hz,
        )

    return make
