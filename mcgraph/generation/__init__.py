"""Having a model write candidate chains from a knowledge base."""

from mcgraph.generation.generating import Generation, generate

__all__ = ["Generation", "generate"]
