"""Statistics on plain arrays. Nothing here knows what a label means."""

from humourkit.stats.agreement import Agreement, Reliability, agreement_among, chance_agreement, reliability
from humourkit.stats.classifiers import (
    Detection,
    area_under_curve,
    best_threshold,
    detection,
    operating_points,
)
from humourkit.stats.correlation import family_counts, homogeneity_p, quantile_bins, spearman, total_variation
from humourkit.stats.intervals import (
    FEWEST_FAMILIES,
    Estimate,
    Interval,
    binomial_p,
    counted_once,
    exact_interval,
    grouped_rate,
    rate_interval,
    resampled_weights,
)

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
