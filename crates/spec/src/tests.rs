use std::fs;

use virgule_core::{built_in::BuiltIns, error::ErrorKind};

use super::*;

const ENSEMBLE: &str = "marks = [',', '.', { symbol = ';', ends_sentence = true }]\n\
    [vote]\nrule = 'average'\ntie_break = ['0', ',', '.', ';']\noffsets = { ',' = 0.5 }\n\
    [window]\nlength = 32\noverlap = 8\n\
    [[member]]\nname = 'a'\nbase = 'owner/name'\nlayers = 2\nclass_weights = { ',' = 3 }\n\
    train = { epochs = 2 }\n";

const EXPERIMENT: &str = "ensemble = { en = 'ensemble.toml' }\nseed = 1\n\
    [corpora.one]\npath = '.'\nlanguages = ['en']\nunlabelled_marks = [',']\n\
    [train]\nwords = 100\nlength = 16\npatience = 2\n[slurm]\ncpus = 2\nmember.a.time = '1:00'\n\
    [sweep.grid]\n'train.words' = [1, 2]\n";

#[test]
fn fuzzed_specs_and_overrides_are_read_or_refused_as_bad_input() {
    let folder = tempfile::tempdir().unwrap();
    let [ensemble, experiment] =
        ["ensemble", "experiment"].map(|name| folder.path().join(format!("{name}.toml")));
    let seed = format!(
        "{ENSEMBLE}\u{1}{EXPERIMENT}\u{1}member.a.window.length=64\u{1}vote.label_weights.','=2"
    );
    virgule_fuzz::text(&[&seed], |text| {
        let mut parts = text.split('\u{1}');
        for path in [&ensemble, &experiment] {
            fs::write(path, parts.next().unwrap_or_default()).unwrap();
        }
        let loaded = ExperimentSpec::load(
            &experiment,
            &parts.map(String::from).collect::<Vec<_>>(),
            BuiltIns::NONE,
        );
        let loaded = loaded.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Input));
        loaded.inspect(|spec| assert!(spec.sweep.grid_points().len() <= 64)).is_ok()
    });
}
