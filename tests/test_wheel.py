import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The names in a wheel built offline, from only the files that Docker is sent."""
    source = tmp_path_factory.mktemp("source")
    sent = [line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")]
    for name in sent:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        return set(archive.namelist())


def test_the_wheel_adds_one_top_level_name(wheel):
    assert {name.split("/")[0] for name in wheel if ".dist-info/" not in name} == {"mcgraph"}


def test_the_wheel_holds_the_demo_data_the_queries_and_every_other_source_file(wheel):
    wanted = {
        f"mcgraph/{path.relative_to(ROOT).as_posix().removeprefix('mcgraph/')}"
        for folder in ("mcgraph", "loaders", "cypher", "cli")
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    }
    assert {"mcgraph/demo/images/p01.png", "mcgraph/cypher/order_errors.cypher"} <= wanted
    assert wanted - wheel == set()
