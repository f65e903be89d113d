"""The options of the commands that show gold evidence to a model."""

import functools
from typing import Any

import click

from mcgraph.cli.options import Command, images_option

no_images_option = click.option(
    "--no-images",
    "pictures",
    flag_value=False,
    default=True,
    help="Captions in place of pictures, for a text model.",
)


def evidence_options(command: Command) -> Command:
    """Add `--corpus`, `--kb`, `--images` and `--no-images`, and pass the open knowledge base as `kb`."""

    @click.option("--corpus", multiple=True, metavar="FILE", help="The passages that evidence ids stand for.")
    @click.option("--kb", metavar="DIR", help="A knowledge base that holds the evidence.")
    @images_option
    @no_images_option
    @functools.wraps(command)
    def with_knowledge_base(kb: str | None, **arguments: Any) -> None:
        from mcgraph.retrieval import KnowledgeBase

        command(kb=KnowledgeBase(kb) if kb else None, **arguments)

    return with_knowledge_base
