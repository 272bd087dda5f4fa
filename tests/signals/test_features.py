import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seafix.signals import (
    add_noise,
    coherence,
    cut_out,
    intensity_db,
    source_levels_db,
    standardize,
)

FRAMES = np.random.default_rng(0).standard_normal((2, 101, 100, 2), "f4").view("c8")[..., 0]


@given(st.floats(-20, 60))
def test_noise_has_the_variance_of_equation_22_in_each_frame(snr_db):
    frames = FRAMES * np.array([1, 1e-5], "f4")[:, None, None]
    noise = add_noise(frames, snr_db, seed=1) - frames
    ratio = (np.abs(frames) ** 2).sum((1, 2)) / (np.abs(noise) ** 2).sum((1, 2))
    np.testing.assert_allclose(10 * np.log10(ratio), snr_db, atol=0.15)
    assert abs(np.mean(noise[0] ** 2)) < 0.05 * np.mean(np.abs(noise[0]) ** 2)


@given(st.floats(-12, 12), st.floats(0, 6.3))
def test_the_image_ignores_the_level_and_phase_of_the_source(decades, phase):
    scaled = (FRAMES * 10**decades * np.exp(1j * phase)).astype("c8")
    decibels = 20 * np.log10(np.abs(FRAMES[0]))
    expected = (decibels - decibels.mean()) / decibels.std()
    np.testing.assert_allclose(standardize(intensity_db(scaled))[0], expected, atol=1e-3)
    np.testing.assert_allclose(coherence(scaled, FRAMES), 1)


def test_a_frame_is_not_coherent_with_its_conjugate():
    assert coherence(FRAMES, FRAMES.conj()).max() < 0.05


def test_cut_out_blanks_the_far_elements():
    cut = cut_out(np.ones((2, 3, 10)), np.array([0.5, 1.2])[:, None, None])
    assert cut[:, 0].tolist() == [[1] * 5 + [0] * 5, [1] * 10]


def test_source_spectra_have_the_stated_spread_and_are_smooth():
    levels = source_levels_db(np.arange(200, 301), 6, 4000, seed=0)
    assert levels.std(axis=0) == pytest.approx(6, rel=0.05)
    assert np.diff(levels).std() < 1
