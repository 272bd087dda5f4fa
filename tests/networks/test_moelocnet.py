import pytest
import torch
from torchvision.models import resnet18

from seafix.networks import MoELocNet, UncertaintyWeightedLoss
from seafix.signals import standardize

torch.manual_seed(0)
IMAGES = standardize(torch.cat([torch.randn(4, 40, 20), torch.randn(4, 40, 20).cumsum(1)]))


def test_the_full_network_has_the_parameters_of_table_1():
    assert sum(p.numel() for p in MoELocNet().parameters()) == pytest.approx(19.6e6, rel=0.002)


def test_one_expert_and_one_task_is_resnet_18_on_three_copies():
    ours, theirs = MoELocNet(experts=1, tasks=1), resnet18(num_classes=1)
    with torch.no_grad():
        for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            mine.copy_(other)
        expected = theirs(IMAGES[:, None].expand(-1, 3, -1, -1))
        torch.testing.assert_close(ours(IMAGES), expected, atol=1e-3, rtol=1e-3)


def test_two_experts_share_each_frame_and_only_our_gate_tells_frames_apart():
    seeing, blind = (
        MoELocNet(4, gate=gate).eval().gate(IMAGES) for gate in ("statistics", "published")
    )
    assert (seeing > 0).sum(1).tolist() == [2] * 8
    torch.testing.assert_close(seeing.sum(1), torch.ones(8))
    assert seeing.std(0).max() > 1e-3 > 1e-6 > blind.std(0).max()


def test_each_sigma_settles_at_its_tasks_rms_error():
    loss, errors = UncertaintyWeightedLoss(), torch.tensor([[0.5, 3.0], [-0.5, -3.0]])
    optimizer = torch.optim.SGD(loss.parameters(), lr=0.1)
    for _ in range(200):
        optimizer.zero_grad()
        loss(errors, 0 * errors).backward()
        optimizer.step()
    torch.testing.assert_close(loss.log_sigma.exp(), errors[0], rtol=1e-3, atol=0)
