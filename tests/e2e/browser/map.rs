//! The map: from a lasso or a topic to a list.

use citecast_shared::{Map, MapPoint, SavedList};

use super::{
    graph::drawn,
    tab::{NO_GRAPHICS, Tab, WEBGL2},
};
use crate::harness::Site;

/// The lasso's line, in the light theme.
const INK: [u8; 3] = [0x18, 0x20, 0x2b];

fn numbers(map: &Map, test: impl Fn(&MapPoint) -> bool) -> Vec<String> {
    map.points.iter().filter(|point| test(point)).map(|point| point.patent_id.to_string()).collect()
}

#[test]
fn a_lasso_becomes_a_list() {
    let site = Site::scored();
    let server = site.serve();
    let map: Map = server.get("/map?group=true&since=2022-01-01");
    let tab = Tab::open(&format!("{}/#/map?since=2022-01-01", server.url), WEBGL2);
    tab.until("$('.graph')?.dataset.backend && !$('.cover')");
    let names = tab.wait_for("the topics are named", || Some(drawn(&tab, INK).len()).filter(|&ink| ink > 0));

    // The middle of the pane is the middle of the map.
    let [left, top, width, height] = tab.rectangle("$('.graph')");
    let (west, middle, north, south) = (left + 5.0, left + width / 2.0, top + 5.0, top + height - 5.0);
    tab.drag(&[[west, north], [middle, north], [middle, south], [west, south]]);
    tab.wait_for("the lasso is drawn", || (drawn(&tab, INK).len() > names + 1000).then_some(()));
    let listed = || tab.eval::<Vec<String>>("$$('[data-patent]').map(row => row.dataset.patent)");
    let chosen = tab.wait_for("a list", || Some(listed()).filter(|listed| !listed.is_empty()));
    assert!(numbers(&map, |point| point.place()[0] < 0.49).iter().all(|number| chosen.contains(number)));
    assert!(numbers(&map, |point| point.place()[0] > 0.51).iter().all(|number| !chosen.contains(number)));
    tab.reload();
    tab.lists(&chosen);

    tab.click("button", "Save as list");
    tab.until("document.activeElement.matches('dialog input')");
    tab.write("West");
    tab.press(&["Enter"]);
    tab.sees(".tabs", &format!("All{}To review", chosen.len()));
    assert_eq!(server.get::<Vec<SavedList>>("/lists")[0].patents as usize, chosen.len());
}

#[test]
fn without_graphics_the_topics_still_list_their_patents() {
    let site = Site::scored();
    let server = site.serve();
    let map: Map = server.get("/map?all_years=true");
    let tab = Tab::open(&server.url, NO_GRAPHICS);
    tab.click("nav a", "Map");
    tab.sees(".cover", "cannot draw the map");
    tab.click(".topics li:nth-child(2) button", &map.topics[1].label);
    let members = numbers(&map, |point| point.topic == 1);
    tab.lists(&members);
    tab.click(".chosen a", "");
    tab.sees(".heading .number", &members[0][4..]);
}
