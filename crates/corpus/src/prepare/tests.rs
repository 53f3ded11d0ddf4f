use rand::prelude::*;
use virgule_text::MarkDefinition;
use virgule_transcript::ChunkReader;

use super::{cutting::DocumentSplitter, *};
use crate::{Corpora, Document};

fn settings() -> Preparation {
    Preparation {
        language: "en".into(),
        marks: MarkSet::default(),
        kind: None,
        task_rules: None,
        document_words: 100_000,
        splitting: Splitting::One("dev".into()),
        monitor: Monitor::default(),
    }
}

/// Returns the prepared rows as one string, and a description of what was dropped.
fn prepare(settings: &Preparation, file: &str, text: &str) -> Result<(String, String)> {
    let format = settings.kind.map_or_else(|| InputFormat::detect(Path::new(file), text), Ok)?;
    let raw = RawDocument {
        name: String::new(),
        file: file.into(),
        lines_before: 0,
        format,
        text: text.into(),
    };
    let language = Language::new(&settings.language);
    let (rows, drops) = settings.rows(&raw, &language)?;
    let rows = Document::of_rows(&rows, &language, &settings.marks)
        .to_tsv(&settings.marks)
        .replace('\t', "")
        .replace('\n', " ");
    Ok((rows.trim().into(), drops.phrases().collect::<Vec<_>>().join("; ")))
}

fn rows(file: &str, text: &str) -> String {
    prepare(&settings(), file, text).unwrap().0
}

#[test]
fn prose_loses_no_word_that_is_read_aloud() {
    assert_eq!(
        rows("a.txt", "A title\n\nNote: we won (at last); Ann\nsaid \"yes!\" Mr. Lee – no."),
        "a00 title1. note0: we00 won00 at00 last0. ann00 said00 yes1. mr.00 lee0- no1."
    );
    assert_eq!(
        rows("a.txt", "we won. did you? no; i lost"),
        "we00 won1. did00 you1? no0. i00 lost1."
    );
    let (rows, dropped) = prepare(&settings(), "a.txt", "So [door slams] go.").unwrap();
    assert_eq!([&*rows, &dropped], ["so00 go1.", "2 word(s) in cues, tags and speakers' labels"]);
}

#[test]
fn prose_is_read_as_its_writer_meant_it() {
    for (text, expected) in [
        (
            "He wrote [sic. In [0, 1) x <y holds. If z> 3, go.",
            "he00 wrote00 sic1. in00 00, 100 x00 y00 holds1. if00 z00 30, go1.",
        ),
        ("[T]he <i>court</i> read [it](http://x.org) [1].", "the00 court00 read00 it1."),
        (
            "# A title\nWe came—and well-\nknown...so what\n- One\n- Two\n|--|--|\n",
            "a00 title1. we00 came0- and00 well-known0. so00 what1. one1. two1.",
        ),
        (
            "1. See Fig. 2, Gen. Lee. Leave the U.S. They say no. 5 left.",
            "1.00 see00 fig.00 20, gen.00 lee1. leave00 the00 u.s.1. they00 say00 no1. 500 left1.",
        ),
        (
            "Ink, etc. Nobody came at 9 a.m. Monday or 5 p.m. GMT. Try 6 p.m. Don't ask \
             the U.S. Navy.",
            "ink0, etc.1. nobody00 came00 at00 900 a.m.00 monday00 or00 500 p.m.00 gmt1. try00 600 \
             p.m.1. don't00 ask00 the00 u.s.00 navy1.",
        ),
        (
            "At 5 p.m. I met Dr. Can in the U.K. Can you?",
            "at00 500 p.m.00 i00 met00 dr.00 can00 in00 the00 u.k.1. can00 you1?",
        ),
    ] {
        assert_eq!(rows("a.txt", text), expected);
    }
}

fn rows_in(language: &str, text: &str) -> String {
    prepare(&Preparation { language: language.into(), ..settings() }, "a.txt", text).unwrap().0
}

