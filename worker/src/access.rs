//! Issuing and revoking tokens, and telling whose a secret is.
//!
//! Nothing is cached, so a revoked token fails on its next request to any server.

use std::fmt::Write;

use chrono::{TimeDelta, Utc};
use citecast_shared::{
    Id, ReviewEvent,
    access::{IssuedToken, NewToken, Token, User},
};
use citecast_store::Store;

use crate::error::{Error, Result};

/// Lets a scanner recognise a token that has been pasted where it should not be.
const PREFIX: &str = "citecast_";
/// How long a browser stays signed in.
pub const SESSION: TimeDelta = TimeDelta::days(14);

pub fn issue(store: &Store, new: NewToken) -> Result<IssuedToken> {
    let (name, most) = (new.name.trim(), ReviewEvent::MAX_NAME);
    if !(1..=most).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Error::Refused(format!("a token needs a name of 1 to {most} characters on one line")));
    } else if new.days == Some(0) {
        return Err(Error::Refused("a token must last at least a day".into()));
    }
    let created = Utc::now();
    let token = Token {
        id: random_id(),
        user: User { name: name.to_owned(), role: new.role },
        created,
        expires: new.days.map(|days| created + TimeDelta::days(days.into())),
        revoked: None,
    };
    let secret = format!("{PREFIX}{}", random_hex::<32>());
    store.add_token(&token, &secret)?;
    Ok(IssuedToken { token, secret })
}

/// Revoking it again changes nothing.
pub fn revoke(store: &Store, id: &Id) -> Result<Token> {
    let token = store.tokens()?.into_iter().find(|token| token.id == *id);
    let mut token = token.ok_or_else(|| Error::Unknown { kind: "token", name: id.to_string() })?;
    token.revoked.get_or_insert_with(Utc::now);
    store.update_token(&token)?;
    Ok(token)
}

pub fn valid_token(store: &Store, secret: &str) -> Result<Option<Token>> {
    Ok(store.token(secret)?.filter(|token| token.is_valid(Utc::now())))
}

/// Gives a browser a secret of its own, so that it need not keep the token's.
pub fn open_session(store: &Store, token: &Token) -> Result<String> {
    let (secret, now) = (random_hex::<32>(), Utc::now());
    store.open_session(&secret, &token.id, now.timestamp(), (now + SESSION).timestamp())?;
    Ok(secret)
}

pub fn valid_session(store: &Store, secret: &str) -> Result<Option<Token>> {
    let now = Utc::now();
    Ok(store.token_of_session(secret, now.timestamp())?.filter(|token| token.is_valid(now)))
}

pub fn random_id() -> Id {
    random_hex::<8>().parse().expect("hexadecimal digits make an id")
}

fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    bytes.iter().fold(String::new(), |mut hex, byte| {
        write!(hex, "{byte:02x}").expect("a string takes every write");
        hex
    })
}
