"""A second device for a machine that has none.

Its tensors are ordinary ones whose storage bears a mark. They call their device ``cuda:0``, and
every call to torch is held to CUDA's rules on mixing devices. The arithmetic and the random numbers
are the CPU's. What runs inside ``backward`` is not seen.
"""

from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import torch
from pytorch_lightning.accelerators import CUDAAccelerator
from torch.overrides import TorchFunctionMode

from tggbench.training import runtime

GPU = torch.device("cuda", 0)
_PROPERTIES = {"device": GPU, "is_cuda": True, "is_cpu": False}
_MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type", "_parse_to", "expand_as", "view_as"}


class WrongDeviceError(RuntimeError):
    pass


def _holder(tensor):
    return tensor.untyped_storage() if tensor.layout == torch.strided else tensor


def _is_on_gpu(tensor):
    return hasattr(_holder(tensor), "on_pretend_gpu")


def _tensors(value):
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in _tensors(item)]
    return []


def _placed(result, on_gpu):
    for tensor in _tensors(result) * on_gpu:
        _holder(tensor).on_pretend_gpu = True
    return result


class PretendGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.calls = Counter()
        """Of each function, on the GPU."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        if name == "__set__" or name in _MAY_MIX:
            return function(*args, **kwargs)
        if name in ("to", "cpu", "cuda"):
            return self._move(name, args[0], args[1:], kwargs)
        given = _tensors([args, list(kwargs.values())])
        on_gpu = any(map(_is_on_gpu, given))
        if name == "__get__" and on_gpu and function.__self__.__name__ in _PROPERTIES:
            return _PROPERTIES[function.__self__.__name__]
        if kwargs.get("device") is not None:
            wanted = torch.device(kwargs["device"]).type == "cuda"
            kwargs["device"] = "cpu" if wanted else kwargs["device"]
            if name in ("as_tensor", "asarray") and wanted != on_gpu:
                return _placed(function(*args, **kwargs).clone(), wanted)
            on_gpu = wanted
        elif on_gpu:
            self._refuse_mixing(name, args, given)
        if on_gpu:
            self.calls[name] += 1
            if kwargs.get("generator") is not None:
                raise WrongDeviceError(f"{name} draws on the GPU from a generator on the CPU")
        return _placed(function(*args, **kwargs), on_gpu)

    @staticmethod
    def _refuse_mixing(name, args, given):
        if name in ("numpy", "__array__"):
            raise WrongDeviceError("NumPy cannot read a tensor on the GPU")
        # Indices, and single numbers that are only read, may stay on the CPU.
        is_indexing = name in ("__getitem__", "__setitem__")
        is_in_place = name.startswith("__i") or (name.endswith("_") and not name.endswith("__"))
        if is_indexing:
            given = _tensors([args[0], args[2:]])
        if name == "lstm" and isinstance(args[1], torch.Tensor):
            if _is_on_gpu(args[1]):
                raise WrongDeviceError("The sizes of a packed sequence belong on the CPU")
            given = [tensor for tensor in given if tensor is not args[1]]
        strays = [tensor for tensor in given if not _is_on_gpu(tensor)]
        if any(
            tensor.ndim or (tensor is given[0] and (is_in_place or is_indexing))
            for tensor in strays
        ):
            raise WrongDeviceError(f"{name} was given tensors on both the GPU and the CPU")

    @staticmethod
    def _move(name, tensor, args, kwargs):
        copies = kwargs.pop("copy", False)
        if name != "to":
            device, dtype = torch.device(name), None
        elif args and isinstance(args[0], torch.Tensor):
            device, dtype = GPU if _is_on_gpu(args[0]) else args[0].device, args[0].dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        on_gpu = _is_on_gpu(tensor) if device is None else device.type == "cuda"
        copies = copies or on_gpu != _is_on_gpu(tensor)
        return _placed(tensor.to("cpu" if on_gpu else device, dtype, copy=copies), on_gpu)


def _nothing(*_, **__):
    return None


@contextmanager
def pretend_gpu():
    """torch and Lightning see one GPU inside the block."""
    cuda = {
        "is_available": lambda: True,
        "is_current_stream_capturing": lambda: False,
        "mem_get_info": lambda: (2**34, 2**34),
        "get_rng_state": lambda *_: torch.zeros(1, dtype=torch.uint8),
        "get_rng_state_all": list,
        "set_rng_state": _nothing,
        "manual_seed": _nothing,
    }
    accelerator = {
        "is_available": staticmethod(lambda: True),
        "parse_devices": staticmethod(lambda _: [0]),
        **dict.fromkeys(("setup_device", "setup", "teardown"), _nothing),
    }
    runtime._gpu_fault.cache_clear()
    try:
        with (
            patch.multiple(torch.cuda, **cuda),
            patch.multiple(CUDAAccelerator, **accelerator),
            patch("torch.backends.cudnn.is_acceptable", lambda _: False),
            PretendGpu() as gpu,
        ):
            yield gpu
    finally:
        runtime._gpu_fault.cache_clear()
