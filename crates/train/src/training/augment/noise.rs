//! A recogniser's mistakes: dropped, inserted and wrong words.

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_spec::Augmentation;
use virgule_text::Label;

use super::GoldWord;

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
