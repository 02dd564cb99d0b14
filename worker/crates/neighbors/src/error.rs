use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read vectors from {}: {cause}", .path.display())]
    Npy { path: PathBuf, cause: String },
    #[error("the stored {kind} cannot be read: {cause}")]
    Damaged { kind: &'static str, cause: String },
    #[error("the stored {kind} came from a newer citecast (format {found}, not {known}); upgrade this one")]
    Newer { kind: &'static str, found: u32, known: u32 },
    #[error("vectors of {found} values cannot join vectors of {expected}; they come from different encoders")]
    Dimensions { expected: usize, found: usize },
}
