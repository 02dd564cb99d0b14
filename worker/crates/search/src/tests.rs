//! The crate as its callers use it, on invented patents and with hashed words in place of an encoder.

use std::sync::Arc;

use chrono::NaiveDate;
use citecast_corpus::{Corpus, Patent, invent};
use citecast_neighbors::Nearest;
use citecast_shared::{
    classifier::{Label, Method},
    search::{ChartQuery, Finding, Hit, LimitBasis, Ranking, SearchQuery, Timing},
};
use rand::RngExt;

use crate::{
    Codes, Embedder, Error, Library, Report, Result, WordIndex,
    classify::{Glove, LabelledTexts, Lessons, Pool, Sorting},
    embedder::direction,
    graph::{GraphEncoder, GraphSettings, train_graph_encoder},
    seeded,
    terms::terms,
};

struct HashedWords;

impl Embedder for HashedWords {
    fn dim(&self) -> usize {
        96
    }

    fn embed(&self, texts: &[&str], _: Report) -> Result<Vec<f32>> {
        let word = |stem: String| {
            let mut rng =
                seeded(stem.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(131) ^ u64::from(byte)));
            (1.0, Vec::from_iter((0..self.dim()).map(|_| rng.random_range(-1.0..1.0_f32))))
        };
        Ok(texts
            .iter()
            .flat_map(|text| direction(self.dim(), terms(text).into_iter().map(|t| word(t.stem))))
            .collect())
    }
}

fn library(patents: &[Patent]) -> Library {
    let corpus = Corpus::new(patents.to_vec(), Vec::new(), NaiveDate::MAX);
    let mut vectors = Codes::new(HashedWords.dim());
    for patent in corpus.patents() {
        vectors.extend(&HashedWords.embed(&[&patent.text()], &|_, _| ()).unwrap());
    }
    let index = |run| WordIndex::from_bytes(&WordIndex::build(run).unwrap()).unwrap();
    let indexes = corpus.patents().chunks(170).map(index).collect();
    Library::new(Arc::new(corpus), Box::new(HashedWords), vectors, indexes)
}

fn patents() -> Vec<Patent> {
    invent(400, 3).patents().to_vec()
}

