from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import ks_2samp

import seafix
from seafix.learning import grid_positions, mean_errors, random_positions
from seafix.learning.regression import noisy_db
from seafix.learning.towed import Setup
from seafix.signals import add_noise, intensity_db


def test_the_papers_grid_has_its_steps_and_splits_without_overlap(deep, tmp_path):
    grid = grid_positions(deep, 246, 245)
    np.testing.assert_allclose([grid[1] - grid[0], grid[245] - grid[0]], [[0, 0.25], [200, 0]])
    train, test = Setup(tmp_path, deep, 0, 10, 10, 50, 4, 1, 1e-3, "rays").split()
    assert (len(train), len(test)) == (80, 20)
    assert len(np.unique(np.r_[train.position_m, test.position_m], axis=0)) == 100


def test_mean_errors_are_in_the_papers_units():
    errors = mean_errors(np.array([[1100, 9], [1700, 21]]), np.array([[1000, 10], [2000, 20]]))
    assert list(errors.values()) == pytest.approx([0.2, 1, 12.5, 7.5])


def test_noise_added_to_an_image_is_distributed_as_noise_added_to_pressure(deep):
    pressure = seafix.simulate(deep, 20e3, 50, engine="rays")
    torch.manual_seed(0)
    short_cut = noisy_db(torch.tensor(intensity_db(pressure)), torch.tensor(5.0)).numpy()
    direct = intensity_db(add_noise(pressure, 5, seed=0)) + 10 * np.log10(1 + 10**-0.5)
    assert ks_2samp(short_cut.ravel(), direct.ravel()).statistic < 0.025


def test_moelocnet_learns_to_locate_sources_off_its_grid_and_is_found_again(deep, tmp_path):
    region = deep.replace(
        source={"range_m": {"between": [20e3, 30e3]}, "depth_m": {"between": [10, 30]}}
    )
    setup = Setup(tmp_path, region, 0, 40, 40, 25, 8, 15, 5e-3, "rays")
    frames = setup.frames(random_positions(region, 100, 1))
    model = setup.train()
    errors = model.errors(frames)
    assert errors["range_mae_km"] < 0.6 and errors["depth_mae_m"] < 1.5  # guessing gives 2.5 and 5
    assert setup.train().history == model.history
    replace(setup, epochs=1).train()
    replace(setup, epochs=1).train(cut=False)
    assert len(list(tmp_path.iterdir())) == 3
