//! Which model made the scores on a screen or in a file.

use chrono::NaiveDate;

use crate::{Horizon, Overview, SavedList, TrackRecord};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Issuer<'a> {
    pub model: &'a str,
    /// It learned from nothing later.
    pub dated: NaiveDate,
    pub track_record: Option<&'a TrackRecord>,
}

impl Overview {
    /// A saved shortlist keeps the model that scored it, for which another model's back-test cannot vouch.
    pub fn issuer<'a>(&'a self, list: Option<&'a SavedList>, horizon: Horizon) -> Issuer<'a> {
        let (model, dated) =
            list.map_or((&self.model.name, self.model.dated), |list| (&list.model, list.model_dated));
        let track_record = self.track_records.iter().find(|record| record.horizon == horizon);
        Issuer { model, dated, track_record: track_record.filter(|_| *model == self.model.name) }
    }
}

impl Issuer<'_> {
    /// How far its ranking can be trusted, in a few words.
    pub fn verdict(&self) -> String {
        let Some(record) = self.track_record else { return "not back-tested".to_owned() };
        let auc = record.metrics.auc;
        format!(
            "{} chance: AUC {:.2} ({:.2} to {:.2}){}",
            if record.beats_chance() { "better than" } else { "could not be told from" },
            auc.value,
            auc.low,
            auc.high,
            if record.retrospective { ", retrospective" } else { "" }
        )
    }
}
