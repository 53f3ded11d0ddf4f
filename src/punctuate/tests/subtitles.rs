//! SRT and WebVTT.

use super::*;

#[test]
fn context_runs_across_cues() {
    let template = "1\n00:00:01,000 --> 00:00:02,000\n«s|S»hall we\n\n\
                    2\n00:00:02,000 --> 00:00:03,000\ngo on\n1984«|?»\n\n";
    check(&closing(), of(Format::Srt), template);
}

#[test]
fn tags_and_references_are_untouched() {
    let template = "1\n00:00:01,000 --> 00:00:02,000 X1:40 X2:600\n\
                    {\\an8}<font color=\"red\"><i>«o|O»ne«|.»</i></font> \
                    «t|T»<b>w</b>o«|.»\\N«&eacute;|É»t&eacute;«|.»\n\
                    &gt;&gt; «r|R»&amp;b«|.»&nbsp;<unk>\n";
    check(&always("."), of(Format::Srt), template);
}

#[test]
fn only_cue_text_of_webvtt_is_speech() {
    let template = "WEBVTT - a title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE a \
        remark\nover two lines\n\n\
                    first cue\n00:01.000 --> 00:02.000 line:0 align:start\n<v ann>«h|H»i«|,» \
                    <c.loud>there«|.»</c>\n\n\
                    NOTE another\n\n00:02.000 --> 00:03.000\n<v bo>«y|Y»es«|,»\n";
    check(&always(","), of(Format::WebVtt), template);
}

#[test]
fn files_slightly_off_the_standard_are_read() {
    let template = "my film\n\n0:0:1.5-->0:0:2.25\n«o|O»ne«|,»\n7\n00:00:03:000 -> 00:00:04:000\n\n\
        two«|,»\n\n\n\
                    \u{feff}8\n\n00:00:05 --> 00:00:06\n\n9\n00:00:07,000 --> 00:00:08,000\n\
                    three«|,»\n\nfour«|,»";
    for format in [Format::Srt, Format::WebVtt] {
        check(&always(","), of(format), template);
    }
}

#[test]
fn times_are_told_from_speech() {
    for arrow in ["--&gt;", "→", "–", "-"] {
        let template = format!(
            "1\n00:00:01,000 --> 00:00:02,000\nAt«|,» 12:30«|,»\n\n\
             \u{200e}2\n\u{200e}00:00:03,000 {arrow} 00:00:04,000\n10:30 -> <em>lunch«|,»</em> \
             C:\\home\\News«|,»\n"
        );
        check(&always(","), of(Format::Srt), &template);
    }
}

const ROLLING: &str = "WEBVTT\nLanguage: en\n\n\
    00:00.000 --> 00:01.990\n \n«g|G»ood<00:00.500><c> morning«|.»</c>\n\n\
    00:01.990 --> 00:02.000\n«g|G»ood morning«|.»\n \n\n\
    00:02.000 --> 00:03.990\n«g|G»ood morning«|.»\n«g|G»ood<00:02.500><c> morning«|.»</c>\n\n\
    00:03.990 --> 00:04.000\n«g|G»ood morning«|.»\n \n\n\
    00:04.000 --> 00:05.000\n«g|G»ood morning«|.»\n«a|A»ll\n";

#[test]
fn a_rolling_line_is_read_once_and_edited_everywhere() {
    check(&knowing("morning."), of(Format::WebVtt), ROLLING);
    let source = side(ROLLING, 0);
    let text = run(&knowing("morning."), &source, of(Format::WebVtt).layout(Layout::Paragraphs));
    assert_eq!(text, "Good morning. Good morning. All\n");
}

#[test]
fn a_line_said_twice_is_read_twice() {
    let template =
        "1\n00:00:01,000 --> 00:00:02,000\n«n|N»o\n\n2\n00:00:02,000 --> 00:00:03,000\nno«|?»\n";
    check(&closing(), of(Format::Srt), template);
}

#[test]
fn paragraphs_end_at_pauses_and_speakers() {
    let source = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>one\n\n00:03.000 --> 00:04.000\ntwo\n\n\
                  00:07.000 --> 00:08.000\n<v A>three\n\n00:08.000 --> 00:09.000\n<v B>four\n";
    let text = run(&knowing("two."), source, of(Format::WebVtt).layout(Layout::Paragraphs));
    assert_eq!(text, "One two.\n\nThree.\n\nFour\n");
}

#[test]
fn the_header_names_the_language() {
    let template =
        |mark| format!("WEBVTT\nLanguage: fr\n\n00:01.000 --> 00:02.000\n«q|Q»uoi«|{mark}»\n");
    check(&closing(), of(Format::WebVtt), &template("\u{a0}?"));
    check(&closing(), of(Format::WebVtt).language("en"), &template("?"));
}

#[test]
fn what_is_not_subtitles_is_refused_with_its_line() {
    assert!(refusal("\njust words\n", of(Format::Srt)).starts_with("line 2: \"just words\""));
    let broken =
        "1\n00:00:01,000 --> 00:00:02,000\nhi\n\n2\n00:00:0x,000 --> 00:00:04,000\nthere\n";
    assert!(refusal(broken, of(Format::Srt)).starts_with("line 6: cannot read the times"));
    check(&closing(), of(Format::WebVtt), "WEBVTT\n");
    check(&closing(), of(Format::Srt), "");
}

#[test]
fn a_long_silence_ends_a_sentence_whatever_the_members_say() {
    let cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n«o|O»ne\n\n00:06.000 --> 00:07.000\ntwo«|.»\n\n\
                00:37.000 --> 00:38.000\n«t|T»hree,\n\n00:50.000 --> 00:51.000\nfour\n";
    check(&knowing(""), of(Format::WebVtt), cues);
    let words = "c A 0.0 0.5 «o|O»ne«|.»\nc A 5.5 0.5 «t|T»wo\nc A 6.0 0.5 three\n";
    check(&knowing(""), of(Format::Ctm), words);
    check(&knowing(""), of(Format::Ctm).vocabulary(["one two"]).unwrap(), words);
}

#[test]
fn a_hard_space_inside_a_number_goes_with_its_words() {
    let template = "1\n00:00:01,000 --> 00:00:02,000\n«twenty\\hfive|25»\\hgoats«|?»\n";
    check(&closing(), of(Format::Srt).digits(true), template);
}
