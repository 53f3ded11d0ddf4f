//! Marks that come in pairs, as `¿` and `?` do in Spanish.
//!
//! The vote on the mark after a word decides whether there is a pair. The vote on the mark before
//! a word decides only where that pair opens, so neither mark ever appears without the other.

use crate::language::{Language, QuestionWords};

/// Each closing mark with its opening form.
const PAIRS: [(&str, char); 2] = [("?", '¿'), ("!", '¡')];

/// The form that `symbol` has before a word, if it has one.
pub fn opening_form(symbol: &str) -> Option<char> {
    PAIRS.iter().find(|(closing, _)| *closing == symbol).map(|&(_, opening)| opening)
}

/// The mark that closes what `opening` opens.
pub fn closing_form(opening: char) -> Option<&'static str> {
    PAIRS.iter().find(|pair| pair.1 == opening).map(|&(closing, _)| closing)
}

/// The question words of the languages that have opening marks. A corpus's rows do not name theirs.
fn question_words() -> impl Iterator<Item = QuestionWords> {
    Language::all_rules().iter().filter_map(|rules| rules.opening_marks)
}

/// Whether a clause that starts with `word` is a question.
pub fn is_question_word(word: &str) -> bool {
    question_words().any(|words| words.interrogatives.contains(word))
}

/// A word of a sentence that ends in a paired mark.
pub struct SentenceWord<'a> {
    /// The word in its normal form.
    pub text: &'a str,
    /// Whether a mark such as a comma follows it.
    pub ends_clause: bool,
    /// The probability that the pair opens before it, or `None` if no member has that head.
    pub probability: Option<f32>,
}

/// The index of the word before which the opening mark goes. Without probabilities, that is the
/// first clause that starts with a question word, or a tag such as `no`, or else the first word.
pub fn opening_position(sentence: &[SentenceWord]) -> usize {
    let probability = |index: usize| sentence[index].probability.unwrap_or(0.);
    let likeliest =
        (0..sentence.len()).rev().max_by(|&a, &b| probability(a).total_cmp(&probability(b)));
    if let Some(index) = likeliest.filter(|&index| probability(index) > 0.) {
        return index;
    }
    let asks = |&index: &usize| match &sentence[index..] {
        [tag] if question_words().any(|words| words.tags.contains(tag.text)) => true,
        rest => {
            let is_preposition =
                |word| question_words().any(|words| words.prepositions.contains(word));
            let first = rest.iter().take(3).find(|word| !is_preposition(word.text));
            first.is_some_and(|word| is_question_word(word.text))
        }
    };
    let opens_clause = |&index: &usize| index == 0 || sentence[index - 1].ends_clause;
    (0..sentence.len()).filter(opens_clause).find(asks).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(text: &str, probabilities: &[f32]) -> usize {
        let sentence = text.split(' ').enumerate().map(|(index, token)| SentenceWord {
            text: token.trim_end_matches(','),
            ends_clause: token.ends_with(','),
            probability: probabilities.get(index).copied(),
        });
        opening_position(&sentence.collect::<Vec<_>>())
    }

    #[test]
    fn a_pair_opens_at_the_likeliest_word_however_unlikely() {
        assert_eq!(opened("pero qué dices", &[0.01, 0.02, 0.001]), 1);
        assert_eq!(opened("bueno, qué dices", &[0.4, 0.4, 0.]), 0);
    }

    #[test]
    fn without_a_head_a_pair_opens_at_the_clause_that_asks() {
        for (text, expected) in [
            ("vienes mañana", 0),
            ("señor ministro, por qué no vino", 2),
            ("qué hago, cómo sigo", 0),
            ("hace frío, verdad", 2),
            ("vienes, no lo sé", 0),
        ] {
            assert_eq!(opened(text, &[]), expected, "{text}");
        }
    }
}
