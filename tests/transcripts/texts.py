from hypothesis import strategies as st

from benchmarks.loaders import FRAGMENTS

HOSTILE = (
    st.lists(st.sampled_from([*FRAGMENTS, "&lt;", "é"]), max_size=8).map("".join).map(str.strip).filter(bool)
)
"""Text made of the protocols' own marks."""
