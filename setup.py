"""Maps the top-level folders `loaders`, `cypher` and `cli` into the one package, `mcgraph`."""

from setuptools import find_packages, setup

MAPPED = ["loaders", "cypher", "cli"]

setup(
    packages=[
        *find_packages(include=["mcgraph", "mcgraph.*"]),
        *(f"mcgraph.{name}" for name in find_packages(include=[f"{folder}*" for folder in MAPPED])),
    ],
    package_dir={"mcgraph": "mcgraph"} | {f"mcgraph.{folder}": folder for folder in MAPPED},
)
