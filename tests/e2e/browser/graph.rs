//! The neighbourhood, checked by the pixels on screen.

use std::{io::Cursor, thread, time::Duration};

use citecast_shared::{Contrast, ContrastQuery, Diagnostics, Explanation, Later, Neighbourhood, Percentiles};
use reqwest::Method;

use super::{
    shortlist,
    tab::{DENSITY, NO_GRAPHICS, Tab, WEBGL2, WEBGPU},
};
use crate::harness::{Server, Site, succeeded};

/// In the light theme: evidence links, and the dot of the patent under review.
const EVIDENCE: [u8; 3] = [0xe8, 0x79, 0x0c];
const INK: [u8; 3] = [0x18, 0x20, 0x2b];

/// The best-scoring patent whose neighbourhood is worth drawing.
fn well_linked(server: &Server) -> Explanation {
    let linked = |patent: &String| {
        server.get::<Neighbourhood>(&format!("/patents/{patent}/neighbourhood")).edges.len() > 8
    };
    server.get(&format!("/patents/{}/explanation", shortlist(server, "").into_iter().find(linked).unwrap()))
}

fn open(server: &Server, flags: &[&str]) -> (Tab, Explanation) {
    let explanation = well_linked(server);
    let tab = Tab::open(&format!("{}/#/desk?patent={}", server.url, explanation.patent_id), flags);
    tab.sees(
        ".figures",
        &format!("{} of {}", explanation.diagnostics.edges, explanation.neighbourhood.edges.len()),
    );
    // These rows take room from the graph when they arrive.
    tab.sees(".figures", "Least cited");
    (tab, explanation)
}

fn set_threshold(tab: &Tab, threshold: f32) {
    tab.run(&format!("$('#threshold').value = {threshold}; $('#threshold').dispatchEvent(new Event('input', {{ bubbles: true }}))"));
}

/// Where a picture has exactly `colour`, in CSS pixels.
fn pixels_of(png: &[u8], colour: [u8; 3]) -> Vec<[f64; 2]> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    let matching =
        bytes.chunks(frame.color_type.samples()).zip(0..).filter(|(pixel, _)| pixel[..3] == colour);
    matching
        .map(|(_, index): (_, u32)| {
            [index % frame.width, index / frame.width].map(|at| f64::from(at) / DENSITY)
        })
        .collect()
}

pub fn drawn(tab: &Tab, colour: [u8; 3]) -> Vec<[f64; 2]> {
    let [left, top, width, height] = tab.rectangle("$('.graph')");
    let mut pixels = pixels_of(&tab.screenshot(), colour);
    pixels.retain(|[x, y]| (left..left + width).contains(x) && (top..top + height).contains(y));
    pixels
}

/// The middle of the patent's own dot: the only place where ink is ten pixels thick.
fn own_dot(tab: &Tab) -> Option<[f64; 2]> {
    let ink = drawn(tab, INK);
    let near = |[x, y]: [f64; 2]| ink.iter().filter(|[a, b]| (a - x).hypot(b - y) < 7.0).count();
    ink.iter().copied().max_by_key(|&pixel| near(pixel)).filter(|&pixel| near(pixel) > 550)
}

fn draws_with(backend: &str, flags: &[&str]) {
    let site = Site::scored();
    let server = site.serve();
    let (tab, _) = open(&server, flags);
    tab.until(&format!("$('.graph')?.dataset.backend == '{backend}'"));
    tab.until("$$('.graph canvas').every(canvas => canvas.width == 2 * canvas.clientWidth)");

    set_threshold(&tab, 0.0);
    let all =
        tab.wait_for("evidence is drawn", || Some(drawn(&tab, EVIDENCE).len()).filter(|&all| all > 1000));
    tab.click(".tools [aria-label='Save as PNG']", "");
    assert!(pixels_of(&tab.downloaded("png"), EVIDENCE).len() >= all / 2);
    set_threshold(&tab, 1.0);
    tab.wait_for("fewer links stand out", || (drawn(&tab, EVIDENCE).len() < all / 2).then_some(()));

    let frames = || tab.eval::<u32>("framesAsked");
    let at_rest = frames();
    thread::sleep(Duration::from_millis(500));
    assert_eq!(frames(), at_rest, "an idle graph asked for frames");
}

#[test]
fn webgl2_draws_the_evidence() {
    draws_with("WebGL2", WEBGL2);
}

#[test]
fn webgpu_draws_the_evidence() {
    draws_with("WebGPU", WEBGPU);
}

