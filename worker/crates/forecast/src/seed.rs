//! Random numbers that repeat.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A stream that depends on nothing but its arguments, so that neither other patents nor threads move it.
pub fn stream(seed: u64, purpose: &str, subject: &str) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(blake3::hash(format!("{seed}/{purpose}/{subject}").as_bytes()).into())
}
