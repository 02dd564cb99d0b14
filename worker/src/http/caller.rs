//! Who is asking, and whether their role allows it.

use axum::{
    Extension,
    extract::{Request, State},
    http::{
        HeaderMap, StatusCode,
        header::{AUTHORIZATION, COOKIE, WWW_AUTHENTICATE},
    },
    middleware::Next,
    response::{IntoResponse, Response},
};
use citecast_shared::access::{Role, Session, Token};

use super::Server;
use crate::{access, error::Result};

pub const SESSION_COOKIE: &str = "citecast_session";

/// A handler's argument, put there by [`require`].
pub type Caller = Extension<Session>;

pub async fn require(
    State((server, needed)): State<(Server, Role)>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let session = server.session(request.headers()).await?;
    let mut response = match session.role() {
        None => unauthorized(
            "this server needs a token that is valid; an admin makes one with `citecast token create`",
        ),
        Some(role) if role < needed => {
            (StatusCode::FORBIDDEN, format!("this needs the {needed} role, and yours is {role}"))
                .into_response()
        }
        Some(_) => answer(&server, &session, request, next).await.into_response(),
    };
    // For the log.
    response.extensions_mut().insert(session);
    Ok(response)
}

async fn answer(server: &Server, session: &Session, mut request: Request, next: Next) -> Result<Response> {
    let _place = session.user().map(|user| server.limits.admit_person(&user.name)).transpose()?;
    request.extensions_mut().insert(session.clone());
    Ok(next.run(request).await)
}

pub fn unauthorized(reason: &'static str) -> Response {
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], reason).into_response()
}

impl Server {
    pub(super) async fn session(&self, headers: &HeaderMap) -> Result<Session> {
        if !self.sign_in {
            return Ok(Session::Open);
        }
        let token = match cookie(headers).filter(|_| !headers.contains_key(AUTHORIZATION)) {
            Some(secret) => self.blocking(move |live| access::valid_session(&live.store, &secret)).await?,
            None => self.bearer(headers).await?,
        };
        Ok(token.map_or(Session::SignedOut, |token| Session::SignedIn(token.user)))
    }

    /// The token in the `Authorization` header, if it is valid.
    pub(super) async fn bearer(&self, headers: &HeaderMap) -> Result<Option<Token>> {
        let offered = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, secret)) = offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Ok(None);
        };
        let secret = secret.trim().to_owned();
        self.blocking(move |live| access::valid_token(&live.store, &secret)).await
    }
}

/// Read as bytes, because another service's cookie on the same host may hold any.
pub fn cookie(headers: &HeaderMap) -> Option<String> {
    let mut cookies =
        headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.find_map(|cookie| {
        let (name, value) = str::from_utf8(cookie).ok()?.trim().split_once('=')?;
        (name == SESSION_COOKIE).then(|| value.to_owned())
    })
}
