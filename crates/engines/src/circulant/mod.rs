//! The circulant engine.
