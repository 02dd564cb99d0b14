//! The report's plots, as inline SVG.

use std::{error::Error, ops::Range};

use citecast_forecast::backtest::study::Finding;
use citecast_shared::{Estimate, TrackRecord};
use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

const COLOURS: [RGBColor; 2] = [RGBColor(37, 99, 205), RGBColor(200, 100, 20)];
const GRID: RGBColor = RGBColor(228, 231, 236);
const CHANCE: RGBColor = RGBColor(110, 118, 130);

struct Axis {
    title: &'static str,
    range: Range<f32>,
    label: fn(&f32) -> String,
}

fn percent_axis(title: &'static str, end: f32) -> Axis {
    Axis { title, range: 0.0..end, label: |share| format!("{:.0}%", 100.0 * share) }
}

/// Its name, and each point's place along the horizontal axis.
type Series<'a> = (&'a str, Vec<(f32, Estimate)>);

pub fn gain(record: &TrackRecord) -> Markup {
    let exactly = |value| (value, Estimate { value, low: value, high: value });
    let points = record.gain.iter().map(|gain| (gain.budget_percent as f32 / 100.0, gain.recall));
    plot(
        percent_axis("Share of each cohort that is read, best first", 1.0),
        percent_axis("Highly cited patents found", 1.0),
        [(0.0, 0.0), (1.0, 1.0)],
        &[("", [exactly(0.0)].into_iter().chain(points).chain([exactly(1.0)]).collect())],
    )
}

/// Against the forecast probability where every model gave one, and against the percentile otherwise.
pub fn calibration(record: &TrackRecord) -> Markup {
    let bands = || record.bands.iter().filter(|band| band.patents > 0);
    let highest = bands().map(|band| band.rate().high.max(band.forecast.unwrap_or(0.0))).fold(0.1, f32::max);
    let rate = percent_axis("Became highly cited", 1.05 * highest);
    match bands().map(|band| Some((band.forecast?, band.rate()))).collect() {
        Some(points) => {
            let forecast = percent_axis("Forecast probability (dashed: perfect calibration)", rate.range.end);
            plot(forecast, rate, [(0.0, 0.0), (highest, highest)], &[("", points)])
        }
        None => {
            let points =
                bands().map(|band| ((band.from_percentile + band.to_percentile) / 200.0, band.rate()));
            let percentile =
                percent_axis("Forecast percentile (too few closed windows for probabilities)", 1.0);
            plot(percentile, rate, [0.0, 1.0].map(|x| (x, record.base_rate())), &[("", points.collect())])
        }
    }
}

/// `findings` have a year as their case and a model as their variant, two for each year.
pub fn ageing(findings: &[Finding]) -> Markup {
    let year = |finding: &Finding| finding.case.parse::<f32>().unwrap_or_default();
    let (Some(first), Some(last)) = (findings.first(), findings.last()) else { return html! {} };
    let years = year(first) - 0.5..year(last) + 0.5;
    // Side by side, so that one's whiskers do not hide the other's.
    let series = [(first, -0.04), (last, 0.04)].map(|(model, aside)| {
        let of_model = findings.iter().filter(|finding| finding.variant == model.variant);
        (
            model.variant.as_str(),
            of_model.map(|finding| (year(finding) + aside, finding.metrics.auc)).collect(),
        )
    });
    let whole = |year: &f32| if year.fract() == 0.0 { year.to_string() } else { String::new() };
    plot(
        Axis { title: "Grant year", range: years.clone(), label: whole },
        Axis { title: "AUC", range: 0.3..1.0, label: |auc| format!("{auc:.1}") },
        [(years.start, 0.5), (years.end, 0.5)],
        &series,
    )
}

fn plot(across: Axis, up: Axis, reference: [(f32, f32); 2], series: &[Series]) -> Markup {
    let mut svg = String::new();
    draw(SVGBackend::with_string(&mut svg, (520, 320)), across, up, reference, series)
        .expect("drawing into a string cannot fail");
    html! {
        (PreEscaped(svg))
        p.note {
            @for ((name, _), RGBColor(r, g, b)) in series.iter().zip(COLOURS).filter(|((name, _), _)| !name.is_empty()) {
                span style=(format!("color: rgb({r} {g} {b})")) { " ● " } (name)
            }
        }
    }
}

fn draw(
    backend: SVGBackend,
    across: Axis,
    up: Axis,
    reference: [(f32, f32); 2],
    series: &[Series],
) -> Result<(), Box<dyn Error>> {
    let area = backend.into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(42)
        .y_label_area_size(52)
        .build_cartesian_2d(across.range, up.range)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(GRID)
        .label_style(("sans-serif", 15))
        .x_labels(7)
        .y_labels(8)
        .x_desc(across.title)
        .y_desc(up.title)
        .x_label_formatter(&across.label)
        .y_label_formatter(&up.label)
        .draw()?;
    chart.draw_series(DashedLineSeries::new(reference, 5, 4, CHANCE.into()))?;
    for ((_, points), colour) in series.iter().zip(COLOURS) {
        chart.draw_series(LineSeries::new(
            points.iter().map(|(x, y)| (*x, y.value)),
            colour.stroke_width(2),
        ))?;
        let whisker =
            |&(x, y): &(f32, Estimate)| ErrorBar::new_vertical(x, y.low, y.value, y.high, colour.filled(), 6);
        chart.draw_series(points.iter().map(whisker))?;
    }
    Ok(area.present()?)
}
