"""Registers two volumes by gradient descent on local NCC: python3 register.py [picture.png]

It needs PyTorch and Matplotlib. The volumes are made up: a head, and the same head bent, with
another contrast.
"""

import sys
import time
from typing import Any

import matplotlib.pyplot as plt
import torch
import torch.nn.functional as F
import vox
from torch import Tensor

SIZE, STEPS = 80, 80
GRID = F.affine_grid(torch.eye(3, 4)[None], [1, 1, SIZE, SIZE, SIZE], align_corners=True)


@vox.jit
def ncc(a: Any, b: Any) -> Any:
    """The mean squared correlation of all windows of 9x9x9 voxels, in one pass over memory."""

    def box(volume: Any) -> Any:
        return vox.avg_pool3d(volume, 9, 1, "SAME")

    ma, mb = box(a), box(b)
    cov = box(a * b) - ma * mb
    return (cov**2 / ((box(a * a) - ma**2) * (box(b * b) - mb**2) + 1e-5)).mean()


def enlarge(coarse: Tensor) -> Tensor:
    return F.interpolate(coarse, (SIZE,) * 3, mode="trilinear", align_corners=True)


def warp(volume: Tensor, shifts: Tensor) -> Tensor:
    """`shifts` moves a coarse grid of points, in halves of the volume's side."""
    grid = GRID + enlarge(shifts).movedim(1, -1)
    return F.grid_sample(volume[None, None], grid, align_corners=True)[0, 0]


def make_head() -> Tensor:
    radius = (GRID[0] / torch.tensor([0.7, 0.85, 0.8])).norm(dim=-1)
    folds = torch.sigmoid(6 * enlarge(torch.randn(1, 1, 14, 14, 14))[0, 0])
    head: Tensor = (radius < 0.85) * (0.3 + 0.4 * folds) + ((radius - 0.95).abs() < 0.05)
    return head


def draw(path: str, fixed: Tensor, before: Tensor, after: Tensor) -> None:
    """An overlay is grey where the volumes agree, and coloured where they don't."""
    figure, axes = plt.subplots(1, 3, figsize=(9, 3.4), layout="constrained")
    for axis, name, volume in zip(axes, ("Fixed", "Before", "After"), (fixed, before, after)):
        own, other = (x[SIZE // 2] / x.max() for x in (fixed, volume))
        axis.imshow(torch.stack([own, other, own], -1), interpolation="bilinear")
        axis.set_title(name if volume is fixed else f"{name}: NCC {ncc(fixed, volume):.2f}")
        axis.axis("off")
    figure.savefig(path, dpi=80)


def main(path: str = "registration.png") -> None:
    torch.manual_seed(0)
    fixed = make_head()
    moving = 0.6 * warp(fixed, 0.09 * torch.randn(1, 3, 4, 4, 4))

    shifts = torch.zeros(1, 3, 7, 7, 7, requires_grad=True)
    optimizer = torch.optim.Adam([shifts], lr=0.005)
    start = time.perf_counter()
    for _ in range(STEPS):
        roughness = sum(shifts.diff(dim=axis).square().mean() for axis in (2, 3, 4))
        optimizer.zero_grad()
        (roughness - ncc(fixed, warp(moving, shifts))).backward()
        optimizer.step()
    seconds = time.perf_counter() - start

    moved = warp(moving, shifts.detach())
    draw(path, fixed, moving, moved)
    print(f"NCC rose from {ncc(fixed, moving):.2f} to {ncc(fixed, moved):.2f}", end=" ")
    print(f"in {STEPS} steps and {seconds:.1f} s. The picture is {path}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
