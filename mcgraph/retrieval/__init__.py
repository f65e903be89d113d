"""What the agent searches: a knowledge base on disk, or any `Retriever` of your own."""

from mcgraph.retrieval.building import build_knowledge_base
from mcgraph.retrieval.knowledge_base import KnowledgeBase
from mcgraph.retrieval.retriever import Retriever

__all__ = ["KnowledgeBase", "Retriever", "build_knowledge_base"]
