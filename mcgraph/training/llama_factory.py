"""What LLaMA-Factory needs beside the rows: `dataset_info.json`, and the paper's two configurations."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_SHARED = {
    "do_train": True,
    "finetuning_type": "lora",
    "lora_target": "all",
    "cutoff_len": 16_384,
    "optim": "adamw_torch",
    "lr_scheduler_type": "cosine",
    "warmup_ratio": 0.1,
    "per_device_train_batch_size": 1,
    "gradient_accumulation_steps": 8,
    "bf16": True,
    "logging_steps": 10,
    "report_to": "none",
}
_MODELS = {
    "qwen2.5-vl-7b": ("Qwen/Qwen2.5-VL-7B-Instruct", "qwen2_vl", 1e-4, 2),
    "internvl3.5-8b": ("OpenGVLab/InternVL3_5-8B-HF", "intern_vl", 1e-5, 1),
}
_HEADER = """\
# In this folder: llamafactory-cli train {name}.yaml
# The optimiser, schedule, batch, rate and epochs are those of Search-Align. The rest are mcgraph's choices.
"""


def dataset_info(files: Iterable[str], *, pairs: bool, pictures: bool) -> str:
    columns = {"messages": "conversations", "system": "system"}
    columns |= {"images": "images"} if pictures else {}
    columns |= {"chosen": "chosen", "rejected": "rejected"} if pairs else {}
    entry = {"formatting": "sharegpt", "ranking": pairs, "columns": columns}
    return json.dumps({f"mcgraph_{Path(file).stem}": {"file_name": file} | entry for file in files}, indent=2)


def configurations() -> dict[str, str]:
    """Each YAML file's text, by its name."""
    files = {}
    for name, (model, template, rate, epochs) in _MODELS.items():
        settings = {
            "model_name_or_path": model,
            "template": template,
            "stage": "sft",
            "dataset_dir": ".",
            "dataset": "mcgraph_train",
            "output_dir": f"saves/{name}",
            "learning_rate": rate,
            "num_train_epochs": epochs,
        }
        lines = (f"{key}: {_scalar(value)}" for key, value in (settings | _SHARED).items())
        files[f"{name}.yaml"] = _HEADER.format(name=name) + "\n".join(lines)
    return files


def _scalar(value: Any) -> str:
    """YAML 1.1 reads `1e-05` as text."""
    return f"{value:f}".rstrip("0") if isinstance(value, float) else json.dumps(value)
