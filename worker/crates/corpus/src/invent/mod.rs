//! A made-up corpus for the demo, the tests and the benchmarks. No quality figure may come from it.
//!
//! Each patent has a hidden pull on later citers. Part of it can be learned from what is known at
//! grant (its idea, owner, inventors, number of claims and references), and part is luck.

mod citing;
mod parties;
mod prose;
mod topic;

use chrono::{Days, NaiveDate};
use citecast_shared::PatentNumber;
use foldhash::HashSet;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Poisson, StandardNormal};

use self::{
    citing::{PriorArt, interest},
    parties::Owner,
    prose::{MOST_CLAIMS, Subject},
    topic::Topic,
};
use crate::{Citation, Corpus, Patent, import::distinct};

/// Large enough to train on, and small enough to encode in well under a minute.
pub const DEMO_SIZE: usize = 1_500;

const FIRST_TUESDAY: NaiveDate = NaiveDate::from_ymd_opt(2005, 1, 4).expect("a date");
/// Up to the last day of 2024.
const WEEKS: u32 = 1_044;
const WEEKS_IN_YEAR: f64 = 52.1775;
/// A larger corpus is for benchmarks, and spells out only its first claims.
const LARGEST_WITH_ALL_CLAIMS: usize = 50_000;
/// Yearly citations from outside the corpus, for a patent of average pull at its peak in a busy field.
const OUTSIDE_RATE: f64 = 0.7;

/// `size` patents granted from 2005 to 2024. The same size and seed give the same corpus.
pub fn invent(size: usize, seed: u64) -> Corpus {
    let topics = Topic::all();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut world = World::new(&topics, size, &mut random);
    // The office grants twice as many in the last week as in the first.
    let growing = |share: f64| ((1.0 + 3.0 * share).sqrt() - 1.0) * f64::from(WEEKS);
    let weeks: Vec<_> = (0..size).map(|index| growing((index as f64 + 0.5) / size as f64) as u32).collect();
    for same_week in weeks.chunk_by(|a, b| a == b) {
        for (&week, place) in same_week.iter().zip(0..) {
            world.grant(week, place, &mut random);
        }
    }
    Corpus::new(world.patents, world.citations, tuesday(WEEKS - 1)).into_invented()
}

fn tuesday(week: u32) -> NaiveDate {
    FIRST_TUESDAY + Days::new(7 * u64::from(week))
}

fn year(week: u32) -> f64 {
    2005.0 + f64::from(week) / WEEKS_IN_YEAR
}

fn poisson(mean: f64, random: &mut ChaCha8Rng) -> usize {
    Poisson::new(mean).map_or(0, |poisson| random.sample::<f64, _>(poisson) as usize)
}

/// The fortunes of one idea.
struct Line {
    topic: usize,
    idea: usize,
    promise: f64,
    /// The years by which it trails its topic.
    lag: f64,
    art: PriorArt,
}

struct World<'a> {
    size: usize,
    topics: &'a [Topic],
    lines: Vec<Line>,
    owners: Vec<Owner>,
    art_by_topic: Vec<PriorArt>,
    titles: HashSet<String>,
    patents: Vec<Patent>,
    /// For each patent, the logarithm of its pull.
    merits: Vec<f64>,
    citations: Vec<Citation>,
}

impl<'a> World<'a> {
    fn new(topics: &'a [Topic], size: usize, random: &mut ChaCha8Rng) -> Self {
        let ideas = topics
            .iter()
            .enumerate()
            .flat_map(|(t, topic)| (0..topic.ideas.len()).map(move |idea| (t, idea)));
        let lines = ideas.map(|(topic, idea)| Line {
            topic,
            idea,
            promise: random.sample(StandardNormal),
            lag: random.random_range(-4.0..4.0),
            art: PriorArt::default(),
        });
        let lines = lines.collect();
        let mut sectors: Vec<_> = topics.iter().map(|topic| topic.sector).collect();
        sectors.dedup();
        Self {
            size,
            topics,
            lines,
            owners: sectors.into_iter().flat_map(|sector| parties::owners(sector, size, random)).collect(),
            art_by_topic: vec![PriorArt::default(); topics.len()],
            titles: HashSet::default(),
            patents: Vec::with_capacity(size),
            merits: Vec::with_capacity(size),
            citations: Vec::new(),
        }
    }

