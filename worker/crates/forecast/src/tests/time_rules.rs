//! The future changes nothing; and the same comparisons notice one citation or edge that is let in.

use chrono::{Days, NaiveDate};
use citecast_corpus::{Citation, Corpus, Row, invent};
use citecast_shared::{Horizon, Neighbourhood};

use super::{brief, day, inputs, train};
use crate::{Inputs, Model, Score, outlook};

fn citations(corpus: &Corpus) -> Vec<Citation> {
    corpus.rows().flat_map(|row| corpus.citations(row)).cloned().collect()
}

/// The corpus as it stood at the end of `last`, without that day's citations.
fn as_of(corpus: &Corpus, last: NaiveDate) -> Corpus {
    let patents = corpus.before(last + Days::new(1)).patents().to_vec();
    Corpus::new(patents, citations(corpus).into_iter().filter(|c| c.date < last).collect(), last)
}

fn with_citation(corpus: &Corpus, cited: Row, date: NaiveDate) -> Corpus {
    let cited = corpus.patent(cited).number.clone();
    let mut citations = citations(corpus);
    citations.push(Citation { cited, citing: "9999999".parse().unwrap(), date, by_examiner: false });
    Corpus::new(corpus.patents().to_vec(), citations, corpus.observed_until())
}

fn served(model: &Model, inputs: &Inputs, rows: &[Row]) -> (Vec<Neighbourhood>, Vec<Score>) {
    (rows.iter().map(|&row| model.neighbourhood(inputs, row)).collect(), model.score(inputs, rows))
}

#[test]
fn later_patents_and_citations_change_no_subgraph_score_or_mask() {
    let whole = inputs(invent(500, 1));
    let model = train(&whole, day("2016-01-01"), &brief());
    let target = Row(400);
    let granted = whole.corpus().patent(target).granted;
    let early = inputs(as_of(whole.corpus(), granted));
    let rows: Vec<_> = early.corpus().rows().collect();
    let expected = served(&model, &early, &rows);

    assert!(served(&model, &whole, &rows) == expected);
    assert_eq!(
        model.explain(&whole, &[target], Horizon::Three),
        model.explain(&early, &[target], Horizon::Three)
    );

    // A citation on the day of grant is too late; backdated by a day, it is a leak that shows.
    let neighbour = whole.nearest().of(target)[0].row;
    let score =
        |date| model.score(&inputs(with_citation(whole.corpus(), neighbour, date)), &rows)[target.index()];
    assert_eq!(score(granted), expected.1[target.index()]);
    assert_ne!(score(granted - Days::new(1)), expected.1[target.index()]);
}

#[test]
#[should_panic(expected = "index out of bounds")]
fn an_edge_to_a_later_patent_cannot_be_read() {
    let honest = inputs(invent(500, 1));
    let model = train(&honest, day("2016-01-01"), &brief());
    let (target, later) = (Row(400), Row(450));
    let mut nearest = citecast_neighbors::Nearest::default();
    for row in honest.corpus().rows() {
        let mut list = honest.nearest().of(row).to_vec();
        if row == target {
            list[0].row = later;
        }
        nearest.push(list);
    }
    model.score(&Inputs::new(honest.corpus().clone(), honest.vectors().clone(), nearest), &[target]);
}

#[test]
fn a_model_is_the_same_whatever_comes_after_its_date() {
    let (whole, dated) = (invent(500, 2), day("2017-01-01"));
    let model = |corpus| train(&inputs(corpus), dated, &brief()).to_bytes();
    let expected = model(as_of(&whole, dated));
    let young = Row(whole.before(day("2016-01-01")).len() as u32);

    assert!(model(with_citation(&whole, young, dated)) == expected);
    assert!(model(with_citation(&whole, young, dated - Days::new(1))) != expected);
}

#[test]
fn an_outlook_knows_its_own_day_and_nothing_later() {
    let (whole, today) = (invent(500, 3), day("2019-06-30"));
    let patents = whole.before(today + Days::new(1)).patents().to_vec();
    let outlook = |corpus| outlook(&inputs(corpus), today, &brief()).unwrap();
    let expected = outlook(Corpus::new(patents, citations(&whole), today));

    assert!(outlook(with_citation(&whole, Row(200), today + Days::new(1))) == expected);
    assert!(outlook(with_citation(&whole, Row(200), today))[200].score > expected[200].score);
}
