"""Checkpoints: tensors and JSON in one safetensors file, so that loading runs no code."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from seafix.base import replacing

FORMAT = 1
Groups = dict[str, dict[str, Tensor]]


def save_checkpoint(path: Path, groups: Groups, notes: dict[str, Any]) -> None:
    """Write named groups of tensors. If this is interrupted, the old file stays whole."""
    tensors = {
        f"{group}/{name}": tensor.detach().cpu().contiguous().clone()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    with replacing(path) as partial:
        save_file(tensors, partial, {"seafix_checkpoint": str(FORMAT), "notes": json.dumps(notes)})


def load_checkpoint(path: Path) -> tuple[Groups, dict[str, Any]]:
    groups: Groups = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if (found := metadata.get("seafix_checkpoint", "none")) != str(FORMAT):
                raise ValueError(
                    f"{path}: has checkpoint format {found}, but Seafix reads {FORMAT}"
                )
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                groups[group][name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise ValueError(f"{path}: is not a whole checkpoint ({error}); move it away") from None
    return groups, json.loads(metadata["notes"])
