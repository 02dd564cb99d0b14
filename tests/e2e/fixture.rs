//! Made-up patents that pass for real ones, so that the paths closed to the demo corpus can be tested.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use chrono::NaiveDate;
use citecast_corpus::{Citation, Corpus, Patent, invent, write_patentsview};
use citecast_encode::{Shape, write_random_encoder};
use citecast_shared::PatentNumber;

pub const PATENTS: usize = 900;
/// The newest grant.
pub const MARKUP_PATENT: &str = "9999999";
pub const MARKUP_TITLE: &str = "=1+1 </script><img src=x onerror=alert(1)> & \"valve\"";

/// Granted from 2005 to 2024.
pub static CORPUS: LazyLock<Corpus> = LazyLock::new(|| until(NaiveDate::MAX));

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
    write_patentsview(&CORPUS, &folder.join("tables")).unwrap();
    let texts: Vec<_> = CORPUS.patents().iter().map(Patent::text).collect();
    write_random_encoder(&folder.join("encoder"), Shape::Tiny, &texts).unwrap();
    folder
});

/// Shared by all the tests of one run.
pub fn folder() -> &'static Path {
    &FOLDER
}

/// [`CORPUS`] as it stood at the end of `day`.
pub fn until(day: NaiveDate) -> Corpus {
    let invented = invent(PATENTS, 7);
    let newest = &invented.patents()[PATENTS - 1].number;
    let renumber = |number: &PatentNumber| -> PatentNumber {
        let digits =
            if number == newest { MARKUP_PATENT.to_owned() } else { number.as_str().replace("DEMO", "7") };
        digits.parse().unwrap()
    };
    let patents = invented.patents().iter().filter(|patent| patent.granted <= day).map(|patent| Patent {
        number: renumber(&patent.number),
        title: if patent.number == *newest { MARKUP_TITLE.to_owned() } else { patent.title.clone() },
        references: patent.references.iter().map(renumber).collect(),
        examiner_references: patent.examiner_references.iter().map(renumber).collect(),
        ..patent.clone()
    });
    let citations = invented.rows().flat_map(|row| invented.citations(row)).map(|citation| Citation {
        cited: renumber(&citation.cited),
        citing: renumber(&citation.citing),
        ..*citation
    });
    Corpus::new(patents.collect(), citations.collect(), day.min(invented.observed_until()))
}
