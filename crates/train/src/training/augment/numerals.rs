//! Spells out numbers with the numerals that a language's file gives.

use virgule_text::{
    Case, NumberWords, Numerals,
    spoken::{composed::spoken_form, is_digits},
};

use super::gold_word::GoldWord;

/// Replaces each number by its spoken words.
pub(super) fn spell_out<'a>(
    words: Vec<GoldWord<'a>>,
    numbers: &NumberWords,
    numerals: &Numerals,
) -> Vec<GoldWord<'a>> {
    let mut result = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        if word.text.len() <= 3 && is_digits(&word.text) {
            word.take_group(&mut words, '.');
        }
        let Some(spoken) = spoken_form(&word.text, numbers, numerals) else {
            result.push(word);
            continue;
        };
        let first = result.len();
        word.say_as(spoken.to_lowercase().split(' '), &mut result);
        for (said, spelling) in result[first..].iter_mut().zip(spoken.split(' ')) {
            said.case = Some(Case::of(spelling));
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use virgule_text::{Language, NumberGrammar};

    use super::{
        super::gold_word::testing::{read, write},
        *,
    };

    fn spelled<'a>(text: &'a str, code: &str) -> Vec<GoldWord<'a>> {
        let numbers = Language::new(code).numbers;
        let Some(NumberGrammar::Composed(numerals)) = numbers.grammar else { panic!("{code}") };
        spell_out(read(text), &numbers, &numerals)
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
            assert_eq!(write(&spelled(written, language)), said);
        }
        let spanish = spelled("¿31 o 100|? 3. 007 1,", "es");
        assert_eq!(write(&spanish), "¿treinta y uno o cien|? 3. 007 1,");
        assert_eq!(spelled("%", "de")[0].case, Some(Case::Capital));
    }
}
