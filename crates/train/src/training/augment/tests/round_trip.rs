//! Spells out the numbers of real text, as training does, and writes them in digits again.

use std::{
    collections::{BTreeMap, HashMap},
    env, fs,
    ops::Range,
    path::Path,
};

use rand::{SeedableRng, rngs::ChaCha8Rng};
use virgule_text::{FormFinder, Gap, Language, Rewrite, TextKind, TextPiece, split};
use walkdir::WalkDir;

use crate::training::augment::{GoldWord, spell_out};

#[derive(Debug, Default)]
struct Counts {
    numbers: usize,
    wrong: usize,
    from_ten: usize,
    from_ten_in_digits: usize,
}

/// A word of the source, or several that are one number, with the words that say it.
struct Said {
    written: String,
    words: Range<usize>,
    is_spelled: bool,
}

/// Reads the `.txt` and `.ctm` files in `VIRGULE_CORPORA` whose path has a language's code and the
/// folder `dev`, or the one that `VIRGULE_SPLIT` names. It prints each wrong value, each number left
/// in words, and each change to the text as its writers had it.
#[test]
#[ignore = "needs the corpora that VIRGULE_CORPORA lists"]
fn numbers_come_back_with_their_values() {
    let folders = env::var_os("VIRGULE_CORPORA").expect("VIRGULE_CORPORA lists folders");
    let wanted = env::var("VIRGULE_SPLIT").unwrap_or("dev".into());
    let mut counts: BTreeMap<(bool, String), Counts> = BTreeMap::new();
    for folder in env::split_paths(&folders) {
        for entry in WalkDir::new(&folder).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            let mut names =
                path.strip_prefix(&folder).unwrap().iter().filter_map(|name| name.to_str());
            let language = Language::new(names.next().unwrap_or_default());
            let Some(text) = names.any(|name| name == wanted).then(|| read(&path)).flatten() else {
                continue;
            };
            let finder = FormFinder::new(&language);
            let reader = ValueReader::new(&language);
            let random = &mut ChaCha8Rng::seed_from_u64(0);
            for line in text.lines() {
                print_changes(line, &finder);
                for has_marks in [true, false] {
                    let counts = counts.entry((has_marks, language.to_string())).or_default();
                    round_trip(line, has_marks, &finder, &reader, random, counts);
                }
            }
        }
    }
    for ((has_marks, language), counts) in &counts {
        println!("{language}, marks {has_marks}: {counts:?}");
    }
    for has_marks in [true, false] {
        let sum = |field: fn(&Counts) -> usize| -> usize {
            counts
                .iter()
                .filter(|(key, _)| key.0 == has_marks)
                .map(|(_, counts)| field(counts))
                .sum()
        };
        assert!(sum(|counts| counts.numbers) >= 3000);
        assert!(sum(|counts| counts.wrong) * 500 < sum(|counts| counts.numbers));
        assert!(
            sum(|counts| counts.from_ten_in_digits) * 100 >= sum(|counts| counts.from_ten) * 85
        );
    }
}

fn read(path: &Path) -> Option<String> {
    let text = || fs::read_to_string(path).unwrap();
    match path.extension()?.to_str()? {
        "txt" => Some(text()),
        "ctm" => {
            let text = text();
            let words: Vec<_> = text.lines().filter_map(|row| row.split(' ').nth(4)).collect();
            Some(words.join(" "))
        }
        _ => None,
    }
}

fn pieces(text: &str, language: &Language) -> Vec<TextPiece> {
    let mut pieces = split(text, language, TextKind::Prose).unwrap();
    pieces.retain(|piece| piece.word.is_some());
    pieces
}

fn rewrites(pieces: &[TextPiece], finder: &FormFinder) -> Vec<Rewrite> {
    let words: Vec<_> = pieces.iter().map(|piece| finder.read(piece, Gap::after(piece))).collect();
    finder.find(&words).into_iter().flat_map(|form| form.rewrites).collect()
}

