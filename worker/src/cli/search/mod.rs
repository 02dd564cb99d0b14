//! `search`, and the commands around it: `case`, `classify` and `graph`.

mod case;
mod classify;
mod graph;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrono::NaiveDate;
use citecast_search::{Library, check_text};
use citecast_shared::{
    PatentNumber, Sheet,
    search::{Chart, ChartQuery, Field, Hit, Ranking, Results, SearchQuery},
};
use clap::{ArgGroup, Args, value_parser};

pub use self::{case::Case, classify::Classify, graph::Graph};
use super::{Session, one_of, output};
use crate::{
    query::search::{cases, search},
    stages::{Choices, Edition, Pipeline},
};

const BRIEF: [&str; 9] =
    ["query", "rank", "patent_id", "score", "published", "timing", "same_family", "owner", "title"];

#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true).multiple(true))]
pub struct Search {
    /// Words, an abstract or a claim. No character has a special meaning
    #[arg(group = "what", allow_hyphen_values = true)]
    text: Option<String>,
    /// Search with this patent's title and abstract, up to its earliest priority date
    #[arg(long, value_name = "PATENT", group = "what")]
    like: Option<PatentNumber>,
    /// Do that for each patent number in the file, one a line
    #[arg(long, value_name = "FILE", group = "what", conflicts_with_all = ["text", "like", "case", "chart"])]
    queries: Option<PathBuf>,
    /// Search with this case's chosen claim and priority date, and record the search in it
    #[arg(long, value_name = "NAME", group = "what")]
    case: Option<String>,
    /// Use this claim of the patent or case, with the claims that it depends on
    #[arg(long, value_name = "N", conflicts_with = "text")]
    claim: Option<u32>,
    /// Move the query towards this relevant document; may be repeated
    #[arg(long, value_name = "PATENT", group = "what")]
    more_like: Vec<PatentNumber>,
    /// Only what was published before this day, as YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    before: Option<NaiveDate>,
    /// Also what was filed before the limit and published later
    #[arg(long)]
    filed_before: bool,
    /// The start of a CPC symbol, such as A61 or G06N
    #[arg(long)]
    class: Option<String>,
    /// Part of an owner's name
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// How many hits, up to 1000
    #[arg(long, value_name = "N", default_value_t = SearchQuery::DEFAULT_TOP)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(SearchQuery::MAX_TOP)))]
    top: u32,
    /// By BM25 and the vectors together, or by one of them
    #[arg(long, default_value = "fused", value_parser = one_of::<Ranking>(&["fused", "words", "vectors"]))]
    ranking: Ranking,
    /// Instead of the hits, print the query's elements beside this document's passages
    #[arg(long, value_name = "PATENT")]
    chart: Option<PatentNumber>,
}

impl Search {
    pub fn run(self, session: &Session) -> Result<()> {
        let Self { like, claim, more_like, before, filed_before, class, owner, ranking, .. } = self;
        self.text.as_deref().map(check_text).transpose()?;
        let (text, top) = (self.text.unwrap_or_default(), Some(self.top));
        let query =
            SearchQuery { text, like, claim, more_like, before, filed_before, class, owner, ranking, top };
        if let Some(server) = session.server()? {
            let results = match self.case {
                Some(name) => {
                    server.post(&["cases", case::id_on(&server, &name)?.as_str(), "searches"], &query)?
                }
                None => server.post(&["search"], &query)?,
            };
            return print(session, results, self.chart, |query| server.post(&["search", "chart"], query));
        }
        let batch = self.queries.as_deref().map(numbers_in).transpose()?;
        let pipeline = pipeline(session)?;
        let library = pipeline.library(&session.progress)?;
        if let Some(numbers) = batch {
            return search_each(session, &library, &query, numbers);
        }
        let results = match self.case {
            Some(case) => cases::search(&pipeline.store, &pipeline, &library, &case, query)?,
            None => search(&pipeline, &library, &query)?,
        };
        print(session, results, self.chart, |query| Ok(library.chart(query)?))
    }
}

