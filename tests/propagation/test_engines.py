"""The engines against stored full-wave frames, KRAKEN and each other."""

from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import seafix
from seafix.propagation.kraken import kraken_case, kraken_pressure
from seafix.propagation.modes import normal_modes
from seafix.signals import coherence, level_db

REFERENCE = dict(np.load(Path(__file__).with_name("munk_fullwave.npz")))
MUD = {"thickness_m": 40, "speed_m_s": 1490, "bottom_speed_m_s": 1580, "density_g_cm3": 1.4}
SAND = {"speed_m_s": 1800, "density_g_cm3": 2}
LAYERS = [layer | {"attenuation_db_wavelength": 0.2} for layer in (MUD, SAND)]
DUCT = [[0, 1520], [150, 1522.6], [170, 1512], [1000, 1485], [5000, 1546]]


def assert_alike(found, expected, least, db):
    assert coherence(found, expected).min() > least
    assert np.abs(level_db(found) - level_db(expected)).max() < db
    assert np.abs(np.angle((found * expected.conj()).sum((1, 2)))).max() < 0.3


@pytest.mark.parametrize(
    ("engine", "nearest_m", "least", "db"),
    [
        ("fullwave", 0, 0.9999, 0.02),
        (None, 0, 0.999, 0.2),
        ("rays", 6000, 0.999, 0.2),
        ("modes", 40_000, 0.99, 0.2),
    ],
)
def test_engines_match_the_stored_frames(deep, engine, nearest_m, least, db):
    cases = REFERENCE["range_m"] > nearest_m
    scenario = deep.replace(frequency_hz=deep.frequency_hz[::10])
    found = seafix.simulate(
        scenario, REFERENCE["range_m"][cases], REFERENCE["depth_m"][cases], engine=engine
    )
    assert_alike(found, REFERENCE["pressure"][cases, ::10], least, db)


@pytest.mark.parametrize("ocean", ["munk", "cast", "duct", "layers"])
def test_the_default_matches_fullwave_from_1_to_200_km(sparse, ocean, request):
    changes = {"duct": {"profile": DUCT}, "layers": {"seabed": LAYERS}}.get(ocean, {})
    if ocean == "cast":
        changes = {"profile": request.getfixturevalue("data") / "profiles/a22_00025_00001_ct1.csv"}
    scenario = sparse.replace(ocean=changes, frequency_hz=[200, 223, 251, 274, 300])
    range_m = np.r_[np.geomspace(1e3, 2e5, 100), 63.8e3, 127.6e3, 191.4e3]
    depth_m = np.random.default_rng(0).uniform(6, 67, len(range_m))
    truth = seafix.simulate(scenario, range_m, depth_m, engine="fullwave")
    assert_alike(seafix.simulate(scenario, range_m, depth_m), truth, 0.99, 1)


def test_fullwave_matches_modes_in_the_convergence_zones(sparse):
    scenario, range_m = sparse.replace(frequency_hz=250), [63.8e3, 127.6e3, 191.4e3]
    fields = [seafix.simulate(scenario, range_m, 50, engine=e) for e in ("fullwave", "modes")]
    assert_alike(*fields, 0.999, 0.1)


def test_rays_match_fullwave_over_layers_from_above_and_below_the_array(sparse):
    scenario = sparse.replace(
        ocean={"seabed": LAYERS}, array={"depth_m": [150, 90, 120], "offset_m": 0}
    )
    position = [12e3, 12e3, 18e3, 25e3], [20, 200, 110, 300]
    fields = [seafix.simulate(scenario, *position, engine=e) for e in ("rays", "fullwave")]
    assert_alike(*fields, 0.995, 0.5)


def test_refracted_rays_have_the_phase_of_their_caustics(sparse):
    scenario = sparse.replace(
        array={"depth_m": 1000}, frequency_hz={"start": 280, "stop": 300, "count": 5}
    )
    position = np.linspace(20e3, 90e3, 40), np.random.default_rng(0).uniform(500, 3000, 40)
    rays, truth = (seafix.simulate(scenario, *position, engine=e) for e in ("rays", "fullwave"))
    miss = np.linalg.norm(rays - truth, axis=(1, 2)) / np.linalg.norm(truth, axis=(1, 2))
    assert np.median(miss) < 0.1  # not the worst: some positions lie on a caustic


@pytest.mark.parametrize("tone", [112, 201, 388])
def test_modes_match_kraken_and_the_default_in_the_swellex_ocean(tone):
    scenario = seafix.load_scenario("swellex-96-nominal").replace(frequency_hz=tone)
    range_m = np.linspace(3e3, 10e3, 29)
    found = seafix.simulate(scenario, range_m, 54, engine="modes")
    theirs = kraken_pressure(kraken_case(scenario, tone, range_m, 54, 5200 if tone < 300 else 2200))
    assert_alike(found, theirs[:, None], 0.999, 0.1)
    assert_alike(found, seafix.simulate(scenario, range_m, 54), 0.99, 0.5)


def test_mode_attenuation_and_group_speed_match_kraken():
    scenario = seafix.load_scenario("swellex-96-nominal")
    theirs = (
        kraken_case(scenario, 201, np.array([1e4]), 54, 1650).run().frequencies[0].profiles[0].modes
    )
    ours = normal_modes(scenario.waveguide(), 201, max_phase_speed_m_s=1650)
    np.testing.assert_allclose(ours.wavenumber_rad_m, theirs.wavenumbers.real, atol=1e-5)
    np.testing.assert_allclose(ours.attenuation_np_m, -theirs.wavenumbers.imag, rtol=0.03)
    np.testing.assert_allclose(ours.group_speed_m_s, theirs.group_speed_mps, rtol=1e-3)


@settings(max_examples=8)
@given(st.floats(1e3, 3e4), st.floats(5, 4990), st.floats(5, 4990), st.sampled_from([None, "rays"]))
def test_source_and_receiver_can_trade_places(sparse, range_m, first, second, engine):
    there, back = (
        seafix.simulate(
            sparse.replace(array={"depth_m": a, "offset_m": 0}), range_m, b, engine=engine
        )
        for a, b in ((first, second), (second, first))
    )
    assert np.linalg.norm(there - back) < 0.03 * np.linalg.norm(there)


def test_a_frame_does_not_depend_on_the_others_in_its_call(sparse):
    rng = np.random.default_rng(0)
    cases = np.array([rng.uniform(1e3, 5e4, 400), rng.uniform(6, 67, 400), rng.uniform(0, 45, 400)])
    together = seafix.simulate(sparse, *cases)
    for case in range(8):
        alone = seafix.simulate(sparse, *cases[:, case])[0]
        assert np.linalg.norm(alone - together[case]) < 0.01 * np.linalg.norm(alone)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_rays_on_the_gpu_match_rays_on_the_cpu(deep, monkeypatch):
    on_gpu = seafix.simulate(deep, REFERENCE["range_m"], REFERENCE["depth_m"], engine="rays")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    on_cpu = seafix.simulate(deep, REFERENCE["range_m"], REFERENCE["depth_m"], engine="rays")
    assert_alike(on_gpu, on_cpu, 0.9999, 0.01)
