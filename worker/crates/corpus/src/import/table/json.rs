//! JSON Lines, or one JSON array, as a table. Nested objects become columns named by their path.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{BufRead, Read},
    ops::ControlFlow,
};

use csv::StringRecord;
use serde_json::Value;

use super::{ITEM_END, Visit};
use crate::{
    ImportError,
    import::{
        input::Input,
        limits::{COLUMNS, Limit},
        text::Reading,
    },
};

type Cells = BTreeMap<String, String>;

pub(super) fn starts(head: &str) -> bool {
    let head = head.trim_start();
    head.strip_prefix('[').unwrap_or(head).trim_start().starts_with('{')
        // Below a line that is no object, which is then rejected alone.
        || head.lines().nth(1).is_some_and(|line| line.starts_with("{\""))
}

/// Every path in the file, since any object may leave some out.
pub(super) fn keys(input: &Input, reading: Reading) -> Result<Vec<String>, ImportError> {
    let mut keys = BTreeSet::new();
    objects(input, reading, |_, cells| {
        keys.extend(cells.into_iter().flat_map(Cells::into_keys));
        if keys.len() > COLUMNS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if keys.len() > COLUMNS { Err(Limit::Columns.in_file(&input.name)) } else { Ok(Vec::from_iter(keys)) }
}

pub(super) fn rows(
    input: &Input,
    keys: &[String],
    reading: Reading,
    visit: Visit,
) -> Result<u64, ImportError> {
    if visit(0, Ok(&StringRecord::from(keys))).is_break() {
        return Ok(0);
    }
    objects(input, reading, |line, cells| match cells {
        Ok(cells) => {
            visit(line, Ok(&keys.iter().map(|key| cells.get(key).map_or("", String::as_str)).collect()))
        }
        Err(text) => visit(line, Err(text)),
    })
}

fn objects(
    input: &Input,
    reading: Reading,
    mut visit: impl FnMut(u64, Result<Cells, &str>) -> ControlFlow<()>,
) -> Result<u64, ImportError> {
    let is_array = reading.head(input)?.trim_start().starts_with('[');
    reading.stream(input, |text| {
        let failure = |error| ImportError::streaming(&input.name, &error);
        let mut buffer = String::new();
        if is_array {
            text.read_to_string(&mut buffer).map_err(failure)?;
            let items: Vec<Value> =
                serde_json::from_str(&buffer).map_err(|error| ImportError::damaged(&input.name, error))?;
            let _ = items.iter().zip(1..).try_for_each(|(item, place)| visit(place, flatten(item).ok_or("")));
            return Ok(());
        }
        for line in 1.. {
            buffer.clear();
            if text.read_line(&mut buffer).map_err(failure)? == 0 {
                break;
            }
            text.end_record();
            let source = buffer.trim().trim_end_matches(',');
            let cells = serde_json::from_str(source).ok().as_ref().and_then(flatten);
            if !source.is_empty() && visit(line, cells.ok_or(source)).is_break() {
                break;
            }
        }
        Ok(())
    })
}

fn flatten(object: &Value) -> Option<Cells> {
    let mut cells = Cells::new();
    for (key, value) in object.as_object()? {
        collect(key, value, false, &mut cells);
    }
    Some(cells)
}

fn collect(path: &str, value: &Value, in_list: bool, cells: &mut Cells) {
    let mut put = |text: &str| {
        let cell = cells.entry(path.to_owned()).or_default();
        cell.push_str(text);
        cell.extend(in_list.then_some(ITEM_END));
    };
    match value {
        Value::Null => {}
        Value::String(text) => put(text),
        Value::Bool(_) | Value::Number(_) => put(&value.to_string()),
        // Lens lists a text once for each language.
        Value::Array(items) if items.first().is_some_and(|item| item.get("lang").is_some()) => {
            collect(
                path,
                items.iter().find(|item| item["lang"] == "en").unwrap_or(&items[0]),
                in_list,
                cells,
            );
        }
        // A list of strings within a list is one text in paragraphs, as Lens gives a claim.
        Value::Array(items) if in_list && items.iter().all(Value::is_string) => {
            put(&items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "));
        }
        Value::Array(items) => items.iter().for_each(|item| collect(path, item, true, cells)),
        Value::Object(fields) => {
            if fields.contains_key("doc_number") {
                put(&["jurisdiction", "doc_number", "kind"]
                    .map(|key| value[key].as_str().unwrap_or(""))
                    .join(" "));
            }
            for (key, value) in fields {
                collect(&format!("{path}.{key}"), value, in_list, cells);
            }
        }
    }
}
