//! Back-tests, studies and drift as rows.

use citecast_forecast::{
    Drift,
    backtest::study::{Finding, Structure},
};
use citecast_shared::{Cell, Metrics, Sheet, TrackRecord};

/// The columns that fit a terminal.
pub const BRIEF: [&str; 12] = [
    "year",
    "case",
    "variant",
    "patents",
    "highly_cited",
    "auc",
    "auc_low",
    "auc_high",
    "average_precision",
    "spearman",
    "precision_at_50",
    "lift_at_10pct",
];

/// In the order of [`Metrics::all`].
const METRICS: [[&str; 3]; 5] = [
    ["auc", "auc_low", "auc_high"],
    ["average_precision", "average_precision_low", "average_precision_high"],
    ["spearman", "spearman_low", "spearman_high"],
    ["precision_at_50", "precision_at_50_low", "precision_at_50_high"],
    ["lift_at_10pct", "lift_at_10pct_low", "lift_at_10pct_high"],
];

fn with_metrics(labels: [&'static str; 3], rows: impl Iterator<Item = ([Cell; 3], Metrics)>) -> Sheet {
    let row = |(labels, metrics): ([Cell; 3], Metrics)| {
        let numbers =
            metrics.all().into_iter().flat_map(|estimate| [estimate.value, estimate.low, estimate.high]);
        labels.into_iter().chain(numbers.map(Cell::from)).collect()
    };
    Sheet { columns: [&labels, METRICS.as_flattened()].concat(), rows: rows.map(row).collect() }
}

pub fn by_year(record: &TrackRecord) -> Sheet {
    let years = record.years.iter().map(|year| {
        ([Cell::Text(year.year.to_string()), year.patents.into(), year.highly_cited.into()], year.metrics)
    });
    let all = (["all".into(), record.patents.into(), record.highly_cited.into()], record.metrics);
    with_metrics(["year", "patents", "highly_cited"], years.chain([all]))
}

pub fn findings(findings: &[Finding]) -> Sheet {
    let row =
        |f: &Finding| ([f.case.as_str().into(), f.variant.as_str().into(), f.patents.into()], f.metrics);
    with_metrics(["case", "variant", "patents"], findings.iter().map(row))
}

pub fn structure(groups: &[Structure]) -> Sheet {
    Sheet::of(
        groups,
        &[
            ("group", &|s| s.group.into()),
            ("patents", &|s| s.patents.into()),
            ("edges", &|s| s.edges.into()),
            ("density", &|s| s.density.into()),
            ("average_degree", &|s| s.average_degree.into()),
            ("clustering", &|s| s.clustering.into()),
            ("shift_without_evidence", &|s| s.shift_without_evidence.into()),
            ("shift_at_random", &|s| s.shift_at_random.into()),
        ],
    )
}

pub fn drift(drift: &Drift) -> Sheet {
    Sheet::of(
        &[drift],
        &[
            ("model_dated", &|d| d.model_dated.into()),
            ("grants_since", &|d| d.patents.into()),
            ("vector_shift", &|d| d.vector_shift.into()),
            ("score_shift", &|d| d.score_shift.into()),
            ("hit_rate", &|d| d.hit_rate.map(|rate| rate.value).into()),
            ("expected_hit_rate", &|d| d.expected_hit_rate.map(|rate| rate.value).into()),
            ("retrain", &|d| d.retrain.into()),
            ("findings", &|d| Cell::list(&d.findings)),
        ],
    )
}
