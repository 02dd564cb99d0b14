use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "there is no encoder folder `{0}`, and that is not a hub name such as {default}",
        default = crate::DEFAULT_ENCODER
    )]
    NoSuchEncoder(String),
    #[error(
        "cannot download {file} of the encoder {name}: {cause}. Check the name, the network and HF_ENDPOINT, \
         or give --encoder a folder that holds the model"
    )]
    Download { name: String, file: String, cause: String },
    #[error("the encoder {name} has no {file}; check the name, or choose a BERT-family model that has one")]
    MissingFile { name: String, file: String },
    #[error("cannot read {}: {cause}", .path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", .path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is damaged: {cause}. Delete it and download it again", .path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} asks for {feature}, which citecast cannot run; choose another encoder", .path.display())]
    Unsupported { path: PathBuf, feature: String },
    #[error("text {number} has no finite vector under the encoder {name}; try --precision exact")]
    NotFinite { name: String, number: usize },
    #[error("`{0}` is not a model shape; use tiny, minilm, bert-base or bert-large")]
    UnknownShape(String),
}

impl Error {
    pub(crate) fn read(path: &Path, cause: io::Error) -> Self {
        Self::Read { path: path.into(), cause }
    }

    pub(crate) fn damaged(path: &Path, cause: impl Display) -> Self {
        Self::Damaged { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn unsupported(path: &Path, feature: impl Display) -> Self {
        Self::Unsupported { path: path.into(), feature: feature.to_string() }
    }
}
