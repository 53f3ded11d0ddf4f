//! Spells out English numbers and addresses as a speech recogniser writes them.

use rand::{RngExt, rngs::ChaCha8Rng};
use virgule_text::{
    NumberWords,
    spoken::{english, is_digits},
};

use super::gold_word::GoldWord;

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
        let choose = &mut |chance| random.random_bool(chance);
        let money = english::money(&word.text, scale, numbers, choose);
        if money.is_some() && scale.is_some() {
            word = words.next().expect("the scale is the next word");
        }
        let Some(spoken) = money.or_else(|| english::spoken_form(&word.text, numbers, choose))
        else {
            result.push(word);
            continue;
        };
        word.say_as(spoken.split([' ', '-']), &mut result);
    }
    result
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