/// The hits, or the `chart` of the query against the `charted` document.
fn print(
    session: &Session,
    results: Results,
    charted: Option<PatentNumber>,
    chart: impl FnOnce(&ChartQuery) -> Result<Chart>,
) -> Result<()> {
    let format = session.options.format;
    if let Some(patent_id) = charted {
        let chart = chart(&ChartQuery { text: results.text, patent_id })?.sheet().marked(results.invented);
        let element =
            |row: &Vec<_>| Sheet { columns: chart.columns[1..].into(), rows: vec![row[1..].into()] };
        let in_full =
            || Vec::from_iter(chart.rows.iter().map(|row| output::fields(&element(row)))).join("\n\n");
        return Ok(format.print(&chart, &chart, in_full)?);
    }
    format.rows(&Hit::sheet(&results.hits).marked(results.invented), &BRIEF)?;
    session.progress.note(in_words(&results));
    Ok(())
}

fn pipeline(session: &Session) -> Result<Pipeline> {
    pipeline_with(session, session.options.encoder.clone())
}

/// The newest corpus. Nothing is scored, so a pinned model's need of its own encoder is set aside.
fn pipeline_with(session: &Session, encoder: Option<String>) -> Result<Pipeline> {
    let (store, device) = (session.store()?, session.device()?);
    let settings = encoder.is_some().then(Default::default);
    let choices = Choices { encoder, ..session.choices(settings) };
    Ok(Edition::next(&store, &choices, &device, &session.progress)?.pipeline(&store, &device)?)
}

/// For `map_err`: puts the path in front of the cause.
fn in_file<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> anyhow::Error {
    |cause| anyhow::anyhow!("{}: {cause}", path.display())
}

fn numbers_in(path: &Path) -> Result<Vec<PatentNumber>> {
    let file = output::read(path)?;
    let lines =
        file.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let parse =
        |(line, at): (&str, u32)| line.parse().map_err(|cause| in_file(path)(format!("line {at}: {cause}")));
    let numbers = lines.map(parse).collect::<Result<Vec<_>>>()?;
    ensure!(!numbers.is_empty(), "{}: there is no patent number in it", path.display());
    Ok(numbers)
}

/// A number that cannot be searched with is reported and passed over.
fn search_each(
    session: &Session,
    library: &Library,
    query: &SearchQuery,
    numbers: Vec<PatentNumber>,
) -> Result<()> {
    use citecast_search::Error::{EmptyQuery, UnknownClaim, UnknownDocument};

    let mut all = None::<Sheet>;
    for number in numbers {
        let mut sheet = match library.search(&SearchQuery { like: Some(number.clone()), ..query.clone() }) {
            Err(cause @ (UnknownDocument(_) | UnknownClaim { .. } | EmptyQuery)) => {
                session.progress.note(format!("Passed over {number}: {cause}"));
                continue;
            }
            results => Hit::sheet(&results?.hits),
        };
        sheet.columns.insert(0, "query");
        sheet.rows.iter_mut().for_each(|row| row.insert(0, (&number).into()));
        match &mut all {
            Some(all) => all.rows.append(&mut sheet.rows),
            None => all = Some(sheet),
        }
    }
    let all = all.context("none of the numbers could be searched with")?;
    Ok(session.options.format.rows(&all.marked(library.corpus().is_invented()), &BRIEF)?)
}

fn in_words(results: &Results) -> String {
    let limit = results.limit.map_or("with no date limit".to_owned(), |limit| {
        format!("before {}, {}", limit.before, limit.basis.wording())
    });
    let later = match results.filed_before_left_out {
        0 => String::new(),
        count => {
            format!(" Another {count} were filed before that and published later; --filed-before adds them.")
        }
    };
    format!(
        "Searched the {} of {} documents {limit}.{later}",
        Field::listed(&results.fields, "and"),
        results.searched
    )
}
