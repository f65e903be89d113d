from dataclasses import asdict
from typing import Any

import click

from mcgraph.cli.options import json_option
from mcgraph.cli.terminal import progress_bar, show, show_json
from mcgraph.training import TrainOptions, train

_DEFAULTS = TrainOptions()


@click.command("train", context_settings={"show_default": True})
@click.argument("data")
@click.option(
    "--model", required=True, metavar="NAME", help="A text or vision model: a hub name or a folder."
)
@click.option("-o", "--output", required=True, metavar="DIR", help="A new folder for the trained model.")
@click.option("--epochs", default=_DEFAULTS.epochs, metavar="N", help="Passes over the dialogues.")
@click.option("--max-steps", type=int, metavar="N", help="Make this many updates, whatever --epochs says.")
@click.option("--learning-rate", default=_DEFAULTS.learning_rate, metavar="RATE", help="At its peak.")
@click.option("--batch-size", default=_DEFAULTS.batch_size, metavar="N", help="For each device.")
@click.option("--accumulation", default=_DEFAULTS.accumulation, metavar="N", help="Batches for each update.")
@click.option("--rank", default=_DEFAULTS.rank, metavar="N", help="Of the LoRA.")
@click.option(
    "--max-length", default=_DEFAULTS.max_length, metavar="N", help="Leave out dialogues of more tokens."
)
@click.option(
    "--bf16/--no-bf16",
    default=None,
    help="Train in bfloat16, which is very slow on most CPUs.  [default: on a GPU that has it]",
)
@click.option("--seed", default=_DEFAULTS.seed, metavar="N", help="For the LoRA's start and the order.")
@json_option
def command(data: str, model: str, output: str, as_json: bool, **options: Any) -> None:
    """Fine-tune a model with LoRA on the dialogues of `mcgraph export --format trl`.

    The loss falls on the assistant's turns only. After an interruption, the same command goes on from the
    last checkpoint. For several GPUs: accelerate launch -m mcgraph.cli train ...
    """
    with progress_bar() as progress:
        summary = train(data, model, output, progress=progress, **options)
    if as_json:
        show_json({"output": output, **asdict(summary)})
        return
    losses = summary.losses
    show(
        f"Trained on {summary.device}. Dialogues: {summary.dialogues:,}. Updates: {len(losses):,}. "
        f"Loss: {losses[0]:.3f} at first, {losses[-1]:.3f} at last.",
        f"The model is in {output}: `transformers serve` or `vllm serve` takes that folder.",
    )
