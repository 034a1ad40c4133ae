from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from snf_deploy.model import flow_gradient
from snf_deploy.model.flow import Flow


def random_flow(layers, spread, seed=0, channels_first=False):
    torch.manual_seed(seed)
    flow = Flow(6, layers, channels_first).double().eval()
    for parameter in flow.parameters():
        parameter.data.normal_(0, spread)
    return flow


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.integers(2, 6), st.floats(0.01, 1e6), st.integers(0, 1000))
def test_planar_layers_are_invertible_for_any_parameters(layers, spread, seed):
    flow = random_flow(layers, spread, seed).float()
    assert (flow.amplitude * flow.gain > -1).all()


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(st.integers(1, 6), st.integers(0, 1000))
def test_log_det_is_that_of_the_jacobian(layers, seed):
    flow, x = random_flow(layers, 2, seed), torch.randn(6).double()
    jacobian = torch.autograd.functional.jacobian(flow, x)
    assert (jacobian.diagonal() > 0).all()
    assert flow.log_det(x).item() == pytest.approx(torch.logdet(jacobian).item(), abs=1e-9)


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(st.integers(1, 6), st.integers(0, 1000), st.integers(1, 9))
def test_values_and_gradients_are_those_of_the_formula(layers, seed, rows_at_once):
    flow, x = random_flow(layers, 1, seed), torch.randn(2, 4, 6).double().requires_grad_()
    z = flow.scale * x + flow.shift
    for amplitude, gain, offset in zip(flow.amplitude, flow.gain, flow.offset, strict=True):
        z = z + amplitude * torch.tanh(gain * z + offset)
    inputs, mix = [x, *(p for p in flow.parameters() if p.numel())], torch.randn_like(z)
    with patch.object(flow_gradient, "_rows_at_once", lambda _: rows_at_once):
        torch.testing.assert_close(found := flow(x), z)
        torch.testing.assert_close(torch.autograd.grad(found, inputs, mix), torch.autograd.grad(z, inputs, mix))


def test_a_new_flow_is_the_identity_and_can_leave_it():
    flow, x = Flow(6, 5), torch.randn(4, 6)
    assert torch.equal(flow(x), x)
    flow(x).square().sum().backward()
    assert all((parameter.grad != 0).all() for parameter in (flow.log_scale, flow.shift, flow.free_amplitude))


def test_channels_first_is_the_same_flow():
    x = torch.randn(2, 6, 3, 4).double()
    expected = random_flow(3, 1)(x.movedim(1, -1)).movedim(-1, 1)
    torch.testing.assert_close(random_flow(3, 1, channels_first=True)(x), expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("layers", [1, 3])
def test_only_expansion_is_penalised(layers):
    flow = Flow(6, layers).train()
    for log_scale, penalty in ((0.5, 0.5), (-0.5, 0.0)):
        flow.log_scale.data.fill_(log_scale)
        flow(torch.randn(40, 6))
        assert flow.expansion().item() == pytest.approx(penalty)


def test_planar_layers_count_towards_the_penalty():
    flow = Flow(6, 2).train()
    flow.free_amplitude.data.fill_(1)
    flow(torch.randn(40, 6))
    assert flow.expansion() > 0.1
