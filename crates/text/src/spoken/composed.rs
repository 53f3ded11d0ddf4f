//! Says numbers with the numerals that a language's file gives.
//!
//! Whole numbers under a million, years, decimals and percentages are spelled. Ordinals, codes and
//! larger numbers keep their digits.

use super::is_digits;
use crate::{NumberWords, Numerals};

/// The words for `word`, with their capitals, or `None` if it is no number that is spelled.
pub fn spoken_form(word: &str, numbers: &NumberWords, numerals: &Numerals) -> Option<String> {
    if word == "%" {
        return Some(numbers.percent.into());
    } else if let Some(number) = word.strip_suffix('%') {
        return Some(amount(number, numbers, numerals)? + " " + numbers.percent);
    }
    match (numerals.hundred_in_years, word.parse()) {
        (Some(hundred), Ok(year @ 1100..2000)) if word.len() == 4 => {
            Some(numerals.scaled(year, 100, hundred, ""))
        }
        _ => amount(word, numbers, numerals),
    }
}

/// Says a whole number such as `1.200`, or a decimal such as `3,14`.
pub(super) fn amount(number: &str, numbers: &NumberWords, numerals: &Numerals) -> Option<String> {
    let mut parts = number.splitn(2, ',');
    let whole = parts.next()?;
    let digits = whole.replace('.', "");
    let is_grouped = whole.split('.').skip(1).all(|group| group.len() == 3);
    if !is_grouped || !is_digits(&digits) || (digits != "0" && digits.starts_with('0')) {
        return None;
    }
    let mut spoken = numerals.cardinal(digits.parse().ok().filter(|&value| value < 1_000_000)?);
    if let Some(decimals) = parts.next() {
        if !is_digits(decimals) {
            return None;
        }
        spoken = spoken + " " + numbers.point;
        for digit in decimals.chars() {
            spoken = spoken + " " + &numerals.cardinal(digit.to_digit(10)?);
        }
    }
    Some(spoken)
}
