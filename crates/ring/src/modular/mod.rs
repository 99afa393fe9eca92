//! Arithmetic modulo primes.
