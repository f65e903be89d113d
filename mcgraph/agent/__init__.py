"""The search agent and its baselines."""

from mcgraph.agent.agent import Agent
from mcgraph.agent.options import AgentOptions
from mcgraph.agent.prompts import opening_messages, results_message, thought_with_subanswer
from mcgraph.agent.running import RunSummary, run_agent

__all__ = [
    "Agent",
    "AgentOptions",
    "RunSummary",
    "opening_messages",
    "results_message",
    "run_agent",
    "thought_with_subanswer",
]
