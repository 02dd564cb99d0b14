//! Writes this version's sample: invented patents, with one of everything that a user can store.

use std::{
    fs::{self, File},
    io::Write,
};

use chrono::NaiveDate;
use citecast_corpus::write_patentsview;
use citecast_shared::{Bundle, Id, Verdict};
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{TRANSCRIPT, Transcript, folder, site};
use crate::{
    access::token,
    fixture,
    harness::Site,
    review::{batch, event},
    search::APPLICATION,
};

/// Large, and computed again when they are needed.
const LEFT_OUT: [&str; 5] = ["vectors", "neighbours", "models", "explanations", "words"];

#[test]
#[ignore = "run once for each release"]
fn write() {
    let (site, inputs) = (site(), Site::empty());
    let (list, patent, token) = fill(&site, &inputs);
    for stage in LEFT_OUT {
        fs::remove_dir_all(site.path("citecast-data/artefacts").join(stage)).unwrap();
    }
    let path = folder().join(concat!(env!("CARGO_PKG_VERSION"), ".zip"));
    let mut zip = ZipWriter::new(File::create_new(path).unwrap());
    let mut add = |name: &str, content: &[u8]| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    };
    for file in WalkDir::new(site.path("")).sort_by_file_name().into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(site.path("")).unwrap();
            add(name.to_str().unwrap(), &fs::read(file.path()).unwrap());
        }
    }

    let commands = [
        &["status"][..],
        &["model", "list"],
        &["token", "list"],
        &["jobs", "list"],
        &["lists"],
        &["show", &patent],
        &["merge", "bundle.html"],
        &["merge", "decisions.json"],
        &["shortlist"],
        &["shortlist", "--list", &list],
        &["shortlist", "--category", "Medical", "--all-years"],
        &["case", "show", "Mast"],
        &["case", "record", "Mast"],
        &["classify", "list"],
        &["model", "import", "model.safetensors", "--data", "other"],
    ];
    let commands = commands.map(|command| {
        let mut printed = site.json(command);
        // An imported model is listed with the time of its import.
        for row in printed.as_array_mut().filter(|_| command.contains(&"import")).into_iter().flatten() {
            row.as_object_mut().unwrap().remove("added");
        }
        (command.iter().map(ToString::to_string).collect(), printed)
    });
    add(TRANSCRIPT, &serde_json::to_vec_pretty(&Transcript { commands: commands.into(), token }).unwrap());
    zip.finish().unwrap();
}

/// Returns a saved shortlist's id, its first patent, and a token's secret.
fn fill(site: &Site, inputs: &Site) -> (String, String, String) {
    let corpus = fixture::until(NaiveDate::from_ymd_opt(2012, 12, 31).unwrap());
    let input = |name: &str| inputs.path(name).display().to_string();
    write_patentsview(&corpus, &inputs.path("tables")).unwrap();
    fs::write(input("application.xml"), APPLICATION).unwrap();
    let labels = corpus
        .patents()
        .iter()
        .step_by(5)
        .map(|patent| format!("{},{}\n", patent.number, u8::from(patent.classes[0].starts_with('A'))));
    fs::write(input("labels.csv"), format!("patent_id,label\n{}", labels.collect::<String>())).unwrap();

    site.ok(&["run", &input("tables")]);
    site.ok(&["run", "--model", "named"]);
    site.ok(&["model", "export", "model.safetensors"]);
    site.ok(&["model", "rollback"]);
    let saved = site.json(&["shortlist", "--top", "5", "--save", "First pass"]);
    let (list, patent) = (site.json(&["lists"])[0]["id"].clone(), saved[0]["patent_id"].as_str().unwrap());
    let list = list.as_str().unwrap();
    site.ok(&["portfolio", "--owner", &corpus.patents()[0].owners[0]]);

    let decide = |id, list: &Id, verdict| {
        let event = event(id, list, &patent.parse().unwrap(), verdict, "See claim 4 <é>");
        fs::write(site.path("decisions.json"), serde_json::to_vec(&batch([event])).unwrap()).unwrap();
    };
    for (id, list) in [("desk", Id::desk()), ("list", list.parse().unwrap())] {
        decide(id, &list, Verdict::Keep);
        site.ok(&["merge", "decisions.json"]);
    }
    decide("unmerged", &Id::desk(), Verdict::Drop);
    site.ok(&["bundle", "--list", list, "--out", "bundle.html"]);
    // The rest is read only by the app that the same file holds.
    let page = fs::read_to_string(site.path("bundle.html")).unwrap();
    let (start, _) =
        page.split_once(&format!(r#"<script type="text/plain" id="{}""#, Bundle::ELEMENT)).unwrap();
    fs::write(site.path("bundle.html"), start).unwrap();

    site.ok(&["case", "new", "Mast", &input("application.xml")]);
    let hits = site.json(&["search", "--case", "Mast", "--top", "3"]);
    site.ok(&[
        "case",
        "mark",
        "Mast",
        hits[0]["patent_id"].as_str().unwrap(),
        "relevant",
        "--note",
        "Column 4",
    ]);
    site.ok(&["classify", "train", &input("labels.csv"), "--name", "Medical"]);
    site.ok(&["classify", "apply", "Medical"]);
    site.ok(&["jobs", "submit", "explain"]);
    (list.to_owned(), patent.to_owned(), token(site, "Ann", "reviewer"))
}