fn day(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

fn written(number: u32, filed: &str, granted: &str, text: &str) -> Patent {
    let (title, abstract_text) = text.split_once(". ").unwrap();
    let blank = Patent::new(number.to_string().parse().unwrap(), day(granted));
    Patent { filed: Some(day(filed)), title: title.into(), abstract_text: abstract_text.into(), ..blank }
}

fn kitchen() -> Library {
    let whistle = "Whistling kettle. A kettle has a copper spout that narrows towards its tip. A whistle on the spout sounds when the water boils.";
    library(&[
        written(1, "2000-01-01", "2002-01-01", "Toaster. A toaster browns bread between two wires."),
        written(2, "2001-01-01", "2003-01-01", whistle),
        Patent {
            owners: vec!["Acme Pots".into()],
            ..written(3, "2004-01-01", "2006-01-01", "Kettle. A kettle has a lid.")
        },
        written(4, "2005-01-01", "2007-01-01", whistle),
        written(5, "2005-01-01", "2008-01-01", "Kettle spout. A kettle filed on the day of the limit."),
    ])
}

fn numbers(hits: &[Hit]) -> Vec<&str> {
    hits.iter().map(|hit| hit.document.patent_id.as_str()).collect()
}

#[test]
fn a_patent_is_searched_up_to_its_filing_and_its_hits_are_badged() {
    let (library, query) = (kitchen(), SearchQuery { like: "4".parse().ok(), ..SearchQuery::default() });
    let strict = library.search(&query).unwrap();
    assert_eq!((numbers(&strict.hits), strict.filed_before_left_out), (vec!["2", "1"], 1));
    assert_eq!(strict.limit.unwrap().basis, LimitBasis::Filing);

    let wide = library.search(&SearchQuery { filed_before: true, ..query.clone() }).unwrap();
    let badges: Vec<_> = wide.hits.iter().map(|hit| (hit.timing.unwrap(), hit.same_family)).collect();
    assert_eq!(numbers(&wide.hits), ["2", "3", "1"]);
    assert_eq!(
        badges,
        [(Timing::PublishedBefore, true), (Timing::FiledBefore, false), (Timing::PublishedBefore, false)]
    );

    let owned = SearchQuery { before: Some(day("2020-01-01")), owner: Some(" acme".into()), ..query.clone() };
    assert_eq!(numbers(&library.search(&owned).unwrap().hits), ["3"]);
    assert!(
        library.search(&SearchQuery { before: Some(day("1990-01-01")), ..query }).unwrap().hits.is_empty()
    );
}

#[test]
fn marked_documents_steer_the_search_and_leave_it() {
    let query = SearchQuery { more_like: vec!["2".parse().unwrap()], ..SearchQuery::default() };
    let hits = kitchen().search(&query).unwrap().hits;
    assert_eq!((numbers(&hits)[0], hits.len(), hits[0].timing), ("4", 4, None));
}

/// How far patent 3 leads patent 2, which has the same text, when patent 5 is the query. In tenths.
fn twins(change: impl Fn(&mut [Patent])) -> i32 {
    let lid = "Lid. A hinged lid of a kettle.";
    let mut patents = [
        written(1, "2000-01-01", "2001-01-01", "Toaster. A toaster browns bread."),
        written(2, "2000-01-01", "2002-01-01", lid),
        written(3, "2000-01-01", "2008-06-01", lid),
        written(4, "2000-01-01", "2008-07-01", "Kettle spout. A kettle has a spout."),
        written(5, "2008-12-01", "2009-01-01", "Kettle spout. A kettle has a long spout."),
    ];
    change(&mut patents);
    let hits = library(&patents).search(&SearchQuery { like: "5".parse().ok(), ..Default::default() });
    let hits = hits.unwrap().hits;
    let of = |number| hits.iter().find(|hit| hit.document.patent_id.as_str() == number).unwrap().score;
    (10.0 * (of("3") - of("2"))).round() as i32
}

#[test]
fn what_the_closest_documents_cite_rises_but_the_query_s_own_references_are_not_read() {
    let cite = |citing: usize| twins(|patents| patents[citing].references = vec!["3".parse().unwrap()]);
    assert_eq!([twins(|_| ()), cite(3), cite(4)], [0, 7, 0]);
}

#[test]
fn a_longer_list_starts_with_the_shorter_one() {
    let (patents, library) = (patents(), library(&patents()));
    let search = |top| {
        let query = SearchQuery { text: patents[7].text(), top: Some(top), ..SearchQuery::default() };
        library.search(&query).unwrap().hits
    };
    assert_eq!(search(5), search(400)[..5]);
    assert!(search(400).is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn a_query_that_cannot_be_answered_says_why() {
    let search = |query| kitchen().search(&query).unwrap_err();
    assert!(matches!(
        search(SearchQuery { text: " *?\" ".into(), ..SearchQuery::default() }),
        Error::EmptyQuery
    ));
    assert!(matches!(
        search(SearchQuery { like: "9".parse().ok(), ..SearchQuery::default() }),
        Error::UnknownDocument(_)
    ));
    let no_claims = SearchQuery { like: "4".parse().ok(), claim: Some(1), ..SearchQuery::default() };
    assert!(matches!(search(no_claims), Error::UnknownClaim { .. }));
}

#[test]
fn later_documents_change_no_search() {
    let patents = patents();
    let (then, now) = (library(&patents[..250]), library(&patents));
    for ranking in [Ranking::Fused, Ranking::Words, Ranking::Vectors] {
        let query =
            SearchQuery { like: Some(patents[249].number.clone()), ranking, ..SearchQuery::default() };
        let hits = then.search(&query).unwrap().hits;
        assert!(hits.len() > 10);
        assert_eq!(hits, now.search(&query).unwrap().hits);
    }
}

#[test]
fn a_chart_shows_what_is_there_and_names_where_it_looked() {
    let text = "1. A kettle comprising: a whistle on a spout; and a battery charged by sunlight.".into();
    let chart = kitchen().chart(&ChartQuery { text, patent_id: "2".parse().unwrap() }).unwrap();
    let [_, whistle, battery] = &chart.rows[..] else { panic!("{chart:?}") };
    let passage = whistle.passage.as_ref().unwrap();
    let marked: Vec<_> = passage.shared_words.iter().map(|span| &passage.text[span.clone()]).collect();
    assert_eq!((whistle.finding, marked), (Finding::Close, vec!["whistle", "spout"]));
    assert_eq!(chart.wording(battery.finding), "not found in the title or abstract");
}

/// The patents of the first one's class are the category.
fn label(patents: &[Patent], patent: &Patent) -> Label {
    let categories = (patent.subclass() == patents[0].subclass()).then(|| "mine".to_owned());
    Label {
        patent_id: Some(patent.number.clone()),
        text: patent.text(),
        categories: Some(categories.into_iter().collect()),
        ..Label::default()
    }
}

fn is_positive(label: &Label) -> bool {
    label.categories.iter().flatten().count() > 0
}

#[test]
fn a_few_positives_are_enough_and_the_latest_label_stands() {
    let patents = patents();
    let truth: Vec<_> = patents.iter().map(|patent| label(&patents, patent)).filter(is_positive).collect();
    let sorting = Sorting::new(Arc::new(library(&patents)), &Nearest::default());
    let mut history = truth[..5].to_vec();
    history.push(Label { categories: None, ..truth[4].clone() });
    history.push(Label { patent_id: "7000001".parse().ok(), text: String::new(), ..truth[0].clone() });
    let (labels, categories) = Lessons::standing(history, &[]).unwrap();
    let lessons = sorting.lessons(labels, categories);
    assert_eq!((lessons.recent(sorting.library(), None, 9).len(), lessons.unknown.len()), (4, 1));
    for method in [Method::Logistic, Method::Knn] {
        let fit = sorting.train(&lessons, Vec::new(), method).unwrap().fit();
        let right = |id| truth.iter().any(|label| label.patent_id.as_ref() == Some(id));
        assert!(fit.best[..3].iter().all(|row| !row.labelled && right(&row.document.patent_id)), "{fit:#?}");
        assert_eq!((fit.quality, fit.presumed_negatives, fit.next.len()), (None, 100, 10));
    }
    let negative = Label { categories: Some([].into()), ..truth[0].clone() };
    assert!(
        sorting
            .train(&sorting.lessons(vec![negative], vec!["mine".into()]), Vec::new(), Method::Logistic)
            .is_none()
    );
}

#[test]
fn the_study_finds_real_categories_and_not_random_ones() {
    let patents = patents();
    let mut rng = seeded(2);
    let real = |patent: &Patent| Label {
        categories: Some([patent.classes[0][..1].to_owned()].into()),
        ..label(&patents, patent)
    };
    let random = |patent| Label {
        categories: Some(rng.random_bool(0.3).then(|| "a".into()).into_iter().collect()),
        ..real(patent)
    };
    let f1 = |labels: Vec<Label>| {
        let labelled = LabelledTexts::new(labels).unwrap();
        let texts = labelled.texts();
        let glove = Glove::train(&texts);
        let whole = Pool::whole(&texts, 96, HashedWords.embed(&texts, &|_, _| ()).unwrap());
        let glove = Pool::of_vectors(glove.dim(), &glove.embed(&texts, &|_, _| ()).unwrap());
        [(whole, Method::Logistic), (Pool::of_words(&texts), Method::Knn), (glove, Method::Logistic)]
            .map(|(pool, method)| labelled.evaluate("", &pool, method).quality.f1)
    };
    let (real, random) = (f1(patents.iter().map(real).collect()), f1(patents.iter().map(random).collect()));
    assert!(real.iter().all(|&f1| f1 > 0.7) && random.iter().all(|&f1| f1 < 0.5), "{real:?} {random:?}");

    let problem = |labels| LabelledTexts::new(labels).err().unwrap().to_string();
    let all: Vec<_> = patents.iter().map(|patent| label(&patents, patent)).collect();
    assert!(problem(all[..6].to_vec()).contains("too few labels"));
    assert!(problem(all.into_iter().filter(is_positive).collect()).contains("one class only"));
}

#[test]
fn the_graph_encoder_learns_from_the_past_alone_and_survives_its_file() {
    let patents = patents();
    let settings = GraphSettings { dated: patents[200].granted, steps: 6, shuffle_edges: false };
    let train = |patents| train_graph_encoder(&library(patents), settings, &|_, _| ()).unwrap();
    let ((encoder, held_out), (later, _)) = (train(&patents[..220]), train(&patents));
    assert!(held_out[0].recall > 0.5, "{held_out:?}");
    let bytes = encoder.to_bytes();
    assert!(bytes == later.to_bytes());

    let texts = [&patents[300].claims[0], "", "unheard-of zymurgy"];
    let embed = |encoder: &GraphEncoder, texts: &[&str]| encoder.embed(texts, &|_, _| ()).unwrap();
    let together = embed(&GraphEncoder::from_bytes(&bytes).unwrap(), &texts);
    let apart = texts.iter().flat_map(|text| embed(&encoder, &[text]));
    assert!(together.len() == 450 && apart.zip(&together).all(|(a, b)| (a - b).abs() < 1e-5));
    assert!(together.chunks(150).all(|vector| (citecast_device::dot(vector, vector) - 1.0).abs() < 1e-4));

    let problem = |file: &[u8]| GraphEncoder::from_bytes(file).err().unwrap().to_string();
    assert!(problem(&bytes[..bytes.len() - 1]).contains("cut short"));
    let mut flipped = bytes;
    *flipped.last_mut().unwrap() ^= 1;
    assert!(GraphEncoder::is_in(&flipped) && problem(&flipped).contains("damaged"));
}
