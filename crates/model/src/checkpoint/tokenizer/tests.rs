//! Compares the tokenizers with transformers', on what `tests/fixtures/slow_tokenizers.py` makes.

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;
use virgule_core::{disk, location::ModelLocation, monitor::Monitor};

use super::*;

/// The files of a family's tokenizer, beside the config of its tiny model.
fn folder_of(family: &str) -> TempDir {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures");
    let folder = TempDir::new().unwrap();
    for file in fs::read_dir(fixtures.join("tokenizers").join(family)).unwrap().flatten() {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let mut config: Value =
        disk::read_json(&fixtures.join("models").join(family).join("config.json")).unwrap();
    config["vocab_size"] = 1000.into();
    disk::write_json(&folder.path().join("config.json"), &config).unwrap();
    folder
}

fn open(folder: &TempDir) -> Result<Tokenizer> {
    let location = ModelLocation::Folder { folder: folder.path().into() };
    let hub = virgule_hub::HubClient::new(&Monitor::default());
    Tokenizer::open(&ModelConfig::open(&location, &hub)?)
}

#[track_caller]
fn assert_splits_as_expected(folder: &TempDir) {
    let expected: Value = disk::read_json(&folder.path().join("expected.json")).unwrap();
    let tokenizer = open(folder).unwrap();
    assert_eq!(serde_json::json!(tokenizer.frame()), expected["frame"]);
    for (word, ids) in expected["words"].as_object().unwrap() {
        assert_eq!(serde_json::json!(*tokenizer.split(word).unwrap()), *ids, "{word}");
    }
}

#[test]
fn a_vocabulary_with_no_tokenizer_json_splits_words_as_transformers_does() {
    for family in ["roberta", "xlm-roberta", "camembert", "albert", "xlnet"] {
        assert_splits_as_expected(&folder_of(family));
    }
}

#[test]
fn merges_may_have_any_line_ends_and_a_wrong_line_is_named() {
    let folder = folder_of("roberta");
    let path = folder.path().join("merges.txt");
    let merges = fs::read_to_string(&path).unwrap();
    for end in ["\r\n", "\r"] {
        fs::write(&path, format!("\u{feff}{}{end}", merges.replace('\n', end))).unwrap();
        assert_splits_as_expected(&folder);
    }
    let fault = || open(&folder).err().unwrap().to_string();
    fs::write(&path, "#version: 0.2\nno such\n").unwrap();
    assert!(fault().contains("merges.txt:2"), "{}", fault());
    fs::write(&path, "").unwrap();
    assert!(fault().contains("merges.txt is empty"), "{}", fault());
    fs::remove_file(&path).unwrap();
    assert!(fault().contains("lacks merges.txt"), "{}", fault());
}

#[test]
fn fuzzed_sentencepiece_models_are_refused_or_split_words() {
    let folder = folder_of("xlm-roberta");
    let path = folder.path().join("sentencepiece.bpe.model");
    virgule_fuzz::bytes(&[&fs::read(&path).unwrap()], |bytes| {
        fs::write(&path, bytes).unwrap();
        let Ok(tokenizer) = open(&folder) else { return false };
        tokenizer.split("ﬁne²Straße").is_ok_and(|ids| ids.iter().all(|&id| id < 1000))
    });
}
