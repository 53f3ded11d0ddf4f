//! Checks that punctuating changes only marks and capitals, on arbitrary Unicode in every format.
//! The checks are independent of the splitter: they compare characters.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::*;

const ROUNDS: u64 = 180;

const AWKWARD: &[&str] = &[
    " ",
    " ",
    " ",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "\u{a0}",
    "\u{2029}",
    "\u{feff}",
    "\u{97}",
    "\0",
    "so",
    "the",
    "i",
    "Ann",
    "NATO",
    "l'été",
    "u.s.",
    "3.5",
    "7",
    "ß",
    "İ",
    "ǆ",
    "ς",
    "e\u{301}",
    "so你好",
    "🙂",
    "👩‍💻",
    ".",
    ",",
    "?",
    "!",
    ":",
    "-",
    "--",
    "…",
    "\"",
    "'",
    "«",
    "»",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    ">>",
    "<i>",
    "</i>",
    "&amp;",
    "&",
    "{\\b1}",
    "\\",
    "a@b.org",
    "0:12",
    "%",
    "NaN",
    " sixty ",
    "six",
    "[ __ ]",
];

/// Text of awkward parts and of characters from all of Unicode.
pub(super) fn arbitrary(rng: &mut StdRng, parts: usize) -> String {
    let part = |_| match rng.random_range(0..10) {
        0 => rng.random::<char>().to_string(),
        1 => rng.random_range(' '..'\u{2200}').to_string(),
        2 | 3 => " word ".into(),
        _ => AWKWARD.choose(rng).unwrap().to_string(),
    };
    // A text in a script without spaces would be refused.
    let is_spaced =
        |part: &String| virgule_text::SpacingCheck::all([part.as_str()].into_iter()).is_ok();
    (0..parts).map(part).filter(is_spaced).collect()
}

/// A file of `format` around arbitrary passages.
pub(super) fn file(rng: &mut StdRng, format: Format) -> String {
    let passages: Vec<_> = (0..rng.random_range(0..5)).map(|_| arbitrary(rng, 14)).collect();
    let line =
        |index: usize| format!("x{}", passages[index].replace(virgule_text::is_line_break, " "));
    let each = |write: &dyn Fn(usize) -> String| (0..passages.len()).map(write).collect::<String>();
    let times = |index: usize| format!("00:00:{index:02}.000 --> 00:00:{index:02}.900");
    match format {
        Format::Text => passages.concat(),
        Format::Srt => each(&|i| format!("{i}\r\n{}\r\n{}\r\n\r\n", times(i), line(i))),
        Format::WebVtt => {
            let rolled = |i: usize| i.checked_sub(1).map_or(" ".into(), line);
            "WEBVTT\n\n".to_string()
                + &each(&|i| format!("{}\n{}\n{}\n\n", times(i), rolled(i), line(i)))
        }
        Format::Xml => {
            let cue = |i| {
                format!(
                    "<p begin=\"{i}s\" dur=\"1s\">\n{}\n</p>\n",
                    html_escape::encode_text(&line(i))
                )
            };
            format!("<tt>\n{}</tt>", each(&cue))
        }
        Format::Ass => {
            let event = |i| format!("Dialogue: 0,0:00:0{i}.00,0:00:09.00,a,b,0,0,0,,{}\n", line(i));
            format!("[Events]\n{}", each(&event))
        }
        Format::Sbv => each(&|i| format!("0:00:0{i}.000,0:00:0{i}.900\n{}\n\n", line(i))),
        Format::Lrc => each(&|i| format!("[00:0{i}.00]{}\n", line(i))),
        Format::Tsv => {
            let row = |i| format!("{i}000\t{i}900\t{}\n", line(i).replace('\t', " "));
            format!("start\tend\ttext\n{}", each(&row))
        }
        Format::Kaldi => each(&|i| format!("utt{i} {}\n", line(i))),
        Format::Ctm => each(&|i| {
            let row = |word: &str| format!("rec {} 0.5 0.1 {word} 1.0\n", i % 2);
            line(i).split_whitespace().map(row).collect()
        }),
        Format::JsonLines => {
            each(&|i| ascii(&json!({"id": "some id", "text": passages[i]})) + "\n")
        }
        Format::Json => {
            let segment = |text: &String| {
                let words: Vec<_> =
                    text.split(' ').map(|word| json!({"word": format!(" {word}")})).collect();
                json!({"id": "some id", "text": format!(" {text}"), "words": words})
            };
            let segments: Vec<_> = passages.iter().map(segment).collect();
            format!("{:#}", json!({"text": passages.join("\n"), "segments": segments}))
        }
        other => unreachable!("{other:?} is not among `FORMATS`"),
    }
}

