//! Each built-in ensemble still predicts what is stored in `fixtures/built-ins`.
//!
//! These tests use the real bases, which the first run downloads into the user's hub cache.
//! Only f32 predictions are stored. Int8 is held to the same ones with a looser tolerance, because
//! its weights have 8 bits on a processor with VNNI and 7 bits on one without.

use std::{collections::BTreeSet, env, fs};

use half::f16;
use safetensors::SafeTensors;
use serde::Deserialize;
use serde_json::Value;
use virgule::{BUILT_INS, Device, Options, Precision, Punctuator};
use virgule_core::{location::ModelLocation, monitor::Monitor};
use virgule_hub::HubClient;
use virgule_spec::EnsembleSpec;

use crate::{project::ROOT, sandbox::Sandbox};

/// A member gives a probability for each of `0 , . ? - :`.
const LABELS: usize = 6;

/// The fixtures hold probabilities as whole numbers of this many parts.
const SCALE: f32 = 10_000.;

/// A run stores probabilities in f16, whose steps below 1 are up to 0.0005 wide. This allows for
/// one such step and for the fixture's own rounding.
const F32: Difference = Difference { mean: 0.0001, largest: 0.001, labels: 0. };

/// About twice the most that any member differs by with 7-bit weights: 0.006 in the mean, 0.22 at
/// one word and 0.7% of the labels. With 8-bit weights, the rounding error is smaller.
const INT8: Difference = Difference { mean: 0.012, largest: 0.5, labels: 0.02 };

struct BuiltIn {
    name: &'static str,
    members: &'static [&'static str],
    languages: &'static [&'static str],
}

const EN: BuiltIn = BuiltIn { name: "en", members: &["modernbert", "timing"], languages: &["en"] };
const EN_FAST: BuiltIn = BuiltIn { name: "en-fast", members: &["distilroberta", "timing"], ..EN };
const EN_BEST: BuiltIn = BuiltIn {
    name: "en-best",
    members: &["modernbert-large", "xlm-roberta-large", "modernbert", "timing"],
    ..EN
};
const MULTILINGUAL: BuiltIn =
    BuiltIn { name: "multilingual", members: &["xlm-roberta"], languages: &["de", "fr", "it"] };

type Probabilities = [f32; LABELS];

/// What an ensemble made of one word.
struct Row {
    /// The word as it is written out, with its capitals and its mark.
    text: String,
    mark: String,
    members: Vec<Probabilities>,
}

/// How far one member's probabilities for a text are from another set of them.
#[derive(Debug)]
struct Difference {
    /// The mean, over the words, of the largest absolute difference among a word's probabilities.
    mean: f32,
    /// The largest absolute difference of all.
    largest: f32,
    /// The share of the words whose likeliest label differs.
    labels: f32,
}

impl Difference {
    fn between(first: &[Probabilities], second: &[Probabilities]) -> Self {
        assert_eq!(first.len(), second.len());
        let pairs = || first.iter().zip(second);
        let distances = pairs().map(|(a, b)| {
            assert!(a.iter().chain(b).all(|p| (0. ..=1.).contains(p)), "{a:?} and {b:?}");
            a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0., f32::max)
        });
        let likeliest =
            |row: &Probabilities| (0..LABELS).max_by(|&a, &b| row[a].total_cmp(&row[b]));
        Self {
            mean: distances.clone().sum::<f32>() / first.len() as f32,
            largest: distances.fold(0., f32::max),
            labels: share(pairs().map(|(a, b)| likeliest(a) != likeliest(b))),
        }
    }

    fn is_within(&self, limit: &Self) -> bool {
        self.mean <= limit.mean && self.largest <= limit.largest && self.labels <= limit.labels
    }
}

fn share(cases: impl ExactSizeIterator<Item = bool>) -> f32 {
    let count = cases.len() as f32;
    cases.filter(|&holds| holds).count() as f32 / count
}

fn of_member(rows: &[Row], member: usize) -> Vec<Probabilities> {
    rows.iter().map(|row| row.members[member]).collect()
}

