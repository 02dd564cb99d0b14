//! Owners named for lands that exist only in old books, and inventors whose surnames say what they are.

use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const LANDS: [&str; 24] = [
    "Lilliput",
    "Erewhon",
    "Ruritania",
    "Barsoom",
    "Laputa",
    "Flatland",
    "Zenda",
    "Lyonesse",
    "Blefuscu",
    "Barchester",
    "Brobdingnag",
    "Cockaigne",
    "Graustark",
    "Pellucidar",
    "Luggnagg",
    "Casterbridge",
    "Bensalem",
    "Hyperborea",
    "Balnibarbi",
    "Middlemarch",
    "Herland",
    "Poictesme",
    "Barataria",
    "Coketown",
];
const FORMS: [&str; 7] = ["Inc.", "Ltd.", "Corp.", "GmbH", "LLC", "Co.", "S.A."];
const GIVEN_NAMES: [&str; 32] = [
    "Ada", "Amir", "Bao", "Carmen", "Chidi", "Dara", "Elif", "Emeka", "Farah", "Goran", "Hana", "Ines",
    "Jonas", "Kenji", "Lena", "Luis", "Mei", "Nadia", "Noor", "Olga", "Omar", "Priya", "Quinn", "Ravi",
    "Sana", "Soren", "Tariq", "Uma", "Vera", "Wei", "Yuki", "Zofia",
];
const SURNAMES: [&str; 14] = [
    "Notional",
    "Exemplar",
    "Fictive",
    "Specimen",
    "Placeholder",
    "Figment",
    "Standin",
    "Madeup",
    "Putative",
    "Pretend",
    "Nonesuch",
    "Mockup",
    "Imaginary",
    "Supposed",
];

pub(super) struct Owner {
    pub name: String,
    pub sector: &'static str,
    /// Its share of its sector's patents, relative to the others.
    pub size: f64,
    pub strength: f64,
    pub staff: Vec<Inventor>,
}

pub(super) struct Inventor {
    pub name: String,
    pub strength: f64,
}

/// More owners for a larger corpus, a few of them far larger than the rest.
pub(super) fn owners(sector: &'static str, patents: usize, random: &mut ChaCha8Rng) -> Vec<Owner> {
    let count = (patents.isqrt() / 6).clamp(4, LANDS.len() * FORMS.len());
    let (first_land, first_form) = (random.random_range(0..LANDS.len()), random.random_range(0..FORMS.len()));
    let owner = |rank: usize| {
        // 24 and 7 share no factor, so no two ranks get the same name.
        let (land, form) =
            (LANDS[(first_land + rank) % LANDS.len()], FORMS[(first_form + rank) % FORMS.len()]);
        let name =
            if rank == 3 { format!("University of {land}") } else { format!("{land} {sector} {form}") };
        let staff = (0..6 + patents.isqrt() / (2 * rank + 2)).map(|_| inventor(random)).collect();
        Owner {
            name,
            sector,
            size: 1.0 / (rank as f64 + 1.5),
            strength: random.sample(StandardNormal),
            staff,
        }
    };
    (0..count).map(owner).collect()
}

fn inventor(random: &mut ChaCha8Rng) -> Inventor {
    let [given, surname] = [&GIVEN_NAMES[..], &SURNAMES].map(|names| *names.choose(random).expect("names"));
    let initial = random.random_range('A'..='W');
    Inventor { name: format!("{given} {initial}. {surname}"), strength: random.sample(StandardNormal) }
}