/// JSON as Python writes it.
fn ascii(value: &Value) -> String {
    let escape = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii) {
        Some(c) => c.to_string(),
        None => format!("\\u{unit:04x}"),
    };
    value.to_string().encode_utf16().map(escape).collect()
}

pub(super) const FORMATS: [Format; 12] = [
    Format::Text,
    Format::Srt,
    Format::WebVtt,
    Format::Json,
    Format::JsonLines,
    Format::Ctm,
    Format::Kaldi,
    Format::Xml,
    Format::Ass,
    Format::Sbv,
    Format::Lrc,
    Format::Tsv,
];

fn for_each_file(mut check: impl FnMut(&str, Options)) {
    for format in FORMATS {
        for seed in 0..ROUNDS {
            let mut rng = StdRng::seed_from_u64(seed);
            let language = ["en", "fr", "de"].choose(&mut rng).unwrap();
            check(&file(&mut rng, format), of(format).language(*language));
        }
    }
}

fn is_json(options: &Options) -> bool {
    matches!(options.format, Format::Json | Format::JsonLines)
}

/// Returns everything that is not spoken text: the columns, times and keys around it.
fn frame(text: &str, options: &Options) -> Vec<String> {
    let columns = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
    match options.format {
        Format::Text => vec![text.matches('\n').count().to_string()],
        Format::Ass | Format::Lrc | Format::Tsv => {
            text.lines().map(|line| line.split(['x', 'X']).next().unwrap().into()).collect()
        }
        Format::Srt | Format::WebVtt | Format::Xml | Format::Sbv => text
            .lines()
            .map(|line| if line.starts_with(['x', 'X']) { "" } else { line }.into())
            .collect(),
        Format::Kaldi => text.lines().map(|line| columns(line).remove(0)).collect(),
        Format::Ctm => text
            .lines()
            .flat_map(|line| {
                let mut columns = columns(line);
                assert!(!columns.remove(4).is_empty());
                columns
            })
            .collect(),
        Format::Json | Format::JsonLines => {
            let values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
            let id =
                |value: &Value| value["id"].to_string() + &value["segments"][0]["id"].to_string();
            values.map(|value| id(&value.unwrap())).collect()
        }
        other => unreachable!("{other:?} is not among `FORMATS`"),
    }
}

#[test]
fn undoing_the_edits_gives_the_source_back() {
    let (punctuator, mut count) = (erratic(), 0);
    for_each_file(|source, options| {
        let Punctuated { text, edits, .. } = punctuator.punctuate_with(source, &options).unwrap();
        assert_eq!(frame(&text, &options), frame(source, &options));
        let mut undone = text.clone();
        for edit in &edits {
            // The edits before this one are undone, so its offset is the source's again.
            let written = edit.range.start..edit.range.start + edit.text.len();
            assert_eq!(undone[written.clone()], edit.text, "{source:?}");
            let old = &source[edit.range.clone()];
            undone.replace_range(written, old);
            let decoded = |text: &str| match is_json(&options) {
                true => serde_json::from_str(&format!("\"{text}\"")).unwrap(),
                false => text.to_string(),
            };
            if old.is_empty() {
                let spaced = [" -", "\u{a0}?", "\u{a0}:"].contains(&&*edit.text)
                    && !options.format.has_columns();
                assert!(
                    spaced || ",.?-:;،؟।։።፣፦".contains(decoded(&edit.text).trim_start()),
                    "{edit:?}"
                );
            } else {
                let small = decoded(old);
                let is_sigma = small == "ς" && decoded(&edit.text) == "Σ";
                assert!(is_sigma || decoded(&edit.text).to_lowercase() == small, "{source:?}");
                assert_eq!(decoded(&edit.text).chars().count(), 1);
            }
        }
        assert_eq!(undone, source);
        count += edits.len();
    });
    assert!(count > 10_000, "only {count} edits were tried");
}

