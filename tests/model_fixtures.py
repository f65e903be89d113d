import pytest

from mcgraph import demo
from mcgraph.loaders import read_corpus
from mcgraph.retrieval import KnowledgeBase, build_knowledge_base


@pytest.fixture(autouse=True)
def no_keys_and_an_empty_cache(monkeypatch, tmp_path_factory):
    """No test can reach a hosted API, or read what another has cached."""
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "MCGRAPH_API_KEY", "MCGRAPH_EMBEDDINGS_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MCGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def demo_kb_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kb")
    build_knowledge_base(read_corpus(demo.FOLDER / "corpus.jsonl"), folder, image_folders=[demo.FOLDER])
    return str(folder)


@pytest.fixture(scope="session")
def demo_kb(demo_kb_folder):
    return KnowledgeBase(demo_kb_folder)
