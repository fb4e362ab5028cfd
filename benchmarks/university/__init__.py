"""A generated university, at full size or a tenth, as a real library that can be run and served."""

from benchmarks.university.building import DATABASES, SIZES, build_costs, keep_trained, university
from benchmarks.university.files import FULL, TENTH, Size
from benchmarks.university.running import Library

__all__ = [
    "DATABASES",
    "FULL",
    "SIZES",
    "TENTH",
    "Library",
    "Size",
    "build_costs",
    "keep_trained",
    "university",
]
