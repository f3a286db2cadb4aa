"""`report.html`: one file that needs nothing else."""

from langvar.report.page import render

__all__ = ["render"]
