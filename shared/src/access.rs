//! Who is using a server, and what they may do.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::Id;

/// Each may do all that the one before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads, searches and exports.
    Viewer,
    /// Decides, saves lists, and keeps cases and classifiers.
    Reviewer,
    /// Imports, starts and cancels jobs, and manages tokens.
    Admin,
}

impl Role {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Reviewer => "reviewer",
            Self::Admin => "admin",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct User {
    /// It signs their decisions and owns their cases. Tokens with one name are one person's.
    pub name: String,
    pub role: Role,
}

/// What a server makes of a request's token or cookie.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", tag = "state")]
pub enum Session {
    /// The server has no sign-in, and whoever reaches it may do everything.
    Open,
    SignedOut,
    SignedIn(User),
}

impl Session {
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Open => Some(Role::Admin),
            Self::SignedOut => None,
            Self::SignedIn(user) => Some(user.role),
        }
    }

    pub fn user(&self) -> Option<&User> {
        if let Self::SignedIn(user) = self { Some(user) } else { None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub name: String,
    pub role: Role,
    /// Until it expires. Without this it lasts until it is revoked.
    pub days: Option<u16>,
}

/// All about a token but its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: Id,
    #[serde(flatten)]
    pub user: User,
    pub created: DateTime<Utc>,
    pub expires: Option<DateTime<Utc>>,
    pub revoked: Option<DateTime<Utc>>,
}

impl Token {
    pub fn is_valid(&self, now: DateTime<Utc>) -> bool {
        self.revoked.is_none() && self.expires.is_none_or(|expires| now < expires)
    }
}

/// The only time that the secret is shown. It has no `Debug`, so that it cannot slip into a log.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "utoipa", derive(utoipa::ToSchema))]
pub struct IssuedToken {
    #[serde(flatten)]
    pub token: Token,
    pub secret: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_valid_until_it_expires_or_is_revoked() {
        let at = |second| DateTime::from_timestamp(second, 0).unwrap();
        let user = User { name: "A".into(), role: Role::Viewer };
        let token =
            Token { id: Id::from_random(1), user, created: at(0), expires: Some(at(9)), revoked: None };
        assert!(token.is_valid(at(8)) && !token.is_valid(at(9)));
        // Whatever the clock of the host that revoked it said.
        assert!(!Token { revoked: Some(at(5)), ..token }.is_valid(at(1)));
    }
}
