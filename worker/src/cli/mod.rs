//! The command line. Results go to stdout; progress and notes go to stderr.

mod backtest;
mod fetch;
mod jobs;
mod lists;
mod model;
mod output;
mod patent;
mod portfolio;
mod queue;
mod remote;
mod run;
mod search;
mod session;
mod shortlist;
mod token;
mod upkeep;
mod vectors;

use std::io::{Write, stdout};

use anyhow::Result;
use clap::{
    CommandFactory, FromArgMatches, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use clap_complete::Shell;
use serde::de::DeserializeOwned;

use self::session::{Options, Session};
use crate::logging::Logging;

/// Forecasts which newly granted patents will be highly cited, and shows the evidence.
#[derive(Parser)]
#[command(name = "citecast", version, max_term_width = 110)]
#[command(after_help = "Every option has a variable: --test-years is CITECAST_TEST_YEARS.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    logging: Logging,
}

#[derive(Subcommand)]
enum Command {
    /// Import, embed, link, train and score, then print the newest year's shortlist
    Run(run::Run),
    /// Do the same on an invented corpus, then serve it
    Demo(run::Demo),
    /// Add patents and citations, and compute nothing yet
    Import(run::Import),
    /// Download the USPTO's tables and import them
    Fetch(fetch::Fetch),
    /// Download the missing weeks and score them with the same model
    Update(fetch::Update),
    /// List, export, import and roll back models
    #[command(subcommand)]
    Model(model::Model),
    /// Serve the browser app and the API
    Serve(run::Serve),
    /// Make, list and revoke the tokens that people sign in with
    #[command(subcommand)]
    Token(token::Token),
    /// Take jobs from the queue until told to stop; run one for each device
    Worker(jobs::Worker),
    /// List, submit and cancel jobs, and list the workers
    #[command(subcommand)]
    Jobs(jobs::Command),
    /// Copy the whole installation into a new folder, while it runs
    Backup(upkeep::Backup),
    /// Fill an empty installation from a backup
    Restore(upkeep::Restore),
    /// Delete old results that nothing uses
    Prune(upkeep::Prune),
    /// Say what the data folder holds
    Status,
    /// Print one patent's record and forecasts
    Show(patent::Show),
    /// Rank the patents of a year, a week or a list
    Shortlist(shortlist::Shortlist),
    /// Print the earlier grants and links behind a patent's score
    Explain(patent::Explain),
    /// Measure how often forecasts made in past years came true
    Backtest(backtest::Backtest),
    /// Say whether the grants since the model's date have moved enough to retrain
    Drift,
    /// Print the saved shortlists and portfolios
    Lists,
    /// Print how an owner's or a list's patents have done for their age
    Portfolio(portfolio::Portfolio),
    /// Write the app and chosen patents into one HTML file that works offline
    Bundle(lists::Bundle),
    /// Take in the decisions from a saved bundle or its JSON file
    Merge(lists::Merge),
    /// Find prior art for a text, a claim or a patent
    Search(search::Search),
    /// Keep a pending application with its searches, marks and notes
    #[command(subcommand)]
    Case(search::Case),
    /// Train, measure and apply your own categories
    #[command(subcommand)]
    Classify(search::Classify),
    /// Parse a claim into its invention graph, or train an encoder of such graphs
    #[command(subcommand)]
    Graph(search::Graph),
    /// Turn lines of text into vectors
    Embed(vectors::Embed),
    /// Find each vector's nearest earlier vectors
    Neighbors(vectors::Neighbors),
    /// Time embedding, linking, training and scoring on this device, and check their results
    Bench(vectors::Bench),
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
}

pub fn run() -> Result<()> {
    let mut commands = with_variables(Cli::command());
    let matches = commands.get_matches_mut();
    let Cli { command, mut options, logging } = Cli::from_arg_matches(&matches)?;
    options.remote.note_options(&commands, &matches);
    logging.start();
    let session = Session::new(options);
    match command {
        Command::Run(command) => command.run(&session),
        Command::Demo(command) => command.run(&session),
        Command::Import(command) => command.run(&session),
        Command::Fetch(command) => command.run(&session),
        Command::Update(command) => command.run(&session),
        Command::Model(command) => command.run(&session),
        Command::Serve(command) => command.run(&session),
        Command::Token(command) => command.run(&session),
        Command::Worker(command) => command.run(&session),
        Command::Jobs(command) => command.run(&session),
        Command::Backup(command) => command.run(&session),
        Command::Restore(command) => command.run(&session),
        Command::Prune(command) => command.run(&session),
        Command::Status => run::status(&session),
        Command::Show(command) => command.run(&session),
        Command::Shortlist(command) => command.run(&session),
        Command::Explain(command) => command.run(&session),
        Command::Backtest(command) => command.run(&session),
        Command::Drift => backtest::drift(&session),
        Command::Lists => lists::list(&session),
        Command::Portfolio(command) => command.run(&session),
        Command::Bundle(command) => command.run(&session),
        Command::Merge(command) => command.run(&session),
        Command::Search(command) => command.run(&session),
        Command::Case(command) => command.run(&session),
        Command::Classify(command) => command.run(&session),
        Command::Graph(command) => command.run(&session),
        Command::Embed(command) => command.run(&session),
        Command::Neighbors(command) => command.run(&session),
        Command::Bench(command) => command.run(&session),
        Command::Completions { shell } => completions(shell),
    }
}

fn completions(shell: Shell) -> Result<()> {
    // Written to memory first, because the generator panics when its reader leaves.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "citecast", &mut script);
    Ok(stdout().write_all(&script)?)
}

/// Gives each option that has no variable the one that follows from its name.
fn with_variables(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_variables).mut_args(|option| match (option.get_long(), option.get_env()) {
        (Some(name), None) => {
            let variable: &str = format!("CITECAST_{}", name.to_uppercase().replace('-', "_")).leak();
            option.env(variable).hide_env(true)
        }
        _ => option,
    })
}

/// Parses a wire type's variant by its name in JSON.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_are_consistent() {
        with_variables(Cli::command()).debug_assert();
    }
}
