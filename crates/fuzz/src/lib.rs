//! Starts the fuzzer bolero from the valid inputs that a parser's test names.
//!
//! bolero reads seeds only from files, and its own quick mode is random and starts from noise. So
//! `make fuzz` gets the seeds as its corpus, and an ordinary test run gets a few hundred damaged
//! copies of them, which are the same each time.
//!
//! ```
//! virgule_fuzz::text(&["12", "-3"], |input| input.parse::<i32>().is_ok());
//! ```
//!
//! This crate is used only by tests, and is not published.

use std::panic::AssertUnwindSafe;

/// `parse` says whether it took the input, and panics at a fault.
pub fn bytes(seeds: &[&[u8]], mut parse: impl FnMut(&[u8]) -> bool) {
    assert!(seeds.iter().all(|seed| parse(seed)), "every seed is sound");
    explore(seeds, AssertUnwindSafe(parse));
}

pub fn text(seeds: &[&str], mut parse: impl FnMut(&str) -> bool) {
    let seeds: Vec<_> = seeds.iter().map(|seed| seed.as_bytes()).collect();
    bytes(&seeds, |input| parse(&String::from_utf8_lossy(input)));
}

/// This ends the process, so a test can call it only once.
#[cfg(fuzzing_libfuzzer)]
fn explore(seeds: &[&[u8]], mut parse: AssertUnwindSafe<impl FnMut(&[u8]) -> bool>) {
    let corpus = std::env::var("VIRGULE_FUZZ_CORPUS").expect("tests/fuzz.sh names the corpus");
    for (index, seed) in seeds.iter().enumerate() {
        std::fs::write(format!("{corpus}/seed-{index}"), seed).unwrap();
    }
    bolero::check!().for_each(move |input: &[u8]| {
        (*parse)(input);
    });
}

#[cfg(not(fuzzing_libfuzzer))]
fn explore(seeds: &[&[u8]], mut parse: AssertUnwindSafe<impl FnMut(&[u8]) -> bool>) {
    use rand::prelude::*;

    /// What may take the place of a few bytes, with `|` between. The first is nothing.
    const DAMAGE: &str = "|\0|\t|\n|\r|\n\n| |\u{a0}|\u{feff}|\u{2029}|İ|ß|🙂|\u{301}|.|,|:|-|\"|\\|\\u|\
                          <|>|</|[|]|{|}|(|&|&#|=|-1|0|9|1e999|nan|18446744073709551615";
    let damages: Vec<_> = DAMAGE.split('|').collect();
    let mut random = StdRng::seed_from_u64(0);
    for seed in seeds.iter().cycle().take(300) {
        let mut input = seed.to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..=input.len());
            let end = input.len().min(start + random.random_range(0..4));
            input.splice(start..end, damages.choose(&mut random).unwrap().bytes());
        }
        let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| (*parse)(&input)));
        assert!(outcome.is_ok(), "on b\"{}\"", input.escape_ascii());
    }
}
