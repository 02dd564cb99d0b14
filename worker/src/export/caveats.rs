//! How far a shortlist can be trusted, in sentences to print under it.

use citecast_shared::{Cell, Horizon, Sheet, ShortlistQuery};

use super::in_words;
use crate::{error::Result, query::Release};

/// `sheet` holds the rows of `query`.
pub fn caveats(release: &Release, query: &ShortlistQuery, sheet: &Sheet) -> Result<Vec<String>> {
    if sheet.rows.is_empty() {
        Ok(vec![
            "No patent passes these filters. `citecast status` gives the range of grant dates.".to_owned(),
        ])
    } else if let Some(list) = release.list_behind(query)?.filter(|list| list.superseded) {
        Ok(vec![format!("These scores are as they were issued on {}.", list.created.date_naive())])
    } else {
        of_forecast(release, query.horizon, sheet)
    }
}

pub fn unknown_citations(release: &Release) -> Option<&'static str> {
    let corpus = release.corpus();
    let are_unknown = corpus.rows().all(|row| corpus.citations_so_far(row).is_none());
    are_unknown.then_some("Citations are unknown, not zero: the imported files hold none.")
}

fn of_forecast(release: &Release, horizon: Horizon, sheet: &Sheet) -> Result<Vec<String>> {
    let card = release.model().card();
    let fitted = sheet.columns.iter().position(|&name| name == "in_training");
    let fitted = fitted.is_some_and(|place| sheet.rows.iter().any(|row| row[place] == Cell::Flag(true)));
    let unknown = unknown_citations(release).map(str::to_owned);
    if !card.forecasts() {
        let reason = card.horizon(horizon).reason.as_ref().map(|reason| format!("No forecast. {reason}"));
        return Ok(reason.into_iter().chain(unknown).collect());
    }
    let (pinned, is_imported) = (release.pipeline.pinned_model()?, release.pipeline.has_imported_model()?);
    let caveats = [
        Some(format!("{horizon}-year forecast by {}, dated {}.", card.name, card.dated)),
        card.horizon(horizon).reason.as_ref().map(|reason| format!("Uncalibrated: {reason}")),
        card.retrospective
            .then(|| "Retrospective: the model learned from undated citation totals.".to_owned()),
        unknown,
        pinned.map(|kept| {
            format!("The model {} is pinned; `citecast run --retrain` trains a new one.", kept.short_id())
        }),
        is_imported.then(|| {
            "It was trained elsewhere: nothing here has tested it, and it had hindsight on grants before its date."
                .to_owned()
        }),
        (fitted && !is_imported).then(|| {
            "The model learned from some of these patents: their scores are a fit, not a forecast.".to_owned()
        }),
        release.pipeline.track_record(horizon)?.as_ref().map(in_words),
    ];
    Ok(caveats.into_iter().flatten().collect())
}
