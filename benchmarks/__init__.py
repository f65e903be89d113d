"""Seeded benchmarks, each beside its baseline. `make bench` runs them; docs/benchmarks.md has the figures."""
