//! Spells out English numbers and addresses as a speech recogniser writes them.

use num2words::Num2Words;
use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_text::NumberWords;

use super::gold_word::{GoldWord, is_digits};

/// A longer run of digits is always read digit by digit.
const MAX_DIGITS: usize = 15;

/// Replaces each number and address by its spoken words. The last of those takes its mark.
pub(super) fn spell_out<'a>(
    words: Vec<GoldWord<'a>>,
    numbers: &NumberWords,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    let mut result = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        let head = word.text.trim_start_matches(|c| {
            numbers.currencies.iter().any(|known| known.before.starts_with(c))
        });
        if head.len() <= 3 && is_digits(head) && !head.starts_with('0') {
            while word.take_group(&mut words, ',') {}
        }
        let next = words.peek().map(|next| &*next.text);
        let scale = next.filter(|next| word.is_bare() && numbers.scales.contains(next));
        let money = money(&word.text, scale, numbers, random);
        if money.is_some() && scale.is_some() {
            word = words.next().expect("the scale is the next word");
        }
        let Some(spoken) = money.or_else(|| spoken_form(&word.text, numbers, random)) else {
            result.push(word);
            continue;
        };
        word.say_as(spoken.split([' ', '-']), &mut result);
    }
    result
}

/// One way to say `word`, or `None` if it is neither a number nor an address.
fn spoken_form(word: &str, numbers: &NumberWords, random: &mut ChaCha8Rng) -> Option<String> {
    if word == "%" {
        return Some(numbers.percent.into());
    } else if let Some(number) = word.strip_suffix('%') {
        return Some(amount(number, random)? + " " + numbers.percent);
    } else if let Some(number) = ["st", "nd", "rd", "th"].iter().find_map(|s| word.strip_suffix(s))
        && let Some(number) = integer(number)
    {
        return Num2Words::new(number).ordinal().to_words().ok();
    } else if let Some(decade) = word.strip_suffix('s').filter(|rest| rest.ends_with('0'))
        && let Some(spoken) = year(decade).or_else(|| cardinal(integer(decade)?))
    {
        return Some(spoken.strip_suffix('y').map_or(format!("{spoken}s"), |s| format!("{s}ies")));
    } else if let Some((hours, minutes)) =
        word.split_once(':').filter(|(hours, _)| is_digits(hours))
    {
        return clock_time(hours, minutes);
    } else if let Some((Some(from), Some(to))) =
        word.split_once('-').map(|(a, b)| (year(a), year(b)))
    {
        return Some(format!("{from} to {to}"));
    }
    // Codes and telephone numbers are read digit by digit, and so are some short numbers.
    let is_code = match word.len() {
        _ if !word.split('-').all(is_digits) => false,
        _ if word.contains('-') => word.split('-').skip(1).any(|group| group.len() > 2),
        0..=2 => word.len() == 2 && word.starts_with('0'),
        3 | 4 if year(word).is_some() => random.random_bool(0.1),
        3 | 4 => word.starts_with('0') || !word.ends_with('0') && random.random_bool(0.5),
        _ => !word.ends_with("000"),
    };
    if is_code {
        return digits(word, random);
    }
    year(word).or_else(|| amount(word, random)).or_else(|| address(word))
}

/// Says `$5`, `$5.99` or, with the `scale` that follows it, `$1.5 million`.
fn money(
    word: &str,
    scale: Option<&str>,
    numbers: &NumberWords,
    random: &mut ChaCha8Rng,
) -> Option<String> {
    let (number, one, many) = numbers
        .currencies
        .iter()
        .find_map(|known| Some((word.strip_prefix(known.before)?, known.one, known.many)))?;
    let unit = |number: &str| if number == "1" { one } else { many };
    Some(match (scale, number.split_once('.')) {
        (Some(scale), _) => format!("{} {scale} {many}", amount(number, random)?),
        (None, Some((whole, cents))) if cents.len() == 2 => {
            let units = format!("{} {}", amount(whole, random)?, unit(whole));
            match integer(cents)? {
                0 => units,
                cents => format!("{units} {}", cardinal(cents)?),
            }
        }
        (None, _) => format!("{} {}", amount(number, random)?, unit(number)),
    })
}

/// Says a whole number such as `1,200`, a decimal such as `3.14`, or a version such as `1.2.3`.
fn amount(number: &str, random: &mut ChaCha8Rng) -> Option<String> {
    if let Some(positive) = number.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
        return Some(format!("minus {}", amount(positive, random)?));
    }
    let mut parts = number.split('.');
    let mut spoken = match parts.next()? {
        "" if number.len() > 1 => String::new(),
        whole => cardinal(integer(whole)?)?,
    };
    for part in parts {
        spoken += " point ";
        spoken += &digits(Some(part).filter(|part| is_digits(part))?, random)?;
    }
    Some(spoken)
}

