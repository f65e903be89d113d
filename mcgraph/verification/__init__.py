"""HAVE: which hops of a gold chain are needed, and which chains are sound."""

from mcgraph.verification.options import VerifyOptions
from mcgraph.verification.verifying import Verification, verify, verify_chains

__all__ = ["Verification", "VerifyOptions", "verify", "verify_chains"]
