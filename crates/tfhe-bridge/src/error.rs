//! Why the bridge refuses a call.

/// A refusal. It prints as one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A key of other parameters, which the text names.
    #[error(
        "the bridge takes keys of PARAM_MESSAGE_2_CARRY_2_KS_PBS, Gaussian or TUniform at 2M128, not {0}"
    )]
    Parameters(String),
    /// An input that TFHE-rs would not bootstrap safely either, or of other parameters.
    #[error("ciphertext {index} {problem}")]
    Ciphertext {
        /// Its place among the inputs.
        index: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// An output of the function that message and carry cannot hold.
    #[error("the function gives {output} for {input}, but an output must be from 0 to 15")]
    Output {
        /// The input.
        input: u64,
        /// The output.
        output: u64,
    },
    /// A refusal of manyboot's own.
    #[error(transparent)]
    Manyboot(#[from] manyboot::Error),
}
