//! What the user can ask of a download.

use std::path::PathBuf;

const ZENODO: &str = "https://zenodo.org";
const PORTAL: &str = "https://api.uspto.gov";

/// Has no `Debug`, which would print the key.
#[derive(Clone)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct FetchOptions {
    /// A key for the USPTO's Open Data Portal; the variable keeps it out of the list of processes
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "KEY", env = "CITECAST_USPTO_KEY", hide_env_values = true)
    )]
    pub uspto_key: Option<String>,

    /// Where downloads are kept [default: `downloads` in the data folder]
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub downloads: Option<PathBuf>,

    /// Zenodo, or a mirror of it
    #[cfg_attr(feature = "clap", arg(long, value_name = "URL", default_value = ZENODO))]
    pub zenodo_url: String,

    /// The Open Data Portal, or a mirror of it
    #[cfg_attr(feature = "clap", arg(long, value_name = "URL", default_value = PORTAL))]
    pub portal_url: String,
}

impl Default for FetchOptions {
    fn default() -> Self {
        Self {
            uspto_key: None,
            downloads: None,
            zenodo_url: ZENODO.to_owned(),
            portal_url: PORTAL.to_owned(),
        }
    }
}