#[test]
fn dialogue_glues_no_words_and_loses_no_mark() {
    for (language, text, expected) in [
        ("en", "He came,—and \"is it?\"—she asked.", "he00 came0, and00 is00 it0? she00 asked1."),
        (
            "en",
            "Use Ph.D std::io 1,200 10:30 1914–18 a.b@x.org wh- -v.",
            "use00 ph.d00 std::io00 1,20000 10:3000 1914–1800 a.b@x.org00 wh-00 -v.1.",
        ),
        (
            "de",
            "»Was –?« Ach – nein –, ja. – Ein- und Ausgang",
            "was1? ach0- nein0, ja1. ein-00 und00 ausgang1.",
        ),
        (
            "de",
            "„Bild“-Zeitung, Bürger:innen, k.-v.-Leute!?",
            "bild“-zeitung0, bürger:innen0, k.-v.-leute1?",
        ),
        (
            "fr",
            "Un titre\n– Ah! c'est&#8230;vous...? « Il y a. » Oui.Non",
            "un00 titre1. ah0, c'est0. vous1? il00 y00 a1. oui1. non1.",
        ),
        (
            "it",
            "Disse:«Amor mio. Chi è?» - chiese;poi",
            "disse0: amor00 mio1. chi00 è0? chiese0. poi1.",
        ),
        ("fr", "C'\u{92}est l\u{92}Union.", "c'est00 l'union1."),
        ("nl", "Dank u. Zeggen:--\"Wel\" dhr. Fogg", "dank00 u1. zeggen0: wel00 dhr.00 fogg1."),
        (
            "pt",
            "--Sim--disse-lhe o snr. Thiers -a rir-.",
            "sim0- disse-lhe00 o00 snr.00 thiers0- a00 rir1.",
        ),
    ] {
        assert_eq!(rows_in(language, text), expected);
    }
}

#[test]
fn only_an_abbreviation_keeps_its_stop_before_a_number() {
    for (language, text, expected) in [
        ("en", "I saw Ann. 12 left. See Fig. 3.", "i00 saw00 ann1. 1200 left1. see00 fig.00 31."),
        ("de", "Ein Tag. 1990 kam Abb. 4.", "ein00 tag1. 199000 kam00 abb.00 4.1."),
        ("es", "Vino la Sra. Ruiz.", "vino000 la000 sra.000 ruiz1.0"),
    ] {
        assert_eq!(rows_in(language, text), expected);
    }
}

#[test]
fn a_script_brings_its_own_marks_and_letters() {
    for language in ["el", "en"] {
        let rows = rows_in(language, "Τι κάνεις; Καλά· ΙΣΩΣ. Πού\u{37e}");
        assert_eq!(rows, "τι00 κάνεις1? καλά0. ισως1. πού1?");
    }
    assert_eq!(rows_in("el", "Έχεις wifi; Ναι."), "έχεις00 wifi1? ναι1.");
    assert_eq!(rows_in("en", "It is called λόγος; Ann said so").split(' ').nth(3), Some("λόγος0."));
    assert_eq!(rows_in("tr", "İki ISLAK kedi."), "iki00 ıslak00 kedi1.");
}

#[test]
fn text_without_spaces_is_refused() {
    let error = prepare(&settings(), "a.txt", "我喜欢喝茶。你呢？").unwrap_err().to_string();
    assert!(error.starts_with("a.txt: ") && error.contains("no spaces between words"), "{error}");
    assert_eq!(rows("a.txt", "Ask 李华."), "ask00 李华1.");
}

/// Opens a folder whose `LANG/dev/1.txt` holds `text`.
fn text_corpus(folder: &Path, language: &str, text: &str) -> Corpora {
    fs::create_dir_all(folder.join(language).join("dev")).unwrap();
    fs::write(folder.join(language).join("dev/1.txt"), text).unwrap();
    Corpora::open(&[serde_json::from_value(
        serde_json::json!({ "path": folder, "languages": [], "unlabelled_marks": [] }),
    )
    .unwrap()])
    .unwrap()
}

