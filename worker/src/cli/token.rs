//! `token`.

use anyhow::{Result, ensure};
use chrono::Utc;
use citecast_shared::{
    Sheet,
    access::{self as wire, IssuedToken, NewToken, Role},
};
use clap::Subcommand;
use reqwest::Method;

use super::{Session, one_of};
use crate::access;

#[derive(Subcommand)]
pub enum Token {
    /// Make a token and print its secret, which cannot be read again
    Create {
        /// Whose it is. The name signs their decisions and owns their cases
        name: String,
        /// A viewer reads; a reviewer also decides; an admin also imports, and manages jobs and tokens
        #[arg(long, default_value = "viewer", value_parser = one_of::<Role>(&["viewer", "reviewer", "admin"]))]
        role: Role,
        /// Let it expire after this many days [default: never]
        #[arg(long, value_name = "N")]
        days: Option<u16>,
    },
    /// Print every token ever made, without its secret
    List,
    /// End a token, or all of one person's, and sign out their browsers
    Revoke {
        /// An id that `citecast token list` prints, or a name
        #[arg(value_name = "ID_OR_NAME")]
        which: String,
    },
}

impl Token {
    pub fn run(self, session: &Session) -> Result<()> {
        let (server, format) = (session.server()?, session.options.format);
        let all = || -> Result<Vec<wire::Token>> {
            match &server {
                Some(server) => server.get(&["tokens"]),
                None => Ok(session.store()?.tokens()?),
            }
        };
        let tokens = match self {
            Self::Create { name, role, days } => {
                let new = NewToken { name, role, days };
                let issued: IssuedToken = match &server {
                    Some(server) => server.post(&["tokens"], &new)?,
                    None => access::issue(&session.create_store()?, new)?,
                };
                let mut sheet = sheet(std::slice::from_ref(&issued.token));
                sheet.columns.push("secret");
                sheet.rows[0].push(issued.secret.as_str().into());
                let wire::Token { id, user, .. } = &issued.token;
                session
                    .progress
                    .note(format!("The {role} token {id} for {}. It is shown only this once.", user.name));
                return Ok(format.print(&issued, &sheet, || issued.secret.clone())?);
            }
            Self::List => all()?,
            Self::Revoke { which } => {
                let mut chosen = all()?;
                chosen.retain(|token| token.id.as_str() == which || token.user.name == which);
                ensure!(
                    !chosen.is_empty(),
                    "no token has that id or name; `citecast token list` prints them"
                );
                let revoke = |token: wire::Token| match &server {
                    Some(server) => {
                        server.json(server.request(Method::DELETE, &["tokens", token.id.as_str()]))
                    }
                    None => Ok(access::revoke(&session.store()?, &token.id)?),
                };
                chosen.into_iter().map(revoke).collect::<Result<_>>()?
            }
        };
        Ok(format.rows(&sheet(&tokens), &[])?)
    }
}

fn sheet(tokens: &[wire::Token]) -> Sheet {
    Sheet::of(
        tokens,
        &[
            ("id", &|token| token.id.as_str().into()),
            ("name", &|token| token.user.name.as_str().into()),
            ("role", &|token| token.user.role.as_str().into()),
            ("valid", &|token| token.is_valid(Utc::now()).into()),
            ("created", &|token| token.created.date_naive().into()),
            ("expires", &|token| token.expires.map(|at| at.date_naive()).into()),
            ("revoked", &|token| token.revoked.map(|at| at.date_naive()).into()),
        ],
    )
}
