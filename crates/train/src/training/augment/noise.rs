//! A recogniser's mistakes: dropped, inserted and wrong words.

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_spec::Augmentation;
use virgule_text::Label;

use super::gold_word::GoldWord;

/// Drops, inserts and replaces words at random. The marks stay where the speaker put them, so a
/// dropped word's mark moves to the word before it, and its opening mark to the word after it. At
/// least one word is left.
pub(super) fn misrecognise<'a>(
    words: Vec<GoldWord<'a>>,
    augmentation: &Augmentation,
    other_word: impl Fn(&mut ChaCha8Rng) -> GoldWord<'a>,
    random: &mut ChaCha8Rng,
) -> Vec<GoldWord<'a>> {
    let count = words.len();
    let mut heard: Vec<GoldWord> = Vec::with_capacity(count);
    let mut carried = None;
    for (index, mut word) in words.into_iter().enumerate() {
        word.mark_before = carried.take().or(word.mark_before);
        let is_only_word = heard.is_empty() && index + 1 == count;
        if random.random_bool(augmentation.drop_words) && !is_only_word {
            // A sentence that has ended stays ended, whatever is lost from the next one.
            if let Some(before) = heard.last_mut().filter(|before| !before.ends_sentence) {
                before.ends_sentence = word.ends_sentence;
                before.mark = if word.mark == Label::NONE { before.mark } else { word.mark };
            }
            carried = word
                .mark_before
                .filter(|&mark| mark != Label::NONE && mark != word.mark && !word.ends_sentence);
            continue;
        }
        if random.random_bool(augmentation.insert_words) {
            // The inserted word joins the sentence of the word that it comes before.
            let mark_before = word.mark_before;
            word.mark_before = mark_before.map(|_| Label::NONE);
            heard.push(GoldWord {
                mark: Label::NONE,
                mark_before,
                ends_sentence: false,
                ..other_word(random)
            });
        }
        heard.push(if random.random_bool(augmentation.replace_words) {
            let GoldWord { text, case, .. } = other_word(random);
            GoldWord { text, case, ..word }
        } else {
            word
        });
    }
    heard
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;

    use super::{
        super::gold_word::testing::{read, write},
        *,
    };

    /// Every result that 400 seeds give.
    fn results(text: &str, augmentation: Augmentation) -> BTreeSet<String> {
        let result = |seed| {
            let random = &mut ChaCha8Rng::seed_from_u64(seed);
            write(&misrecognise(read(text), &augmentation, |_| read("x|?").remove(0), random))
        };
        (0..400).map(result).collect()
    }

    fn set(all: &[&str]) -> BTreeSet<String> {
        all.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_dropped_words_mark_moves_to_the_word_before() {
        let dropping = Augmentation { drop_words: 0.5, ..Augmentation::default() };
        let expected = ["a|, b|? c|,", "a|, b|?", "a|? c|,", "a|?", "b|? c|,", "b|?", "c|,"];
        assert_eq!(results("a|, b|? c|,", dropping), set(&expected));
    }

    #[test]
    fn an_opening_mark_stays_at_the_start_of_its_question() {
        let dropping = Augmentation { drop_words: 0.5, ..Augmentation::default() };
        let expected = ["¿a b|? c", "¿a b|?", "¿a|? c", "¿a|?", "¿b|? c", "¿b|?", "c"];
        assert_eq!(results("¿a b|? c", dropping), set(&expected));
        let noisy =
            Augmentation { insert_words: 0.5, replace_words: 0.5, ..Augmentation::default() };
        assert_eq!(results("¿a|?", noisy), set(&["¿a|?", "¿x|?", "¿x a|?", "¿x x|?"]));
    }

    #[test]
    fn inserted_and_wrong_words_leave_the_marks_in_place() {
        let inserting = Augmentation { insert_words: 0.5, ..Augmentation::default() };
        let expected = ["a|, b|.", "x a|, b|.", "a|, x b|.", "x a|, x b|."];
        assert_eq!(results("a|, b|.", inserting), set(&expected));
        let replacing = Augmentation { replace_words: 0.5, ..Augmentation::default() };
        assert_eq!(results("a b|.", replacing), set(&["a b|.", "x b|.", "a x|.", "x x|."]));
        assert_eq!(results("a b|.", Augmentation::default()), set(&["a b|."]));
    }
}
