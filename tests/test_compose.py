"""No Docker engine is needed: Compose itself reads and checks the file."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import unavailable

COMPOSE_FILE = Path(__file__).parents[1] / "docker" / "compose.yaml"
PASSWORD = "it's $a long one"


@pytest.fixture
def compose(tmp_path):
    program = shutil.which("docker-compose") or unavailable("no docker-compose on PATH; conda-forge has it")

    def run(*arguments, **variables):
        return subprocess.run(
            [program, "--file", COMPOSE_FILE, "--env-file", os.devnull, *arguments],
            env={"PWD": str(tmp_path), "HOME": str(tmp_path), **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    return run


@pytest.fixture
def services(compose):
    result = compose("--profile=cli", "config", "--format=json", NEO4J_PASSWORD=PASSWORD, NEO4J_PORT="7777")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout.replace("$$", "$"))["services"]


def test_there_is_no_default_password(compose):
    result = compose("config")
    assert result.returncode != 0
    assert "NEO4J_PASSWORD" in result.stderr


def test_up_starts_neo4j_alone(compose):
    assert compose("config", "--services", NEO4J_PASSWORD=PASSWORD).stdout.split() == ["neo4j"]


def test_ports_are_on_loopback(services):
    ports = {(port["host_ip"], port["published"]) for s in services.values() for port in s.get("ports", ())}
    assert ports == {("127.0.0.1", "7474"), ("127.0.0.1", "7777")}


def test_the_graph_is_kept_in_a_volume(services):
    assert [(v["type"], v["target"]) for v in services["neo4j"]["volumes"]] == [("volume", "/data")]


def test_the_health_check_passes_the_password_on_whole(services, tmp_path):
    shell = tmp_path / "cypher-shell"
    shell.write_text('#!/bin/sh\nprintf %s "$NEO4J_PASSWORD"')
    shell.chmod(0o755)
    _, check = services["neo4j"]["healthcheck"]["test"]
    variables = services["neo4j"]["environment"] | {"PATH": str(tmp_path)}
    assert subprocess.check_output(check, shell=True, env=variables, text=True) == PASSWORD


def test_mcgraph_waits_for_neo4j_and_works_in_the_current_folder(services, tmp_path):
    mcgraph = services["mcgraph"]
    assert mcgraph["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert mcgraph["environment"]["NEO4J_PASSWORD"] == PASSWORD
    assert mcgraph["volumes"][0]["source"] == str(tmp_path)
    assert Path(mcgraph["build"]["context"], mcgraph["build"]["dockerfile"]).is_file()
