import numpy as np
import pytest

import seafix
from seafix.signals import level_db


def test_pressure_is_complex64_by_case_frequency_and_element(sparse):
    pressure = seafix.simulate(sparse, range_m=[20e3, 8e3], depth_m=50)
    assert (pressure.shape, pressure.dtype) == ((2, 3, 100), np.complex64)
    assert seafix.simulate(sparse, [], []).shape == (0, 3, 100)


def test_each_case_gets_its_own_snr_and_a_seed_repeats(deep):
    clean, noisy, again, other = (
        seafix.simulate(deep, [20e3, 2e3], 50, engine="rays", **options)
        for options in (
            {},
            {"snr_db": [0, 20]},
            {"snr_db": [0, 20]},
            {"snr_db": [0, 20], "seed": 1},
        )
    )
    np.testing.assert_allclose(level_db(clean) - level_db(noisy - clean), [0, 20], atol=0.15)
    assert (noisy == again).all() and (noisy != other).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"range_m": 50, "depth_m": 20e3}, "depth_m holds 20000, but the water is from 0 to 5000"),
        ({"depth_m": -5}, "depth_m holds -5"),
        ({"range_m": np.nan}, "range_m holds nan"),
        ({"range_m": 0}, "range_m holds 0"),
        ({"range_m": "far"}, "range_m must be a number"),
        ({"range_m": [1e3, 2e3], "depth_m": [5, 6, 7]}, "range_m has 2, depth_m has 3"),
        ({"range_m": 10, "bearing_deg": 180}, "within 1 m in range of an element"),
        ({"range_m": np.full(10**6, 1e3)}, "75 GiB"),
        ({"engine": "kraken"}, "must be None or one of rays, bellhop"),
    ],
)
def test_a_bad_request_is_refused_by_name(deep, arguments, message):
    with pytest.raises(ValueError, match=message):
        seafix.simulate(deep, **{"range_m": 2e4, "depth_m": 50} | arguments)


@pytest.mark.parametrize("engine", ["fullwave", "modes"])
def test_hours_of_wave_theory_are_refused_at_once(deep, engine):
    with pytest.raises(ValueError, match="frequency_hz"):
        seafix.simulate(deep.replace(frequency_hz=[20e3, 21e3]), 2e5, 50, engine=engine)
