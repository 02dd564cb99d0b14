//! Tokens, and the browser sessions that were opened with them.
//!
//! Only a secret's hash reaches the database. Secrets are random and long, so the hash needs no salt and
//! need not be slow, and the time that a lookup takes tells nothing about any secret.

use citecast_shared::{Id, access::Token};

use crate::{Result, Store};

impl Store {
    pub fn add_token(&self, token: &Token, secret: &str) -> Result<()> {
        let insert = sqlx::query("INSERT INTO tokens VALUES ($1, $2, $3)");
        let insert = insert.bind(token.id.as_str()).bind(hash(secret)).bind(serde_json::to_string(token)?);
        self.wait(insert.execute(&self.database)).map(drop)
    }

    pub fn update_token(&self, token: &Token) -> Result<()> {
        let update = sqlx::query("UPDATE tokens SET token = $2 WHERE id = $1");
        let update = update.bind(token.id.as_str()).bind(serde_json::to_string(token)?);
        self.wait(update.execute(&self.database)).map(drop)
    }

    /// Oldest first, valid or not.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let rows: Vec<String> =
            self.wait(sqlx::query_scalar("SELECT token FROM tokens").fetch_all(&self.database))?;
        let mut tokens: Vec<Token> =
            rows.iter().map(|json| serde_json::from_str(json)).collect::<Result<_, _>>()?;
        tokens.sort_by_key(|token| token.created);
        Ok(tokens)
    }

    /// Valid or not.
    pub fn token(&self, secret: &str) -> Result<Option<Token>> {
        let query = sqlx::query_scalar("SELECT token FROM tokens WHERE hash = $1").bind(hash(secret));
        parse(self.wait(query.fetch_optional(&self.database))?)
    }

    /// Also forgets the sessions that have ended. Times are in Unix seconds.
    pub fn open_session(&self, secret: &str, token: &Id, now: i64, ends: i64) -> Result<()> {
        self.wait(sqlx::query("DELETE FROM sessions WHERE ends <= $1").bind(now).execute(&self.database))?;
        let insert = sqlx::query("INSERT INTO sessions VALUES ($1, $2, $3)");
        self.wait(insert.bind(hash(secret)).bind(token.as_str()).bind(ends).execute(&self.database)).map(drop)
    }

    /// The token, valid or not, behind a session that has not ended.
    pub fn token_of_session(&self, secret: &str, now: i64) -> Result<Option<Token>> {
        let query = sqlx::query_scalar(
            "SELECT token FROM sessions JOIN tokens ON id = token_id WHERE sessions.hash = $1 AND ends > $2",
        );
        parse(self.wait(query.bind(hash(secret)).bind(now).fetch_optional(&self.database))?)
    }

    pub fn end_session(&self, secret: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM sessions WHERE hash = $1").bind(hash(secret));
        self.wait(delete.execute(&self.database)).map(drop)
    }
}

fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

fn parse(json: Option<String>) -> Result<Option<Token>> {
    Ok(json.as_deref().map(serde_json::from_str).transpose()?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scratch;

    #[test]
    fn a_session_stands_for_its_token_until_it_ends() {
        let (_folder, store) = scratch();
        let token = json!({"id": "t", "name": "A", "role": "viewer", "created": "2026-01-05T09:00:00Z"});
        let token: Token = serde_json::from_value(token).unwrap();
        store.add_token(&token, "the token's").unwrap();
        store.open_session("the session's", &token.id, 0, 10).unwrap();
        assert_eq!(store.token_of_session("the session's", 9).unwrap(), Some(token));
        assert_eq!(store.token_of_session("the session's", 10).unwrap(), None);
        assert_eq!(store.token_of_session("the token's", 9).unwrap(), None);
        assert_eq!(store.token("the session's").unwrap(), None);
    }
}
