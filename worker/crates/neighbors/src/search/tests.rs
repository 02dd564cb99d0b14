use std::num::NonZeroUsize;

use chrono::NaiveDate;
use citecast_corpus::{Corpus, Patent};
use citecast_device::{Cpu, normalize};
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{stretch::FIRST_FIT, *};
use crate::bench::{recall, topical_vectors};

fn blocks(rows: usize, block: usize) -> Timeline {
    Timeline::in_blocks(rows, NonZeroUsize::new(block).unwrap())
}

fn top(k: usize) -> SearchSettings {
    SearchSettings { k, ..SearchSettings::default() }
}

fn search_all(vectors: &Vectors, timeline: &Timeline, settings: SearchSettings) -> Nearest {
    Search::new(vectors, timeline, settings, Device::Cpu).nearest(0..vectors.len(), &[], &|_, _| ())
}

fn by_definition(vectors: &Vectors, timeline: &Timeline, k: usize) -> Nearest {
    let mut nearest = Nearest::default();
    for (row, &limit) in (0..).map(Row).zip(timeline.limits()) {
        let neighbor =
            |earlier| Neighbor { row: earlier, similarity: dot(vectors.row(row), vectors.row(earlier)) };
        let mut past: Vec<Neighbor> = (0..limit as u32).map(Row).map(neighbor).collect();
        past.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        nearest.push(past.into_iter().take(k));
    }
    nearest
}

fn map_rows(vectors: &Vectors, mut change: impl FnMut(&mut [f32])) -> Vectors {
    let mut values = vectors.values().to_vec();
    for row in values.chunks_mut(vectors.dim()) {
        change(row);
        assert!(normalize(row));
    }
    Vectors::new(vectors.dim(), values)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_small_past_gives_the_exact_lists(
        rows in 0..700_usize, dim in 8..70_usize, block in 1..90_usize, k in 0..120_usize, seed: u64,
    ) {
        let (vectors, timeline) = (topical_vectors(rows, dim, seed), blocks(rows, block));
        prop_assert_eq!(search_all(&vectors, &timeline, top(k)), by_definition(&vectors, &timeline, k));
    }
}

#[test]
fn grants_of_the_same_day_are_not_neighbours_and_do_not_crowd_out_earlier_ones() {
    let patent = |(number, day): (u32, u32)| {
        Patent::new(number.to_string().parse().unwrap(), NaiveDate::from_ymd_opt(2020, 1, day).unwrap())
    };
    let patents = (1..=60).map(|number| (number, if number == 1 { 7 } else { 14 })).map(patent).collect();
    let timeline = Timeline::of(&Corpus::new(patents, Vec::new(), NaiveDate::MAX));
    let vectors = Vectors::new(2, [vec![0.0, 1.0], [1.0, 0.0].repeat(59)].concat());
    let nearest = search_all(&vectors, &timeline, top(1));
    assert!(nearest.of(Row(0)).is_empty());
    assert!(nearest.lists().skip(1).all(|list| list == [Neighbor { row: Row(0), similarity: 0.0 }]));
}

#[test]
fn of_identical_vectors_the_earliest_are_taken() {
    let (vectors, timeline) = (Vectors::new(2, [0.6, 0.8].repeat(900)), blocks(900, 1));
    assert_eq!(search_all(&vectors, &timeline, top(5)), by_definition(&vectors, &timeline, 5));
}

#[test]
fn vectors_that_all_point_nearly_one_way_are_still_told_apart() {
    let vectors = map_rows(&topical_vectors(3000, 64, 1), |row| row[0] += 12.0);
    let timeline = blocks(3000, 10);
    assert!(recall(&vectors, &timeline, &search_all(&vectors, &timeline, top(100)), 100) > 0.995);
}

#[test]
fn clusters_keep_their_recall_on_topics_and_on_noise() {
    let rows = 2 * FIRST_FIT + 2000;
    let (topical, timeline) = (topical_vectors(rows, 48, 2), blocks(rows, 500));
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let noise = map_rows(&topical, |row| row.fill_with(|| rng.random_range(-1.0..1.0)));
    for vectors in [topical, noise] {
        let recall = recall(&vectors, &timeline, &search_all(&vectors, &timeline, top(20)), 20);
        assert!(recall > 0.97, "{recall}");
    }
}

/// Cuts fall inside the exact stretch, inside a clustered one, and just after a slice has closed.
#[test]
fn later_patents_and_the_range_asked_for_change_no_list() {
    for (rows, slice_rows, cuts) in
        [(FIRST_FIT + 3000, 500_000, [20, 9000, FIRST_FIT + 700]), (2500, 800, [20, 850, 1777])]
    {
        let settings = SearchSettings { k: 20, slice_rows, exact: false };
        let (vectors, timeline) = (topical_vectors(rows, 48, 4), blocks(rows, 7));
        let whole = search_all(&vectors, &timeline, settings);
        assert!(whole.lists().zip(timeline.limits()).all(|(list, &limit)| {
            list.len() == limit.min(20) && list.iter().all(|neighbor| neighbor.row.index() < limit)
        }));
        for cut in cuts {
            let (early, early_timeline) = (topical_vectors(cut, 48, 4), blocks(cut, 7));
            let search = Search::new(&early, &early_timeline, settings, Device::Cpu);
            let mut parts = search.nearest(0..cut - 1, &[], &|_, _| ());
            parts.append(search.nearest(cut - 1..cut, &[], &|_, _| ()));
            assert!(parts.lists().eq(whole.lists().take(cut)), "cut at {cut}");
        }
    }
}

#[test]
fn stored_slice_indexes_answer_as_fresh_ones_do() {
    let (vectors, timeline) = (topical_vectors(5000, 48, 5), blocks(5000, 100));
    let settings = SearchSettings { slice_rows: 2000, ..SearchSettings::default() };
    let search = Search::new(&vectors, &timeline, settings, Device::Cpu);
    assert_eq!((search.slices(0..2000), search.slices(3000..4001)), (vec![], vec![0..2000, 2000..4000]));

    let stored = SliceIndex::from_bytes(&SliceIndex::build(&vectors, 2000..4000).to_bytes()).unwrap();
    let nearest = search.nearest(0..5000, &[stored], &|_, _| ());
    assert_eq!(nearest, search_all(&vectors, &timeline, settings));
    assert!(recall(&vectors, &timeline, &nearest, 100) > 0.99);
}

#[test]
fn the_gpus_search_is_exact_when_run_on_the_cpu() {
    let (vectors, timeline) = (topical_vectors(4500, 16, 6), blocks(4500, 30));
    let search = Search::new(&vectors, &timeline, top(10), Device::Cpu);
    let mut nearest = search.on_gpu::<Cpu>(0..3000, &Default::default(), &|_| ());
    nearest.append(search.on_gpu::<Cpu>(3000..4500, &Default::default(), &|_| ()));
    assert_eq!(nearest, by_definition(&vectors, &timeline, 10));
}

#[test]
fn progress_rises_to_the_number_of_rows() {
    let (vectors, timeline) = (topical_vectors(5000, 8, 7), blocks(5000, 1));
    let heard = Mutex::new(Vec::new());
    let search = Search::new(&vectors, &timeline, top(3), Device::Cpu);
    search.nearest(100..5000, &[], &|done, total| heard.lock().unwrap().push((done, total)));
    let heard = heard.into_inner().unwrap();
    assert!(heard.len() > 1 && heard.is_sorted() && heard.last() == Some(&(4900, 4900)));
}
