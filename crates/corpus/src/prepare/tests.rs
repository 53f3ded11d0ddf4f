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
        finds_dialogues: false,
        fields: Fields::default(),
        task_rules: None,
        document_words: 100_000,
        splitting: Splitting::One("dev".into()),
        monitor: Monitor::default(),
    }
}

/// Returns the prepared rows as one string, and a description of what was dropped.
fn prepare(settings: &Preparation, file: &str, text: &str) -> Result<(String, String)> {
    let format = settings.kind.map_or_else(|| InputFormat::detect(Path::new(file), text), Ok)?;
    let raw = RawPart {
        source: 0,
        number: 0,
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
    open_corpus(folder)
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
        let document =
            corpora.as_at_first().unwrap().read(&format!("{language}/dev/1.tsv"), &marks).unwrap();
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
        let Ok(prepared) = Preparation {
            document_words: 4,
            splitting: Splitting::One("train".into()),
            ..settings
        }
        .run(&[input], &out) else {
            return false;
        };
        let tree = crate::CorpusTree::open(&out).unwrap();
        let read = |name: &String| tree.read_cased(name, &MarkSet::default()).unwrap();
        let documents: Vec<_> = tree.names().iter().map(read).collect();
        assert_eq!(
            documents.iter().map(Document::len).sum::<usize>() as u64,
            prepared.sets["en/train"].words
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

/// A line of CoNLL-U for each `ID FORM` or `ID FORM MISC`. Any other line stays as it is.
fn treebank(lines: &str) -> String {
    let line = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [id, form, ref misc @ ..] if id != "#" => {
            format!("{id}\t{form}\tlemma\tX\t_\t_\t0\tdep\t_\t{}\n", misc.first().unwrap_or(&"_"))
        }
        _ => format!("{line}\n"),
    };
    lines.split('/').map(line).collect()
}

const TREEBANK: &str = "# sent_id = 1/1-2 Zum/1 Zu/2 dem/3 Bahnhof Gloss=x|SpaceAfter=No/4 ,/4.1 geht/\
                        5 bitte SpaceAfter=No/6 ?//# text = Ein Titel/1 Ein/2 Titel/";

#[test]
fn a_treebank_gives_the_words_that_were_written() {
    let clean = treebank(TREEBANK);
    let untidy = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for (file, text) in [("a.conllu", &clean), ("a.txt", &clean), ("a", &untidy)] {
        assert_eq!(rows(file, text), "zum00 bahnhof0, bitte1? ein00 titel1.");
    }
    for (text, message) in [
        (clean.replacen("\t_\n", "\n", 1), "a.conllu: line 2: "),
        (clean.replace("\n\n", "\n"), "line 11: word 7 is due"),
    ] {
        let error = prepare(&settings(), "a.conllu", &text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    for text in [clean.repeat(9), untidy.repeat(9)] {
        let mut splitter = DocumentSplitter::new(ChunkReader::new(text.as_bytes())).unwrap();
        while let Some((part, _)) = splitter.next(InputFormat::Conllu, 25).unwrap() {
            assert!(part.trim_start().trim_start_matches('\u{feff}').starts_with('#'), "{part:?}");
        }
    }
}

#[test]
fn fuzzed_treebanks() {
    fuzz("a.conllu", &[&treebank(TREEBANK)]);
}

/// Prepares these files, and returns the folder that holds them and the corpus, which is `out`.
fn prepare_files(
    settings: &Preparation,
    files: &[(&str, String)],
) -> Result<(tempfile::TempDir, Prepared)> {
    let folder = tempfile::tempdir().unwrap();
    let mut inputs = Vec::new();
    for (name, text) in files {
        inputs.push(folder.path().join(name));
        fs::write(folder.path().join(name), text).unwrap();
    }
    let prepared = settings.run(&inputs, &folder.path().join("out"))?;
    Ok((folder, prepared))
}

/// The name and the rows of each document of a set, in the corpus `out` in `folder`.
fn written(folder: &Path, set: &str) -> Vec<String> {
    let documents = documents_of(&open_corpus(&folder.join("out")), set).into_iter();
    let shown = |(name, rows): (String, String)| {
        let name = Path::new(&name).file_stem().unwrap().display();
        format!("{name}: {}", rows.replace('\t', "").replace('\n', " ").trim())
    };
    documents.map(shown).collect()
}

#[test]
fn a_table_gives_only_its_text_and_no_row_ends_a_sentence() {
    let rows = "a: come00 in0, please1. sit00 down1.";
    for (file, text) in [
        ("a.csv", "n,words\n1,\"Come in, please.\"\n2,Sit\n3,\n4,down.\n"),
        ("a.txt", "\u{feff}id;Text\r\n1;Come in, please.\r\n2;Sit\r\n3;down.\r\n"),
        ("a.tsv", "clip\tsaid\nx.mp3\tCome in, please. Sit\ny.mp3\tdown.\n"),
        ("a.json", "{\"text\": \"Come in, please. Sit\"}\n{\"text\": \"down.\"}\n"),
        ("a.jsonl", "{\"id\": 1, \"text\": \"Come in, please. Sit down.\"}\n"),
    ] {
        let (folder, _) = prepare_files(&settings(), &[(file, text.into())]).unwrap();
        assert_eq!(written(folder.path(), "en/dev"), [rows], "{file}");
    }

    let table = [("a.csv", format!("text\n{}So\nwhat?\n", "Go.\n".repeat(20)))];
    let (folder, _) = prepare_files(&settings(), &table).unwrap();
    assert!(written(folder.path(), "en/dev")[0].ends_with("go1. so00 what1?"));
    let lines = Preparation { kind: Some(InputFormat::Lines), ..settings() };
    let (folder, _) = prepare_files(&lines, &table).unwrap();
    assert!(written(folder.path(), "en/dev")[0].ends_with("go1. so1. what1?"));
}

#[test]
fn rows_of_any_length_give_the_same_words_and_labels() {
    let text = "I met Sam - we had a firm. It seemed a -- I forget. We went [audience laughs] home, \
                as the # 1 team. Did > 5 come? - Yes, well- known ones.";
    let words: Vec<_> = text.split(' ').collect();
    let in_rows_of = |length: usize| {
        let rows = words.chunks(length).map(|row| format!("\"{}\"\n", row.join(" ")));
        let table = format!("text\n{}", rows.collect::<String>());
        let (folder, _) = prepare_files(&settings(), &[("a.csv", table)]).unwrap();
        written(folder.path(), "en/dev")
    };
    let whole = in_rows_of(words.len());
    assert!(whole[0].contains("sam0- we00") && whole[0].contains("went00 home0,"), "{whole:?}");
    for length in 1..8 {
        assert_eq!(in_rows_of(length), whole, "rows of {length}");
    }
}

#[test]
fn what_only_looks_like_a_table_is_none() {
    assert_eq!(rows("a.csv", "so,COMMA\nwhy,QUESTION\n"), "so0, why1?");
    assert_eq!(rows("a.txt", "Well, text\nme."), "well0, text00 me1.");
}

#[test]
fn a_sources_rows_are_gathered_from_every_table() {
    let files = [
        ("a.csv", "doc_id,text\n1,One\n..,Two.\n1,more\n,Three.\n2,\n".into()),
        ("b.jsonl", "{\"doc_id\": 1, \"text\": \"time.\"}".into()),
    ];
    let (folder, prepared) = prepare_files(&settings(), &files).unwrap();
    let expected = ["1: one00 more00 time1.", "a: three1.", "source: two1."];
    assert_eq!(written(folder.path(), "en/dev"), expected);
    assert_eq!(prepared.dropped.phrases().collect::<Vec<_>>(), ["1 row(s) with no text"]);

    let error = prepare_files(&settings(), &[("a.csv", "id,text\n1,So, go.\n".into())]).err();
    assert!(error.unwrap().to_string().contains("a.csv: line 2: this row has 3"));
}

#[test]
fn a_dataset_keeps_its_splits() {
    let inputs =
        [Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/tables/dataset")];
    let splitting = Splitting::Named(DatasetSplits::find(&inputs).unwrap().unwrap());
    let folder = tempfile::tempdir().unwrap();
    Preparation { splitting, ..settings() }.run(&inputs, &folder.path().join("out")).unwrap();
    let train =
        ["bees: bees00 dance1. do00 wasps1?", "tides: the00 tide0, as00 you00 see0, is00 out1."];
    assert_eq!(written(folder.path(), "en/train"), train);
    assert_eq!(written(folder.path(), "en/dev"), ["moss: moss00 is00 soft1."]);
    assert_eq!(written(folder.path(), "en/test"), ["salt: salt00 keeps00 fish1."]);

    let shard = inputs[0].join("data/train-00000-of-00002.parquet");
    assert!(DatasetSplits::find(&[shard]).unwrap().is_none());
}

#[test]
fn a_gzipped_file_is_read_as_what_it_holds() {
    let parquet = include_bytes!("../../../../tests/fixtures/tables/second-version.parquet");
    let prepare = |name: &str, bytes: &[u8]| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("in")).unwrap();
        fs::write(folder.path().join("in").join(name), bytes).unwrap();
        let prepared = settings().run(&[folder.path().join("in")], &folder.path().join("out"));
        prepared.map(|_| written(folder.path(), "en/dev"))
    };
    for (name, bytes) in [
        ("a.txt", &b"So, go."[..]),
        ("a.csv", b"id,text\n1,\"So, go.\""),
        ("a.jsonl", b"{\"text\": \"So, go.\"}"),
        ("a.conllu", treebank(TREEBANK).as_bytes()),
        ("a.parquet", parquet),
    ] {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        std::io::Write::write_all(&mut packed, bytes).unwrap();
        let packed = packed.finish().unwrap();
        let packed_name = format!("{name}.gz");
        assert_eq!(prepare(&packed_name, &packed).unwrap(), prepare(name, bytes).unwrap());
        assert!(prepare(&packed_name, &packed[..packed.len() - 9]).is_err(), "{name}");
    }
}

/// Sentences of ten words, each of which has `name` and its own number.
fn talk(name: &str, sentences: usize) -> String {
    (0..sentences).map(|n| format!("Now {name} says {n}, and that is all there was. ")).collect()
}

fn seeded(document_words: usize) -> Preparation {
    let splitting = Splitting::Seeded { test: 0.2, dev: 0.25, seed: 1 };
    Preparation { document_words, splitting, ..settings() }
}

fn open_corpus(path: &Path) -> Corpora {
    let spec = serde_json::json!({ "path": path, "languages": [], "unlabelled_marks": [] });
    Corpora::open(&[serde_json::from_value(spec).unwrap()]).unwrap()
}

/// The name and the rows of each document of a set.
fn documents_of(corpora: &Corpora, set: &str) -> Vec<(String, String)> {
    let read = |name: String| (name.clone(), corpora.first().tree.text(&name).unwrap());
    corpora.documents(set).into_iter().map(read).collect()
}

#[test]
fn the_size_of_the_pieces_changes_nothing_that_is_scored() {
    let several = ["a", "b", "c", "d", "e"].map(|name| (name, talk(name, 40)));
    for files in [&several[..], &several[..1]] {
        let prepare = |words| {
            let (folder, prepared) = prepare_files(&seeded(words), files).unwrap();
            let corpora = open_corpus(&folder.path().join("out"));
            assert_eq!(prepared.one_source, files.len() == 1);
            assert_eq!(corpora.shares_source_with_train("en/dev").unwrap(), files.len() == 1);
            ["en/train", "en/dev", "en/test"].map(|set| documents_of(&corpora, set))
        };
        let rows = |set: &[(String, String)]| -> Vec<_> {
            set.iter().map(|(_, rows)| rows.clone()).collect()
        };
        let [train, dev, test] = prepare(100_000);
        assert_eq!([dev.len(), test.len()], [1, 1]);
        for words in [7, 25, 120] {
            let [cut_train, cut_dev, cut_test] = prepare(words);
            assert_eq!([rows(&cut_dev), rows(&cut_test)], [rows(&dev), rows(&test)]);
            let sentences = |set| -> std::collections::BTreeSet<_> {
                rows(set).concat().split("now").map(String::from).collect()
            };
            assert_eq!(sentences(&cut_train), sentences(&train));
            assert!(rows(&cut_train).iter().all(|rows| rows.lines().count() <= words.max(10)));
        }
    }
}

#[test]
fn the_only_source_is_divided_in_order_and_keeps_its_times() {
    let word = |(at, word): (usize, &str)| format!("call A {at}.0 0.5 {word}\n");
    let ctm: String = talk("a", 20).split_whitespace().enumerate().map(word).collect();
    let (folder, prepared) = prepare_files(&seeded(100), &[("a.ctm", ctm)]).unwrap();
    let out = folder.path().join("out");
    let zipped = folder.path().join("out.zip");
    let mut zip = zip::ZipWriter::new(fs::File::create(&zipped).unwrap());
    for entry in
        walkdir::WalkDir::new(&out).into_iter().flatten().filter(|entry| entry.path().is_file())
    {
        let name = entry.path().strip_prefix(&out).unwrap();
        zip.start_file_from_path(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::copy(&mut fs::File::open(entry.path()).unwrap(), &mut zip).unwrap();
    }
    zip.finish().unwrap();
    for corpora in [open_corpus(&out), open_corpus(&zipped)] {
        assert!(corpora.shares_source_with_train("en/test").unwrap());
        for (set, start, words) in
            [("en/train", 0., 120), ("en/dev", 120., 40), ("en/test", 160., 40)]
        {
            let document = corpora.read(&corpora.documents(set)[0], &MarkSet::default()).unwrap();
            assert_eq!(prepared.sets[set].words, words);
            assert_eq!(document.input_words()[0].time, Some(start..start + 0.5));
        }
    }
}

#[test]
fn a_source_that_was_cut_for_training_is_not_scored_on_later() {
    let train = Preparation { splitting: Splitting::One("train".into()), ..seeded(20) };
    let (folder, _) = prepare_files(&train, &[("a", talk("a", 9))]).unwrap();
    let again = settings().run(&[folder.path().join("a")], &folder.path().join("out"));
    assert!(again.err().unwrap().to_string().contains("another split has already"));
}

#[test]
fn a_source_with_most_of_the_words_is_trained_on() {
    for seed in 0..6 {
        let splitting = Splitting::Seeded { test: 0., dev: 0.1, seed };
        let files = [("a", talk("a", 30)), ("b", talk("b", 2))];
        let (_, prepared) =
            prepare_files(&Preparation { splitting, ..settings() }, &files).unwrap();
        assert_eq!(prepared.sets["en/train"].words, 300);
    }
}
