//! What an expert may choose about a model. The defaults are the same for every corpus.

use std::fmt;

use citecast_corpus::{Counted, Labelling};
use citecast_shared::CohortRule;
use clap::{ArgAction, Args, ValueEnum, builder::RangedU64ValueParser, value_parser};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Args)]
#[serde(default)]
#[command(next_help_heading = "Model", about = None, long_about = None)]
pub struct Settings {
    #[arg(skip)]
    pub cohort: CohortRule,
    /// The model to train
    #[arg(long = "model", value_name = "NAME", default_value_t = DEFAULT.kind)]
    pub kind: ModelKind,
    /// Seed of the walks, the first weights and the order of training
    #[arg(long, default_value_t = DEFAULT.seed)]
    pub seed: u64,
    /// Whether the named terms are added to the network's
    #[arg(long, hide_short_help = true, action = ArgAction::Set)]
    #[arg(default_value_t = DEFAULT.named_terms)]
    pub named_terms: bool,
    /// Layers and width of the network
    #[arg(long, hide_short_help = true, value_enum, default_value_t = DEFAULT.size)]
    pub size: Size,
    /// How the transformer pools the target's positions
    #[arg(long, hide_short_help = true, value_enum, default_value_t = DEFAULT.pooling)]
    pub pooling: Pooling,
    /// The most subgraphs that the network reads in training
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.samples)]
    #[arg(value_parser = count(64, 1_000_000_000))]
    pub samples: usize,
    /// Subgraphs whose masked nodes the transformer learns to restore before it sees any citation
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.pretraining)]
    #[arg(value_parser = count(0, 1_000_000_000))]
    pub pretraining: usize,
    /// The text vectors that the model reads; links always come from the encoder's
    #[arg(hide_short_help = true, value_enum, default_value_t = DEFAULT.text)]
    #[arg(id = "text_vectors", long = "text-vectors")]
    pub text: Text,
    /// Links from the target that a subgraph reaches: 1 or 2
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.hops)]
    #[arg(value_parser = count(1, 2))]
    pub hops: usize,
    /// K: the most links from a patent to earlier grants, up to 50
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.links)]
    #[arg(value_parser = count(1, 50))]
    pub links: usize,
    /// t: the least similarity of a link [default: fitted, to keep four links in five]
    #[arg(long, hide_short_help = true, value_parser = number(0.0, 1.0))]
    pub threshold: Option<f32>,
    /// Keep only mutual edges among the earlier grants
    #[arg(long, hide_short_help = true)]
    pub mutual: bool,
    /// τ: years over which a link's weight falls by a factor of e; 1e6 turns it off
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.tau)]
    #[arg(value_parser = number(0.1, 1e6))]
    pub tau: f32,
    /// κ: a link across CPC classes is weighted by exp(-1/κ); 1e6 turns it off
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.kappa)]
    #[arg(value_parser = number(0.1, 1e6))]
    pub kappa: f32,
    /// λ: weight of the ranking loss
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.lambda)]
    #[arg(value_parser = number(0.0, 100.0))]
    pub lambda: f32,
    /// The part of a cohort, in percent, that counts as highly cited
    #[arg(long, hide_short_help = true, default_value_t = DEFAULT.top_percent)]
    #[arg(value_parser = value_parser!(u32).range(1..=50))]
    pub top_percent: u32,
    /// The citations that make a patent highly cited
    #[arg(id = "count", long = "count", hide_short_help = true, value_enum, default_value_t = DEFAULT.citations)]
    pub citations: Citations,
    /// Train only on the grants of this many years before the model's date
    #[arg(long, hide_short_help = true)]
    #[arg(value_parser = value_parser!(u32).range(1..=100))]
    pub training_years: Option<u32>,
}

const DEFAULT: Settings = Settings {
    cohort: CohortRule::Class,
    kind: ModelKind::Graphgpt,
    seed: 0,
    named_terms: true,
    size: Size::Tiny,
    pooling: Pooling::Mean,
    samples: 16_000,
    hops: 2,
    links: 10,
    threshold: None,
    mutual: false,
    tau: 10.0,
    kappa: 2.0,
    lambda: 0.5,
    top_percent: 10,
    citations: Citations::All,
    text: Text::Bert,
    pretraining: 0,
    training_years: None,
};

impl Default for Settings {
    fn default() -> Self {
        DEFAULT
    }
}

impl Settings {
    pub fn labelling(&self) -> Labelling {
        let counted = match self.citations {
            Citations::All => Counted::All,
            Citations::Examiners => Counted::ByExaminers,
            Citations::Others => Counted::NotByOwner,
        };
        Labelling { cohort: self.cohort, top_percent: self.top_percent, counted }
    }

    pub(crate) fn has_network(&self) -> bool {
        self.kind.has_network()
    }

    pub(crate) fn has_named_terms(&self) -> bool {
        self.named_terms || !self.has_network()
    }

    /// As shown beside every score.
    pub(crate) fn model_name(&self) -> String {
        let name = match self.kind {
            ModelKind::Graphgpt => "GraphGPT-Patent",
            ModelKind::Gtn => "GTN",
            ModelKind::Graphsage => "GraphSAGE",
            ModelKind::Gcn => "GCN",
            ModelKind::Mlp => "Text MLP",
            ModelKind::Named => "Named terms",
            ModelKind::Prior => "History prior",
        };
        if self.has_named_terms() { name.to_owned() } else { format!("{name} without named terms") }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ModelKind {
    /// A transformer over an Eulerian walk of the subgraph
    Graphgpt,
    /// Attention along edges
    Gtn,
    /// The mean of a node's neighbours beside the node
    Graphsage,
    /// Graph convolution
    Gcn,
    /// A perceptron on the patent's own text vector
    Mlp,
    /// The named terms with no network
    Named,
    /// The citation records with fixed weights, untrained
    Prior,
}

impl ModelKind {
    pub(crate) fn has_network(self) -> bool {
        !matches!(self, Self::Named | Self::Prior)
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    /// 2 layers of 32
    Tiny,
    /// 4 layers of 128
    Small,
    /// 8 layers of 512
    Medium,
    /// 12 layers of 768
    Base,
}

impl Size {
    /// Layers, width and attention heads.
    pub(crate) fn shape(self) -> (usize, usize, usize) {
        match self {
            Self::Tiny => (2, 32, 2),
            Self::Small => (4, 128, 4),
            Self::Medium => (8, 512, 8),
            Self::Base => (12, 768, 12),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    Mean,
    Attention,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    /// The encoder's
    Bert,
    /// Trained on the model's own training patents
    Doc2vec,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Citations {
    All,
    /// Only those that an examiner added
    Examiners,
    /// All but those from the same owner's patents in the corpus
    Others,
}

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

fn number(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}