const WRITTEN: &str = "Next: the Sra. Ruiz (a guest) won,—and left.\n¿Gen. Lee? See Fig. 2, bzw. \
                       the 3. one.\nIt is dell'Unione; so; Go [laughs] on!\n";

#[test]
fn a_folder_of_text_gives_the_rows_that_preparing_it_gives() {
    for language in ["en", "es", "de"] {
        let folder = tempfile::tempdir().unwrap();
        let texts = folder.path().join("texts");
        let out = folder.path().join("out");
        let direct = text_corpus(&texts, language, WRITTEN);
        Preparation { language: language.into(), ..settings() }.run(&[texts], &out).unwrap();

        let name = format!("{language}/dev/1.tsv");
        let marks = MarkSet::default();
        let direct = direct.read_cased(&name, &marks).unwrap();
        let prepared = CorpusTree::open(&out).unwrap().read_cased(&name, &marks).unwrap();
        assert_eq!(direct.to_tsv(&marks), prepared.to_tsv(&marks));
        assert_eq!(direct.cases[..20], prepared.cases[..20]);
        assert!(["next", "guest"].iter().all(|&word| direct.words.iter().any(|read| read == word)));
    }
}

/// The expected rows are those that version 0.1 exported from this text.
#[test]
fn the_first_reading_stays_as_it_was() {
    for (language, expected) in [
        (
            "en",
            "the00 sra1. ruiz00 won,—and00 left1. gen1. lee1? see00 fig1. 20, bzw.00 the00 30. one1. it00 is00 dell'unione0. so0. go00 on1.",
        ),
        (
            "de",
            "the00 sra1. ruiz00 won,—and00 left1. gen1. lee1? see00 fig1. 20, bzw.00 the00 3.00 one1. it00 is00 dell'unione0. so0. go00 on1.",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let marks = MarkSet::default();
        let corpora = text_corpus(folder.path(), language, WRITTEN);
        let document = corpora.read_as_at_first(&format!("{language}/dev/1.tsv"), &marks).unwrap();
        assert_eq!(document.to_tsv(&marks).replace('\t', "").replace('\n', " ").trim(), expected);
    }
}

#[test]
fn spanish_keeps_the_mark_before_a_word() {
    let spanish = Preparation { language: "es".into(), ..settings() };
    let (rows, dropped) =
        prepare(&spanish, "a.txt", "—Y,¿qué ha ocurrido?—preguntó—. ¡Ya! ¿ Sí?").unwrap();
    assert_eq!(rows, "y0,0 qué00¿ ha000 ocurrido0?0 preguntó1.0 ya1.0 sí1?¿");
    assert!(dropped.starts_with("4 quote(s)"), "{dropped}");
    assert_eq!(prepare(&spanish, "a.txt", "Ya, ¿no?").unwrap().1, "");
    assert_eq!(rows_in("es", "Ya, no?"), "ya0, no1?");
    assert_eq!(rows_in("it", "Già, ¿no?"), "già0, no1?");
    let xml = "<document><s><w>Ya</w><w>¿</w><w>lo</w><w>ves</w><w>?</w></s></document>";
    let all = Preparation { task_rules: Some(false), ..spanish };
    assert_eq!(prepare(&all, "a.xml", xml).unwrap().0, "ya000 lo00¿ ves1?0");
}

#[test]
fn a_cue_of_subtitles_is_no_sentence() {
    let srt = "1\n00:00:01,000 --> 00:00:02,000\nANN: <i>Well,</i>\n\n2\n00:00:02,000 --> 00:00:03,000\nwe won.\n- Listen: did you?\n";
    assert_eq!(rows("a.srt", srt), "well0, we00 won1. listen0: did00 you1?");
    assert_eq!(rows("a.txt", srt), rows("a.srt", srt));
}

#[test]
fn opus_follows_the_organisers_rules_unless_told_otherwise() {
    let sentence = |tokens: &str| {
        format!(
            "<s id='1'>{}</s>\n",
            tokens.split(' ').map(|token| format!("<w>{token}</w>")).collect::<String>()
        )
    };
    let sentences = [
        "It 's o\u{ad}ver ; &amp;nbsp; we won !",
        "See ( 5 % ) now .",
        "Yes , no .",
        "- R&amp;D said this : -",
        "Vote on caf&#233;s",
    ];
    let xml =
        format!("<?xml version='1.0'?>\n<document>{}</document>", sentences.map(sentence).concat());
    let (rows, dropped) = prepare(&settings(), "a.xml", &xml).unwrap();
    assert_eq!(rows, "it00 's00 over0. we00 won1. r&d00 said00 this1: vote00 on00 cafés1.");
    assert!(
        ["1 sentence(s) with punct", "1 sentence(s) of under 3", "1 token"]
            .iter()
            .all(|phrase| dropped.contains(phrase))
    );
    let all =
        prepare(&Preparation { task_rules: Some(false), ..settings() }, "a.xml", &xml).unwrap();
    assert!(all.0.contains("see00 500 %00 now1. yes0, no1."), "{}", all.0);

    let short =
        prepare(&settings(), "a.xml", "<document><s>One. Only here</s></document>").unwrap();
    assert_eq!(short, (String::new(), "1 document(s) of one sentence".into()));
    let error = prepare(&settings(), "a.xml", &xml[..xml.len() - 11]).unwrap_err().to_string();
    assert!(error.starts_with("a.xml: line 7: this is not valid XML (it is cut off)"), "{error}");
}

#[test]
fn the_surprise_test_has_rules_of_its_own() {
    let xml = |sentences: &[&str]| {
        let tokens = |text: &&str| format!("<s><w>{}</w></s>", text.replace(' ', "</w><w>"));
        format!("<document>{}</document>", sentences.iter().map(tokens).collect::<String>())
    };
    let odd = ["( Laughter ) ( Applause ) So we won .", "We -- all won .", "We – well … won ..."];
    let kept_as_rows = "we00 –00 well00 …00 won00 ...1.";
    assert_eq!(rows("a.xml", &xml(&odd)), format!("we00 --00 all00 won1. {kept_as_rows}"));

    let surprise = Preparation { splitting: Splitting::Surprise(1), ..settings() };
    let talk = |more| {
        prepare(&surprise, "a.xml", &xml(&[&odd[..], &vec!["It is so ."; more]].concat())).unwrap()
    };
    assert!(
        talk(47).0.starts_with(&format!("so00 we00 won1. we0- all00 won1. {kept_as_rows} it00"))
    );
    assert!(talk(46).0.is_empty() && talk(46).1.starts_with("1 document(s) of under 50 sentences"));
}

#[test]
fn iwslt_reads_the_same_however_it_is_saved() {
    let clean = "so\tCOMMA\n1,000\tO\nwon\tO\n\tPERIOD\nwhy\tQUESTION\n";
    let quoted = "\"so\",\"COMMA\"\n\"1,000\",\"O\"\nwon,O\n,PERIOD\n,\nwhy, QUESTION,";
    let titled = format!("\u{feff}word\tlabel\n\n{}", clean.to_lowercase());
    for text in [
        clean,
        quoted,
        &titled,
        &clean.replace('\n', "\r\n"),
        &clean.replace('\n', "\r"),
        &clean.replace('\t', ";"),
    ] {
        assert_eq!(rows("test2011", text), "so0, 1,00000 won1. why1?", "{text:?}");
    }
    assert_eq!(rows("a", "new york\tCOMMA\nso\tO\n```"), "new00 york0, so1.");
    for columns in
        ["COMMA\tso\nO\tperiod\n", "so\tCOMMA\tRB\nperiod\tO\tNN\n", "1\tso\tCOMMA\n2\tperiod\tO\n"]
    {
        assert_eq!(rows("a", columns), "so0, period1.");
    }
    let error = prepare(&settings(), "a", &format!("{clean}no\tSTOP\n")).unwrap_err();
    assert!(error.to_string().starts_with("a: line 6: \"no\\tSTOP\" is not"), "{error}");
}

#[test]
fn another_scripts_marks_are_labels_or_are_read_as_the_nearest() {
    let marks = MarkSet::new(["،", "۔", "؟", "!"].map(MarkDefinition::usual)).unwrap();
    let found =
        prepare(&Preparation { marks, ..settings() }, "a.txt", "ہاں، ٹھیک۔ کیوں? واہ! بس").unwrap();
    assert_eq!(found.0, "ہاں0، ٹھیک1۔ کیوں1؟ واہ1! بس1۔");
    assert_eq!(rows("a.txt", "ہاں، کیوں؟ ٹھیک۔"), "ہاں0, کیوں1? ٹھیک1.");
    assert_eq!(rows("a.txt", "አዎ፣ ለምን፧ ደህና።"), "አዎ0, ለምን1? ደህና1.");
}

#[test]
fn cutting_keeps_every_byte_and_ends_documents_with_sentences() {
    let mut random = StdRng::seed_from_u64(0);
    for _ in 0..40 {
        let mut text = String::new();
        for _ in 0..random.random_range(0..1500) {
            text += &"né Mr. ".repeat(random.random_range(0..4));
            text += ["finally. ", "finally.\n", "really?\r\n\r\n"].choose(&mut random).unwrap();
        }
        let (most, mut joined) = (random.random_range(30..3000), String::new());
        let mut splitter = DocumentSplitter::new(ChunkReader::new(text.as_bytes())).unwrap();
        while let Some((document, lines_before)) = splitter.next(InputFormat::Text, most).unwrap() {
            assert_eq!(lines_before, joined.matches('\n').count());
            assert!(document.split_whitespace().count() <= most);
            assert!(document.split_whitespace().last().is_none_or(|word| word.len() > 5));
            joined += &document;
        }
        assert_eq!(joined.trim_end(), text.trim_end());
    }
}

/// Whatever is prepared can be read back, with its capitals.
fn fuzz(file: &str, seeds: &[&str]) {
    virgule_fuzz::text(seeds, |text| {
        let (settings, folder) = (settings(), tempfile::tempdir().unwrap());
        let (input, out) = (folder.path().join(file), folder.path().join("out"));
        fs::write(&input, text).unwrap();
        let Ok(prepared) = Preparation { document_words: 40, ..settings }.run(&[input], &out)
        else {
            return false;
        };
        let tree = crate::CorpusTree::open(&out).unwrap();
        let read = |name: &String| tree.read_cased(name, &MarkSet::default()).unwrap();
        let documents: Vec<_> = tree.names().iter().map(read).collect();
        assert_eq!(
            documents.iter().map(Document::len).sum::<usize>() as u64,
            prepared.sets["en/dev"].words
        );
        assert!(documents.iter().all(|document| document.ends.last() == Some(&true)));
        true
    });
}

#[test]
fn fuzzed_text() {
    fuzz(
        "a.txt",
        &[
            "A title\n\nNote: we won (at last); Ann\nsaid \"yes!\" Mr. Lee – no. [Applause] L'UE a 5 % d'amis ?",
            "1\n00:00:01,000 --> 00:00:02,000\nANN: <i>Well,</i>\n- Did you?\n",
            "—¿Qué?—dijo—. Ya,¡no!--«Sí»...bien &amp; mal\n-No.Sí",
            "Note: a: b: c: d: Ann won.",
        ],
    );
}

#[test]
fn fuzzed_opus_and_iwslt() {
    fuzz(
        "a",
        &[
            "<?xml version='1.0'?><document><s><w>It</w><w>'s</w><w>R&amp;D</w><w>!</w></s><s>We <![CDATA[won]]> caf&#233;s.</s></document>",
            "so\tCOMMA\n1,000\tO\nWon\tO\n\tPERIOD\nwhy\tQUESTION\n",
        ],
    );
}