#[test]
fn no_mark_is_put_beside_another() {
    let punctuator = erratic();
    for seed in 0..ROUNDS * 10 {
        let source = arbitrary(&mut StdRng::seed_from_u64(seed), 30);
        let edits = punctuator.punctuate_with(&source, &Options::new()).unwrap().edits;
        for edit in edits.iter().filter(|edit| edit.range.is_empty()) {
            let (before, after) = source.split_at(edit.range.start);
            assert!(!before.ends_with([',', '?', '!', ':', '-', '…']), "{source:?} {edit:?}");
            assert!(!before.ends_with('.') || edit.text != ".", "{source:?} {edit:?}");
            let ends_word = |next: char| next.is_whitespace() || "[({<".contains(next);
            assert!(after.chars().next().is_none_or(ends_word), "{source:?} {edit:?}");
            assert!(
                !after.trim_start_matches(' ').starts_with([',', '?', '!', '…']),
                "{source:?} {edit:?}"
            );
        }
    }
}

#[test]
fn copies_come_out_alike() {
    let punctuator = erratic();
    let tokens = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
    for seed in 0..ROUNDS {
        let source = file(&mut StdRng::seed_from_u64(seed), Format::Json);
        let done: Value =
            serde_json::from_str(&run(&punctuator, &source, of(Format::Json))).unwrap();
        let all = |items: &Value, key: &str| -> Vec<_> {
            let texts = items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap());
            texts.flat_map(tokens).collect()
        };
        assert_eq!(tokens(done["text"].as_str().unwrap()), all(&done["segments"], "text"));
        for segment in done["segments"].as_array().unwrap() {
            assert_eq!(tokens(segment["text"].as_str().unwrap()), all(&segment["words"], "word"));
        }
    }
}

#[test]
fn lifting_the_promise_still_damages_no_word() {
    let punctuator = erratic();
    for_each_file(|source, options| {
        // A colon could make two lines open with the same label, which paragraphs show only once.
        let lifted = options.clone().recase(true).repunctuate(true).marks(",.?-");
        let text = run(&punctuator, source, lifted);
        assert_eq!(frame(&text, &options), frame(source, &options));
        let letters = |text: &str| {
            let speech =
                run(&always("0"), text, options.clone().no_case(true).layout(Layout::Paragraphs));
            let letters = speech.chars().filter(|c| c.is_alphanumeric());
            let small = letters.map(|c| c.to_lowercase().next().unwrap());
            let mut small: Vec<_> = small.map(|c| if c == 'ς' { 'σ' } else { c }).collect();
            // Channels take turns where their sentences end, which the new marks have changed.
            if options.format == Format::Ctm {
                small.sort_unstable();
            }
            small
        };
        assert_eq!(letters(&text), letters(source), "{source:?}");
    });
}

#[test]
fn every_layout_has_the_same_words_in_the_same_order() {
    let punctuator = erratic();
    for_each_file(|source, options| {
        let tokens = |layout| {
            let text = run(&punctuator, source, options.clone().layout(layout));
            text.split_whitespace().collect::<String>()
        };
        let sentences = tokens(Layout::Sentences);
        assert_eq!(sentences, tokens(Layout::Paragraphs));
        if options.format == Format::Text {
            assert_eq!(sentences, tokens(Layout::Source).replace('\u{feff}', ""));
        }
        let listing = run(&punctuator, source, options.clone().layout(Layout::Json));
        let mut rest = &sentences[..];
        for word in serde_json::from_str::<Value>(&listing).unwrap()["words"].as_array().unwrap() {
            let text = word["text"]
                .as_str()
                .unwrap()
                .replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
            let found = rest.split_once(&text).unwrap_or_else(|| panic!("{text:?} of {source:?}"));
            // In prose, one channel's words wait for the end of another's sentence.
            if options.format != Format::Ctm {
                rest = found.1;
            }
        }
    });
}