fn without_marks(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

fn bare_words(language: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{ROOT}/tests/fixtures/built-ins/text/{language}.txt"));
    let text = text.unwrap().to_lowercase();
    text.split_whitespace().map(without_marks).filter(|w| !w.is_empty()).map(Into::into).collect()
}

impl BuiltIn {
    /// The rows of each language. Only a run keeps the members' own probabilities, and only
    /// `punctuate` gives the capitals, so each is called once for all the languages.
    fn predict(&self, flags: &str) -> Vec<Vec<Row>> {
        let sandbox = Sandbox::new();
        let name = self.name;
        let mut files = String::new();
        for language in self.languages {
            let words = bare_words(language);
            sandbox.write(&format!("corpus/{language}/test/1.tsv"), words.join("\n"));
            sandbox.write(&format!("{language}.txt"), words.join(" "));
            files += &format!(" {language}.txt");
        }
        sandbox.write("experiment.toml", format!("ensemble = '{name}'\ncorpus.path = 'corpus'"));
        sandbox.run(&format!("run experiment.toml --out run --device cpu {flags}"));
        sandbox.run(&format!(
            "punctuate {files} --ensemble {name} --json --out listed/ --device cpu {flags}"
        ));
        self.languages.iter().map(|language| self.read_outputs(&sandbox, language)).collect()
    }

    fn read_outputs(&self, sandbox: &Sandbox, language: &str) -> Vec<Row> {
        let probabilities = |member| {
            let step = sandbox.step("run", &format!("predict-{member}-{language}-test"));
            let file = fs::read(sandbox.path(&step).join("1.tsv.safetensors")).unwrap();
            let tensors = SafeTensors::deserialize(&file).unwrap();
            let bytes = tensors.tensor("probabilities").unwrap().data().as_chunks().0;
            let all: Vec<_> = bytes.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect();
            all.as_chunks::<LABELS>().0.to_vec()
        };
        let members: Vec<_> = self.members.iter().map(probabilities).collect();
        let listing = sandbox.read_json(&format!("listed/{language}.json"));
        assert_eq!(listing["members"], Value::from(self.members));
        let row = |(index, word): (usize, &Value)| Row {
            text: word["text"].as_str().unwrap().into(),
            mark: word["mark"].as_str().unwrap().into(),
            members: members.iter().map(|member| member[index]).collect(),
        };
        let rows: Vec<_> =
            listing["words"].as_array().unwrap().iter().enumerate().map(row).collect();

        let voted = sandbox.read(&format!("run/predictions/ensemble/{language}/test/1.tsv"));
        assert_eq!(
            voted.lines().map(|line| line.rsplit('\t').next().unwrap()).collect::<Vec<_>>(),
            rows.iter().map(|row| &row.mark).collect::<Vec<_>>(),
            "`run` and `punctuate` must choose the same marks"
        );
        rows
    }

    fn fixture(&self, language: &str) -> String {
        format!("{ROOT}/tests/fixtures/built-ins/{}/{language}.tsv", self.name)
    }

    fn stored(&self, language: &str) -> Vec<Row> {
        let probabilities = |cell: &str| {
            let numbers = cell.split(' ').map(|number| number.parse::<f32>().unwrap() / SCALE);
            numbers.collect::<Vec<_>>().try_into().unwrap()
        };
        let row = |line: &str| {
            let mut cells = line.split('\t');
            let [text, mark] = [(); 2].map(|()| cells.next().unwrap().into());
            Row { text, mark, members: cells.map(probabilities).collect() }
        };
        fs::read_to_string(self.fixture(language)).unwrap().lines().skip(1).map(row).collect()
    }

    fn store(&self, language: &str, rows: &[Row]) {
        let mut table = format!("text\tmark\t{}\n", self.members.join("\t"));
        for Row { text, mark, members } in rows {
            let cell = |row: &Probabilities| row.map(|p| format!("{:.0}", p * SCALE)).join(" ");
            let cells: Vec<_> = members.iter().map(cell).collect();
            table += &format!("{text}\t{mark}\t{}\n", cells.join("\t"));
        }
        fs::write(self.fixture(language), table).unwrap();
    }

    /// Holds each member's probabilities, and the ensemble's marks and capitals, to `limit`.
    /// Returns the largest difference in a probability.
    fn compare(&self, precision: &str, found: &[Row], stored: &[Row], limit: &Difference) -> f32 {
        let name = self.name;
        let mut largest = 0f32;
        for (index, member) in self.members.iter().enumerate() {
            let difference =
                Difference::between(&of_member(found, index), &of_member(stored, index));
            println!("{name}, {precision}, {member}: {difference:?}");
            assert!(difference.is_within(limit), "{member} in {precision} is beyond {limit:?}");
            largest = largest.max(difference.largest);
        }
        let pairs = || found.iter().zip(stored);
        let marks = share(pairs().map(|(a, b)| a.mark != b.mark));
        let capitals =
            share(pairs().map(|(a, b)| without_marks(&a.text) != without_marks(&b.text)));
        let changed: Vec<_> =
            pairs().map(|(a, b)| (&b.text, &a.text)).filter(|(was, is)| was != is).collect();
        println!("{name}, {precision}: {marks} of the marks and {capitals} of the capitals differ");
        assert!(marks <= limit.labels && capitals <= limit.labels, "{precision}: {changed:?}");
        largest
    }

    fn check(&self) {
        let in_f32 = self.predict("--precision f32");
        if env::var_os("VIRGULE_WRITE_FIXTURES").is_some() {
            for (language, rows) in self.languages.iter().zip(&in_f32) {
                self.store(language, rows);
            }
        }
        let stored: Vec<_> =
            self.languages.iter().flat_map(|language| self.stored(language)).collect();
        let in_f32: Vec<_> = in_f32.into_iter().flatten().collect();
        self.compare("f32", &in_f32, &stored, &F32);

        let by_default: Vec<_> = self.predict("").into_iter().flatten().collect();
        let largest = self.compare("int8", &by_default, &stored, &INT8);
        assert!(largest > F32.largest, "with no --precision, a built-in must predict in int8");

        // The tolerance is tight enough to catch a member that is one word out of step.
        let found = of_member(&by_default, 0);
        let shifted = Difference::between(&found[1..], &of_member(&stored[..found.len() - 1], 0));
        assert!(shifted.mean > 5. * INT8.mean && shifted.labels > 5. * INT8.labels, "{shifted:?}");
    }
}

#[test]
fn en_predicts_what_is_stored() {
    EN.check();
}

#[test]
#[ignore = "its base is large; `make test-best` runs it"]
fn en_best_predicts_what_is_stored() {
    EN_BEST.check();
}

#[test]
#[ignore = "its base is large; `make test-best` runs it"]
fn en_best_is_english_although_one_member_is_multilingual() {
    let sandbox = Sandbox::new();
    sandbox.run("pack en-best --out packed");
    assert!(sandbox.read("packed/README.md").contains("language: [\"en\"]\n"));

    sandbox.write("de.txt", bare_words("de")[..20].join(" "));
    let output = sandbox.command("punctuate de.txt --ensemble en-best").output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(log.contains("German (de), but the ensemble is for English (en);"), "{log}");
}

#[test]
fn en_fast_predicts_what_is_stored() {
    EN_FAST.check();
}

#[test]
fn multilingual_predicts_what_is_stored() {
    MULTILINGUAL.check();
}

#[test]
fn the_library_loads_a_built_in_at_the_precision_that_is_named() {
    let text = bare_words("en")[..20].join(" ");
    let [in_f32, in_int8] = [Precision::F32, Precision::Int8].map(|precision| {
        let punctuator = Punctuator::load_on(EN_FAST.name, Device::Cpu, precision).unwrap();
        assert_eq!(punctuator.members(), EN_FAST.members);
        punctuator.punctuate_with(&text, &Options::new()).unwrap()
    });
    assert!(in_f32.text.contains("in the rain. My name is Helen"), "{}", in_f32.text);
    assert_ne!(in_f32.words, in_int8.words, "int8 must change some word's confidence");
}

#[test]
fn each_built_in_has_the_weights_that_it_names_and_the_languages_that_it_lists() {
    for built_in in BUILT_INS.0 {
        let mut languages: Option<BTreeSet<String>> = None;
        let mut unused: BTreeSet<_> =
            built_in.files.iter().map(|(_, bytes)| bytes.as_ptr()).collect();
        let spec_file = BUILT_INS.file(&BUILT_INS.spec_path(built_in.name.as_ref())).unwrap();
        unused.remove(&spec_file.as_ptr());
        for member in EnsembleSpec::load(built_in.name.as_ref(), BUILT_INS).unwrap().members {
            let name = format!("built-in:{}/{}", built_in.name, member.name);
            let location = ModelLocation::BuiltIn(BUILT_INS.member(&name, None));
            let files = location.open(&HubClient::new(&Monitor::default())).unwrap();
            let mut read = |file: &str| {
                let bytes = files.local(file).unwrap().embedded.unwrap();
                unused.remove(&bytes.as_ptr());
                bytes
            };
            let metadata: Value = serde_json::from_slice(read("member.json")).unwrap();
            if !member.is_timing() {
                let digest = blake3::hash(read("member.safetensors")).to_string();
                assert_eq!(metadata["weights_digest"], digest, "{name}");
                let own = BTreeSet::<String>::deserialize(&metadata["languages"]).unwrap();
                languages = Some(&own & languages.as_ref().unwrap_or(&own));
            }
        }
        assert_eq!(Vec::from_iter(languages.unwrap()), built_in.languages);
        assert!(unused.is_empty(), "{} holds a file that does not vote", built_in.name);
    }
}

#[test]
fn a_run_records_the_revisions_that_it_used_and_a_spec_can_ask_for_one() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus/en/test/1.tsv", "hello\nthere");
    sandbox.write("experiment.toml", "ensemble = 'en-fast'\ncorpus.path = 'corpus'");
    sandbox.run("run experiment.toml --out run");
    let metadata =
        fs::read(format!("{ROOT}/checkpoints/en-fast/distilroberta/member.json")).unwrap();
    let metadata: Value = serde_json::from_slice(&metadata).unwrap();
    let revision = &metadata["weights_digest"].as_str().unwrap()[..16];
    assert!(sandbox.read("run/ensemble.toml").contains(&format!("revision = \"{revision}\"")));

    let run = "run experiment.toml --out run --set member.distilroberta.revision";
    sandbox.run(&format!("{run}='{revision}'"));
    sandbox.refuses(&format!("{run}=abcdefab"), &format!("this release holds {revision}"));
    sandbox.refuses(&format!("{run}=main"), "digits of the built-in member's digest");
}

