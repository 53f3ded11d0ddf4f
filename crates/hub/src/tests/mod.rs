mod cached;
mod environment;
mod mock;
mod network;

use std::{fs, path::PathBuf};

use virgule_core::{
    error::{ErrorKind, Result},
    model_files::ModelFiles,
    monitor::Monitor,
};

use self::mock::{Fault, MAIN, MODEL, MockHub, PART, contents};
use crate::{settings::Settings, snapshot::Snapshot};

fn public(settings: Settings) -> Snapshot {
    Snapshot::open("owner/public", None, settings, &Monitor::default()).unwrap()
}

fn offline(hub: &MockHub) -> Settings {
    Settings { offline: true, ..hub.settings() }
}

/// The folder of the public model in the cache.
fn folder(hub: &MockHub) -> PathBuf {
    hub.cache.path().join("models--owner--public")
}

fn fetch(name: &str, revision: Option<&str>, settings: Settings) -> Result<String> {
    let file = Snapshot::open(name, revision, settings, &Monitor::default())?.find(MODEL)?;
    Ok(fs::read_to_string(file.unwrap().path).unwrap())
}

#[track_caller]
fn assert_fetches(settings: Settings) {
    assert_eq!(fetch("owner/public", None, settings).unwrap(), contents(MAIN, MODEL));
}

#[track_caller]
fn assert_fails(result: Result<String>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.kind(), kind, "{error}");
}
