//! Says English numbers and addresses as a speech recogniser writes them.

use num2words::Num2Words;

use super::is_digits;
use crate::NumberWords;

/// A longer run of digits is always read digit by digit.
const MAX_DIGITS: usize = 15;

/// Decides whether to say a number in a way that has the given probability.
pub type Choose<'a> = &'a mut dyn FnMut(f64) -> bool;

/// One way to say `word`, or `None` if it is neither a number nor an address.
pub fn spoken_form(word: &str, numbers: &NumberWords, choose: Choose) -> Option<String> {
    if word == "%" {
        return Some(numbers.percent.into());
    } else if let Some(number) = word.strip_suffix('%') {
        return Some(amount(number, choose)? + " " + numbers.percent);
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
        3 | 4 if year(word).is_some() => choose(0.1),
        3 | 4 => word.starts_with('0') || !word.ends_with('0') && choose(0.5),
        _ => !word.ends_with("000"),
    };
    if is_code {
        return digits(word, choose);
    }
    year(word).or_else(|| amount(word, choose)).or_else(|| address(word))
}

/// Says `$5`, `$5.99` or, with the `scale` that follows it, `$1.5 million`.
pub fn money(
    word: &str,
    scale: Option<&str>,
    numbers: &NumberWords,
    choose: Choose,
) -> Option<String> {
    let (number, one, many) = numbers
        .currencies
        .iter()
        .find_map(|known| Some((word.strip_prefix(known.before)?, known.one, known.many)))?;
    let unit = |number: &str| if number == "1" { one } else { many };
    Some(match (scale, number.split_once('.')) {
        (Some(scale), _) => format!("{} {scale} {many}", amount(number, choose)?),
        (None, Some((whole, cents))) if cents.len() == 2 => {
            let units = format!("{} {}", amount(whole, choose)?, unit(whole));
            match integer(cents)? {
                0 => units,
                cents => format!("{units} {}", cardinal(cents)?),
            }
        }
        (None, _) => format!("{} {}", amount(number, choose)?, unit(number)),
    })
}

/// Says a whole number such as `1,200`, a decimal such as `3.14`, or a version such as `1.2.3`.
pub(super) fn amount(number: &str, choose: Choose) -> Option<String> {
    if let Some(positive) = number.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
        return Some(format!("minus {}", amount(positive, choose)?));
    }
    let mut parts = number.split('.');
    let mut spoken = match parts.next()? {
        "" if number.len() > 1 => String::new(),
        whole => cardinal(integer(whole)?)?,
    };
    for part in parts {
        spoken += " point ";
        spoken += &digits(Some(part).filter(|part| is_digits(part))?, choose)?;
    }
    Some(spoken)
}

/// The ways to say a proper fraction such as `1/2` or `3/4`.
pub(super) fn fraction(word: &str) -> Option<Vec<String>> {
    let (count, whole) = word.split_once('/')?;
    let whole = integer(whole)?;
    let count = integer(count).filter(|count| (1..whole).contains(count))?;
    let ordinal = Num2Words::new(whole).ordinal().to_words().ok()?;
    let names = match whole {
        2 => return Some(["half", "a half", "one half"].map(String::from).into()),
        4 => vec![ordinal, "quarter".into()],
        _ => vec![ordinal],
    };
    let said = cardinal(count)?;
    let forms = |name: &String| match count {
        1 => vec![format!("a {name}"), format!("one {name}")],
        _ => vec![format!("{said} {name}s")],
    };
    Some(names.iter().flat_map(forms).collect())
}

/// Turns a reading that starts like `one thousand five hundred` into `fifteen hundred`.
pub(super) fn in_hundreds(reading: &str) -> Option<String> {
    let (thousands, rest) = reading.split_once(" thousand ")?;
    let (hundreds, rest) = rest.split_once(" hundred")?;
    let digit = |name: &str| (1..10).find(|&digit| cardinal(digit).as_deref() == Some(name));
    Some(format!("{} hundred{rest}", cardinal(10 * digit(thousands)? + digit(hundreds)?)?))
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

fn digits(word: &str, choose: Choose) -> Option<String> {
    let zero = if choose(0.5) { "zero" } else { "oh" };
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
