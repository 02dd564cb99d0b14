//! The one mapping from errors to status codes, and the one shape of an error's body.

use axum::{
    Json,
    body::to_bytes,
    http::{
        StatusCode,
        header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER},
    },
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
            Self::Unknown { .. } | Self::NoJobFile { .. } | Self::Search(SearchError::UnknownDocument(_)) => {
                StatusCode::NOT_FOUND
            }
            Self::Search(cause) if !matches!(cause, SearchError::Index(_) | SearchError::Encode(_)) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            Self::Store(citecast_store::Error::IdTaken(_)) => StatusCode::CONFLICT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Busy => {
                return ([(RETRY_AFTER, "1")], answer(StatusCode::TOO_MANY_REQUESTS, self)).into_response();
            }
            Self::NoApp => StatusCode::NOT_IMPLEMENTED,
            // Its cause can name a host or an account, and anyone's request may need the database.
            Self::Store(cause) if cause.is_outage() => {
                tracing::error!(error = %self, "a request failed");
                return answer(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "the server's storage has failed, and its log says why; try again in a moment",
                );
            }
            _ => {
                tracing::error!(error = %self, "a request failed");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        answer(status, self)
    }
}

fn answer(status: StatusCode, error: impl ToString) -> Response {
    (status, Json(ErrorBody { error: error.to_string() })).into_response()
}

/// axum explains a bad query, body or route in plain text or not at all.
pub async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || response.status() < StatusCode::BAD_REQUEST {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let (status, text) = (head.status, to_bytes(body, 4096).await.unwrap_or_default());
    head.headers.remove(CONTENT_TYPE);
    head.headers.remove(CONTENT_LENGTH);
    let error =
        if text.is_empty() { status.to_string() } else { String::from_utf8_lossy(&text).into_owned() };
    (head.headers, answer(status, error)).into_response()
}
