"""The two model errors that callers treat differently from the rest."""

from mcgraph.errors import ModelError


class ModelUnavailableError(ModelError):
    """No further call can succeed: the key or the model's name is refused, or the server is down."""


class ContextOverflowError(ModelError):
    """The messages are longer than the model's context."""
