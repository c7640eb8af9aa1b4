"""The reward experiment of docs/rl.md: three arms and three seeds of a tiny English model, on a CPU.

It can be stopped and started again. `humourkit rl report FOLDER` then gives the figures.
"""

import argparse
import time
from pathlib import Path

from humourkit.rl import Arm, Recipe, fit_proxy, run_grpo

# The learning rate and the steps were chosen on seed 100, which is not reported.
RECIPE = Recipe(
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    steps=20,
    learning_rate=2e-3,
    prompts_per_step=1,
    max_tokens=24,
    temperature=0.8,
    layers=10,
    samples=2,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if not (proxy := options.folder / "proxy").exists():
        fit_proxy("hahackathon/funniness", proxy, encoder="none")
    for seed in range(options.seeds):
        for arm in Arm:
            start = time.process_time()
            ran = run_grpo(
                arm, options.folder / f"{arm}-{seed}", RECIPE, proxy=proxy, seed=seed, device="cpu"
            )
            moved = ", ".join(f"{each.measure} {each.before:.2f} to {each.after:.2f}" for each in ran.shifts)
            print(f"{arm} {seed}: {moved}, in {time.process_time() - start:.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
