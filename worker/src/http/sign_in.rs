//! The routes that sign a browser in and out, and those that manage tokens.

use axum::{
    Extension, Json,
    extract::{Path, State},
    http::{
        HeaderMap, HeaderName, StatusCode,
        header::{ORIGIN, SET_COOKIE},
    },
    response::{IntoResponse, Response},
};
use citecast_shared::{
    Id,
    access::{IssuedToken, NewToken, Session, Token},
};

use super::{
    Server,
    caller::{self, SESSION_COOKIE},
};
use crate::{
    access,
    error::{Error, Result},
};

/// Whether the server has sign-in, and whose the request's token or cookie is.
#[utoipa::path(get, path = "/session", responses((status = OK, body = Session)))]
pub async fn session(State(server): State<Server>, headers: HeaderMap) -> Result<Json<Session>> {
    server.session(&headers).await.map(Json)
}

/// Exchanges the token in the `Authorization` header for a browser's cookie.
#[utoipa::path(post, path = "/session", responses((status = OK, body = Session)))]
pub async fn sign_in(State(server): State<Server>, headers: HeaderMap) -> Result<Response> {
    let Some(token) = server.bearer(&headers).await? else {
        return Ok(caller::unauthorized("This token is unknown, expired or revoked."));
    };
    let session = Session::SignedIn(token.user.clone());
    let secret = server.blocking(move |live| access::open_session(&live.store, &token)).await?;
    let cookie = cookie(&headers, &secret, access::SESSION.num_seconds());
    Ok((cookie, Extension(session.clone()), Json(session)).into_response())
}

/// Ends the browser's session. The token stays valid.
#[utoipa::path(delete, path = "/session", responses((status = NO_CONTENT)))]
pub async fn sign_out(State(server): State<Server>, headers: HeaderMap) -> Result<Response> {
    if let Some(secret) = caller::cookie(&headers) {
        server.blocking(move |live| Ok(live.store.end_session(&secret)?)).await?;
    }
    Ok((StatusCode::NO_CONTENT, cookie(&headers, "", 0)).into_response())
}

/// With no `Path`, a browser sends it to the API alone, under whatever prefix a proxy has put that.
fn cookie(request: &HeaderMap, secret: &str, seconds: i64) -> [(HeaderName, String); 1] {
    let has_tls = request.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    let secure = if has_tls { "; Secure" } else { "" };
    [(SET_COOKIE, format!("{SESSION_COOKIE}={secret}; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}"))]
}

/// Every token ever made, oldest first.
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Vec<Token>)))]
pub async fn tokens(State(server): State<Server>) -> Result<Json<Vec<Token>>> {
    server.blocking(|live| Ok(live.store.tokens()?)).await.map(Json)
}

/// Makes a token. Its secret cannot be read again.
#[utoipa::path(post, path = "/tokens", responses((status = OK, body = IssuedToken)))]
pub async fn issue_token(
    State(server): State<Server>,
    Json(new): Json<NewToken>,
) -> Result<Json<IssuedToken>> {
    if !server.sign_in {
        // Or any account on this machine could leave itself a way in for the day that sign-in is turned on.
        let advice =
            "a server without sign-in makes no tokens; run `citecast token create` on its data folder";
        return Err(Error::Refused(advice.into()));
    }
    server.blocking(|live| access::issue(&live.store, new)).await.map(Json)
}

/// Revokes a token, and with it every session that it opened.
#[utoipa::path(delete, path = "/tokens/{id}", responses((status = OK, body = Token)))]
pub async fn revoke_token(State(server): State<Server>, Path(id): Path<Id>) -> Result<Json<Token>> {
    server.blocking(move |live| access::revoke(&live.store, &id)).await.map(Json)
}
