//! What a trained model says, and that it says the same after being stored.

use citecast_corpus::{Corpus, Row, invent};
use citecast_device::Device;
use citecast_shared::{Horizon, HorizonStatus, Term};

use super::{brief, day, inputs, train};
use crate::{Error, Model, Pooling, Settings, backtest, check_trainable};

#[test]
fn a_stored_model_gives_the_same_scores_and_a_newer_or_cut_file_is_refused() {
    let inputs = inputs(invent(400, 3));
    let model = train(
        &inputs,
        day("2020-01-01"),
        &Settings { pooling: Pooling::Attention, text: crate::Text::Doc2vec, pretraining: 128, ..brief() },
    );
    let (bytes, rows) = (model.to_bytes(), [Row(0), Row(399)]);
    assert_eq!(
        Model::from_bytes(&bytes, Device::Cpu).unwrap().score(&inputs, &rows),
        model.score(&inputs, &rows)
    );

    assert!(matches!(Model::from_bytes(&bytes[..bytes.len() - 1], Device::Cpu), Err(Error::Damaged(_))));
    let (mut newer, version) = (bytes.clone(), br#"version\":"#);
    newer[bytes.windows(version.len()).position(|window| window == version).unwrap() + version.len()] = b'9';
    assert!(matches!(Model::from_bytes(&newer, Device::Cpu), Err(Error::NewerFormat { found: 9, .. })));
}

#[test]
fn each_horizon_says_what_the_data_supports() {
    let inputs = inputs(invent(3_000, 4));
    let statuses = |dated| {
        let model = train(&inputs, day(dated), &brief());
        let score = model.score(&inputs, &[Row(2_999)])[0];
        Horizon::ALL.map(|horizon| {
            let (card, forecast) = (model.card().horizon(horizon), model.forecast(&score, horizon));
            assert_eq!(card.reason.is_none(), card.status == HorizonStatus::Calibrated);
            assert_eq!(forecast.is_none(), card.status == HorizonStatus::Unavailable);
            assert_eq!(
                forecast.and_then(|f| f.probability).is_some(),
                card.status == HorizonStatus::Calibrated
            );
            card.status
        })
    };
    use HorizonStatus::{Calibrated, Unavailable, Uncalibrated};
    assert_eq!(statuses("2011-01-01"), [Uncalibrated, Uncalibrated, Unavailable]);
    assert_eq!(statuses("2024-01-01")[..2], [Calibrated; 2]);
}

#[test]
fn cutting_every_edge_is_the_same_as_having_none() {
    let inputs = inputs(invent(400, 5));
    let model = train(&inputs, day("2020-01-01"), &Settings { kind: crate::ModelKind::Named, ..brief() });
    // The first grant has no edges, so its term is that of an empty neighbourhood.
    let [alone, linked] =
        [Row(0), Row(399)].map(|row| model.score(&inputs, &[row])[0].terms[0][Term::Neighbours as usize]);
    let fidelity = model.explain(&inputs, &[Row(399)], Horizon::Three)[0].fidelity;
    assert!((alone - linked).abs() > 1e-3);
    assert!((fidelity.without_any_edge - fidelity.score - (alone - linked)).abs() < 1e-4, "{fidelity:?}");
}

#[test]
fn a_score_does_not_depend_on_its_batch_mates() {
    let inputs = inputs(invent(400, 6));
    let model = train(&inputs, day("2020-01-01"), &brief());
    let rows: Vec<_> = inputs.corpus().rows().step_by(10).collect();
    for (&row, together) in rows.iter().zip(model.score(&inputs, &rows)) {
        let alone = model.score(&inputs, &[row])[0];
        assert!((alone.total(Horizon::Three) - together.total(Horizon::Three)).abs() < 1e-5);
    }
}

#[test]
fn too_little_data_is_refused_with_the_cause() {
    let corpus = invent(400, 7);
    let uncited = Corpus::new(corpus.patents().to_vec(), Vec::new(), corpus.observed_until());
    assert!(matches!(check_trainable(&corpus, day("2007-01-01")), Err(Error::TooFewPatents { .. })));
    assert!(matches!(
        check_trainable(&uncited, day("2024-01-01")),
        Err(Error::TooFewCitations { found: 0, .. })
    ));
    let thin = backtest::check(&invent(200, 7), 2015, Horizon::Three).unwrap_err().to_string();
    assert!(thin.ends_with("and a test needs 20"), "{thin}");
    let open = backtest::check(&corpus, 2023, Horizon::Three).unwrap_err().to_string();
    assert!(open.starts_with("2023 cannot be back-tested: its last 3-year window closes on 2026-"), "{open}");
}
