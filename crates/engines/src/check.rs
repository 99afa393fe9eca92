//! Conditions on parameters, with errors that name them.

use std::ops::RangeInclusive;

use crate::Error;

pub fn require(holds: bool, complaint: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Parameters(complaint.to_owned())) }
}

pub fn within<T>(name: &str, value: T, range: RangeInclusive<T>) -> Result<(), Error>
where
    T: PartialOrd + std::fmt::Display,
{
    let complaint = format!("{name} is {value}, not from {} to {}", range.start(), range.end());
    require(range.contains(&value), &complaint)
}

pub fn power_of_two(name: &str, value: usize, range: RangeInclusive<usize>) -> Result<(), Error> {
    within(name, value, range)?;
    require(value.is_power_of_two(), &format!("{name} is {value}, not a power of two"))
}