fn clock_time(hours: &str, minutes: &str) -> Option<String> {
    let hours = cardinal(integer(hours).filter(|&hours| hours <= 24)?)?;
    Some(match integer(minutes).filter(|&count| minutes.len() == 2 && count < 60)? {
        0 => hours,
        minutes @ 1..10 => format!("{hours} oh {}", cardinal(minutes)?),
        minutes => format!("{hours} {}", cardinal(minutes)?),
    })
}

/// Says a mail address, a link or a file's name, with a word for each symbol.
fn address(word: &str) -> Option<String> {
    let word = word.split_once("://").map_or(word, |(_, rest)| rest);
    let is_name = |part: &str| part.len() > 1 && part.bytes().all(|b| b.is_ascii_lowercase());
    let has_domain =
        word.split('.').skip(1).any(|part| part.split('/').next().is_some_and(is_name));
    let is_sayable = word.chars().all(|c| c.is_alphanumeric() || ".@/-".contains(c));
    let spoken = || word.replace('.', " dot ").replace('@', " at ").replace('/', " slash ");
    (has_domain && is_sayable && !word.ends_with('.')).then(spoken)
}

fn year(word: &str) -> Option<String> {
    let year = integer(word).filter(|year| word.len() == 4 && (1500..2100).contains(year))?;
    Num2Words::new(year).year().to_words().ok()
}

fn cardinal(number: u64) -> Option<String> {
    Num2Words::new(number).to_words().ok()
}

fn digits(word: &str, random: &mut ChaCha8Rng) -> Option<String> {
    let zero = if random.random_bool(0.5) { "zero" } else { "oh" };
    let name = |digit: u32| if digit == 0 { Some(zero.into()) } else { cardinal(digit.into()) };
    let names: Option<Vec<String>> =
        word.chars().filter_map(|c| c.to_digit(10)).map(name).collect();
    Some(names?.join(" "))
}

/// Reads digits, which may have commas between their thousands.
fn integer(word: &str) -> Option<u64> {
    let is_grouped = word.split(',').skip(1).all(|group| group.len() == 3);
    let digits = word.replace(',', "");
    if is_grouped && is_digits(&digits) && digits.len() <= MAX_DIGITS {
        digits.parse().ok()
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, seq::IndexedRandom};
    use virgule_text::{Label, Language};

    use super::{
        super::gold_word::testing::{read, write},
        *,
    };

    fn spelled(text: &str, seed: u64) -> String {
        write(&spell_out(
            read(text),
            &Language::new("en").numbers,
            &mut ChaCha8Rng::seed_from_u64(seed),
        ))
    }

    #[test]
    fn each_kind_is_spelled_as_it_is_said() {
        for (written, said) in [
            ("42|, 1,200", "forty two|, one thousand two hundred"),
            ("in 2024|.", "in twenty twenty four|."),
            ("10 000 or 2 500 000|.", "ten thousand or two million five hundred thousand|."),
            ("10|, 200", "ten|, two hundred"),
            ("2014-2020", "twenty fourteen to twenty twenty"),
            ("the 1990s|?", "the nineteen nineties|?"),
            ("ending in 4242|.", "ending in four two four two|."),
            ("555-0134", "five five five oh one three four"),
            ("the 21st|,", "the twenty first|,"),
            ("3.14 .5 -2", "three point one four point five minus two"),
            ("$1 £5.99|.", "one dollar five pounds ninety nine|."),
            ("$1.5 million|, then", "one point five million dollars|, then"),
            ("$2|, million", "two dollars|, million"),
            ("2.5%|. 7 %", "two point five percent|. seven percent"),
            ("at 9:05", "at nine oh five"),
            ("john.smith@gmail.com|.", "john dot smith at gmail dot com|."),
            ("https://example.org/about", "example dot org slash about"),
        ] {
            let all: Vec<_> = (0..20).map(|seed| spelled(written, seed)).collect();
            assert!(all.contains(&said.to_owned()), "{written}: {all:?}");
        }
    }

    #[test]
    fn other_words_are_left_alone() {
        let text = "u.s. e.g. mr. ph.d. first co2 1,2 $ - . 3d months covid-19 25:99";
        assert_eq!(spelled(text, 0), text);
    }

    #[test]
    fn any_words_keep_their_marks_and_none_comes_out_empty() {
        let parts =
            ["0", "1", "20", "999999999", ".", ",", "-", "$", "%", "s", "th", ":", "@", "é"];
        let marks = |words: &[GoldWord]| -> Vec<_> {
            words.iter().map(|word| word.mark).filter(|&mark| mark != Label::NONE).collect()
        };
        for seed in 0..2000 {
            let random = &mut ChaCha8Rng::seed_from_u64(seed);
            let word: String = (0..1 + seed % 5).map(|_| *parts.choose(random).unwrap()).collect();
            let text = format!("{word}|, {word} million|?");
            let spoken = spell_out(read(&text), &Language::new("en").numbers, random);
            assert_eq!(marks(&spoken), marks(&read(&text)), "{text}");
            assert!(spoken.iter().all(|word| !word.text.is_empty()), "{text}");
            assert!(spoken.last().unwrap().ends_sentence, "{text}");
        }
    }
}
