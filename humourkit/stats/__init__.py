"""Statistics on plain arrays. Nothing here knows what a label means."""

from humourkit.stats.agreement import Reliability, chance_agreement, reliability
from humourkit.stats.association import family_counts, homogeneity_p, quantile_bins, spearman, total_variation
from humourkit.stats.detecting import Detection, area_under_curve, best_threshold, detection, operating_points
from humourkit.stats.proportions import Estimate, binomial_p, exact_interval, grouped_rate, rate_interval
from humourkit.stats.raters import Agreement, agreement_among
from humourkit.stats.resampling import FEWEST_FAMILIES, Interval, counted_once, resampled_weights

__all__ = [
    "FEWEST_FAMILIES",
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
    "counted_once",
    "detection",
    "exact_interval",
    "family_counts",
    "grouped_rate",
    "homogeneity_p",
    "operating_points",
    "quantile_bins",
    "rate_interval",
    "reliability",
    "resampled_weights",
    "spearman",
    "total_variation",
]
