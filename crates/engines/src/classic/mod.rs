//! The classic engine.
