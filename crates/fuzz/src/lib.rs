//! A small mutation fuzzer for the tests of Virgule's parsers.
//!
//! It feeds a parser damaged copies of valid input. An ordinary test run tries a few hundred inputs
//! from a fixed seed, and `make fuzz` gives each parser several minutes.
//!
//! ```
//! virgule_fuzz::text(&["12", "-3"], |input| input.parse::<i32>().is_ok());
//! ```
//!
//! This crate is used only by tests, and is not published.

use std::{
    env,
    panic::{self, AssertUnwindSafe},
    time::{Duration, Instant},
};

use rand::prelude::*;

const QUICK_ROUNDS: u64 = 300;

/// The inputs that a parser took, kept to be damaged further.
const POOL: usize = 256;
const MAX_BYTES: usize = 1 << 16;

const TROUBLE: [&str; 40] = [
    "\0",
    "\t",
    "\n",
    "\r",
    "\r\n",
    "\n\n",
    " ",
    "\u{a0}",
    "\u{feff}",
    "\u{2029}",
    "é",
    "İ",
    "ß",
    "🙂",
    "\u{301}",
    ".",
    "...",
    ",",
    ":",
    "-",
    "–",
    "\"",
    "\\",
    "\\u",
    "<",
    ">",
    "</",
    "[",
    "]",
    "{",
    "}",
    "(",
    "&",
    "&#",
    "=",
    "-1",
    "0",
    "1e999",
    "nan",
    "18446744073709551615",
];

/// `parse` says whether it took the input, and panics at a fault.
pub fn bytes(seeds: &[&[u8]], mut parse: impl FnMut(&[u8]) -> bool) {
    let seconds = env::var("VIRGULE_FUZZ_SECONDS").ok().map(|own| own.parse().unwrap());
    let end = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut random = StdRng::seed_from_u64(seconds.unwrap_or(0));
    let mut pool: Vec<_> = seeds.iter().map(|seed| seed.to_vec()).collect();
    assert!(seeds.iter().all(|seed| parse(seed)), "every seed is sound");
    let (mut rounds, mut taken) = (0, 0);
    while end.map_or(rounds < QUICK_ROUNDS, |end| Instant::now() < end) {
        let among = if random.random_bool(0.3) { seeds.len() } else { pool.len() };
        let mut input = pool[random.random_range(0..among)].clone();
        for _ in 0..random.random_range(1..4) {
            damage(&mut input, seeds, &mut random);
        }
        let Ok(is_taken) = panic::catch_unwind(AssertUnwindSafe(|| parse(&input))) else {
            panic!("on b\"{}\"", input.escape_ascii());
        };
        (rounds, taken) = (rounds + 1, taken + u64::from(is_taken));
        if is_taken && input.len() < MAX_BYTES {
            pool.push(input);
            if pool.len() > POOL {
                pool.swap_remove(random.random_range(seeds.len()..POOL));
            }
        }
    }
    println!("{rounds} inputs, of which {taken} were taken");
}

pub fn text(seeds: &[&str], mut parse: impl FnMut(&str) -> bool) {
    let seeds: Vec<_> = seeds.iter().map(|seed| seed.as_bytes()).collect();
    bytes(&seeds, |input| parse(&String::from_utf8_lossy(input)));
}

fn damage(input: &mut Vec<u8>, seeds: &[&[u8]], random: &mut StdRng) {
    let span = |length: usize, random: &mut StdRng| {
        let start = random.random_range(0..=length);
        start..length.min(start + [0, 0, 1, 1, 3, 20].choose(random).unwrap())
    };
    let (here, donor) = (span(input.len(), random), seeds.choose(random).unwrap());
    let new = match random.random_range(0..8) {
        0 => Vec::new(),
        1 => vec![random.random(); here.len()],
        2 => input[here.clone()].repeat(random.random_range(2..40)),
        3 => donor[span(donor.len(), random)].into(),
        4 => vec![random.random_range(b'0'..=b'9'); here.len()],
        _ => TROUBLE.choose(random).unwrap().as_bytes().into(),
    };
    input.splice(here, new);
}
