//! The manyboot command.
