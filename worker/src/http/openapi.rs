//! The OpenAPI document. Handlers and shared types describe themselves; this adds what they all have in common.

use citecast_shared::{access::Role, api::ErrorBody};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{
        Content, Info, OpenApi, Ref, RefOr, Required, ResponseBuilder, SecurityRequirement,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

const SCHEME: &str = "token";

/// Names the least role for each operation, where OpenAPI 3.1 provides for it.
pub fn require(document: &mut OpenApi, role: Role) {
    for (_, operation) in operations(document) {
        operation.security = Some(vec![SecurityRequirement::new(SCHEME, [role.as_str()])]);
    }
}

pub fn finish(mut document: OpenApi) -> String {
    document.info = Info::new("citecast", env!("CARGO_PKG_VERSION"));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme(SCHEME, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.schemas.insert(ErrorBody::name().into(), ErrorBody::schema());
    let error = ResponseBuilder::new()
        .description("Any status but 2xx")
        .content("application/json", Content::new(Some(Ref::from_schema_name(ErrorBody::name()))))
        .build();
    for (path, operation) in operations(&mut document) {
        for answer in operation.responses.responses.values_mut() {
            if let RefOr::T(answer) = answer {
                answer.description = "Success".into();
            }
        }
        operation.responses.responses.insert("default".into(), error.clone().into());
        name_path_parameters(path, operation);
    }
    document.to_pretty_json().expect("the document is plain data")
}

/// utoipa finds only those of a built-in type. The others are patent numbers and ids, which are strings.
fn name_path_parameters(path: &str, operation: &mut Operation) {
    for name in path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
        let known = operation.parameters.get_or_insert_default();
        if !known.iter().any(|parameter| matches!(parameter, RefOr::T(parameter) if parameter.name == name)) {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
            known.push(RefOr::T(parameter.required(Required::True).schema(Some(String::schema())).build()));
        }
    }
}

fn operations(document: &mut OpenApi) -> impl Iterator<Item = (&str, &mut Operation)> {
    document.paths.paths.iter_mut().flat_map(|(path, item)| {
        let methods = [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        methods.into_iter().flatten().map(move |operation| (path.as_str(), operation))
    })
}
