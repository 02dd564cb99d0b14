//! The back-test as one HTML page that needs no script and no network.

mod plots;

use std::collections::BTreeSet;

use chrono::NaiveDate;
use citecast_forecast::backtest::study::Finding;
use citecast_shared::{Classification, CohortRule, Estimate, Metrics, Sheet, TrackRecord};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub struct Report<'a> {
    pub record: &'a TrackRecord,
    pub encoder: &'a str,
    pub observed_until: NaiveDate,
    /// By CPC class and year. Empty for the outlook, as is `ageing`.
    pub by_class: Vec<Finding>,
    /// By year and model.
    pub ageing: Vec<Finding>,
}

pub fn in_words(record: &TrackRecord) -> String {
    let interval = |e: Estimate| format!("{:.2} (95% interval {:.2} to {:.2})", e.value, e.low, e.high);
    let years: Vec<_> = record.years.iter().map(|year| year.year.to_string()).collect();
    format!(
        "{} on the {} grants of {}: AUC {}; the top tenth's lift over the base rate {}.{}",
        if record.retrospective { "Retrospective back-test" } else { "Back-test" },
        record.patents,
        years.join(", "),
        interval(record.metrics.auc),
        interval(record.metrics.lift_at_10pct),
        if record.beats_chance() { "" } else { " That is not clearly better than chance." },
    )
}

impl Report<'_> {
    pub fn to_html(&self) -> String {
        let record = self.record;
        let cohort = match record.cohort {
            CohortRule::Class => "CPC class and grant year",
            CohortRule::Corpus => "grant year",
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Back-test: " (record.model) }
                style { (PreEscaped(include_str!("report.css"))) }
                main {
                    h1 { "Back-test: " (record.model) }
                    p.lead { (in_words(record)) }
                    p.note {
                        "Each patent is compared with its " (cohort) ". Citations are counted "
                        @if record.retrospective {
                            "as undated totals. The model learned from totals that were not yet known on its date, \
                             which flatters it. "
                        } @else { "over " (record.horizon) " years. " }
                        "The data ends on " (self.observed_until) "; the encoder is " (self.encoder) ". \
                        Ranges and whiskers are 95% intervals. Dashed lines are chance, unless marked."
                    }
                    (by_year(record))
                    div.halves {
                        section { h2 { "What a review budget finds" } (plots::gain(record)) }
                        section { h2 { "Calibration" } (plots::calibration(record)) }
                        section { h2 { "What a rating has meant" } (bands(record)) }
                        section { h2 { "The most cited against the least" } (extremes(record)) }
                        @if !self.by_class.is_empty() {
                            section { h2 { "AUC by CPC class and grant year" } (heat_map(&self.by_class)) }
                            section { h2 { "Drift: AUC as a model ages" } (plots::ageing(&self.ageing)) }
                        }
                    }
                    p.note { (Sheet::NOTICE) }
                }
            }
        };
        page.into_string()
    }
}

fn estimate(estimate: Estimate) -> Markup {
    html! { (format!("{:.2}", estimate.value)) small { (format!("{:.2} to {:.2}", estimate.low, estimate.high)) } }
}

fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn header(names: &[&str]) -> Markup {
    html! { tr { @for name in names { th scope="col" { (name) } } } }
}

fn by_year(record: &TrackRecord) -> Markup {
    let metrics = |metrics: Metrics| html! { @for one in metrics.all() { td { (estimate(one)) } } };
    html! {
        table {
            (header(&[
                "Granted", "Model dated", "Patents", "Highly cited", "AUC", "Average precision", "Spearman",
                "Precision at 50", "Lift in the top tenth",
            ]))
            @for year in &record.years {
                tr {
                    th { (year.year) } td { (year.model_dated) } td { (year.patents) } td { (year.highly_cited) }
                    (metrics(year.metrics))
                }
            }
            tr.total { th { "All" } td {} td { (record.patents) } td { (record.highly_cited) } (metrics(record.metrics)) }
        }
    }
}

fn bands(record: &TrackRecord) -> Markup {
    html! {
        table {
            (header(&["Percentile", "Patents", "Highly cited", "Of 100", "Forecast"]))
            @for band in record.bands.iter().filter(|band| band.patents > 0) {
                tr {
                    th { (band.from_percentile) " to " (band.to_percentile) }
                    td { (band.patents) }
                    td { (band.highly_cited) }
                    td { (format!("{:.0}", 100.0 * band.rate().value)) }
                    td { (band.forecast.map_or("uncalibrated".into(), percent)) }
                }
            }
        }
        p.note { "The base rate is " (format!("{:.0}", 100.0 * record.base_rate())) " of 100." }
    }
}

fn extremes(record: &TrackRecord) -> Markup {
    let row = |name, Classification { precision, recall, accuracy, f1 }| {
        html! { tr { th { (name) } @for share in [precision, recall, accuracy, f1] { td { (percent(share)) } } } }
    };
    html! {
        table {
            (header(&["", "Precision", "Recall", "Accuracy", "F1"]))
            (row("Rated above the median", record.extremes))
            (row("Calling every patent high", record.extremes_if_all_positive))
        }
        p.note { "This test leaves out the middle of each cohort, so it is easier than a reviewer's job." }
    }
}

fn heat_map(findings: &[Finding]) -> Markup {
    let years: BTreeSet<_> = findings.iter().map(|finding| &finding.variant).collect();
    let shade = |auc: f32| {
        let hue = if auc < 0.5 { 25 } else { 215 };
        format!("background: hsl({hue} 80% 55% / {:.2})", (2.0 * (auc - 0.5).abs()).min(0.6))
    };
    html! {
        table.heat {
            tr { th { "Class" } @for year in &years { th { (year) } } }
            @for class in findings.chunk_by(|a, b| a.case == b.case) {
                tr {
                    th { (class[0].case) }
                    @for &year in &years {
                        @match class.iter().find(|finding| finding.variant == *year) {
                            Some(finding) => td style=(shade(finding.metrics.auc.value)) { (estimate(finding.metrics.auc)) },
                            None => td {},
                        }
                    }
                }
            }
        }
    }
}
