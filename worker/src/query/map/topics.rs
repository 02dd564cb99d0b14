//! Regions of the map, by k-means on its points, each named by the title words that set it apart.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use citecast_shared::Topic;

use super::{Point, squared_distance};
use crate::query::evenly;

const MOST_TOPICS: usize = 16;
const ROUNDS: usize = 25;
/// The topics of a larger map are found in a sample of this size.
const SAMPLE: usize = 12_000;
/// Words of patent titles that name no subject, in the singular.
const FILLER: &str = "and apparatus apparatuse based between device during for from having into medium method \
                      readable same system technique the their thereof through transitory use using via with within";

/// The topics, largest first, and each point's position among them.
pub(super) fn find(points: &[Point], titles: &[&str]) -> (Vec<Topic>, Vec<u8>) {
    let sample: Vec<_> = evenly(points, SAMPLE).copied().collect();
    let titles: Vec<_> = evenly(titles, SAMPLE).copied().collect();
    let regions = regions(&sample);
    let centres: Vec<_> = regions.iter().map(|members| centre(&sample, members)).collect();
    let closest: Vec<_> = points.iter().map(|&point| closest(&centres, point).0).collect();
    let mut order: Vec<_> = (0..regions.len()).collect();
    order.sort_by_cached_key(|region| Reverse(closest.iter().filter(|&own| own == region).count()));
    let memberships =
        closest.iter().map(|own| order.iter().take_while(|&region| region != own).count() as u8).collect();
    let everywhere = count_words(titles.iter().copied());
    let topics = order.iter().map(|&region| {
        let (members, [x, y]) = (&regions[region], centres[region]);
        // Common here, and mostly here.
        let weight = |(stem, &(count, _)): (&String, &(usize, String))| {
            (count * count) as f32 / (everywhere[stem].0 + 2) as f32
        };
        let here = count_words(members.iter().map(|&member| titles[member]));
        let mut words: Vec<_> = here.iter().collect();
        words.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        // `image` and `imaging` say one thing.
        words.dedup_by(|a, b| a.0.chars().take(4).eq(b.0.chars().take(4)));
        let label: Vec<_> = words.into_iter().take(2).map(|(_, (_, word))| word.as_str()).collect();

        Topic { label: phrase(&label, members.iter().map(|&member| titles[member])), x, y }
    });
    (topics.collect(), memberships)
}

/// Two words that mostly stand side by side are one phrase, such as `magnetic resonance`.
fn phrase<'a>(words: &[&str], titles: impl Iterator<Item = &'a str>) -> String {
    let &[a, b] = words else { return words.concat() };
    let with_both: Vec<_> =
        titles.map(str::to_lowercase).filter(|title| title.contains(a) && title.contains(b)).collect();
    let is_usual = |phrase: &String| {
        let uses = with_both.iter().filter(|title| title.contains(phrase)).count();
        uses > 2 && 2 * uses > with_both.len()
    };
    [format!("{a} {b}"), format!("{b} {a}")].into_iter().find(is_usual).unwrap_or_else(|| format!("{a}, {b}"))
}

/// The members of each region that has any. The first centres are as far apart as can be.
fn regions(points: &[Point]) -> Vec<Vec<usize>> {
    let mut centres = Vec::new();
    for _ in 0..(points.len() / 3).isqrt().clamp(1, MOST_TOPICS) {
        let farthest =
            points.iter().copied().max_by(|&a, &b| closest(&centres, a).1.total_cmp(&closest(&centres, b).1));
        centres.extend(farthest);
    }
    let mut regions = Vec::new();
    for _ in 0..ROUNDS {
        regions = vec![Vec::new(); centres.len()];
        for (member, &point) in points.iter().enumerate() {
            regions[closest(&centres, point).0].push(member);
        }
        regions.retain(|members| !members.is_empty());
        centres = regions.iter().map(|members| centre(points, members)).collect();
    }
    regions
}

/// Its position, and its squared distance.
fn closest(centres: &[Point], point: Point) -> (usize, f32) {
    let distances = centres.iter().map(|&centre| squared_distance(centre, point)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

fn centre(points: &[Point], members: &[usize]) -> Point {
    [0, 1].map(|axis| members.iter().map(|&member| points[member][axis]).sum::<f32>() / members.len() as f32)
}

/// For each word without its plural ending: the titles that have it, and its first spelling.
fn count_words<'a>(titles: impl Iterator<Item = &'a str>) -> BTreeMap<String, (usize, String)> {
    let filler: BTreeSet<_> = FILLER.split(' ').collect();
    let mut counts = BTreeMap::new();
    for title in titles.map(str::to_lowercase) {
        let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() > 2);
        let stems: BTreeMap<_, _> =
            words.map(|word| (word.strip_suffix('s').unwrap_or(word), word)).collect();
        for (stem, word) in
            stems.into_iter().filter(|(stem, word)| !filler.contains(stem) && !filler.contains(word))
        {
            counts.entry(stem.to_owned()).or_insert_with(|| (0, word.to_owned())).0 += 1;
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_is_named_by_the_words_that_others_lack() {
        let subjects = [
            ([0.0, 0.0], "Methods for cooling cells of a battery"),
            ([1.0, 1.0], "Rotor blade cooling system"),
        ];
        let (points, titles): (Vec<_>, Vec<_>) = (0..13).map(|n| subjects[n % 2]).unzip();
        let (topics, memberships) = find(&points, &titles);
        assert_eq!(
            topics.iter().map(|topic| &topic.label).collect::<Vec<_>>(),
            ["battery, cells", "rotor blade"]
        );
        assert_eq!(memberships[..4], [0, 1, 0, 1]);
    }
}
