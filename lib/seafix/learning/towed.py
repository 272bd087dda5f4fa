"""The set-up that the MoELocNet chapters share: its sizes, its data and its trained network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from torch import nn

from seafix.base import Array
from seafix.learning.frames import Frames, grid_positions, simulate_frames
from seafix.learning.loop import Recipe
from seafix.learning.regression import Regressor, train_regressor
from seafix.networks import MoELocNet
from seafix.scenario import Scenario


def _size(*values: float) -> dict[str, Any]:
    names = "ranges", "depths", "element_step", "width", "epochs", "learning_rate"
    return dict(zip(names, values, strict=True))


MAIN = {
    "quick": _size(20, 16, 13, 4, 2, 4e-3),
    "laptop": _size(246, 245, 13, 16, 40, 4e-3),
    "paper": _size(246, 245, 1, 64, 200, 1e-3),
}
"""By profile, the size of the one network that most tests use."""
COMPARISON = MAIN | {"laptop": _size(123, 82, 13, 16, 20, 4e-3)}
"""The size at which variants are compared, each trained anew."""


@dataclass(frozen=True)
class Setup:
    """One size of the paper's experiment. The network reads every `element_step`th element.

    Weights are kept in `folder`, where any chapter with the same set-up finds them.
    """

    folder: Path
    scenario: Scenario
    seed: int
    ranges: int
    depths: int
    element_step: int
    width: int
    epochs: int
    learning_rate: float
    engine: str | None = None

    def thinned(self, scenario: Scenario | None = None) -> Scenario:
        """A scenario, by default our own, with only the elements that the network reads."""
        scenario = scenario or self.scenario
        depth_m, offset_m = (values[:: self.element_step] for values in scenario.array.elements())
        straight = {"depth_error_m": 0, "tilt_deg": 0, "bow_m": 0}
        return scenario.replace(array={"depth_m": depth_m, "offset_m": offset_m} | straight)

    def frames(self, position_m: Array, scenario: Scenario | None = None, **how: Any) -> Frames:
        """Frames as the network reads them; `how` goes to `simulate_frames`."""
        how.setdefault("engine", self.engine)
        return simulate_frames(self.thinned(scenario), position_m, **how)

    def grid(self) -> Frames:
        """The paper's data set: a grid of sources at bearing 0."""
        return _grid(self.thinned(), self.ranges, self.depths, self.engine)

    def split(self) -> tuple[Frames, Frames]:
        """The grid's training and test frames."""
        return self.grid().split(self.seed)

    def train(
        self,
        build: Callable[[], nn.Module] | None = None,
        data: tuple[Frames, Frames] | None = None,
        **options: Any,
    ) -> Regressor:
        """MoELocNet trained on the split, unless told otherwise; see `train_regressor`."""
        recipe = Recipe(epochs=self.epochs, learning_rate=self.learning_rate, seed=self.seed)
        train, test = data or self.split()
        build = build or partial(MoELocNet, self.width)
        return train_regressor(build, train, test, recipe, folder=self.folder, **options)


@lru_cache(maxsize=1)
def _grid(scenario: Scenario, ranges: int, depths: int, engine: str | None) -> Frames:
    return simulate_frames(scenario, grid_positions(scenario, ranges, depths), engine=engine)
