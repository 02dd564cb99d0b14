//! A corpus whose only signal is a triangle.
//!
//! Each patent links to two old ones, among others. For a patent that will be cited, those two are linked
//! to each other; for the rest, each is linked to some other old patent. Texts, dates, similarities and
//! the number of links tell nothing.

use chrono::Days;
use citecast_corpus::{Citation, Corpus, Patent, Row};
use citecast_neighbors::{Nearest, Neighbor, Vectors};
use citecast_shared::{CohortRule, Horizon, PatentNumber};
use rand::{RngExt, seq::SliceRandom};

use super::{DIM, day, train, unit};
use crate::{Inputs, Model, ModelKind, Settings, backtest, seed::stream};

/// Old patents come in linked pairs: row `2n + 1` links to row `2n`.
const OLD: u32 = 400;
const TRAINING: u32 = 1_200;
const TESTED: u32 = 400;
const TEST_YEAR: i32 = 2015;

struct Planted {
    inputs: Inputs,
    /// For each patent with a triangle, the later and the earlier of its linked pair.
    triangles: Vec<(Row, [Row; 2])>,
}

fn number(row: u32) -> PatentNumber {
    (7_000_000 + row).to_string().parse().unwrap()
}

fn planted(shuffled: bool) -> Planted {
    let mut rng = stream(0, "planted", "");
    let rows = OLD + TRAINING + TESTED;
    let granted = |row| match row {
        _ if row < OLD => day("1990-01-01") + Days::new(u64::from(row)),
        _ if row < OLD + TRAINING => day("2010-06-01"),
        _ => day("2015-06-01"),
    };
    let (mut nearest, mut triangles) = (Nearest::default(), Vec::new());
    for row in 0..rows {
        let mut links = Vec::new();
        if row >= OLD {
            // From different pairs: four later halves and four earlier ones.
            let mut pairs: Vec<_> = (0..OLD / 2).collect();
            pairs.shuffle(&mut rng);
            links = (0..8).map(|n| 2 * pairs[n] + u32::from(n % 2 == 0)).collect();
            if rng.random_bool(0.15) {
                links[1] = 2 * pairs[0];
                triangles.push((Row(row), [Row(links[0]), Row(links[1])]));
            }
            links.shuffle(&mut rng);
        } else if row % 2 == 1 {
            links.push(row - 1);
        }
        nearest.push(links.into_iter().map(|row| Neighbor { row: Row(row), similarity: 0.7 }));
    }
    let mut cited: Vec<_> = (OLD..rows).map(|row| triangles.iter().any(|t| t.0 == Row(row))).collect();
    if shuffled {
        cited.shuffle(&mut rng);
    }
    let citations = (OLD..).zip(cited).filter(|&(_, cited)| cited).map(|(row, _)| Citation {
        cited: number(row),
        citing: number(rows + row),
        date: granted(row) + Days::new(400),
        by_examiner: false,
    });
    let patents = (0..rows).map(|row| Patent::new(number(row), granted(row))).collect();
    let corpus = Corpus::new(patents, citations.collect(), day("2020-01-01"));
    let noise = (0..rows).flat_map(|_| unit(std::array::from_fn(|_| rng.random_range(-1.0..1.0))));
    Planted { inputs: Inputs::new(corpus, Vectors::new(DIM, noise.collect()), nearest), triangles }
}

fn network_alone(inputs: &Inputs, kind: ModelKind) -> (Model, f32) {
    let settings = Settings {
        kind,
        named_terms: false,
        cohort: CohortRule::Corpus,
        links: 8,
        tau: 1e6,
        training_years: Some(10),
        ..Settings::default()
    };
    let model = train(inputs, backtest::model_date(TEST_YEAR), &settings);
    let rows = backtest::rows(inputs.corpus(), TEST_YEAR);
    let rate = |(&row, score)| model.rate(row, &score, Horizon::Three);
    let rated: Vec<_> = rows.iter().zip(model.score(inputs, &rows)).map(rate).collect();
    let record = backtest::evaluate(inputs.corpus(), &settings, Horizon::Three, &rated);
    (model, record.metrics.auc.value)
}

/// Three standard errors of the AUC at this size.
fn is_chance(auc: f32) -> bool {
    (auc - 0.5).abs() < 0.12
}

#[test]
fn the_transformer_finds_the_triangle_and_the_mask_recovers_it() {
    let Planted { inputs, triangles } = planted(false);
    let (model, auc) = network_alone(&inputs, ModelKind::Graphgpt);
    assert!(auc > 0.95, "AUC {auc}");

    let tested = &triangles[triangles.len() - 16..];
    let rows: Vec<_> = tested.iter().map(|triangle| triangle.0).collect();
    let (mut closing_kept, mut planted_kept, mut all_kept) = (0, 0, 0);
    let (mut lost, mut lost_at_random) = (0.0, 0.0);
    for (explanation, (target, [later, earlier])) in
        model.explain(&inputs, &rows, Horizon::Three).iter().zip(tested)
    {
        let graph = &explanation.neighbourhood;
        let row = |node: u32| inputs.corpus().row(&graph.nodes[node as usize].patent_id).unwrap();
        for ends in graph.kept(explanation.threshold).map(|edge| (row(edge.source), row(edge.target))) {
            all_kept += 1;
            planted_kept +=
                usize::from([(*target, *later), (*target, *earlier), (*later, *earlier)].contains(&ends));
            closing_kept += usize::from(ends == (*later, *earlier));
        }
        let fidelity = explanation.fidelity;
        lost += fidelity.score - fidelity.without_evidence;
        lost_at_random += fidelity.shift_at_random;
    }
    assert!(lost > 1.5 * lost_at_random, "{lost} {lost_at_random}");
    // A quarter of all edges are planted. Of the evidence, it must be over half, with the closing edge.
    assert!(closing_kept >= 15 && 2 * planted_kept > all_kept, "{closing_kept} {planted_kept} {all_kept}");
}

#[test]
fn message_passing_finds_the_triangle_and_text_alone_does_not() {
    let inputs = planted(false).inputs;
    for kind in [ModelKind::Gcn, ModelKind::Graphsage, ModelKind::Gtn] {
        let auc = network_alone(&inputs, kind).1;
        // Chance is at most 0.62. A GCN mixes a node with its neighbours, which blurs a triangle.
        assert!(auc > if kind == ModelKind::Gcn { 0.7 } else { 0.9 }, "{kind}: AUC {auc}");
    }
    let auc = network_alone(&inputs, ModelKind::Mlp).1;
    assert!(is_chance(auc), "AUC {auc}");
}

#[test]
fn with_shuffled_labels_every_model_falls_to_chance() {
    let inputs = planted(true).inputs;
    for &kind in clap::ValueEnum::value_variants() {
        let auc = network_alone(&inputs, kind).1;
        assert!(is_chance(auc), "{kind}: AUC {auc}");
    }
}
