//! Conditions on parameters, with errors that name them.

use std::ops::RangeInclusive;

use manyboot_lattice::Gadget;

use crate::Error;

/// The most bytes that the sparse and the classic engine agree to need.
pub const MAX_MEMORY: usize = 64 << 30;

/// Refuses with `complaint` unless the condition holds.
pub fn require(holds: bool, complaint: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Parameters(complaint.to_owned())) }
}

/// Refuses a value outside `range`, and so any NaN.
pub fn within<T>(name: &str, value: T, range: RangeInclusive<T>) -> Result<(), Error>
where
    T: PartialOrd + std::fmt::Display,
{
    let complaint = format!("{name} is {value}, not from {} to {}", range.start(), range.end());
    require(range.contains(&value), &complaint)
}

/// [`within`], for a value that must also be a power of two.
pub fn power_of_two(name: &str, value: usize, range: RangeInclusive<usize>) -> Result<(), Error> {
    within(name, value, range)?;
    require(value.is_power_of_two(), &format!("{name} is {value}, not a power of two"))
}

/// Refuses a gadget on the torus whose digits doubles cannot give exactly.
pub fn check_gadget(name: &str, gadget: Gadget) -> Result<(), Error> {
    within(&format!("{name}.base_log"), gadget.base_log, 2..=28)?;
    within(&format!("{name}.levels"), gadget.levels, 1..=48 / gadget.base_log)
}
