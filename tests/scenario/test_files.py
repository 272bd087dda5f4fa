import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import seafix
from seafix.scenario import Scenario, Span

FILE = """\
ocean:
  depth_m: {between: [125, 131]}
  profile: site.ssp
  profile_error_m_s: 0.5
  seabed:
    - thickness_m: {between: [1, 6]}
      speed_m_s: {between: [1480, 1550]}
      bottom_speed_m_s: {between: [1550, 1600]}
      density_g_cm3: 1.75
      attenuation_db_wavelength: 0.13
    - {speed_m_s: 1600, density_g_cm3: 1.8, attenuation_db_wavelength: 0.15}
array:
  depth_m: {start: 112.7, stop: 18.7, count: 48}
  depth_error_m: {between: [-2, 2]}
  tilt_deg: {between: [-2, 2]}
frequency_hz: [164.8, 169.9, 175.0]
source:
  range_m: {between: [1e3, 10000]}
  depth_m: {between: [2, 120]}
snr_db: {between: [-5, 20]}
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "site.ssp").write_text("1 1525\n60 1526\n80 1510\n110 1508\n")

    def load(text):
        (folder / "site.yml").write_bytes(text.encode())
        return seafix.load_scenario(folder / "site.yml")

    return load


def test_a_whole_file_loads_with_its_defaults(load):
    scenario = load(FILE)
    assert scenario.source.range_m == Span(1000, 10_000)
    assert scenario.array.response_error == Span(0.1, 0.1)
    assert (scenario.source.signal, scenario.source.level_spread_db.middle) == ("both", 6)
    np.testing.assert_allclose(scenario.array.elements()[0], np.arange(112.7, 18, -2))
    waveguide = scenario.waveguide()
    assert waveguide.depth_m == 128
    assert (waveguide.seabed[0].thickness_m, waveguide.seabed[0].bottom_speed_m_s) == (3.5, 1575)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.replace("  ", "\t"),
        FILE.replace("depth_m", "Depth_M"),
    ],
)
def test_files_as_people_save_them_give_the_same_scenario(load, text):
    assert load(text) == load(FILE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("112.7", "140", "array.depth_m reaches 140 m, but ocean.depth_m is at most 131 m"),
        ("tilt_deg", "tilt", "array.tilt is not a field; did you mean tilt_deg"),
        ("1.75", "1750", r"ocean.seabed\[0\].density_g_cm3 holds 1750"),
        ("1.75", ".nan", r"density_g_cm3 holds '.nan'"),
        ("[2, 120]", "[-2, 120]", "source.depth_m holds -2"),
        ("[2, 120]", "[120, 2]", "source.depth_m is between .* low end"),
        ("count: 48", "count: 1e9", "array.depth_m has 1000000000 values"),
        ("site.ssp", "lost.ssp", "ocean.profile cannot be read.*lost.ssp"),
        ("site.ssp", "[[1500, 0], [1510, 130]]", "ocean.profile has a sound speed of 0"),
        ("site.ssp", "[[0, 1500], [40, 1510]]", "ocean.profile stops at 40 m"),
        ("{speed_m_s: 1600", "{thickness_m: 3, speed_m_s: 1600", r"seabed\[1\] is the half-space"),
        ("frequency_hz", "# frequency_hz", "frequency_hz is missing"),
        ("snr_db", "frequency_hz", "frequency_hz is given again on line 20"),
        ("  tilt_deg", "  offset_m: [0, 1]\n  tilt_deg", "48 values and offset_m has 2"),
        ("  seabed", "  bathymetry: [[0, 100]]\n  seabed", "ocean.bathymetry must have increasing"),
        ("array:", "array: [", "is not valid YAML"),
    ],
)
def test_an_error_names_the_file_and_the_field(load, old, new, message):
    with pytest.raises(ValueError, match=f"site.yml: .*{message}"):
        load(FILE.replace(old, new))


@given(st.integers(0, len(FILE)), st.integers(0, 12), st.text("0-.e:,[]{}&* \nx", max_size=4))
def test_a_damaged_file_loads_or_is_a_value_error(load, start, length, junk):
    try:
        assert isinstance(load(FILE[:start] + junk + FILE[start + length :]), Scenario)
    except ValueError as error:
        assert "site.yml" in str(error)


def test_a_scenario_survives_being_written_out_without_its_profile_file(load, deep):
    for scenario in (load(FILE), load(FILE).draw(1), deep):
        assert load(yaml.safe_dump(scenario.to_dict())) == scenario


def test_draws_fill_the_ranges_and_repeat_with_their_seed(load):
    scenario = load(FILE)
    draws = [scenario.draw(seed) for seed in range(300)]
    depths = [draw.ocean.depth_m.middle for draw in draws]
    assert 125 <= min(depths) < 125.3 and 130.7 < max(depths) <= 131
    at = [50, 50 + 128 / 5]
    errors = np.array(
        [d.ocean.profile.speed_at(at) - scenario.ocean.profile.speed_at(at) for d in draws]
    )
    np.testing.assert_allclose(errors.std(axis=0), 0.5, rtol=0.15)
    assert np.corrcoef(errors.T)[0, 1] == pytest.approx(np.exp(-0.5), abs=0.12)
    assert scenario.draw(7) == draws[7] != draws[8]


def test_a_vertical_array_leans_away_about_its_deepest_element(deep):
    array = {"depth_m": [100, 80, 60], "offset_m": 0}
    depth, offset = deep.replace(array=array | {"tilt_deg": 30}).array.elements()
    np.testing.assert_allclose(offset, [0, 10, 20], atol=1e-9)
    np.testing.assert_allclose(depth, 100 - np.array([0, 20, 40]) * np.sqrt(3) / 2)
    np.testing.assert_allclose(
        deep.replace(array=array | {"bow_m": 2}).array.elements()[1], [0, 2, 0]
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_towed_array_hangs_tail_down_from_its_first_element(deep, sign):
    array = {"offset_m": [0, sign * 20, sign * 40]}
    np.testing.assert_allclose(
        deep.replace(array=array | {"tilt_deg": 30}).array.elements()[0], [100, 110, 120]
    )
    np.testing.assert_allclose(
        deep.replace(array=array | {"bow_m": 2}).array.elements()[0], [100, 102, 100]
    )
