//! Damaged transcripts of every format are refused, or keep their letters.

use virgule_transcript::splice;

use super::*;

/// The letters and digits that `text` stands for, in lower case. An edit may write a mark or a
/// capital as an escape, or in place of one, so the format's escapes are read first.
fn letters(text: &str, format: Format) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let (meaning, length) = match (format, next) {
            (Format::Json | Format::JsonLines, '\\') => json_escape(rest),
            (Format::Srt | Format::WebVtt | Format::Xml | Format::Sbv | Format::Lrc, '&') => {
                character_reference(rest)
            }
            _ => None,
        }
        .unwrap_or((next, next.len_utf8()));
        plain.push(meaning);
        rest = &rest[length..];
    }
    let letters = plain.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

fn json_escape(text: &str) -> Option<(char, usize)> {
    let read = |length| {
        Some((serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?, length))
    };
    [2, 6, 12].into_iter().find_map(read)
}

fn character_reference(text: &str) -> Option<(char, usize)> {
    let reference = &text[..=text.find(';')?];
    Some((html_escape::decode_html_entities(reference).parse().ok()?, reference.len()))
}

fn fuzz(formats: &[(Format, &str)]) {
    let script = |words: &[String], index: usize| {
        let size = words[index].len();
        (["0", ",", ".", "?", "-", ":"][size % 6], Some(Case::ALL[size % Case::ALL.len()]))
    };
    let punctuator = scripted(script);

    let seeds: Vec<_> = formats.iter().map(|(_, seed)| *seed).collect();
    virgule_fuzz::text(&seeds, |source| {
        let layout =
            [Layout::Source, Layout::Sentences, Layout::Paragraphs, Layout::Json][source.len() % 4];
        let punctuate = |&(format, _): &(Format, &str)| {
            let options =
                Options::new().format(format).layout(layout).repunctuate(source.len() % 3 == 0);
            let edited = splice(source, &punctuator.punctuate_with(source, &options).ok()?.edits);
            assert_eq!(letters(&edited, format), letters(source, format));
            Some(())
        };
        formats.iter().filter_map(punctuate).count() > 0
    });
}

#[test]
fn fuzzed_text_and_columns() {
    fuzz(&[
        (Format::Text, "ANN: so 00:12 [door slams] l'état, “u.s.” 10\u{a0}000 % >> why?\n- no"),
        (Format::Ctm, ";; note\ncall A 0.10 0.30 so 0.9\ncall A 0.5 0.2 we\ncall B 3 1 <unk>\n"),
        (Format::Kaldi, "one so we won\ntwo why\n"),
    ]);
}

#[test]
fn fuzzed_subtitles() {
    fuzz(&[
        (
            Format::Srt,
            "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>so we</i>\n- won\n\n2\n00:00:05,000 --> \
             00:00:06,000\nwhy\n",
        ),
        (
            Format::WebVtt,
            "WEBVTT\nLanguage: fr\n\nNOTE a\n\n00:01.000 --> 00:02.000 align:start\n<v \
             Ann>so<00:01.500><c> we</c>\n\n00:02.000 --> 00:03.000\nso we\n&#119;on &amp; \
             &eacute;t&eacute;\n",
        ),
    ]);
}

#[test]
fn fuzzed_json() {
    fuzz(&[
        (
            Format::Json,
            r#"{"text":" so \u00e9t\u00e9","language":"fr","segments":[{"start":0,"end":1,"text":" so \u00e9t\u00e9","words":[{"word":" so","start":0,"end":0.5},{"word":" \u00e9t\u00e9"}]}]}"#,
        ),
        (
            Format::Json,
            r#"{"result":[{"word":"so","start":0,"end":1},{"word":"we","start":4,"end":5}],"text":"so we"}"#,
        ),
        (Format::JsonLines, "{\"text\":\"so we\"}\n{\"text\":\"won\",\"id\":2}\n"),
    ]);
}

/// Fuzzes the `templates` of one format together. Each input is also made into subtitles with
/// digits, whose edits must not overlap.
fn fuzz_templates<'a>(format: Format, templates: impl Iterator<Item = &'a str>) {
    let seeds: Vec<_> =
        templates.map(|it| it.replace("@1", "sixty").replace("@2", "six")).collect();
    let punctuator = always("0");
    virgule_fuzz::text(&seeds.iter().map(String::as_str).collect::<Vec<_>>(), |source| {
        let Ok(done) = punctuator.punctuate_with(source, &of(format)) else { return false };
        assert_eq!(letters(&done.text, format), letters(source, format));
        if let Ok(joined) =
            punctuator.punctuate_with(source, &of(format).digits(true).layout(Layout::Srt))
        {
            assert!(joined.words.len() <= done.words.len());
            assert!(joined.edits.is_sorted_by(|a, b| a.range.end <= b.range.start));
        }
        true
    });
}

#[test]
fn fuzzed_dialects() {
    fuzz_templates(Format::Json, recognisers::DIALECTS.iter().map(|(template, _)| *template));
}

#[test]
fn fuzzed_captions() {
    for group in captions::CAPTIONS.chunk_by(|a, b| a.0 == b.0) {
        fuzz_templates(group[0].0, group.iter().map(|(_, template, _)| *template));
    }
}
