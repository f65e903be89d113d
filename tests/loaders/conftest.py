import json

import pytest

import mcgraph


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes records as JSON Lines, or text or bytes as they are, in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="run.jsonl"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def gold_from(save):
    return lambda record, **options: mcgraph.read_gold(save([record]), **options)[0]


@pytest.fixture
def rollout_from(save):
    return lambda record, **options: mcgraph.read_rollouts(save([record]), **options)[0]
