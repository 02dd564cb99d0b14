//! Signing in and out, and what each role is offered.

use citecast_shared::Decisions;
use reqwest::Method;

use super::tab::{NO_GRAPHICS, Tab};
use crate::{
    access::{SIGN_IN, token},
    harness::{MARKUP_PATENT, Site, succeeded},
};

fn offer(tab: &Tab, token: &str) {
    tab.click(".sign-in input", "");
    tab.run("$('.sign-in input').select()");
    tab.write(token);
    tab.click(".sign-in button", "Sign in");
}

#[test]
fn each_role_signs_in_to_its_own_controls_and_no_decision_is_lost_with_a_token() {
    let site = Site::scored();
    let server = site.serve_with(SIGN_IN);
    let [viewer, first, second] = [("Vic", "viewer"), ("Ann", "reviewer"), ("Ann", "admin")]
        .map(|(name, role)| token(&site, name, role));
    let offered =
        |tab: &Tab, role| tab.eval::<bool>(&format!("$$('.needs-{role}').some(it => it.checkVisibility())"));
    let tab = Tab::open(&format!("{}/#/desk?patent={MARKUP_PATENT}", server.url), NO_GRAPHICS);
    offer(&tab, "citecast_made_up");
    tab.sees(".sign-in .error", "unknown, expired or revoked");

    tab.reloads_after(|| offer(&tab, &viewer));
    tab.until("$('tr[aria-current]') && $('.heading') && $('.decision').disabled");
    assert!(tab.eval::<String>("location.hash").contains(MARKUP_PATENT) && !offered(&tab, "reviewer"));
    assert!(!tab.eval::<String>("document.cookie + JSON.stringify(localStorage)").contains("citecast_"));
    tab.press(&["1"]);
    tab.sees(".toast", "A viewer cannot");
    tab.click("summary", "Vic");
    tab.reloads_after(|| tab.click("button", "Sign out"));

    tab.reloads_after(|| offer(&tab, &first));
    tab.go("#/data");
    tab.until("$('.needs-admin')");
    assert!(!offered(&tab, "admin"));
    tab.go("#/desk");
    tab.until("$('tr[aria-current]') && $('.heading')");
    assert!(offered(&tab, "reviewer"));
    site.ok(&["token", "revoke", site.json(&["token", "list"])[1]["id"].as_str().unwrap()]);
    tab.press(&["1"]);
    tab.sees(".sign-in", "kept in this browser");

    tab.reloads_after(|| offer(&tab, &second));
    let kept = tab.wait_for("the decision arrives", || {
        let answer = succeeded(server.request(Method::GET, "/decisions").bearer_auth(&viewer));
        answer.json::<Decisions>().unwrap().events.pop()
    });
    assert_eq!(kept.author(), "Ann");
    tab.go("#/data");
    tab.until("$('.needs-admin')?.checkVisibility()");
}
