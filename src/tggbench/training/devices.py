"""The names of devices."""

from tggbench.errors import require_known

DEVICES = ("auto", "cpu", "cuda")


def check_device(device: str) -> None:
    require_known("device", device, DEVICES)