fn print_changes(line: &str, finder: &FormFinder) {
    let pieces = pieces(line, finder.language());
    for rewrite in rewrites(&pieces, finder) {
        println!(
            "changed {}: {} => {}",
            finder.language(),
            quote(&pieces, &rewrite.words),
            rewrite.text
        );
    }
}

/// The `words` in brackets, with a few on each side.
fn quote(pieces: &[TextPiece], words: &Range<usize>) -> String {
    let text = |pieces: &[TextPiece]| pieces.iter().map(|piece| &*piece.text).collect::<String>();
    let before = text(&pieces[words.start.saturating_sub(3)..words.start]);
    let after = text(&pieces[words.end..pieces.len().min(words.end + 3)]);
    format!("{before}[{}] {after}", text(&pieces[words.clone()]).trim_end())
}

/// Spells out the numbers of `line`. Without `has_marks`, the words lose their marks and quotes.
fn say(
    line: &str,
    has_marks: bool,
    language: &Language,
    random: &mut ChaCha8Rng,
) -> (Vec<Said>, Vec<TextPiece>) {
    let written = pieces(line, language);
    let normal = |piece: &TextPiece| piece.word.as_ref().unwrap().normal.clone();
    let is_one_number = |first: &TextPiece, second: &TextPiece| {
        let next = normal(second);
        let is_group = next.len() == 3 && next.bytes().all(|byte| byte.is_ascii_digit());
        Gap::after(first) == Gap::Space
            && first.spelling().ends_with(|c: char| c.is_ascii_digit())
            && (is_group || next == "%" || multiplier(&next, language).is_some())
    };
    let mut said = Vec::new();
    let mut spoken: Vec<TextPiece> = Vec::new();
    for number in written.chunk_by(is_one_number) {
        let gold: Vec<_> = number
            .iter()
            .map(|piece| GoldWord { text: normal(piece).into(), ..GoldWord::default() })
            .collect();
        let words = spell_out(gold.clone(), language, random);
        let words: Vec<_> = words.iter().map(|word| &*word.text).collect();
        let written = gold.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
        let has_digits = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        let is_spelled = has_digits(&written) && !has_digits(&words.concat());
        let start = spoken.len();
        let last = &number[number.len() - 1];
        let tail = &last.text[last.word.as_ref().unwrap().range.end..];
        if has_marks && !is_spelled {
            spoken.extend_from_slice(number);
        } else {
            let tail = if has_marks { tail } else { " " };
            let mut pieces = pieces(&format!("{}{tail}", words.join(" ")), language);
            pieces.iter_mut().for_each(|piece| piece.is_last = false);
            spoken.append(&mut pieces);
        }
        said.push(Said { written, words: start..spoken.len(), is_spelled });
    }
    (said, spoken)
}

fn round_trip(
    line: &str,
    has_marks: bool,
    finder: &FormFinder,
    reader: &ValueReader,
    random: &mut ChaCha8Rng,
    counts: &mut Counts,
) {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return;
    }
    let language = finder.language();
    let (said, spoken) = say(line, has_marks, language, random);
    let mut output: Vec<Option<String>> =
        spoken.iter().map(|piece| Some(piece.spelling().to_lowercase())).collect();
    for Rewrite { words, text, .. } in rewrites(&spoken, finder) {
        output[words.clone()].fill(None);
        output[words.start] = Some(text);
    }
    // The source's words are compared together if a rewrite has joined them.
    let is_joined =
        |_: &Said, next: &Said| output.get(next.words.start).is_some_and(Option::is_none);
    for group in said.chunk_by(is_joined) {
        let numbers: Vec<_> = group.iter().filter(|said| said.is_spelled).collect();
        if numbers.is_empty() {
            continue;
        }
        let words = group[0].words.start..group[group.len() - 1].words.end;
        let written = group.iter().map(|said| &*said.written).collect::<Vec<_>>().join(" ");
        let came_back =
            output[words.clone()].iter().flatten().cloned().collect::<Vec<_>>().join(" ");
        let found = reader.values(&came_back);
        let is_from_ten =
            |said: &&&Said| reader.values(&said.written).first().is_some_and(|&value| value >= 10.);
        let from_ten = numbers.iter().filter(is_from_ten).count();
        counts.numbers += numbers.len();
        counts.from_ten += from_ten;
        let context =
            format!("{language}, marks {has_marks}: {written} => {}", quote(&spoken, &words));
        // A telephone number comes back without its hyphens.
        let is_same = |written: &str| reader.values(written) == found;
        if !came_back.contains(|c: char| c.is_ascii_digit()) {
            if from_ten > 0 {
                println!("in words {context}");
            }
        } else if is_same(&written) || is_same(&written.replace('-', "")) {
            counts.from_ten_in_digits += from_ten;
        } else {
            counts.wrong += numbers.len();
            println!("wrong {context} => {came_back}");
        }
    }
}

