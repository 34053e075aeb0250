"""Exports an entailment model from the Hugging Face hub to a folder that `grader.model` can name.

    pip install torch "transformers<5" onnx onnxruntime
    python export-model.py MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli FOLDER
"""

import sys
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

INPUTS = ["input_ids", "attention_mask"]


def export(name: str, folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    (folder / "onnx").mkdir(exist_ok=True)

    example = tokenizer("It rains.", "It is wet.", return_tensors="pt")
    with tempfile.TemporaryDirectory() as scratch:
        full = f"{scratch}/model.onnx"
        torch.onnx.export(
            model,
            tuple(example[key] for key in INPUTS),
            full,
            input_names=INPUTS,
            output_names=["logits"],
            dynamic_axes={key: {0: "batch", 1: "tokens"} for key in INPUTS},
            dynamo=False,
        )
        # Each layer's last product has outliers among its inputs, which eight bits cannot hold.
        nodes = onnx.load(full).graph.node
        exact = [node.name for node in nodes if "/output/dense/" in node.name and "/attention/" not in node.name]
        quantize_dynamic(
            full,
            folder / "onnx/model.onnx",
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            nodes_to_exclude=exact,
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    export(sys.argv[1], Path(sys.argv[2]))