    fn numbers_in_week(&self) -> u32 {
        (self.size as u32 / 200).max(100)
    }

    /// Numbers rise with the week. Even ones are in the corpus, and odd ones only cite it.
    fn number(&self, week: u32, place: u32, is_outside: bool) -> PatentNumber {
        PatentNumber::invented(100_000 + 2 * (week * self.numbers_in_week() + place) + u32::from(is_outside))
    }

    fn activity(&self, line: &Line, year: f64) -> f64 {
        self.topics[line.topic].activity(year - line.lag)
    }

    fn grant(&mut self, week: u32, place: u32, random: &mut ChaCha8Rng) {
        let line = self.lines.choose_weighted(random, |line| self.activity(line, year(week))).expect("ideas");
        let line = self.lines.element_offset(line).expect("one of them");
        let mut patent = Patent::new(self.number(week, place, false), tuesday(week));
        let merit = self.describe(&mut patent, line, random) + self.cite(&mut patent, line, week, random);
        let merit = merit + 0.55 * random.sample::<f64, _>(StandardNormal);
        self.cite_from_outside(&patent, line, week, merit, random);
        let (index, topic) = (self.patents.len(), self.lines[line].topic);
        self.lines[line].art.push(index, year(week), merit.exp());
        self.art_by_topic[topic].push(index, year(week), merit.exp());
        self.patents.push(patent);
        self.merits.push(merit);
    }

    /// Fills the front page, and returns the merit that it shows.
    fn describe(&mut self, patent: &mut Patent, line: usize, random: &mut ChaCha8Rng) -> f64 {
        let line = &self.lines[line];
        let topic = &self.topics[line.topic];
        let subject = Subject::new(topic, &topic.ideas[line.idea], random);
        for _ in 0..6 {
            patent.title = subject.title(random);
            if self.titles.insert(patent.title.clone()) {
                break;
            }
        }
        patent.abstract_text = subject.abstract_text(random);
        let breadth: f64 = random.sample(StandardNormal);
        let claim_count = ((14.0 + 4.5 * breadth) as usize).clamp(3, MOST_CLAIMS);
        patent.claim_count = Some(claim_count as u32);
        patent.claims =
            subject.claims(if self.size <= LARGEST_WITH_ALL_CLAIMS { claim_count } else { 1 }, random);
        patent.filed = Some(patent.granted - Days::new(random.random_range(380..1_500)));
        let further = random.random_range(0..=3);
        let classes = topic.classes[..1].iter().chain(topic.classes[1..].sample(random, further));
        patent.classes = classes.map(|&class| class.to_owned()).collect();

        let in_sector = |owner: &Owner| if owner.sector == topic.sector { owner.size } else { 0.0 };
        let owner = self.owners.choose_weighted(random, in_sector).expect("every sector has owners");
        let team_size = random.random_range(1..=4);
        let team: Vec<_> = owner.staff.sample(random, team_size).collect();
        patent.owners = vec![owner.name.clone()];
        patent.inventors = distinct(team.iter().map(|inventor| inventor.name.clone()));
        0.5 * line.promise + 0.4 * owner.strength + 0.2 * team[0].strength + 0.2 * breadth
    }

