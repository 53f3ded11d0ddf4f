//! The words that a written number is said with.

pub mod composed;
pub mod english;

use crate::{NumberGrammar, NumberWords};

/// A word such as `10-15%` or `Q3` is said part by part if it has at most this many parts and joints.
/// Its readings multiply with each.
const MAX_PARTS: usize = 5;

const DASHES: [char; 2] = ['-', '–'];

pub fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

impl NumberWords {
    /// The usual ways to say `word`, in lower case. There are none unless it has a digit or is `%`.
    /// With the `scale` that follows a sum of money or `one`, they are the ways to say both.
    pub fn readings(&self, word: &str, scale: Option<&str>) -> Vec<String> {
        if let (Some(scale), "one" | "1") = (scale, word)
            && self.is_english()
        {
            return vec![format!("a {scale}")];
        }
        if word != "%" && !word.contains(|c: char| c.is_ascii_digit()) {
            return Vec::new();
        }
        let mut readings = match &self.grammar {
            Some(NumberGrammar::English) => self.english_readings(word, scale),
            Some(NumberGrammar::Composed(numerals)) if scale.is_none() => {
                let usual = composed::spoken_form(word, self, numerals);
                let both = usual.into_iter().chain(composed::amount(word, self, numerals));
                both.map(|reading| reading.to_lowercase()).collect()
            }
            _ => Vec::new(),
        };
        if scale.is_none() {
            readings.extend(self.readings_by_part(word));
        }
        readings.sort();
        readings.dedup();
        readings
    }

    /// Whether a speaker may put `word` inside a number or leave it out. No reading has such a word.
    pub fn is_optional(&self, word: &str) -> bool {
        self.is_english() && word == "and"
    }

    fn is_english(&self) -> bool {
        matches!(self.grammar, Some(NumberGrammar::English))
    }

    fn readings_by_part(&self, word: &str) -> Vec<String> {
        let parts = parts(word);
        // A dash in front is a minus, which must be said.
        if !(2..=MAX_PARTS).contains(&parts.len()) || word.starts_with(DASHES) {
            return Vec::new();
        }
        let mut readings = vec![String::new()];
        for part in parts {
            let forms = match part.as_str() {
                dash if dash.starts_with(DASHES) && self.is_english() => {
                    vec![String::new(), "to".into()]
                }
                joint if joint.starts_with(is_joint) => continue,
                letters if letters.starts_with(char::is_alphabetic) => vec![letters.to_lowercase()],
                number => self.readings(number, None),
            };
            let mut longer = Vec::new();
            for start in &readings {
                longer.extend(forms.iter().map(|form| format!("{start} {form}").trim().to_owned()));
            }
            readings = longer;
        }
        readings
    }

    fn english_readings(&self, word: &str, scale: Option<&str>) -> Vec<String> {
        let mut readings = Vec::new();
        for (first, later) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut choices = [first].into_iter();
            let choose = &mut |_| choices.next().unwrap_or(later);
            if let Some(money) = english::money(word, scale, self, choose) {
                readings.extend([format!("{money} cents"), money]);
            } else if scale.is_none() {
                readings.extend(english::spoken_form(word, self, choose));
                readings.extend(english::amount(word, choose));
            }
        }
        readings.extend(english::fraction(word).into_iter().flatten());
        let in_hundreds = readings.iter().filter_map(|reading| english::in_hundreds(reading));
        readings.extend(in_hundreds.collect::<Vec<_>>());
        let with_article = |reading: &String| {
            let rest = reading.strip_prefix("one ")?;
            self.scales.contains(rest.split(' ').next()?).then(|| format!("a {rest}"))
        };
        readings.extend(readings.iter().filter_map(with_article).collect::<Vec<_>>());
        readings.iter().map(|reading| reading.replace(" and ", " ")).collect()
    }
}

fn is_joint(c: char) -> bool {
    c == '/' || DASHES.contains(&c)
}

/// Splits a word into its runs of letters, of joints and of anything else.
fn parts(word: &str) -> Vec<String> {
    let characters: Vec<_> = word.chars().collect();
    let is_alike =
        |&a: &char, &b: &char| a.is_alphabetic() == b.is_alphabetic() && is_joint(a) == is_joint(b);
    characters.chunk_by(is_alike).map(String::from_iter).collect()
}
