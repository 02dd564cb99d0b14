//! Ready-made vectors: a `.npy` matrix whose rows follow those of the tables of patents beside it.

use super::{
    ImportError,
    input::Input,
    intake::Intake,
    report::{Tally, counted},
    source::Source,
    table::{NOT_IN_CORPUS, Role},
    text::Reading,
};
use crate::{Matrix, Records};

/// Takes the matrix out of `inputs`, if there is one.
pub(super) fn set_aside(inputs: &mut Vec<Input>) -> Result<Option<Input>, ImportError> {
    let mut matrix: Option<Input> = None;
    for input in std::mem::take(inputs) {
        if input.head(Matrix::MAGIC.len())? != Matrix::MAGIC {
            inputs.push(input);
        } else if let Some(first) = &matrix {
            let cause = format!("{} has vectors too; import each with its own table", first.name);
            return Err(ImportError::unreadable(&input.name, cause));
        } else {
            matrix = Some(input);
        }
    }
    match matrix {
        Some(matrix) if inputs.is_empty() => Err(ImportError::unreadable(
            &matrix.name,
            "vectors name no patents; import them together with the table whose rows they follow",
        )),
        matrix => Ok(matrix),
    }
}

/// The matrix has a row for each row of the tables, or for each one that was kept.
pub(super) fn read(
    input: &Input,
    sources: &[Source],
    reading: Reading,
    intake: &mut Intake,
) -> Result<(), ImportError> {
    let unreadable = |cause| ImportError::unreadable(&input.name, cause);
    let mut matrix = input.stream(reading.meter, |file| Ok(Matrix::from_npy(file)))?.map_err(unreadable)?;
    let mut places = Vec::new();
    for table in sources.iter().filter_map(Source::table).filter(|table| table.role == Role::Documents) {
        table
            .each_number(reading.unmetered(), |number| places.push(number.and_then(|n| intake.place(&n))))?;
    }
    let (rows, listed) = (matrix.unit_rows(), places.len());
    if rows.len() != listed {
        places.retain(Option::is_some);
    }
    if rows.len() != places.len() {
        let kept =
            if places.len() < listed { format!(" ({} of them kept)", places.len()) } else { String::new() };
        return Err(unreadable(format!(
            "it has {}, and the tables of patents beside it have {}{kept}; give one vector for each row, in order",
            counted(rows.len() as u64, "vector"),
            counted(listed as u64, "row"),
        )));
    }
    let mut tally = Tally::new(&input.name, &"ready-made vectors");
    for (place, vector) in places.into_iter().zip(rows) {
        if let Some(place) = place {
            intake.records[place].patent.vector = vector.map_err(unreadable)?.to_vec();
            tally.report.merged += 1;
        } else {
            tally.skip(NOT_IN_CORPUS);
        }
    }
    intake.tallies.push(tally);
    Ok(())
}

/// Vectors from two sources cannot be compared, so every grant has one of the same length, or none has.
pub(super) fn require_alike(records: &Records) -> Result<(), ImportError> {
    let patents = || records.grants().map(|record| &record.patent);
    let length = patents().map(|patent| patent.vector.len()).max().unwrap_or(0);
    match patents().find(|patent| patent.vector.len() != length) {
        Some(patent) => Err(ImportError::MixedVectors { patent: patent.number.clone(), length }),
        None => Ok(()),
    }
}
