//! `show` and `explain`.

use anyhow::Result;
use citecast_shared::{
    Cell, Edge, Explanation, Forecast, Horizon, PatentNumber, Sheet, Term, api::HorizonQuery,
};
use clap::Args;
use serde::Serialize;

use super::{Session, output};
use crate::{
    query::{self, Record, Status},
    stages::StoredCorpus,
};

#[derive(Args)]
pub struct Show {
    /// In any usual spelling, such as 9254383 or "US 9,254,383 B2"
    patent: PatentNumber,
}

#[derive(Args)]
pub struct Explain {
    /// In any usual spelling, such as 9254383 or "US 9,254,383 B2"
    patent: PatentNumber,
    /// Years after grant: 3, 5 or 10
    #[arg(long, value_name = "YEARS", default_value_t)]
    horizon: Horizon,
}

impl Show {
    /// Looking at a record is no reason to train a model, so forecasts are shown only if they exist.
    pub fn run(self, session: &Session) -> Result<()> {
        let record = if let Some(server) = session.server()? {
            server.get(&["patents", self.patent.as_str(), "record"])?
        } else if Status::of(&session.store()?)?.scored {
            let release = session.release()?;
            query::record(release.corpus(), Some(&release), &self.patent)?
        } else {
            query::record(&StoredCorpus::current(&session.store()?)?.corpus, None, &self.patent)?
        };
        let sheet = front_page(&record);
        let forecasts = &record.detail.forecasts;
        Ok(session.options.format.print(&record, &sheet, || match forecasts.as_slice() {
            [] => output::fields(&sheet),
            _ => format!("{}\n\n{}", output::fields(&sheet), output::table(&outlook(&record), &[])),
        })?)
    }
}

fn front_page(record: &Record) -> Sheet {
    let detail = &record.detail;
    let date = if record.application { "published" } else { "granted" };
    let score = detail.forecasts.first().map(|forecast| forecast.score);
    let fields: [(_, Cell); 18] = [
        ("patent_id", (&detail.patent_id).into()),
        ("title", detail.title.as_str().into()),
        (date, detail.granted.into()),
        ("filed", detail.filed.into()),
        ("priority", record.priority.into()),
        ("owners", Cell::list(&detail.owners)),
        ("owners_as_filed", Cell::list(&detail.owners_as_filed)),
        ("inventors", Cell::list(&detail.inventors)),
        ("classes", Cell::list(&detail.classes)),
        ("related", Cell::list(&detail.related)),
        ("family", record.family.as_deref().into()),
        ("status", record.status.as_deref().into()),
        ("abstract", detail.abstract_text.as_str().into()),
        ("first_claim", detail.claims.first().map(String::as_str).into()),
        ("references", detail.references.into()),
        ("citations_so_far", detail.citations_so_far.into()),
        ("score", score.into()),
        ("in_training", score.map(|_| detail.in_training).into()),
    ];
    let (columns, row) = fields.into_iter().unzip();
    Sheet { columns, rows: vec![row] }.marked(record.invented)
}

/// Each horizon's forecast beside what happened.
fn outlook(record: &Record) -> Sheet {
    let outcome =
        |forecast: &Forecast| record.detail.outcomes.iter().find(|o| o.horizon == forecast.horizon).copied();
    Sheet::of(
        &record.detail.forecasts,
        &[
            ("horizon", &|forecast| forecast.horizon.years().into()),
            ("score", &|forecast| forecast.score.into()),
            ("percentile", &|forecast| forecast.percentile.into()),
            ("probability", &|forecast| forecast.probability.into()),
            ("citations_in_window", &|forecast| outcome(forecast).map(|o| o.citations).into()),
            ("highly_cited", &|forecast| outcome(forecast).map(|o| o.highly_cited).into()),
        ],
    )
}

#[derive(Serialize)]
struct Explained<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    forecast: Option<&'a Forecast>,
    invented: bool,
}

impl Explain {
    pub fn run(self, session: &Session) -> Result<()> {
        let Self { patent, horizon } = self;
        let (explanation, Record { detail, invented, .. }) = if let Some(server) = session.server()? {
            let explanation =
                server.query(&["patents", patent.as_str(), "explanation"], &HorizonQuery { horizon })?;
            (explanation, server.get(&["patents", patent.as_str(), "record"])?)
        } else {
            let release = session.release()?;
            let explanation = release.explanation(&patent, horizon, &session.progress)?;
            (explanation, query::record(release.corpus(), Some(&release), &patent)?)
        };
        let explanation: &Explanation = &explanation;
        let forecast = detail.forecasts.iter().find(|forecast| forecast.horizon == horizon);
        let all = links(explanation, explanation.neighbourhood.edges.iter()).marked(invented);
        let json = Explained { explanation, forecast, invented };
        Ok(session.options.format.print(&json, &all, || in_words(explanation, forecast))?)
    }
}

fn in_words(explanation: &Explanation, forecast: Option<&Forecast>) -> String {
    let Explanation { neighbourhood, threshold, diagnostics, fidelity, .. } = explanation;
    let terms: Vec<(Term, f32)> = forecast.iter().flat_map(|f| &f.terms).map(|c| (c.term, c.value)).collect();
    let terms =
        Sheet::of(&terms, &[("term", &|term| term.0.label().into()), ("adds", &|term| term.1.into())]);
    let caveats: String =
        explanation.caveats.iter().map(|caveat| format!("\n{}", caveat.sentence())).collect();
    let evidence = links(explanation, neighbourhood.kept(*threshold));
    format!(
        "{} scores {:.3} over {} years.\n\n{}\n\n{} of the {} links in its neighbourhood are the evidence (density \
         {:.2}, average degree {:.2}, clustering {:.2}).\nWith them alone it scores {:.3}, and without them {:.3}.{caveats}\n\n{}",
        explanation.patent_id,
        fidelity.score,
        explanation.horizon,
        output::table(&terms, &[]),
        evidence.rows.len(),
        neighbourhood.edges.len(),
        diagnostics.density,
        diagnostics.average_degree,
        diagnostics.clustering,
        fidelity.with_evidence_only,
        fidelity.without_evidence,
        output::table(&evidence, &["mask", "from", "to", "granted", "similarity", "citations", "title"]),
    )
}

/// Strongest first. The date, citations and title are those of the earlier grant, `to`.
fn links<'a>(explanation: &Explanation, edges: impl Iterator<Item = &'a Edge>) -> Sheet {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_by(|a, b| b.mask.unwrap_or(0.0).total_cmp(&a.mask.unwrap_or(0.0)));
    let node = |place: u32| &explanation.neighbourhood.nodes[place as usize];
    Sheet::of(
        &edges,
        &[
            ("from", &|edge| (&node(edge.source).patent_id).into()),
            ("to", &|edge| (&node(edge.target).patent_id).into()),
            ("mask", &|edge| edge.mask.into()),
            ("similarity", &|edge| edge.factors.similarity.into()),
            ("time_factor", &|edge| edge.factors.time_factor.into()),
            ("class_factor", &|edge| edge.factors.class_factor.into()),
            ("weight", &|edge| edge.factors.weight.into()),
            ("granted", &|edge| node(edge.target).granted.into()),
            ("citations", &|edge| node(edge.target).citations.into()),
            ("title", &|edge| node(edge.target).title.as_str().into()),
        ],
    )
}
