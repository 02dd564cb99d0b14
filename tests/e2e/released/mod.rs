//! What each release stored still opens, and its commands still answer as they did.
//!
//! Each zip here was written by that release, through [`sample`], and is never written again.

mod sample;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use citecast_encode::DEFAULT_ENCODER;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use zip::ZipArchive;

use crate::{
    access::SIGN_IN,
    harness::{Site, succeeded},
};

const TRANSCRIPT: &str = "transcript.json";

#[derive(Serialize, Deserialize)]
struct Transcript {
    /// In order, each with the JSON that it printed.
    commands: Vec<(Vec<String>, Value)>,
    /// The secret of a token in the sample's data folder.
    token: String,
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/e2e/released")
}

/// With the real encoder, since a stored model is refused if that one's fingerprint changes.
fn site() -> Site {
    Site::empty().with_variable("CITECAST_ENCODER", DEFAULT_ENCODER)
}

/// A later version may add fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (name, then) in then {
                let place = format!("{place}.{name}");
                assert_holds(now.get(name).unwrap_or_else(|| panic!("{place} is gone")), then, &place);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (row, (now, then)) in now.iter().zip(then).enumerate() {
                assert_holds(now, then, &format!("{place}[{row}]"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn every_releases_files_open_whole() {
    let files = fs::read_dir(folder()).unwrap().map(|file| file.unwrap().path());
    let samples: Vec<_> = files.filter(|path| path.extension() == Some("zip".as_ref())).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let site = site();
        ZipArchive::new(File::open(&sample).unwrap()).unwrap().extract(site.path("")).unwrap();
        let Transcript { commands, token } =
            serde_json::from_slice(&fs::read(site.path(TRANSCRIPT)).unwrap()).unwrap();
        for (command, printed) in &commands {
            let command: Vec<_> = command.iter().map(String::as_str).collect();
            assert_holds(
                &site.json(&command),
                printed,
                &format!("{}: {}", sample.display(), command.join(" ")),
            );
        }
        let server = site.serve_with(&[SIGN_IN, &["--workers", "0"]].concat());
        succeeded(server.request(Method::GET, "/decisions").bearer_auth(token));
    }
}
