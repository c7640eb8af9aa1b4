"""Statistics on plain arrays. Nothing here knows what a label means."""

from humourkit.stats.agreement import Reliability, chance_agreement, reliability
from humourkit.stats.association import homogeneity_p, quantile_bins, spearman, total_variation
from humourkit.stats.proportions import Estimate, binomial_p, exact_interval, grouped_rate
from humourkit.stats.resampling import Interval, percentile_interval, resampled_weights

__all__ = [
    "Estimate",
    "Interval",
    "Reliability",
    "binomial_p",
    "chance_agreement",
    "exact_interval",
    "grouped_rate",
    "homogeneity_p",
    "percentile_interval",
    "quantile_bins",
    "reliability",
    "resampled_weights",
    "spearman",
    "total_variation",
]
