//! Why an engine refuses or stops.

/// Why an engine refused or stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The text names the condition that the parameters break.
    #[error("{0}")]
    Parameters(String),
    /// The text names a feature that this engine lacks, in the plural.
    #[error("this preset's engine does not offer {0}")]
    Unsupported(&'static str),
    /// The text names what a device or its driver refused, and the remedy.
    #[error("{0}")]
    Device(String),
    /// [`Progress`](crate::Progress) asked to stop.
    #[error("cancelled")]
    Cancelled,
}
