//! The words that a written number is said with.

pub mod composed;
pub mod english;

use crate::{NumberGrammar, NumberWords};

pub fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

impl NumberWords {
    /// The usual ways to say `word`, in lower case. There are none unless it is a number or `%`. With
    /// the `scale` that follows a sum of money, they are the ways to say both.
    pub fn readings(&self, word: &str, scale: Option<&str>) -> Vec<String> {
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
        readings.sort();
        readings.dedup();
        readings
    }

    /// Whether a speaker may put `word` inside a number or leave it out. No reading has such a word.
    pub fn is_optional(&self, word: &str) -> bool {
        matches!(self.grammar, Some(NumberGrammar::English)) && word == "and"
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
        let with_article = |reading: &String| {
            let rest = reading.strip_prefix("one ")?;
            self.scales.contains(rest.split(' ').next()?).then(|| format!("a {rest}"))
        };
        readings.extend(readings.iter().filter_map(with_article).collect::<Vec<_>>());
        readings.iter().map(|reading| reading.replace(" and ", " ")).collect()
    }
}
