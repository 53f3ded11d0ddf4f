//! A small project on the tiny random bases, for the tests that train.

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::sandbox::Sandbox;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A text whose marks follow from single words, so that even a random base learns them.
pub fn rows(sentences: usize, offset: usize) -> String {
    let forms: [&[(&str, &str)]; 4] = [
        &[("well", ","), ("the", "0"), ("a", "0"), ("end", ".")],
        &[("is", "0"), ("the", "0"), ("why", "?")],
        &[("a", "0"), ("so", ":"), ("is", "0"), ("a", "0"), ("end", ".")],
        &[("the", "0"), ("but", "-"), ("well", ","), ("is", "0"), ("end", ".")],
    ];
    let words = (offset..offset + sentences)
        .flat_map(|index| forms[index * index % 7 % 4].iter().chain(forms[index % 4]));
    words
        .map(|(word, mark)| format!("{word}\t{}\t{mark}\n", u8::from(".?".contains(mark))))
        .collect()
}

/// `corpus/`, `bases/` and `experiment.toml`, whose `ensemble.toml` has these members.
pub fn project(members: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (index, name) in ["train/1", "train/2", "dev/1", "dev/2"].iter().enumerate() {
        sandbox.write(&format!("corpus/en/{name}.tsv"), rows(20, index));
    }
    for family in fs::read_dir(format!("{ROOT}/tests/fixtures/models")).unwrap() {
        let family = family.unwrap();
        for file in ["config.json", "model.safetensors", "tokenizer.json"] {
            let name = format!("bases/{}/{file}", family.file_name().display());
            sandbox.write(&name, fs::read(family.path().join(file)).unwrap());
        }
    }
    sandbox.write("ensemble.toml", format!("[window]\noverlap = 8\n{members}"));
    sandbox.write(
        "experiment.toml",
        "ensemble = 'ensemble.toml'\n[corpus]\npath = 'corpus'\n\
         [train]\nwords = 600\nlength = 32\nbatch_size = 4\nlearning_rate = 0.01\n",
    );
    sandbox
}

/// A member that trains from the tiny base of a family.
pub fn member(name: &str, family: &str, keys: &str) -> String {
    format!("[[member]]\nname = '{name}'\nbase = 'bases/{family}'\n{keys}\n")
}

impl Sandbox {
    /// The folder of the step whose name starts with `title`, from the sandbox's top.
    pub fn step(&self, run: &str, title: &str) -> String {
        let mut found =
            self.steps(run).into_iter().filter(|name| name.rsplit_once('-').unwrap().0 == title);
        format!("{run}/steps/{}", found.next().unwrap())
    }

    /// The names of a run's finished steps.
    pub fn steps(&self, run: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(run).join("steps")).into_iter().flatten();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| !name.contains('.')).collect()
    }

    /// Each step's state and why, by its name.
    pub fn status(&self, run: &str) -> BTreeMap<String, [String; 2]> {
        let status = self.json(&format!("status {run} --json"));
        let text =
            |step: &serde_json::Value, key: &str| step[key].as_str().unwrap_or_default().to_owned();
        let steps = status["steps"].as_array().unwrap().iter();
        steps.map(|step| (text(step, "name"), [text(step, "state"), text(step, "why")])).collect()
    }

    /// The bytes of a run's weights, predictions and scores.
    pub fn outcome(&self, run: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = walkdir::WalkDir::new(self.path(run))
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let counts = |path: &PathBuf| {
            path.ends_with("scores.json")
                || path.extension().is_some_and(|own| own == "safetensors" || own == "tsv")
        };
        let read = |path: PathBuf| {
            (path.strip_prefix(self.path(run)).unwrap().into(), fs::read(path).unwrap())
        };
        files.filter(counts).map(read).collect()
    }

    pub fn weights(&self, run: &str, member: &str) -> Vec<u8> {
        fs::read(self.path(&self.step(run, &format!("train-{member}"))).join("member.safetensors"))
            .unwrap()
    }

    /// A member's training curve.
    pub fn losses(&self, run: &str, member: &str) -> Vec<f64> {
        let description =
            self.read_json(&(self.step(run, &format!("train-{member}")) + "/member.json"));
        let points = description["curve"].as_array().unwrap();
        points.iter().map(|point| point["loss"].as_f64().unwrap()).collect()
    }

    pub fn read_json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// What a command that must succeed says on standard error.
    pub fn log(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "virgule {arguments}: {log}");
        log
    }
}
