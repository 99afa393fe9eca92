//! Lookup tables on thousands of encrypted integers at once.
