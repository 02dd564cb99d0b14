//! A corpus written as PatentsView's bulk tables, which other tools read and `import` reads back.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufWriter},
    path::Path,
};

use csv::{QuoteStyle, WriterBuilder};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Corpus, Patent};

/// Writes `g_patent.tsv.zip` and its companions into `folder`. Patents outside the corpus that cite it
/// get a row with a date and no text.
pub fn write_patentsview(corpus: &Corpus, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let patents = || corpus.patents().iter();
    let received = || corpus.rows().flat_map(|row| corpus.citations(row));
    let text = |value: &dyn ToString| value.to_string();

    let outsiders = received().filter(|citation| corpus.row(&citation.citing).is_none());
    let outsiders: BTreeMap<_, _> = outsiders.map(|citation| (&citation.citing, citation.date)).collect();
    let outsiders: Vec<_> =
        outsiders.into_iter().map(|(number, date)| Patent::new(number.clone(), date)).collect();
    let header = ["patent_id", "patent_type", "patent_date", "patent_title", "num_claims", "withdrawn"];
    let rows = patents().chain(&outsiders).map(|p| {
        let claims = p.claim_count.map(|count| count.to_string()).unwrap_or_default();
        [text(&p.number), text(&"utility"), text(&p.granted), p.title.clone(), claims, text(&0)]
    });
    write(folder, "g_patent", header, rows)?;

    let rows = patents().map(|p| [text(&p.number), p.abstract_text.clone()]);
    write(folder, "g_patent_abstract", ["patent_id", "patent_abstract"], rows)?;
    let rows = patents().filter_map(|p| Some([text(&p.number), text(&p.filed?), String::new()]));
    write(folder, "g_application", ["patent_id", "filing_date", "series_code"], rows)?;

    let items = |list: fn(&Patent) -> &Vec<String>| {
        patents().flat_map(move |p| {
            list(p).iter().enumerate().map(move |(place, item)| [text(&p.number), text(&place), item.clone()])
        })
    };
    write(folder, "g_cpc_current", ["patent_id", "cpc_sequence", "cpc_group"], items(|p| &p.classes))?;
    write(folder, "g_claims", ["patent_id", "claim_sequence", "claim_text"], items(|p| &p.claims))?;
    let header = ["patent_id", "assignee_sequence", "disambig_assignee_organization"];
    write(folder, "g_assignee_disambiguated", header, items(|p| &p.owners))?;
    let header =
        ["patent_id", "inventor_sequence", "disambig_inventor_name_first", "disambig_inventor_name_last"];
    let rows = items(|p| &p.inventors).map(|[number, place, name]| {
        let (first, last) = name.rsplit_once(' ').unwrap_or(("", &name));
        [number, place, first.to_owned(), last.to_owned()]
    });
    write(folder, "g_inventor_disambiguated", header, rows)?;

    let made = patents().flat_map(|p| {
        p.references.iter().map(move |cited| ((&p.number, cited), p.examiner_references.contains(cited)))
    });
    let pairs: BTreeMap<_, _> =
        made.chain(received().map(|c| ((&c.citing, &c.cited), c.by_examiner))).collect();
    let mut previous = None;
    let rows = pairs.into_iter().map(|((citing, cited), by_examiner)| {
        let place = previous.filter(|&(number, _)| number == citing).map_or(0, |(_, place)| place + 1);
        previous = Some((citing, place));
        let cited_date =
            corpus.row(cited).map(|row| corpus.patent(row).granted.to_string()).unwrap_or_default();
        let category = if by_examiner { "cited by examiner" } else { "cited by applicant" };
        [text(citing), text(&place), text(cited), cited_date, text(&category)]
    });
    let header =
        ["patent_id", "citation_sequence", "citation_patent_id", "citation_date", "citation_category"];
    write(folder, "g_us_patent_citation", header, rows)
}

fn write<const N: usize>(
    folder: &Path,
    table: &str,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut archive = ZipWriter::new(BufWriter::new(File::create(folder.join(format!("{table}.tsv.zip")))?));
    let options = SimpleFileOptions::DEFAULT.compression_level(Some(2)).large_file(true);
    archive.start_file(format!("{table}.tsv"), options)?;
    let mut writer =
        WriterBuilder::new().delimiter(b'\t').quote_style(QuoteStyle::Always).from_writer(archive);
    writer.write_record(header)?;
    for row in rows {
        writer.write_record(row)?;
    }
    let archive = writer.into_inner().map_err(|error| error.into_error())?;
    archive.finish()?.into_inner()?;
    Ok(())
}
