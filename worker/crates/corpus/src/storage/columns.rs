//! How each type of field becomes an Arrow column, and comes back.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BooleanArray, Date32Array, ListArray, RecordBatch, StringArray, StructArray,
    UInt32Array,
    builder::{ListBuilder, NullBuilder, StringBuilder},
    cast::AsArray,
    types::{Date32Type, Float32Type, UInt32Type},
};
use arrow_schema::Field;
use chrono::NaiveDate;
use citecast_shared::{PatentNumber, RelatedFiling};
use parquet::errors::ParquetError;
use serde_json::json;

pub(super) trait Column: Sized + 'static {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef;

    /// `None` if the array does not hold values of this type.
    fn read(array: &dyn Array) -> Option<Vec<Self>>;
}

pub(super) fn read<T: Column>(batch: &RecordBatch, name: &str) -> Result<Vec<T>, ParquetError> {
    let values = batch.column_by_name(name).and_then(|array| T::read(array));
    values.ok_or_else(|| ParquetError::General(format!("column {name} is missing or has wrong values")))
}

/// A value that is stored as a string.
pub(super) trait Text: Sized + 'static {
    fn text(&self) -> &str;
    fn from_text(text: &str) -> Option<Self>;
}

impl Text for String {
    fn text(&self) -> &str {
        self
    }

    fn from_text(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }
}

impl Text for PatentNumber {
    fn text(&self) -> &str {
        self.as_str()
    }

    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl<T: Text> Column for T {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(StringArray::from_iter_values(values.map(T::text).collect::<Vec<_>>()))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        array.as_string_opt::<i32>()?.iter().map(|text| T::from_text(text?)).collect()
    }
}

impl<T: Text> Column for Vec<T> {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        let mut lists = ListBuilder::new(StringBuilder::new());
        for list in values {
            lists.append_value(list.iter().map(|item| Some(item.text())));
        }
        Arc::new(lists.finish())
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        let lists = array.as_list_opt::<i32>()?;
        let mut items = T::read(lists.values())?.into_iter().skip(lists.value_offsets()[0] as usize);
        Some(lists.offsets().lengths().map(|length| items.by_ref().take(length).collect()).collect())
    }
}

/// A list of structs. Absent patent numbers are empty strings.
impl Column for Vec<RelatedFiling> {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        let (mut shape, mut filings) = (ListBuilder::new(NullBuilder::new()), Vec::new());
        for list in values {
            shape.values().append_nulls(list.len());
            shape.append(true);
            filings.extend(list);
        }
        let texts = |text: fn(&RelatedFiling) -> String| -> ArrayRef {
            Arc::new(StringArray::from_iter_values(filings.iter().copied().map(text)))
        };
        let fields = [
            ("relation", texts(|filing| json!(filing.relation).as_str().unwrap_or_default().to_owned())),
            ("office", texts(|filing| filing.office.clone())),
            ("number", texts(|filing| filing.number.clone())),
            ("filed", Column::write(filings.iter().map(|filing| &filing.filed))),
            ("patent_id", texts(|filing| filing.patent_id.clone().map(String::from).unwrap_or_default())),
        ];
        let field = |name, array: &dyn Array| Arc::new(Field::new(name, array.data_type().clone(), true));
        let items = StructArray::from(Vec::from(fields.map(|(name, array)| (field(name, &array), array))));
        Arc::new(ListArray::new(
            field("item", &items),
            shape.finish().offsets().clone(),
            Arc::new(items),
            None,
        ))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        let lists = array.as_list_opt::<i32>()?;
        let items = lists.values().as_struct_opt()?;
        let texts = |name| items.column_by_name(name)?.as_string_opt::<i32>();
        let (relations, offices) = (texts("relation")?, texts("office")?);
        let (numbers, patents) = (texts("number")?, texts("patent_id")?);
        let days = Option::<NaiveDate>::read(items.column_by_name("filed")?)?;
        let filing = |at: i32| {
            let at = at as usize;
            Some(RelatedFiling {
                relation: serde_json::from_value(relations.value(at).into()).ok()?,
                office: offices.value(at).to_owned(),
                number: numbers.value(at).to_owned(),
                filed: days[at],
                patent_id: patents.value(at).parse().ok(),
            })
        };
        lists.value_offsets().windows(2).map(|ends| (ends[0]..ends[1]).map(filing).collect()).collect()
    }
}

impl Column for Vec<f32> {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        let lists = values.map(|list| Some(list.iter().copied().map(Some)));
        Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>(lists))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        let floats = |list: ArrayRef| Some(list.as_primitive_opt::<Float32Type>()?.values().to_vec());
        array.as_list_opt::<i32>()?.iter().map(|list| floats(list?)).collect()
    }
}

impl Column for Option<NaiveDate> {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(Date32Array::from_iter(values.map(|day| day.map(|day| day.to_epoch_days()))))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        Some(
            array
                .as_primitive_opt::<Date32Type>()?
                .iter()
                .map(|day| NaiveDate::from_epoch_days(day?))
                .collect(),
        )
    }
}

impl Column for NaiveDate {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(Date32Array::from_iter_values(values.map(NaiveDate::to_epoch_days)))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        Option::<Self>::read(array)?.into_iter().collect()
    }
}

impl Column for Option<u32> {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(UInt32Array::from_iter(values.copied()))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        Some(array.as_primitive_opt::<UInt32Type>()?.iter().collect())
    }
}

impl Column for bool {
    fn write<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(BooleanArray::from(values.copied().collect::<Vec<_>>()))
    }

    fn read(array: &dyn Array) -> Option<Vec<Self>> {
        array.as_boolean_opt()?.iter().collect()
    }
}
