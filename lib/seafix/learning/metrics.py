"""Errors of estimated positions."""

import numpy as np

from seafix.base import Array

HEADINGS = {
    "range_mae_km": "Range MAE (km)",
    "depth_mae_m": "Depth MAE (m)",
    "range_mape_percent": "Range MAPE (%)",
    "depth_mape_percent": "Depth MAPE (%)",
}


def mean_errors(estimate_m: Array, truth_m: Array) -> dict[str, float]:
    """MAE and MAPE (Huang et al. 2025, eqs. 36 and 37) of [case, range and depth], in its units."""
    error = np.abs(np.asarray(estimate_m, dtype=float) - truth_m)
    mae, mape = error.mean(0), 100 * (error / truth_m).mean(0)
    return {
        "range_mae_km": float(mae[0] / 1000),
        "depth_mae_m": float(mae[1]),
        "range_mape_percent": float(mape[0]),
        "depth_mape_percent": float(mape[1]),
    }


def headed(errors: dict[str, float]) -> dict[str, float]:
    """`mean_errors` under the headings of a table."""
    return {heading: errors[key] for key, heading in HEADINGS.items() if key in errors}
