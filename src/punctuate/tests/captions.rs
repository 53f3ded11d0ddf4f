//! TTML, YouTube's XML, ASS, SBV, LRC and TSV.

use super::{
    recognisers::{described, filled},
    *,
};

/// In each template, `@1` and `@2` stand for two words that each become a sentence.
pub(super) const CAPTIONS: &[(Format, &str, &str)] = &[
    (
        Format::Xml,
        "<?xml version=\"1.0\"?>\n<tt xmlns=\"x\" ttp:tickRate=\"1000\" ttp:frameRate=\"25\"><head><p>a title</p></head>\n\
         <body><div begin=\"1s\"><p begin=\"500t\" end=\"00:00:01:05\" ttm:agent=\"ann\"><span>@1</span><br/><!-- a note --></p>\n\
         <p begin=\"2s\" dur=\"500ms\" ttm:agent=\"bo\"><metadata>no speech</metadata><![CDATA[@2]]></p></div></body></tt>\n",
        "Ready.@1500-2200/ann Go.@3000-3500/bo",
    ),
    (
        Format::Xml,
        "<transcript><text start=\"0.5\" dur=\"3\">@1</text><text start=\"2\" dur=\"1\">@2</text></transcript>",
        "Ready.@500-2000 Go.@2000-3000",
    ),
    (
        Format::Xml,
        "<timedtext><window t=\"0\" id=\"1\"/><text t=\"500\" d=\"500\">@1</text><text t=\"1000\" d=\"900\">@2</text></timedtext>",
        "Ready.@500-1000 Go.@1000-1900",
    ),
    (
        Format::Xml,
        "<timedtext format=\"3\"><body><p t=\"1000\" d=\"2000\"><s>@1</s><s t=\"400\"> @2</s></p><p t=\"2990\" a=\"1\">\n</p></body></timedtext>",
        "Ready.@1000-1400 Go.@1400-3000",
    ),
    (
        Format::Ass,
        "[Script Info]\nTitle: a film\n\n[V4+ Styles]\nFormat: Name, Fontname\n\n[Events]\nFormat: Layer, Start, End, Name, Text\n\
         Comment: 0,0:00:00.00,0:00:01.00,,no speech\nDialogue: 0,0:00:01.00,0:00:01.50,Ann,{\\i1}@1{a note}\n\
         Dialogue: 0,0:00:01.00,0:00:02.00,,{\\p1}m 0 0 l 5 5{\\p0}\nDialogue: 0,0:00:02.00,0:00:03.00,Bo,@2\n",
        "Ready.@1000-1500/Ann Go.@2000-3000/Bo",
    ),
    (
        Format::Sbv,
        "0:00:01.000,0:00:01.500\n@1\n\n0:00:02.000,0:00:03.000\n@2\n",
        "Ready.@1000-1500 Go.@2000-3000",
    ),
    (
        Format::Lrc,
        "[ti:a song]\n[offset:500]\n[00:01.50]@1\n[00:02.50][00:09.00] @2\n[00:03.50]\n",
        "Ready.@1000-2000 Go.@2000-3000",
    ),
    (
        Format::Tsv,
        "start\tend\ttext\n0\t500\t@1\n600\t700\t\n\n1000\t2000\t\"@2\"\n",
        "Ready.@0-500 Go.@1000-2000",
    ),
];

#[test]
fn each_format_is_recognised_edited_and_timed() {
    for &(format, template, words) in CAPTIONS {
        let template = filled(template);
        check(&always("."), of(format), &template);
        assert_eq!(described(&always("."), &side(&template, 0), of(format)), words);
        assert_eq!(Format::from_start(&side(&template, 0)), format);
    }
}

#[test]
fn a_table_may_have_been_through_a_spreadsheet() {
    let template = "\tStart\tEnd\tText\n1\t0.0\t1.5E+03\t«s|S»o«|,»\twe«|,»\n";
    check(&always(","), of(Format::Tsv), template);
    assert!(described(&always("0"), &side(template, 0), of(Format::Tsv)).ends_with("-1500"));
}

