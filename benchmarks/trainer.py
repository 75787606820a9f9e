"""Trains a tiny model for a few steps with TRL's GRPOTrainer and both rewards, to check that they fit it.

It needs `pip install trl`, downloads the model, and takes a minute or two on a CPU.
"""

import sys
import tempfile

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from behavsel_cli.rewards import consensus_reward, tests_reward

MODEL = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
TASKS = [
    (
        "add",
        "add(a, b) that returns the sum of two numbers",
        ["assert add(1, 2) == 3", "assert add(-1, 1) == 0"],
    ),
    ("square", "square(x) that returns x times x", ["assert square(3) == 9", "assert square(-2) == 4"]),
]

rows = [
    {
        "prompt": [{"role": "user", "content": f"Write a Python function {text}. Give only the code."}],
        "entry_point": entry,
        "examples": examples,
    }
    for entry, text, examples in TASKS
]
with tempfile.TemporaryDirectory() as folder:
    settings = GRPOConfig(
        folder,
        use_cpu=True,
        bf16=False,
        max_steps=2,
        per_device_train_batch_size=4,
        num_generations=4,
        max_completion_length=32,
        temperature=0.7,
        logging_steps=1,
        dataloader_num_workers=1,
        gradient_checkpointing=False,
        save_strategy="no",
        report_to="none",
    )
    trainer = GRPOTrainer(MODEL, [tests_reward, consensus_reward], settings, Dataset.from_list(rows))
    trainer.train()
for step in trainer.state.log_history[:-1]:
    print(
        {name: value for name, value in step.items() if name.startswith("rewards/") and name.endswith("mean")}
    )
