import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from auxtag.training.optimizers import SGD, Adam, Average


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(6, 5, sparse=True), nn.Linear(5, 3))


def backward(net, step, scale):
    (scale * net(torch.tensor([step % 6, (step + 2) % 6])).square().sum()).backward()


@pytest.mark.parametrize("fused", [True, False], ids=["fused", "as on other devices"])
def test_adam_agrees_with_pytorchs_dense_and_sparse_ones(fused):
    ours, theirs = network(), network()
    optimizer = Adam(ours)
    optimizer.fused = fused
    oracles = [
        kind(layer.parameters(), 0.01, betas=(0.9, 0.99))
        for kind, layer in zip((torch.optim.SparseAdam, torch.optim.Adam), theirs, strict=True)
    ]
    for step in range(10):
        backward(ours, step, 0.1)
        backward(theirs, step, 0.1)
        optimizer.step(0.01)
        for oracle in oracles:
            oracle.step()
            oracle.zero_grad()
    assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=0)


def test_sgd_clips_the_whole_gradient_to_a_norm_of_five():
    ours, theirs = network(), network()
    theirs[0].sparse = False
    backward(ours, 0, 100)
    backward(theirs, 0, 100)
    SGD(ours).step(0.1)
    assert nn.utils.clip_grad_norm_(theirs.parameters(), 5) > 5
    torch.optim.SGD(theirs.parameters(), 0.1).step()
    assert_close(ours.state_dict(), theirs.state_dict())


def test_the_average_lags_behind_and_is_only_lent():
    net = network()
    average = Average(net, horizon=4)
    for value in [0.0] * 20 + [1.0]:
        nn.init.constant_(net[1].bias, value)
        average.update()
    before = copy.deepcopy(net.state_dict())
    with average.applied():
        assert net[1].bias.tolist() == pytest.approx([0.25] * 3)
    assert_close(net.state_dict(), before, atol=0, rtol=0)
