mod round_trip;

use std::collections::BTreeSet;

use rand::{SeedableRng, seq::IndexedRandom};
use virgule_text::MarkSet;

use super::{noise::misrecognise, *};

/// Reads words that have their marks after a `|`, as in `well|, yes|.`.
fn read(text: &str) -> Vec<GoldWord<'_>> {
    let marks = MarkSet::default();
    let words = text.split(' ').map(|token| token.split_once('|').unwrap_or((token, "0")));
    words
        .map(|(text, symbol)| {
            let mark = marks.parse(symbol).unwrap();
            let ends_sentence = marks.ends_sentence(mark);
            let opened = text.strip_prefix('¿');
            let mark_before = Some(opened.and(marks.find("?")).unwrap_or_default());
            GoldWord {
                text: opened.unwrap_or(text).into(),
                mark,
                mark_before,
                ends_sentence,
                case: Some(Case::Lower),
            }
        })
        .collect()
}

/// The inverse of [`read`].
fn write(words: &[GoldWord]) -> String {
    let marks = MarkSet::default();
    let token = |word: &GoldWord| {
        let opening = marks.opening_form(word.mark_before.expect("it stays labelled"));
        let mark = (word.mark != Label::NONE).then(|| format!("|{}", marks.symbol(word.mark)));
        format!("{}{}{}", String::from_iter(opening), word.text, mark.unwrap_or_default())
    };
    words.iter().map(token).collect::<Vec<_>>().join(" ")
}

fn spelled(text: &str, seed: u64) -> String {
    write(&spell_out(read(text), &Language::new("en"), &mut ChaCha8Rng::seed_from_u64(seed)))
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
    let parts = ["0", "1", "20", "999999999", ".", ",", "-", "$", "%", "s", "th", ":", "@", "é"];
    let marks = |words: &[GoldWord]| -> Vec<_> {
        words.iter().map(|word| word.mark).filter(|&mark| mark != Label::NONE).collect()
    };
    for seed in 0..2000 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let word: String = (0..1 + seed % 5).map(|_| *parts.choose(random).unwrap()).collect();
        let text = format!("{word}|, {word} million|?");
        let spoken = spell_out(read(&text), &Language::new("en"), random);
        assert_eq!(marks(&spoken), marks(&read(&text)), "{text}");
        assert!(spoken.iter().all(|word| !word.text.is_empty()), "{text}");
        assert!(spoken.last().unwrap().ends_sentence, "{text}");
    }
}

fn spelled_in<'a>(text: &'a str, code: &str) -> Vec<GoldWord<'a>> {
    spell_out(read(text), &Language::new(code), &mut ChaCha8Rng::seed_from_u64(0))
}

#[test]
fn each_language_spells_its_own_numbers() {
    let written = "21|, 1999|, 2 500|, 3,5 %|.";
    for (language, said) in [
        (
            "de",
            "einundzwanzig|, neunzehnhundertneunundneunzig|, zweitausendfünfhundert|, drei komma fünf prozent|.",
        ),
        (
            "nl",
            "eenentwintig|, negentienhonderdnegenennegentig|, tweeduizend vijfhonderd|, drie komma vijf procent|.",
        ),
        (
            "fr",
            "vingt et un|, mille neuf cent quatre-vingt-dix-neuf|, deux mille cinq cents|, trois virgule cinq pour cent|.",
        ),
        (
            "it",
            "ventuno|, millenovecentonovantanove|, duemilacinquecento|, tre virgola cinque per cento|.",
        ),
        (
            "es",
            "veintiuno|, mil novecientos noventa y nueve|, dos mil quinientos|, tres coma cinco por ciento|.",
        ),
        (
            "pt",
            "vinte e um|, mil novecentos e noventa e nove|, dois mil e quinhentos|, três vírgula cinco por cento|.",
        ),
    ] {
        assert_eq!(write(&spelled_in(written, language)), said);
    }
    let spanish = spelled_in("¿31 o 100|? 3. 007 1,", "es");
    assert_eq!(write(&spanish), "¿treinta y uno o cien|? 3. 007 1,");
    assert_eq!(spelled_in("%", "de")[0].case, Some(Case::Capital));
}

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
    let noisy = Augmentation { insert_words: 0.5, replace_words: 0.5, ..Augmentation::default() };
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
