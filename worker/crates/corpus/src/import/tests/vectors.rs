use npyz::{WriteOptions, WriterBuilder};

use super::*;

/// Not in grant order, and with a row that is rejected.
const TABLE: &str =
    "number,date,title\n7000002,2011-01-04,Fan\nnone,2010-01-05,Lid\n7000001,2010-01-05,Pump\n";

pub(super) fn npy(rows: &[[f32; 2]]) -> Vec<u8> {
    let mut file = Vec::new();
    let options = WriteOptions::new().default_dtype().shape(&[rows.len() as u64, 2]);
    let mut writer = options.writer(&mut file).begin_nd().unwrap();
    writer.extend(rows.as_flattened().iter().copied()).unwrap();
    writer.finish().unwrap();
    file
}

fn with(rows: &[[f32; 2]]) -> [(&'static str, Vec<u8>); 2] {
    [("a.csv", TABLE.into()), ("a.npy", npy(rows))]
}

#[test]
fn vectors_follow_every_row_or_every_kept_row() {
    for rows in [&[[3.0, 4.0], [0.0, 0.0], [0.0, -2.0]][..], &[[3.0, 4.0], [0.0, -2.0]]] {
        let corpus = corpus(&with(rows));
        assert_eq!(patent(&corpus, "7000002").vector, [0.6, 0.8]);
        assert_eq!(patent(&corpus, "7000001").vector, [0.0, -1.0]);
    }
}

#[test]
fn vectors_that_do_not_fit_are_refused() {
    assert_says(&refusal(&with(&[[1.0, 0.0]])), &["a.npy", "1 vector,", "3 rows (2 of them kept)"]);
    assert_says(&refusal(&with(&[[1.0, 0.0], [f32::NAN, 0.0]])), &["a.npy", "row 1 "]);
    assert_says(&refusal(&with(&[[1.0, 0.0]])[1..]), &["a.npy", "together with the table"]);
}

#[test]
fn grants_with_and_without_vectors_do_not_mix() {
    let existing = imported(&with(&[[1.0, 0.0], [0.0, 1.0]])).records;
    let more = [("b.csv", "number,date,title\n7000003,2012-01-03,Valve\n")];
    let error = import_files(&more, &ImportOptions::default(), Some(existing)).unwrap_err();
    assert_says(&error.to_string(), &["7000003 has no such vector"]);
}
