import numpy as np
import pytest

from seafix.scenario import Layer, Profile, Waveguide
from seafix.signals import striations

SPEED, DEPTH, GRADIENT = 1500.0, 5000.0, 0.016
FREQUENCY = np.linspace(200, 300, 101)
ESTIMATORS = [striations.beta_by_fft, striations.beta_by_radon]


def ocean(gradient=0.0):
    profile = Profile(np.array([0, DEPTH]), np.array([SPEED, SPEED + gradient * DEPTH]))
    return Waveguide(profile, (Layer(np.inf, 1600, 1600, 1.5, 0.2),))


def fringes(lag_s):
    return 1 - np.cos(2 * np.pi * np.multiply.outer(FREQUENCY, lag_s))


@pytest.mark.parametrize("angle_deg", [5, 12, 40])  # the first two turn above the seabed
def test_rays_in_a_constant_gradient_are_arcs_of_circles(angle_deg):
    first = np.radians(angle_deg)
    p = np.cos(first) / SPEED
    last = np.arccos(min(1, p * (SPEED + GRADIENT * DEPTH)))
    reach, intercept = striations.ray_integrals(ocean(GRADIENT), DEPTH, p)
    time_s = (np.arctanh(np.sin(first)) - np.arctanh(np.sin(last))) / GRADIENT
    assert reach == pytest.approx((np.sin(first) - np.sin(last)) / (p * GRADIENT), rel=5e-4)
    assert intercept == pytest.approx(time_s - (np.sin(first) - np.sin(last)) / GRADIENT, rel=1e-4)


def test_four_paths_in_uniform_water_come_from_four_images():
    range_m = np.array([500, 8e3, 40e3])
    path_m = np.hypot(range_m, 2 * DEPTH + np.array([[-150], [-50], [50], [150]]))
    delay_s, slowness = striations.bounce_arrivals(ocean(), range_m, 50, 100)
    np.testing.assert_allclose(delay_s, path_m / SPEED, rtol=1e-9)
    np.testing.assert_allclose(slowness, range_m / path_m / SPEED, rtol=1e-6)


def test_period_in_uniform_water_is_lloyds():
    range_m = np.array([3e3, 30e3])
    sine = 2 * DEPTH / np.hypot(range_m, 2 * DEPTH)
    slowness = striations.bounce_slowness_s_m(ocean(), range_m)
    period_hz = striations.striation_period_hz(ocean(), 50, slowness)
    np.testing.assert_allclose(period_hz, SPEED / (2 * 50 * sine), rtol=1e-5)


def test_no_bounce_reaches_past_the_ray_that_grazes_the_seabed():
    farthest_m = 2 * np.sqrt((SPEED + GRADIENT * DEPTH) ** 2 - SPEED**2) / GRADIENT
    range_m = farthest_m * np.array([0.99, 1.01])
    slowness = striations.bounce_slowness_s_m(ocean(GRADIENT), range_m)
    assert np.isnan(slowness).tolist() == [False, True]
    assert np.isnan(striations.bounce_invariant(ocean(GRADIENT), 50, range_m)[1])


def test_bounce_invariant_in_uniform_water_is_cosine_squared():
    range_m = np.array([2e3, 10e3, 40e3])
    beta = striations.bounce_invariant(ocean(), 70, range_m)
    np.testing.assert_allclose(beta, range_m**2 / (range_m**2 + 4 * DEPTH**2), rtol=1e-3)


def test_modal_invariant_of_an_ideal_guide_is_a_product_of_cosines():
    cosine = np.sqrt(1 - (np.arange(1, 20) / 25) ** 2)
    beta = striations.modal_invariant(SPEED / cosine, SPEED * cosine)
    np.testing.assert_allclose(beta, cosine[1:] * cosine[:-1])


def test_lag_spectrum_gives_a_ripples_lag_and_depth_whatever_its_phase():
    phase = 2 * np.pi * 0.08 * FREQUENCY[:, None] + np.linspace(0, 6, 7)
    lag_s = np.linspace(0, 0.2, 201)
    strength = striations.lag_spectrum(3e-9 * (1 + 0.6 * np.cos(phase)), FREQUENCY, lag_s)
    assert lag_s[strength.argmax()] == pytest.approx(0.08)
    assert strength.max() == pytest.approx(0.6, abs=0.01)
    assert strength[:40].max() < 0.01


def test_fit_finds_both_lags_though_one_period_exceeds_the_band():
    lags_s = np.array([[0.0043, 0.0612], [0.0251, 0.0502], [0.047, 0.053]])
    frames = (fringes(lags_s[:, 0]) * fringes(lags_s[:, 1]) + 0.5).T[..., None]
    found = striations.fit_lags_s(1e-9 * frames, FREQUENCY, 0.1)
    np.testing.assert_allclose(found, lags_s, atol=1.5e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("beta", [-3, 0.4, 1, 1.8])
@pytest.mark.parametrize("aperture_m", [500, 4000])
def test_estimators_find_the_exponent_of_power_law_stripes(estimator, beta, aperture_m):
    range_m = 20e3 + np.linspace(0, aperture_m, 80)
    image = fringes(0.07 * (range_m / 20e3) ** -beta) / range_m
    trials = np.linspace(-4, 4, 401)
    found = trials[estimator(image, FREQUENCY, range_m, trials).argmax()]
    assert found == pytest.approx(beta, abs=0.021)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_estimators_refuse_what_is_not_an_intensity_image(estimator):
    range_m = np.linspace(1e3, 2e3, 20)
    image = fringes(50 / range_m) + 0.1
    for wrong, message in [
        (10 * np.log10(image), "decibels"),
        (image + 0j, "real"),
        (image.T, "frequency_hz has 101 values"),
        (0 * image, "zero"),
    ]:
        with pytest.raises(ValueError, match=message):
            estimator(wrong, FREQUENCY, range_m, [1])
    with pytest.raises(ValueError, match="range_m must"):
        estimator(image, FREQUENCY, range_m - 1e3, [1])


def test_lags_that_would_alias_and_depths_outside_the_water_are_refused():
    with pytest.raises(ValueError, match="longest_s is 0.6"):
        striations.fit_lags_s(fringes([0.05]), FREQUENCY, 0.6)
    with pytest.raises(ValueError, match="depth_m is 5001"):
        striations.striation_period_hz(ocean(), 5001, 5e-4)
