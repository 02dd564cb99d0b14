//! The one mapping from errors to status codes, and the one shape of an error's body.

use axum::{
    Json,
    body::to_bytes,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use citecast_forecast::Error as ForecastError;
use citecast_search::Error as SearchError;
use citecast_shared::api::ErrorBody;

use crate::error::Error;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::NoPatents | Self::UnknownPatent(_) | Self::UnknownList(_) | Self::UnknownJob(_) => {
                StatusCode::NOT_FOUND
            }
            Self::Refused(_) | Self::Event(_) | Self::Forecast(ForecastError::Unavailable { .. }) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            Self::Unknown { .. } | Self::Search(SearchError::UnknownDocument(_)) => StatusCode::NOT_FOUND,
            Self::Search(cause) if !matches!(cause, SearchError::Index(_) | SearchError::Encode(_)) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            Self::Store(citecast_store::Error::IdTaken(_)) => StatusCode::CONFLICT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Busy => StatusCode::TOO_MANY_REQUESTS,
            Self::NoApp => StatusCode::NOT_IMPLEMENTED,
            _ => {
                eprintln!("error: {self}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        (status, Json(ErrorBody { error: self.to_string() })).into_response()
    }
}

/// axum explains a bad query, body or route in plain text or not at all.
pub async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || response.status() < StatusCode::BAD_REQUEST {
        return response;
    }
    let status = response.status();
    let text = to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let error =
        if text.is_empty() { status.to_string() } else { String::from_utf8_lossy(&text).into_owned() };
    (status, Json(ErrorBody { error })).into_response()
}
