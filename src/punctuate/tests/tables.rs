//! CTM and Kaldi text, and telling formats apart.

use super::*;

const CALL: &str = ";; a call\ncall A 0.0 0.5 «h|H»ello 0.9\ncall\tB\t0.6\t0.2\t«y|Y»es«|?»\n\n\
                    call A 1.0 0.5 <unk> 0.2\ncall A 1.5 0.5 there«|?» 1.0 extra\nnext A 0.0 0.5 \
                    «b|B»ye«|?»\n";

#[test]
fn each_recording_and_channel_is_a_text() {
    check(&closing(), of(Format::Ctm), CALL);
    let text = run(&closing(), &side(CALL, 0), of(Format::Ctm).layout(Layout::Paragraphs));
    assert_eq!(text, "Hello <unk> there?\n\nYes?\n\nBye?\n");
}

#[test]
fn each_utterance_is_a_text() {
    check(&closing(), of(Format::Kaldi), "utt-1 «a|A»re you«|?»\nutt-2\nutt-3\t«m|M»e«|?»\n");
}

#[test]
fn no_mark_adds_or_empties_a_column() {
    let punctuator = knowing("bon- quoi?");
    check(&punctuator, of(Format::Kaldi).language("fr"), "u «b|B»on«|-» quoi«|?»\n");
    let template = "r 1 0 1 «s|S»o«,|» 1\nr 1 1 1 what 1\nr 1 2 0 ? 1\n";
    check(&punctuator, of(Format::Ctm).repunctuate(true), template);
}

#[test]
fn a_short_row_is_refused_with_its_line() {
    assert!(
        refusal("r 1 0 1 so\nr 1 1 what\n", of(Format::Ctm)).starts_with("line 2: \"r 1 1 what\"")
    );
}

#[test]
fn nameless_input_is_told_by_its_start() {
    for (start, format) in [
        ("\u{feff}WEBVTT\n", Format::WebVtt),
        ("\n1\r\n00:00:01,000 --> 00:00:02,000\r\n", Format::Srt),
        ("{\n  \"text\": \"", Format::Json),
        ("[ {\"text\": \"\"} ]", Format::Json),
        ("{\"text\": \"\"}\n{", Format::JsonLines),
        ("{\"partial\": \"\"}\n{", Format::Json),
        (";; note\nr 1 0.5 0.25 so 1.0\n", Format::Ctm),
        ("[music] so", Format::Text),
        ("{laughs} so", Format::Text),
        ("we scored 1.5 2.5 points each", Format::Text),
        ("[00:01.000 --> 00:02.000] so", Format::Log),
    ] {
        assert_eq!(Format::from_start(start), format, "{start}");
    }
    let file = ";; note\n".repeat(200) + "r 1 0.5 0.25 so\nr 1 1.0 0.25 so\n";
    assert!((0..file.len()).all(|cut| !Format::can_tell_from(&file[..cut])));
    assert!(Format::can_tell_from(&file));
    assert_eq!(Format::from_path("talk.en.SRT"), Some(Format::Srt));
    assert_eq!(Format::from_path("data/dev/text"), Some(Format::Kaldi));
}
