//! The OpenAPI schemas that cannot be derived from the types themselves.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::Horizon;

/// The bytes of a text from `start` up to, but not including, `end`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes how a `Range` is written")]
pub struct Span {
    start: usize,
    end: usize,
}

impl ToSchema for Horizon {}

impl PartialSchema for Horizon {
    fn schema() -> RefOr<Schema> {
        let years = ObjectBuilder::new().schema_type(Type::Integer).description(Some("Years after grant."));
        years.enum_values(Some(Self::ALL.map(Self::years))).into()
    }
}