#[test]
fn only_xmls_own_entities_are_expanded() {
    let twice = "<transcript><text start=\"0\" dur=\"1\">«i|I»t&amp;#39;s«|,» &quot;r&amp;amp;b&quot;«|,»</text></transcript>";
    check(&always(","), of(Format::Xml), twice);
    let text = run(&always(","), &side(twice, 0), of(Format::Xml).layout(Layout::Paragraphs));
    assert_eq!(text, "It's, \"r&b\",\n");
    for declaration in ["\"ha ha\"", "SYSTEM \"notes.txt\""] {
        let source = format!("<!DOCTYPE tt [<!ENTITY a {declaration}>]>\n<tt><p>&a;</p></tt>");
        assert!(refusal(&source, of(Format::Xml)).starts_with("line 2: the entity \"&a;\""));
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (format, source, message) in [
        (Format::Xml, "\n<notes>so</notes>", "line 2: XML that starts with <notes>"),
        (Format::Xml, "<tt>\n<p begin=\"soon\">so</p></tt>", "line 2: cannot read this XML"),
        (Format::Xml, "<tt>\n<p>so", "line 2: cannot read this XML"),
        (Format::Xml, &"<tt>".repeat(200), "line 1: cannot read this XML (it is nested"),
        (Format::Ass, "[Events]\nDialogue: 0,soon", "line 2: "),
        (Format::Ass, "just words", "line 1: "),
        (Format::Sbv, "0:00:01.000,0:00:02.000\nso\n\n0:00:0x.000,0:00:03.000\n", "line 4: "),
        (Format::Lrc, "just words", "line 1: "),
        (Format::Tsv, "start\tend\ttext\n1.5\t2\tso\n", "line 2: "),
    ] {
        assert!(
            refusal(source, of(format)).starts_with(message),
            "{}",
            refusal(source, of(format))
        );
    }
}

#[test]
fn structure_is_told_from_prose() {
    for start in [
        "File type = \"ooTextFile\"\n",
        "<!DOCTYPE html>",
        "<notes><note>so</note></notes>",
        "[[{\"text\": 1}]]",
        "[\"so\", \"we\"]",
        "start,end,text\n",
        "0.5\t1.25\tso we\n",
        "{1}{25}so we\n",
        "call A ann 0.50 2.25 so we\ncall B bo 2.50 3.25 yes\n",
        "file\ttranscript\na.wav\thello there",
        "id,transcript\n1,hello there\n",
        "a.wav|hello there\nb.wav|so we\n",
        "<root>\n<a>hello there</a>",
        "<Trans>\n<Turn speaker=\"a\">\n",
    ] {
        assert!(Format::is_structured(start), "{start}");
    }
    for start in [
        "<unk> so we",
        "<i>so</i> we",
        "[00:12] so we",
        "[Music] so",
        "so, we, won",
        "it went from 1.5 2.5",
        "well I think 3.5 4.5 is fine\nand so do they\n",
        "<unk></unk> hello there",
        "<s><unk> hello there</s>",
        "<s>\n<unk> hello there\n</s>",
        "<sigh>\n<door> hello there",
        "well, text\nme, then\n",
        "Ann:\thello there\nBo:\tyes\n",
        "; so we\nwent on\n",
    ] {
        assert!(!Format::is_structured(start), "{start}");
    }
    let done = always("0").punctuate_with("<tt><p>so</p></tt>", &Options::new()).unwrap();
    assert!(done.advice[0].contains("name its format"));
}

#[test]
fn cues_may_be_pieces_of_words() {
    let pieces = [" «m|M»y", " neigh", "bour", " grows", " rh", "ub", "arb«|?»"];
    let cue = |(i, piece)| format!("{i}\n00:00:0{i},000 --> 00:00:0{},000\n{piece}\n\n", i + 1);
    let template: String = pieces.iter().enumerate().map(cue).collect();
    check(&closing(), of(Format::Srt), &template);
    assert_eq!(
        described(&closing(), &side(&template, 0), of(Format::Srt)),
        "My@0-1000 neighbour@1000-3000 grows@3000-4000 rhubarb?@4000-7000"
    );
}

#[test]
fn ass_events_are_read_in_the_order_of_their_times() {
    let template = "; a note\n; another\n[Events]\nFormat: Start, End, Text\n\
                    Dialogue: 0:00:05.00,0:00:06.00,«twenty\\hfive|25» goats«|?»\n\
                    Dialogue: 0:00:04.00,0:00:05.00,«w|W»as\\hit\n";
    let (source, options) = (side(template, 0), of(Format::Ass).digits(true));
    assert_eq!(Format::from_start(&source), Format::Ass);
    assert!(!Format::can_tell_from("; a note\n; another\n"));
    check(&closing(), options.clone(), template);
    assert_eq!(
        run(&closing(), &source, options.layout(Layout::Srt)),
        "1\n00:00:04,000 --> 00:00:06,000\nWas it 25 goats?\n\n"
    );
}

#[test]
fn a_doubled_quote_in_a_quoted_cell_is_one_quote() {
    let template = "start\tend\ttext\n0\t900\t\"«s|S»ay \"\"yes\"\"«|?»\"\n";
    check(&closing(), of(Format::Tsv), template);
    let srt = run(&closing(), &side(template, 0), of(Format::Tsv).layout(Layout::Srt));
    assert!(srt.ends_with("\nSay \"yes\"?\n\n"), "{srt}");
}
