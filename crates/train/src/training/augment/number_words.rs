//! Spells out numbers in German, French, Italian, Spanish, Portuguese and Dutch.
//!
//! Whole numbers under a million, years, decimals and percentages are spelled. Ordinals, codes and
//! larger numbers keep their digits.

use virgule_text::{Case, Label, Language};

use super::{GoldWord, numbers::is_digits};

/// One language's number words. Each list has its words between spaces.
struct Numerals {
    code: &'static str,
    /// From zero to at least nineteen.
    small: &'static str,
    /// From twenty to ninety.
    tens: &'static str,
    /// From one hundred to nine hundred, where they are not simply the digit and a word.
    hundreds: &'static str,
    comma: &'static str,
    percent: &'static str,
}

const NUMERALS: [Numerals; 6] = [
    Numerals {
        code: "de",
        small: "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn \
                vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn",
        tens: "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
        hundreds: "",
        comma: "Komma",
        percent: "Prozent",
    },
    Numerals {
        code: "nl",
        small: "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien \
                vijftien zestien zeventien achttien negentien",
        tens: "twintig dertig veertig vijftig zestig zeventig tachtig negentig",
        hundreds: "",
        comma: "komma",
        percent: "procent",
    },
    Numerals {
        code: "fr",
        small: "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze \
                quinze seize dix-sept dix-huit dix-neuf",
        tens: "vingt trente quarante cinquante soixante soixante quatre-vingt quatre-vingt",
        hundreds: "",
        comma: "virgule",
        percent: "pour cent",
    },
    Numerals {
        code: "it",
        small: "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici \
                quattordici quindici sedici diciassette diciotto diciannove",
        tens: "venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
        hundreds: "",
        comma: "virgola",
        percent: "per cento",
    },
    Numerals {
        code: "es",
        small: "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce \
                quince dieciséis diecisiete dieciocho diecinueve veinte veintiuno veintidós \
                veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve",
        tens: "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
        hundreds: "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos \
                   ochocientos novecientos",
        comma: "coma",
        percent: "por ciento",
    },
    Numerals {
        code: "pt",
        small: "zero um dois três quatro cinco seis sete oito nove dez onze doze treze catorze \
                quinze dezasseis dezassete dezoito dezanove",
        tens: "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
        hundreds: "cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos \
                   oitocentos novecentos",
        comma: "vírgula",
        percent: "por cento",
    },
];

fn numerals(language: &Language) -> Option<&'static Numerals> {
    NUMERALS.iter().find(|own| own.code == language.code())
}

pub(super) fn knows(language: &Language) -> bool {
    numerals(language).is_some()
}

