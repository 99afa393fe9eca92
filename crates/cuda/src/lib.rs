//! The CUDA back end of manyboot.
//!
//! This crate is unstable: any release may change it. The lasting interface is `manyboot`.
