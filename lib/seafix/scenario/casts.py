"""Sound-speed profiles from plain tables and WHP-Exchange casts."""

import csv
import os
import re
from pathlib import Path

import gsw
import numpy as np

from seafix.base import Array
from seafix.scenario.profile import DEFAULT_LATITUDE_DEG, WATER_SPEEDS_M_S, Profile
from seafix.scenario.tables import Table, is_missing, number, parse_table

MAX_BYTES = 20_000_000
FILL_VALUES = (-999, -9999, -99999, 99999)
BAD_FLAGS = (3, 4, 5, 9)  # WOCE: questionable, bad, not reported, not sampled

# How the heading of each quantity begins.
_NAMES = {
    "depth": r"depth|ctddepth|dep|z|d",
    "pressure": r"pressure|ctdprs|press|pres|prs|p",
    "speed": r"sound[ _-]?(speed|velocity|vel)|speed( of sound)?|velocity|ctdsvlsal|svel|ssp|sv|c",
    "temperature": r"temperature|ctdtmp|temp|t",
    "salinity": r"(practical[ _])?salinity|ctdsal|psal|sal|s",
}
# Units other than m, dbar, m/s and °C, each with the factor and then the shift that convert it.
_UNITS: dict[str, dict[str, tuple[float, float]]] = {
    "depth": {"km|kilomet(er|re)s?": (1e3, 0), "ft|feet": (0.3048, 0), "cm": (0.01, 0)},
    "pressure": {"bar": (10, 0), "kpa": (0.1, 0), "mpa": (100, 0), "psi": (0.689476, 0)},
    "speed": {"km": (1e3, 0), "ft|feet": (0.3048, 0)},
    "temperature": {
        "(deg)?f|fahrenheit": (5 / 9, -160 / 9),
        "k|kelvin": (1, -273.15),
        "ip?ts-68": (1 / 1.00024, 0),
    },
}
_LIMITS = {"speed": WATER_SPEEDS_M_S, "temperature": (-3, 45), "salinity": (0, 45)}
_HOW_TO_NAME = (
    "put a header above them that names depth or pressure, "
    "and sound speed or both temperature and salinity"
)


def read_profile(path: str | os.PathLike[str]) -> Profile:
    """The measured part of a profile, from a plain table or a WHP-Exchange CTD file.

    Sound speed that the file lacks comes from temperature and salinity by TEOS-10.
    """
    if (size := Path(path).stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path}: has {size} bytes, but a profile may have {MAX_BYTES}")
    try:
        table = parse_table(Path(path).read_text("utf-8-sig", "replace"))
        headings = _headings(table)
        columns = _named_columns(headings) or _unnamed_columns(table)
        values = {name: _values(table, name, index, headings) for name, index in columns.items()}
        return _downcast(*_depth_and_speed(values, table))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _quantity(heading: str) -> str | None:
    found = (name for name, words in _NAMES.items() if re.match(rf"({words})(?![a-z])", heading))
    return next(found, None)


def _headings(table: Table) -> list[str]:
    """Each column's heading, joined to its unit where that has a line of its own."""
    lines = [table.headings(line) for line in table.preamble[-2:]]
    lines = [cells for cells in lines if not any(cells[table.values.shape[1] :])]
    for index, cells in enumerate(lines):
        named = {_quantity(cell) for cell in cells}
        if len(named - {None}) >= 2 and named & {"depth", "pressure"}:
            return [" ".join(parts).strip() for parts in zip(*lines[index:], strict=False)]
    return lines[-1] if lines and all(lines[-1]) else []


def _named_columns(headings: list[str]) -> dict[str, int]:
    """The columns that the profile needs, or none if the headings do not name them all."""
    found: dict[str, list[int]] = {}
    for index, heading in enumerate(headings):
        if (name := _quantity(heading)) and not re.search(r"flag|_qc|_nobs", heading):
            found.setdefault(name, []).append(index)
    wanted = ["depth" if "depth" in found else "pressure"]
    wanted += ["speed"] if "speed" in found else ["temperature", "salinity"]
    if not set(wanted) <= set(found):
        return {}
    for name in wanted:
        if len(found[name]) > 1:
            both = " and ".join(repr(headings[index]) for index in found[name])
            raise ValueError(f"has {name} in {both}; keep one")
    return {name: found[name][0] for name in wanted}


