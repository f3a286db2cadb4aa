"""Loaded by the process that workers are forked from, so that a killed one is soon back."""

import scipy.linalg
import scipy.special  # noqa: F401
import zarr  # noqa: F401
from numba.core.registry import cpu_target

import langvar.embed.simd_engine
import langvar.runner.lifecycle
import langvar.s3  # noqa: F401

cpu_target.typing_context.refresh()
cpu_target.target_context.refresh()
