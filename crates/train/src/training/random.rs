//! Randomness as a function of the seed, the member's name and the purpose, with no hidden state.

use rand::{SeedableRng, rngs::ChaCha8Rng};

#[derive(Clone, Copy)]
pub(super) struct Randomness<'a> {
    pub seed: u64,
    pub member: &'a str,
}

impl Randomness<'_> {
    pub(super) fn for_purpose(self, purpose: &str) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(
            blake3::hash(format!("{}/{}/{purpose}", self.seed, self.member).as_bytes()).into(),
        )
    }
}