fn multiplier(word: &str, language: &Language) -> Option<f64> {
    let (_, value) = language.forms.multipliers.iter().find(|(words, _)| words.contains(word))?;
    Some(*value as f64)
}

/// Reads the values of a text without a [`FormFinder`].
struct ValueReader {
    language: Language,
    /// The numbers that the augmentation says in one word. Writers mix them with digits.
    words: HashMap<String, f64>,
}

impl ValueReader {
    fn new(language: &Language) -> Self {
        let mut words = HashMap::new();
        for value in 0..100 {
            let digits = GoldWord { text: value.to_string().into(), ..GoldWord::default() };
            if let [word] =
                &spell_out(vec![digits], language, &mut ChaCha8Rng::seed_from_u64(0))[..]
            {
                words.insert(word.text.to_string(), f64::from(value));
            }
        }
        for article in language.forms.articles.iter() {
            words.insert(article.into(), 1.);
        }
        Self { language: language.clone(), words }
    }

    /// The values in `text`, where `dos mil 500` is one. A time is its hours and any minutes.
    fn values(&self, text: &str) -> Vec<f64> {
        let percent = self.language.numbers.percent;
        let mut text = text.replace(":00", "").replace(percent, "%");
        if let Some((per, _)) = percent.split_once(' ') {
            text = text.replace(&format!(" {per} 100"), " %");
        }
        let mut values: Vec<f64> = Vec::new();
        // A number under `room` is added to the last value, of which `group` is the last part.
        let mut room = 0.;
        let mut group = 0.;
        let mut follows_digits = false;
        for word in text.split([' ', '\u{a0}', ':', '-', '/']) {
            if let Some(multiplier) = multiplier(word, &self.language) {
                match values.last_mut() {
                    Some(value) if *value < multiplier => *value *= multiplier,
                    Some(value) => *value += group * (multiplier - 1.),
                    None => values.push(multiplier),
                }
                room = multiplier;
                group = 0.;
                follows_digits = false;
                continue;
            }
            let said = self.words.get(word).copied();
            let Some(number) = said.or_else(|| self.digits(word)) else { continue };
            let is_group =
                follows_digits && word.chars().take_while(char::is_ascii_digit).count() == 3;
            match values.last_mut() {
                Some(value) if number < room => *value += number,
                Some(value) if is_group => *value = *value * 1000. + number,
                _ => values.push(number),
            }
            group = if number < room { group + number } else { number };
            follows_digits = said.is_none() && number < 1000.;
            room = match said {
                Some(tens) if tens >= 20. && tens % 10. == 0. => 10.,
                Some(_) => 1.,
                None => 0.,
            };
        }
        values.into_iter().map(|value| (value * 1e4).round() / 1e4).collect()
    }

    fn digits(&self, word: &str) -> Option<f64> {
        let point = self.language.forms.decimal_separator;
        let plain: String = word.chars().filter(|&c| c.is_ascii_digit() || c == point).collect();
        let (whole, decimals) = plain.split_once(point).unwrap_or((&plain, ""));
        format!("{whole}.{}", decimals.replace(point, "")).parse().ok()
    }
}
