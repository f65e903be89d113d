"""A process reward for reinforcement learning, and adapters for TRL and verl. Needs no database."""

from mcgraph.rewards.adapters import compute_score, grpo_reward
from mcgraph.rewards.process import Reward, reward

__all__ = ["Reward", "compute_score", "grpo_reward", "reward"]
