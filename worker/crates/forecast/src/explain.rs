//! The neighbourhood behind a score, and the edges in it that matter.

use citecast_corpus::Row;
use citecast_shared::{Caveat, Edge, Explanation, Fidelity, Horizon, Neighbourhood, Node};
use rand::seq::SliceRandom;

use crate::{
    Inputs, Model,
    case::Case,
    mask::{self, Subjects},
    named::{LinkTerm, is_near_copy},
    network::on_device,
    seed::stream,
};

/// η: edges whose mask reaches this are the evidence.
const THRESHOLD: f32 = 0.5;
const BATCH: usize = 16;
/// How many random cuts the evidence is compared with.
const RANDOM_CUTS: usize = 8;

impl Model {
    /// The subgraph that the model reads, with no masks yet.
    pub fn neighbourhood(&self, inputs: &Inputs, row: Row) -> Neighbourhood {
        describe(inputs, &self.case(inputs, row))
    }

    pub fn explain(&self, inputs: &Inputs, rows: &[Row], horizon: Horizon) -> Vec<Explanation> {
        rows.chunks(BATCH).flat_map(|rows| self.explain_batch(inputs, rows, horizon)).collect()
    }

    fn explain_batch(&self, inputs: &Inputs, rows: &[Row], horizon: Horizon) -> Vec<Explanation> {
        let cases: Vec<_> = rows.iter().map(|&row| self.case(inputs, row)).collect();
        let link_terms =
            |case| self.named.as_ref().map_or(Vec::new(), |named| named.link_terms(case, horizon));
        let terms: Vec<_> = cases.iter().map(link_terms).collect();
        let subjects = self.subjects(cases.iter().zip(terms.iter().map(Vec::as_slice)).collect(), horizon);
        let masks = on_device!(self.device, mask::learn(&subjects));

        let mut explanations = Vec::new();
        for ((&(case, terms), masks), score) in subjects.cases.iter().zip(masks).zip(self.score(inputs, rows))
        {
            let mut neighbourhood = describe(inputs, case);
            for (edge, &mask) in neighbourhood.edges.iter_mut().zip(&masks) {
                edge.mask = Some(mask);
            }
            let evidence: Vec<_> = masks.iter().map(|&mask| mask >= THRESHOLD).collect();
            explanations.push(Explanation {
                patent_id: case.patent.number.clone(),
                horizon,
                threshold: THRESHOLD,
                diagnostics: neighbourhood.diagnostics(THRESHOLD),
                caveats: self.caveats(case, &evidence),
                fidelity: self.fidelity(case, terms, horizon, evidence, score.total(horizon)),
                neighbourhood,
            });
        }
        explanations
    }

    fn caveats(&self, case: &Case, evidence: &[bool]) -> Vec<Caveat> {
        let links = case.subgraph.edges.iter().zip(evidence).filter(|&(edge, &kept)| kept && edge.later == 0);
        let links: Vec<_> = links.map(|(edge, _)| (edge, case.subgraph.nodes[edge.earlier].row)).collect();
        let is_boilerplate =
            |row| self.common_words.are_all_that_is_shared(case.patent, case.known.past.patent(row));
        let caveats = [
            (
                Caveat::OwnNearCopies,
                links.iter().all(|&(edge, row)| is_near_copy(edge) && case.shares_owner(row)),
            ),
            (
                Caveat::Boilerplate,
                links.iter().all(|&(edge, row)| !is_near_copy(edge) && is_boilerplate(row)),
            ),
        ];
        caveats
            .into_iter()
            .filter(|&(_, holds)| holds && !links.is_empty())
            .map(|(caveat, _)| caveat)
            .collect()
    }

    fn fidelity(
        &self,
        case: &Case,
        terms: &[LinkTerm],
        horizon: Horizon,
        evidence: Vec<bool>,
        score: f32,
    ) -> Fidelity {
        let mut rest: Vec<_> = evidence.iter().map(|kept| !kept).collect();
        let mut cuts = vec![vec![true; rest.len()], evidence, rest.clone(), vec![false; rest.len()]];
        let mut rng = stream(self.blueprint.settings.seed, "random cuts", case.patent.number.as_str());
        for _ in 0..RANDOM_CUTS {
            rest.shuffle(&mut rng);
            cuts.push(rest.clone());
        }
        let subjects = self.subjects(vec![(case, terms); cuts.len()], horizon);
        let parts = on_device!(self.device, mask::rescore(&subjects, &cuts));
        let shifts: Vec<_> = parts.iter().map(|part| part - parts[0]).collect();
        Fidelity {
            score,
            with_evidence_only: score + shifts[1],
            without_evidence: score + shifts[2],
            without_any_edge: score + shifts[3],
            shift_at_random: shifts[4..].iter().map(|shift| shift.abs()).sum::<f32>() / RANDOM_CUTS as f32,
        }
    }

    fn subjects<'a>(&'a self, cases: Vec<(&'a Case<'a>, &'a [LinkTerm])>, horizon: Horizon) -> Subjects<'a> {
        Subjects {
            blueprint: &self.blueprint,
            network: self.network.as_ref(),
            horizon: horizon.index(),
            cases,
        }
    }
}

fn describe(inputs: &Inputs, case: &Case) -> Neighbourhood {
    let nodes = case.subgraph.nodes.iter().map(|node| {
        let patent = inputs.corpus().patent(node.row);
        Node {
            patent_id: patent.number.clone(),
            title: patent.title.clone(),
            granted: patent.granted,
            owner: patent.owner().map(str::to_owned),
            class: patent.subclass().map(str::to_owned),
            hop: node.hop,
            citations: case.known.past.citations(node.row).len() as u32,
            expected_citations: if node.hop == 0 { 0.0 } else { case.known.usual_citations(node.row) },
        }
    });
    let edges = case.subgraph.edges.iter().map(|edge| Edge {
        source: edge.later as u32,
        target: edge.earlier as u32,
        factors: edge.factors,
        mask: None,
    });
    Neighbourhood { nodes: nodes.collect(), edges: edges.collect() }
}