def _unnamed_columns(table: Table) -> dict[str, int]:
    """Sound speed is the one column that looks like it, and depth the first of the others."""
    filled = np.flatnonzero(np.isfinite(table.values).any(axis=0))
    values = np.where(np.isin(table.values, FILL_VALUES), np.nan, table.values)[:, filled]
    low, high = WATER_SPEEDS_M_S
    is_speed = ((values > low) & (values < high)).sum(0) > 0.8 * np.isfinite(values).sum(0)
    others = values[np.isfinite(values).all(axis=1)][:, ~is_speed]
    if is_speed.sum() == 1 and others.size:
        widest = np.ptp(others, axis=0).argmax()
        counts_rows = (np.diff(others[:, 0]) == 1).all() and others.shape[1] > 1
        if widest == 0 and not counts_rows:
            index = filled[~is_speed][0]
            heading = (_headings(table) or [""] * (index + 1))[index]
            vertical = "pressure" if _quantity(heading) == "pressure" else "depth"
            return {vertical: index, "speed": filled[is_speed][0]}
    raise ValueError(f"has {len(filled)} columns that cannot be told apart; {_HOW_TO_NAME}")


def _values(table: Table, name: str, index: int, headings: list[str]) -> Array:
    """A column in standard units, NaN where it is empty, filled or flagged."""
    values = table.values[:, index]
    for row in np.flatnonzero(np.isnan(values)):
        if not is_missing(cell := table.text[row][index]):
            raise ValueError(f"line {table.line_numbers[row]} has {cell!r} for {name}: no number")
    values = np.where(np.isin(values, FILL_VALUES), np.nan, values)
    heading = headings[index] if headings else ""
    for other, label in enumerate(headings):
        if heading and label.startswith(f"{heading.split()[0]}_flag_w"):
            values[np.isin(table.values[:, other], BAD_FLAGS)] = np.nan
    for unit, (factor, shift) in _UNITS.get(name, {}).items():
        if re.search(rf"[^a-z]({unit})(?![a-z])", heading):
            values = values * factor + shift
    low, high = _LIMITS.get(name, (-np.inf, np.inf))
    if (bad := (values < low) | (values > high)).any():
        row = bad.argmax()
        raise ValueError(
            f"line {table.line_numbers[row]} has a {name} of {table.text[row][index]}, "
            f"but water has {low:g} to {high:g}"
        )
    return values


def _depth_and_speed(values: dict[str, Array], table: Table) -> tuple[Array, Array]:
    latitude = _stated(table, "latitude", DEFAULT_LATITUDE_DEG)
    depth = values["depth"] if "depth" in values else -gsw.z_from_p(values["pressure"], latitude)
    if (depth < 0).sum() > (depth > 0).sum():
        depth = -depth + 0.0
    depth = np.where(depth < 0, np.nan, depth)
    if "speed" in values:
        return depth, values["speed"]
    pressure = gsw.p_from_z(-depth, latitude)
    salinity = gsw.SR_from_SP(values["salinity"])
    return depth, gsw.sound_speed_t_exact(salinity, values["temperature"], pressure)


def _stated(table: Table, name: str, default: float) -> float:
    """The value of a `NAME = value` line above the table."""
    lines = (re.match(rf"(?i)\W*{name}\s*[=:]\s*([-+]?\d+([.,]\d+)?)", s) for s in table.preamble)
    return next((number(found[1]) for found in lines if found), default)


def _downcast(depth: Array, speed: Array) -> Profile:
    """The rows in order of depth, repeats averaged, less the way back up from a full cast."""
    good = np.isfinite(depth) & np.isfinite(speed)
    depth, speed = depth[good], speed[good]
    if len(depth) > 2:
        turn = depth.argmax() + 1
        went_down = depth[0] < depth.max() / 2
        if went_down and np.abs(np.diff(depth)).sum() < 3 * np.ptp(depth) and turn > 2:
            deeper = depth[turn:] > depth[:turn].min() + np.ptp(depth) / 2
            if deeper.any() and not deeper[-1]:
                depth, speed = depth[:turn], speed[:turn]
    levels, level = np.unique(depth, return_inverse=True)
    return Profile(levels, np.bincount(level, speed) / np.bincount(level))
