"""The process side of dagfleet's Python runtime.

Whatever the zygote imports makes every fork dearer, so these modules import the rest of the standard
library, `typing` included, only where and when they need it.
"""
