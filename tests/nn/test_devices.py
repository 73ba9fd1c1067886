from types import SimpleNamespace

import torch

from auxtag.nn import devices


def test_workers_take_a_gpu_each_before_any_share_one(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda i: SimpleNamespace(uuid=i))
    # Without its cache, each call stands for a process of its own.
    claim = devices._claim_gpu.__wrapped__
    claims = [claim() for _ in range(3)]
    assert [gpu for gpu, _ in claims] == [0, 1, 0]
    claims[1][1].release()
    monkeypatch.setattr(devices, "_claim_gpu", claim)
    assert devices.own_device("auto") == torch.device("cpu")
    assert devices.own_device("auto", for_encoder=True) == torch.device("cuda:1")
    assert devices.own_device("cuda:0") == torch.device("cuda:0")


def test_nested_settings_leave_denormals_flushed_for_the_caller():
    def flushes():
        return (torch.tensor([1e-30]) * 1e-10).item() == 0

    with devices.cpu_settings(1):
        with devices.cpu_settings(1):
            assert flushes()
        assert flushes()
    assert not flushes()
