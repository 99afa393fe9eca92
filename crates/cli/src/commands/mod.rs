//! One module for each command: its arguments, and `run`.

pub mod apply;
pub mod bench;
pub mod decrypt;
pub mod demo;
pub mod encrypt;
pub mod encrypt_table;
pub mod gpu;
pub mod inspect;
pub mod keygen;
pub mod noise;
pub mod paper_ntt;
pub mod presets;