/// Replaces each number by its spoken words.
pub(super) fn spell_out<'a>(words: Vec<GoldWord<'a>>, language: &Language) -> Vec<GoldWord<'a>> {
    let Some(numerals) = numerals(language) else { return words };
    let (mut result, mut words) = (Vec::new(), words.into_iter().peekable());
    while let Some(mut word) = words.next() {
        // Some corpora write 10 000 with a space, and so as two words.
        let is_group = |next: &GoldWord| next.text.len() == 3 && is_digits(&next.text);
        if word.text.len() <= 3
            && is_digits(&word.text)
            && word.mark == Label::NONE
            && !word.ends_sentence
            && let Some(group) = words.next_if(is_group)
        {
            let text = format!("{}.{}", word.text, group.text).into();
            word = GoldWord { text, mark_before: word.mark_before, ..group };
        }
        let Some(spoken) = numerals.spoken_form(&word.text) else {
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

fn nth(list: &'static str, index: u32) -> Option<&'static str> {
    list.split_whitespace().nth(index as usize)
}

impl Numerals {
    /// The words for `word`, with their capitals, or `None` if it is no number that is spelled.
    fn spoken_form(&self, word: &str) -> Option<String> {
        if word == "%" {
            return Some(self.percent.into());
        } else if let Some(number) = word.strip_suffix('%') {
            return Some(format!("{} {}", self.amount(number)?, self.percent));
        }
        let is_year = word.len() == 4 && is_digits(word) && matches!(self.code, "de" | "nl");
        match word.parse::<u32>() {
            Ok(year @ 1100..2000) if is_year => Some(self.hundreds(year)),
            _ => self.amount(word),
        }
    }

    /// Says a whole number such as `1.200`, or a decimal such as `3,14`.
    fn amount(&self, number: &str) -> Option<String> {
        let (whole, decimals) =
            number.split_once(',').map_or((number, None), |(a, b)| (a, Some(b)));
        let (digits, is_grouped) =
            (whole.replace('.', ""), whole.split('.').skip(1).all(|own| own.len() == 3));
        let is_plain =
            is_grouped && is_digits(&digits) && (digits == "0" || !digits.starts_with('0'));
        let mut spoken =
            self.cardinal(digits.parse().ok().filter(|&own| is_plain && own < 1_000_000)?);
        if let Some(decimals) = decimals {
            let digit = |digit: char| nth(self.small, digit.to_digit(10)?);
            let names: Vec<_> = decimals.chars().map(digit).collect::<Option<_>>()?;
            spoken = format!(
                "{spoken} {} {}",
                self.comma,
                Some(names).filter(|own| !own.is_empty())?.join(" ")
            );
        }
        Some(spoken)
    }

    fn cardinal(&self, number: u32) -> String {
        match number {
            ..100 => self.tens(number),
            100..1000 => self.hundreds(number),
            _ => self.thousands(number),
        }
    }

    fn tens(&self, number: u32) -> String {
        if let Some(word) = nth(self.small, number) {
            return word.into();
        }
        let ten = nth(self.tens, number / 10 - 2).expect("the number is under 100");
        // French counts seventy and ninety from ten to nineteen.
        let units = if self.code == "fr" && number >= 60 { number % 20 } else { number % 10 };
        let unit = nth(self.small, units).expect("the units are under 20");
        match (self.code, units) {
            ("fr", 0) if number == 80 => format!("{ten}s"),
            (_, 0) => ten.into(),
            ("de", 1) => format!("einund{ten}"),
            ("de", _) => format!("{unit}und{ten}"),
            ("nl", 2 | 3) => format!("{unit}ën{ten}"),
            ("nl", _) => format!("{unit}en{ten}"),
            ("fr", 1 | 11) if number < 80 => format!("{ten} et {unit}"),
            ("fr", _) => format!("{ten}-{unit}"),
            ("it", 1 | 8) => format!("{}{unit}", &ten[..ten.len() - 1]),
            ("it", 3) => format!("{ten}tré"),
            ("it", _) => format!("{ten}{unit}"),
            ("es", _) => format!("{ten} y {unit}"),
            _ => format!("{ten} e {unit}"),
        }
    }

    /// Also says a year in hundreds, as German and Dutch do.
    fn hundreds(&self, number: u32) -> String {
        let (count, rest) = (number / 100, number % 100);
        let times = if count == 1 { String::new() } else { self.tens(count) };
        let (hundred, joint) = match self.code {
            "de" => (format!("{times}hundert"), ""),
            "nl" => (format!("{times}honderd"), ""),
            "it" => (format!("{times}cento"), ""),
            "fr" if count == 1 => ("cent".into(), " "),
            "fr" => (format!("{times} cent{}", if rest == 0 { "s" } else { "" }), " "),
            "es" if number == 100 => ("cien".into(), ""),
            "pt" if number == 100 => ("cem".into(), ""),
            code => {
                let word = nth(self.hundreds, count - 1).expect("the number is under 1000");
                (word.into(), if code == "pt" { " e " } else { " " })
            }
        };
        if rest == 0 { hundred } else { format!("{hundred}{joint}{}", self.tens(rest)) }
    }

    fn thousands(&self, number: u32) -> String {
        let (count, rest) = (number / 1000, number % 1000);
        let times = if count == 1 { String::new() } else { self.cardinal(count) };
        let (thousand, joint) = match self.code {
            "de" => (format!("{times}tausend"), ""),
            "nl" => (format!("{times}duizend"), " "),
            "it" => (format!("{times}{}", if count == 1 { "mille" } else { "mila" }), ""),
            "fr" => (format!("{times} mille"), " "),
            "pt" if rest < 100 || rest % 100 == 0 => (format!("{times} mil"), " e "),
            _ => (format!("{times} mil"), " "),
        };
        let thousand = thousand.trim_start();
        if rest == 0 {
            thousand.into()
        } else {
            format!("{thousand}{joint}{}", self.cardinal(rest))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::testing::{read, write},
        *,
    };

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
            assert_eq!(write(&spell_out(read(written), &Language::new(language))), said);
        }
        let spanish = spell_out(read("¿31 o 100|? 3. 007 1,"), &Language::new("es"));
        assert_eq!(write(&spanish), "¿treinta y uno o cien|? 3. 007 1,");
        assert_eq!(spell_out(read("%"), &Language::new("de"))[0].case, Some(Case::Capital));
    }

    #[test]
    fn no_two_numbers_are_said_alike() {
        for numerals in &NUMERALS {
            let numbers = (0..2200).chain((2200..1_000_000).step_by(997));
            let said: std::collections::BTreeSet<_> =
                numbers.clone().map(|own| numerals.cardinal(own)).collect();
            assert_eq!(said.len(), numbers.count(), "{}", numerals.code);
        }
    }
}