    /// Chooses the patent's references, and returns the merit that it takes from them.
    fn cite(&mut self, patent: &mut Patent, line: usize, week: u32, random: &mut ChaCha8Rng) -> f64 {
        let line = &self.lines[line];
        let mut cited: Vec<_> = (0..1 + poisson(4.0, random))
            .filter_map(|_| {
                let art = match random.random_range(0..20) {
                    0 => self.art_by_topic.choose(random)?,
                    1..=8 => &self.art_by_topic[line.topic],
                    _ => &line.art,
                };
                art.draw(year(week), random)
            })
            .collect();
        cited.sort_by_key(|&index| &self.patents[index].number);
        cited.dedup();
        for &index in &cited {
            let (cited, by_examiner) = (self.patents[index].number.clone(), random.random_bool(0.4));
            patent.references.push(cited.clone());
            patent.examiner_references.extend(by_examiner.then(|| cited.clone()));
            self.citations.push(Citation {
                cited,
                citing: patent.number.clone(),
                date: patent.granted,
                by_examiner,
            });
        }
        0.15 * cited.iter().map(|&index| self.merits[index]).sum::<f64>() / cited.len().max(1) as f64
    }

    fn cite_from_outside(
        &mut self,
        patent: &Patent,
        line: usize,
        week: u32,
        merit: f64,
        random: &mut ChaCha8Rng,
    ) {
        let rate = OUTSIDE_RATE * merit.exp() / WEEKS_IN_YEAR;
        // Drawn at the peak rate and then thinned, which costs nothing for the weeks between.
        for _ in 0..poisson(rate * f64::from(WEEKS - 1 - week), random) {
            let later = random.random_range(week + 1..WEEKS);
            let share = interest(year(later) - year(week)) * self.activity(&self.lines[line], year(later));
            if random.random_bool(share.min(1.0)) {
                self.citations.push(Citation {
                    cited: patent.number.clone(),
                    citing: self.number(later, random.random_range(0..self.numbers_in_week()), true),
                    date: tuesday(later),
                    by_examiner: random.random_bool(0.4),
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use chrono::{Datelike, Weekday};

    use super::*;
    use crate::Supports;

    #[test]
    fn the_demo_is_twenty_years_of_marked_patents_that_repeat() {
        let corpus = invent(DEMO_SIZE, 1);
        assert_eq!(corpus, invent(DEMO_SIZE, 1));
        assert_ne!(corpus, invent(DEMO_SIZE, 2));
        assert_eq!((corpus.len(), corpus.supports()), (DEMO_SIZE, Supports::DatedForecast));
        assert!(corpus.is_invented());
        let years: HashSet<_> = corpus.patents().iter().map(|patent| patent.granted.year()).collect();
        assert_eq!(years, (2005..=2024).collect());
        for (patent, row) in corpus.patents().iter().zip(corpus.rows()) {
            assert_eq!(corpus.row(&patent.number), Some(row));
            assert!(patent.number.is_invented() && patent.granted.weekday() == Weekday::Tue);
            assert_eq!(patent.claim_count, Some(patent.claims.len() as u32));
            let is_earlier = |cited| corpus.before(patent.granted).row(cited).is_some();
            assert!(patent.references.iter().all(is_earlier));
        }
        let titles: HashSet<_> = corpus.patents().iter().map(|patent| &patent.title).collect();
        assert!(titles.len() > DEMO_SIZE * 95 / 100);
    }

    #[test]
    fn what_is_known_at_grant_tells_something_of_later_citations() {
        let corpus = invent(4_000, 3);
        let mean_citations = |claims: std::ops::Range<u32>| {
            let rows = corpus
                .rows()
                .filter(|&row| corpus.patent(row).claim_count.is_some_and(|n| claims.contains(&n)));
            let counts: Vec<_> = rows.map(|row| corpus.citations(row).len()).collect();
            counts.iter().sum::<usize>() as f64 / counts.len() as f64
        };
        assert!(mean_citations(17..99) > 1.2 * mean_citations(0..11));
    }

    #[test]
    fn any_size_works() {
        for size in [0, 1, 2, 30] {
            assert_eq!(invent(size, 1).len(), size);
        }
    }
}
