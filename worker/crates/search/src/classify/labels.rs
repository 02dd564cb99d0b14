//! Reading a CSV or TSV file of labels.

use std::collections::BTreeSet;

use citecast_shared::classifier::{Label, LabelFile};
use csv::{ReaderBuilder, StringRecord};

use crate::{Error, Result};

/// Column names, in lower case and without punctuation. Earlier ones are preferred.
const LABEL: [&str; 6] = ["label", "labels", "category", "categories", "class", "relevant"];
const NUMBER: [&str; 7] =
    ["patentid", "patentnumber", "publicationnumber", "patent", "serialno", "displaykey", "number"];
const TEXT: [&str; 7] =
    ["title", "patenttitle", "abstract", "patentabstract", "text", "claims", "description"];
const YES: [&str; 8] = ["1", "1.0", "true", "yes", "y", "positive", "relevant", "x"];
const NO: [&str; 9] = ["0", "0.0", "-1", "false", "no", "n", "negative", "irrelevant", "none"];

/// Labels that say yes or no put a document in the category `yes_means`, or in none; an empty cell is then
/// no label. Other labels are categories' names, separated by `;` or `|`.
pub fn read_labels(file: &LabelFile, yes_means: &str) -> Result<Vec<Label>> {
    let (header, rows) = table(file.content.trim_start_matches('\u{feff}'))?;
    let names: Vec<String> = header.iter().map(plain).collect();
    let column =
        |wanted: &[&str]| wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted));
    let lacks = |what: &str| {
        let columns: Vec<_> = header.iter().take(20).collect();
        Error::Unusable(format!("there is no column {what}. The columns are: {}", columns.join(", ")))
    };
    let label = match &file.label_column {
        Some(name) => column(&[&plain(name)]).ok_or_else(|| lacks(&format!("named {name:?}")))?,
        None => column(&LABEL).ok_or_else(|| lacks("of labels; name it with --label-column"))?,
    };
    let (number, family) = (column(&NUMBER), names.iter().position(|name| name.contains("family")));
    let text: Vec<_> = TEXT.iter().filter_map(|name| column(&[name])).filter(|&at| at != label).collect();
    if number.is_none() && text.is_empty() {
        return Err(lacks("of patent numbers (patent_id) or of text (title, abstract, text)"));
    }

    let is_binary = rows.iter().all(|row| row[label].is_empty() || answer(&row[label]).is_some());
    let mut labels = Vec::new();
    for row in rows.iter().filter(|row| !(is_binary && row[label].is_empty())) {
        let parts: Vec<_> = text.iter().map(|&at| &row[at]).filter(|part| !part.is_empty()).collect();
        let patent_id = match number.map(|at| &row[at]).filter(|cell| !cell.is_empty()).map(str::parse) {
            Some(Err(cause)) if parts.is_empty() => {
                let line = row.position().map_or(0, csv::Position::line);
                return Err(Error::Unusable(format!("line {line}: {cause}")));
            }
            None if parts.is_empty() => continue,
            parsed => parsed.and_then(Result::ok),
        };
        let categories = match answer(&row[label]) {
            Some(true) if is_binary => BTreeSet::from([yes_means.to_owned()]),
            Some(false) => BTreeSet::new(),
            _ => row[label]
                .split([';', '|'])
                .map(str::trim)
                .filter(|n| !n.is_empty())
                .map(Into::into)
                .collect(),
        };
        let family = family.map_or("", |at| &row[at]).to_owned();
        labels.push(Label { patent_id, text: parts.join(". "), family, categories: Some(categories) });
    }
    if labels.is_empty() { Err(Error::Unusable("no row has a label".into())) } else { Ok(labels) }
}

fn table(content: &str) -> Result<(StringRecord, Vec<StringRecord>)> {
    let first_line = content.lines().next().ok_or_else(|| Error::Unusable("the file is empty".into()))?;
    let separator = b"\t,;".iter().copied().find(|separator| first_line.as_bytes().contains(separator));
    // Titles have stray quotes, and most tab-separated files quote nothing.
    let quoting = separator != Some(b'\t') || first_line.starts_with('"');
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator.unwrap_or(b',')).quoting(quoting).trim(csv::Trim::All);
    let mut reader = builder.from_reader(content.as_bytes());
    let mut read = || Ok((reader.headers()?.clone(), reader.records().collect::<csv::Result<_>>()?));
    read().map_err(|cause: csv::Error| Error::Unusable(cause.to_string()))
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn answer(cell: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    (is_among(&YES) || is_among(&NO)).then(|| is_among(&YES))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(content: &str) -> Result<Vec<Label>> {
        read_labels(&LabelFile { content: content.into(), label_column: None }, "kettles")
    }

    fn categories(content: &str) -> Vec<String> {
        let joined = |label: Label| Vec::from_iter(label.categories.unwrap()).join("+");
        read(content).unwrap().into_iter().map(joined).collect()
    }

    #[test]
    fn labels_are_answers_or_names() {
        let answers =
            "\u{feff}Class\tFamily ID\tTitle\nPositive\t7\t2\" spout\nnegative\t8\tLid\n\t9\tUnlabelled\n";
        assert_eq!(categories(answers), ["kettles", ""]);
        assert_eq!(read(answers).unwrap()[0].text, "2\" spout");
        assert_eq!(categories("patent_id,label\n7000001,lids; spouts\n7000002,\n"), ["lids+spouts", ""]);
    }

    #[test]
    fn an_unusable_file_says_why() {
        let problem = |content| read(content).unwrap_err().to_string();
        assert!(problem("title,verdict\nLid,1\n").contains("--label-column"));
        assert!(problem("label,colour\n1,red\n").contains("patent numbers"));
        assert!(problem("patent_id,label\n7000001,1\nkettle,0\n").starts_with("line 3"));
        assert!(problem("title,label\nLid,1,2\n").contains("line: 2"));
        assert_eq!([problem(""), problem("title,label\n")], ["the file is empty", "no row has a label"]);
    }
}
