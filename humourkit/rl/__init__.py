"""Can the formula train a model? Rewards, a proxy of people's preference, GRPO, and the arms compared.

Only `run_grpo` needs the `rl` extra. The rewards are plain functions, for any trainer.
"""

from humourkit.rl.comparison import ArmComparison, compare_arms
from humourkit.rl.grpo import GrpoRun, run_grpo
from humourkit.rl.proxy import Proxy
from humourkit.rl.proxy_fit import ProxyFit, fit_proxy
from humourkit.rl.ranking import Ranking, rank_drafts
from humourkit.rl.rewards import Reward, formula_reward, length_reward, proxy_reward, random_reward
from humourkit.rl.runs import Arm, Recipe

__all__ = [
    "Arm",
    "ArmComparison",
    "GrpoRun",
    "Proxy",
    "ProxyFit",
    "Ranking",
    "Recipe",
    "Reward",
    "compare_arms",
    "fit_proxy",
    "formula_reward",
    "length_reward",
    "proxy_reward",
    "random_reward",
    "rank_drafts",
    "run_grpo",
]
