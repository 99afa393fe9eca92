//! manyboot beside TFHE-rs.
