//! Requests past a limit are refused before their bodies are read.

use reqwest::Method;

use super::{Person, SIGN_IN, Unfinished};
use crate::harness::Site;

#[test]
fn a_body_that_is_too_long_is_refused_by_its_length() {
    let site = Site::empty();
    let server = site.serve_with(SIGN_IN);
    let admin = Person::new(&site, &server, "Root", "admin");
    for (method, path, most) in
        [(Method::POST, "/decisions", 16 << 20), (Method::PUT, "/uploads/a/b.csv", 2 << 30)]
    {
        let statuses = [most, most + 1].map(|length| admin.begin(method.clone(), path, length).status());
        assert_eq!(statuses, [100, 413], "{path}");
    }
    // A client that sends all of it before it reads the answer is not cut off.
    let body = " ".repeat(17 << 20);
    let mut sending = Unfinished::to(&server);
    sending.send(&format!(
        "POST /api/v1/search HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    ));
    assert_eq!(sending.status(), 413);
}

#[test]
fn one_person_cannot_keep_the_others_out() {
    let site = Site::empty();
    let server = site.serve_with(SIGN_IN);
    let [ann, bob] = ["Ann", "Bob"].map(|name| Person::new(&site, &server, name, "reviewer"));
    let mut open: Vec<_> = (0..24).map(|_| ann.begin(Method::POST, "/decisions", 2)).collect();
    assert!(open.iter_mut().all(|request| request.status() == 100));
    let answer = ann.request(Method::GET, "/jobs").send().unwrap();
    assert_eq!((answer.status().as_u16(), answer.headers()["retry-after"].as_bytes()), (429, &b"1"[..]));
    assert_eq!(bob.status("/jobs"), 200);

    open[0].send("{}");
    assert_eq!([open[0].status(), ann.status("/jobs")], [422, 200]);
}
