"""Statistics on plain arrays. Nothing here knows what a label means."""

from humourkit.stats.agreement import Reliability, chance_agreement, reliability
from humourkit.stats.association import homogeneity_p, quantile_bins, spearman, total_variation
from humourkit.stats.detecting import Detection, area_under_curve, best_threshold, detection, operating_points
from humourkit.stats.proportions import Estimate, binomial_p, exact_interval, grouped_rate
from humourkit.stats.raters import Agreement, agreement_among
from humourkit.stats.resampling import Interval, percentile_interval, resampled_weights

__all__ = [
    "Agreement",
    "Detection",
    "Estimate",
    "Interval",
    "Reliability",
    "agreement_among",
    "area_under_curve",
    "best_threshold",
    "binomial_p",
    "chance_agreement",
    "detection",
    "exact_interval",
    "grouped_rate",
    "homogeneity_p",
    "operating_points",
    "percentile_interval",
    "quantile_bins",
    "reliability",
    "resampled_weights",
    "spearman",
    "total_variation",
]