#[test]
fn the_weight_cache_changes_no_output_and_keeps_members_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", bare_words("en")[..30].join(" "));
    let spec = "int8 = true\nwindow = { length = 128, overlap = 16 }\n[[member]]\nname = 'distilroberta'\n\
         checkpoint = 'built-in:en-fast/distilroberta'\nmerge_adapters = true";
    sandbox.write("merged.toml", spec);
    sandbox.write("apart.toml", spec.replace("merge_adapters = true", ""));
    let run = |name: &str, is_off: &str| {
        let mut command =
            sandbox.command(&format!("punctuate text.txt --json --device cpu --ensemble {name}"));
        command.env("HF_ASSETS_CACHE", sandbox.path("assets"));
        let output = command.env("VIRGULE_NO_WEIGHT_CACHE", is_off).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let names = ["merged.toml", "apart.toml"];
    let expected = names.map(|name| run(name, "1")[0].clone());
    assert!(expected[0] != expected[1] && !sandbox.path("assets").exists());
    for _ in ["cold", "warm"] {
        assert_eq!(
            names.map(|name| run(name, "0")),
            expected.clone().map(|output| [output, "".into()])
        );
    }
    let files: Vec<_> = fs::read_dir(sandbox.path("assets/virgule")).unwrap().flatten().collect();
    assert_eq!(files.len(), 2);
    files.iter().for_each(|file| fs::write(file.path(), "cut").unwrap());
    let [found, note] = run(names[0], "0");
    assert!(found == expected[0] && note.contains("damaged"), "{note}");
}
