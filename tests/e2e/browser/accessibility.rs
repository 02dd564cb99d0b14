//! axe-core on every page, in both themes.

use std::{env, fs, path::PathBuf};

use citecast_shared::SavedList;
use serde_json::json;

use super::{
    search::start_classifier,
    shortlist,
    tab::{NO_GRAPHICS, Tab, WEBGL2},
};
use crate::{access::SIGN_IN, harness::Site};

/// Where `scripts/test` puts it.
fn axe() -> String {
    let cache =
        env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    fs::read_to_string(cache.join("citecast/axe-core/axe.min.js")).expect("scripts/test fetches axe-core")
}

/// Waits until `ready` holds and nothing is loading or fading, since faded text lacks contrast.
fn check(tab: &Tab, ready: &str) {
    tab.until(&format!(
        "{ready} && !$('.stale, .spinner:not([hidden])') && !document.getAnimations().length"
    ));
    let faults = "async theme => {
        document.documentElement.dataset.theme = theme;
        const { violations } = await axe.run({ resultTypes: ['violations'] });
        return violations.map(({ id, nodes }) => `${theme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    }";
    for theme in ["light", "dark"] {
        assert_eq!(tab.eval::<Vec<String>>(&format!("({faults})('{theme}')")), [""; 0], "where {ready}");
    }
}

#[test]
fn axe_finds_nothing_on_any_page() {
    let site = Site::scored();
    let server = site.serve();
    let patents = shortlist(&server, "top=5");
    let list = json!({"id": "mine", "name": "Mine", "source": {"numbers": patents.join(";") + ";1"}});
    server.post::<SavedList>("/lists", &list);
    let tab = Tab::open(&format!("{}/#/desk?top=5", server.url), WEBGL2);
    tab.run(&axe());
    check(&tab, "$('.graph')?.dataset.backend && $('.heading') && $$('.figures tr').length == 4");
    tab.go("/map?top=20&topic=0");
    check(&tab, "$('.chosen a') && $('.graph')?.dataset.backend");
    drop(tab);

    let tab = Tab::open(&format!("{}/#/desk?top=5", server.url), NO_GRAPHICS);
    tab.run(&axe());
    check(&tab, "$('.links .kept') && $('.heading') && $$('.figures tr').length == 4");
    tab.press(&["?"]);
    check(&tab, "$('dialog[open]')");
    tab.click("dialog .close button", "");
    let patent = &patents[0];
    for (route, ready) in [
        (format!("/sheet?patent={patent}"), "$('.sheet .links .kept') && $$('.figures tr').length == 4"),
        ("/lists".into(), "$('table.plain')"),
        ("/portfolio?list=mine".into(), "$('.holdings')"),
        ("/model".into(), "$('.back-test')"),
        ("/data".into(), "$('#upload')"),
        (format!("/search?patent={patent}"), "$('.claim-chart')"),
        ("/classifiers".into(), "$('[name=name]')"),
    ] {
        tab.go(&route);
        check(&tab, ready);
    }
    start_classifier(&tab);
    check(&tab, "$('.examples button')");
    drop(tab);

    let server = site.serve_with(SIGN_IN);
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.run(&axe());
    check(&tab, "$('.sign-in input')");
}