#[test]
fn a_dot_can_be_dragged_selected_and_expanded() {
    let site = Site::scored();
    let server = site.serve();
    let (tab, explanation) = open(&server, WEBGL2);
    let [left, top, width, height] = tab.rectangle("$('.graph')");
    let corner = [left + 30.0, top + height / 2.0];
    tab.drag(&[tab.wait_for("the patent's dot", || own_dot(&tab)), corner]);
    tab.sees(".inspector", "The patent under review");
    tab.wait_for("the dot follows the pointer", || {
        own_dot(&tab).filter(|[x, y]| (x - corner[0]).hypot(y - corner[1]) < 3.0)
    });

    tab.click(".segments button", "Timeline");
    tab.wait_for("the newest grant is on the right", || {
        own_dot(&tab).filter(|[x, _]| *x > left + width / 2.0)
    });
    tab.choose("Colour by", "year");
    let oldest = explanation.neighbourhood.nodes.iter().map(|node| node.granted).min().unwrap();
    tab.sees(".legend", &oldest.to_string()[..4]);

    let grant = &explanation.neighbourhood.nodes[1];
    tab.press(&["]"]);
    tab.sees(".inspector", &grant.title);
    tab.press(&["x"]);
    tab.sees(".legend", "Not known to the forecast");
    tab.press(&["b"]);
    tab.until("!$('.legend').textContent.includes('Not known')");
    tab.press(&["o"]);
    tab.sees(".heading h2", &grant.title);
}

#[test]
fn without_graphics_the_evidence_is_a_table_and_the_diagnostics_follow_the_slider() {
    let site = Site::scored();
    let server = site.serve();
    let (tab, Explanation { neighbourhood, diagnostics, horizon, .. }) = open(&server, NO_GRAPHICS);
    tab.sees(".evidence .caution", "cannot draw");
    tab.until(&format!("$$('.links tbody tr').length == {}", neighbourhood.edges.len()));
    tab.until(&format!("$$('.links .kept').length == {}", diagnostics.edges));
    tab.sees(".links", &format!("{:.2}", neighbourhood.edges[0].factors.similarity));

    set_threshold(&tab, 0.0);
    let cohort = ContrastQuery::of(&neighbourhood.nodes[0], horizon);
    let contrast: Contrast =
        succeeded(server.request(Method::GET, "/contrast").query(&cohort)).json().unwrap();
    let groups = [contrast.high, contrast.low].map(|group| group.diagnostics(0.0));
    for (row, whole) in (1..).zip([neighbourhood.diagnostics(0.0)].into_iter().chain(groups)) {
        let Diagnostics { density, average_degree, clustering, .. } = whole;
        let figures = format!("{density:.2}{average_degree:.1}{clustering:.2}");
        tab.sees(&format!(".figures tbody tr:nth-child({row})"), &figures);
    }
    tab.sees(".figures tbody tr:nth-child(2) th", &contrast.year.to_string());
}

#[test]
fn later_grants_are_drawn_on_request_and_marked_as_unknown_to_the_forecast() {
    const CITING: [u8; 3] = [0x14, 0x87, 0x5a];
    let site = Site::scored();
    let server = site.serve();
    let patent = shortlist(&server, "year=2015&sort=citations").remove(0);
    let later: Later = server.get(&format!("/patents/{patent}/later"));
    let tab = Tab::open(&format!("{}/#/desk?patent={patent}&colour=score", server.url), WEBGL2);
    let percentiles: Percentiles = server.get(&format!("/percentiles?patents={patent}"));
    tab.sees(".legend", "Low forecast");
    assert!(percentiles[&patent.parse().unwrap()][0].is_some());
    tab.until("$('.graph')?.dataset.backend");
    assert!(drawn(&tab, CITING).is_empty());

    tab.press(&["c"]);
    tab.sees(".legend", "Cites it, laterNot known to the forecast");
    tab.wait_for("dashed links are drawn", || (drawn(&tab, CITING).len() > 100).then_some(()));
    tab.click(".segments button", "Table");
    tab.until(&format!("$$('.sequels tbody tr').length == {}", later.citing.len()));
    tab.click(".later label", "Citations");
    tab.click(".later label", "Look-alikes");
    tab.reload();
    tab.until(&format!("$$('.sequels tbody tr').length == {}", later.look_alikes.len()));
    // The evidence makes the rows above these taller when it arrives.
    tab.until("/\\d+ of \\d+/.test($('.figures').textContent)");
    tab.click(".sequels a", "");
    tab.sees(".heading h2", &later.look_alikes[0].title);
}

#[test]
fn a_lost_context_leaves_the_table() {
    let site = Site::scored();
    let server = site.serve();
    let (tab, explanation) = open(&server, WEBGL2);
    tab.until("$('.graph')?.dataset.backend");
    tab.run("$('.graph canvas').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()");
    tab.until(&format!("$$('.links tbody tr').length == {}", explanation.neighbourhood.edges.len()));
    tab.press(&["j"]);
    tab.until(&format!("$('tr[aria-current]').dataset.patent != '{}'", explanation.patent_id));
}
