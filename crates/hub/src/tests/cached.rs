//! What the cache holds, and when it is trusted.

use virgule_core::disk;

use super::{mock::TAGGED, *};

/// Writes what `hf_hub_download` leaves for the weights where there are no links.
fn fill_as_python_does(hub: &MockHub) {
    disk::write(&folder(hub).join("refs/main"), MAIN).unwrap();
    disk::write(&folder(hub).join("snapshots").join(MAIN).join(MODEL), "weights").unwrap();
    disk::write(&folder(hub).join(".no_exist").join(MAIN).join("vocab.txt"), "").unwrap();
}

#[test]
fn a_second_use_makes_no_request() {
    let hub = MockHub::start();
    let first = public(hub.settings());
    for name in [MODEL, "config.json"] {
        let path = first.find(name).unwrap().unwrap().path;
        assert_eq!(path, folder(&hub).join("snapshots").join(MAIN).join(name));
        assert_eq!(fs::read_to_string(&path).unwrap(), contents(MAIN, name));
        assert!(folder(&hub).join("blobs").join(mock::digest(MAIN, name)).is_file());
    }
    assert_eq!(first.find("vocab.txt").unwrap(), None);

    hub.requests();
    let second = public(hub.settings());
    assert_eq!(second.revision(), Some(MAIN));
    assert!(second.find(MODEL).unwrap().is_some());
    assert_eq!(second.download_size("vocab.txt").unwrap(), None);
    assert_eq!(hub.requests().len(), 0);
}

#[test]
fn a_cached_model_outlives_the_hub_without_forgetting_files() {
    let hub = MockHub::start();
    fill_as_python_does(&hub);
    hub.fail_with(&[Fault::Unavailable]);
    let snapshot = public(hub.settings());
    assert_eq!(snapshot.find("vocab.txt").unwrap(), None);
    assert_eq!(hub.requests().len(), 0);
    assert_eq!(snapshot.find("config.json").unwrap(), None);
    assert_eq!(snapshot.find("tokenizer.json").unwrap(), None);
    assert_eq!(hub.requests().len(), 1);
    // A hub that only limits the rate is waited for.
    hub.fail_with(&[Fault::RateLimit(0); 4]);
    assert!(public(hub.settings()).find("config.json").unwrap().is_some());
}

#[test]
fn sizes_are_known_without_a_download() {
    let hub = MockHub::start();
    let snapshot = public(hub.settings());
    for name in [MODEL, "config.json"] {
        assert_eq!(snapshot.download_size(name).unwrap(), Some(contents(MAIN, name).len() as u64));
    }
    assert_eq!(snapshot.download_size("vocab.txt").unwrap(), None);
    assert_eq!(hub.downloads().len(), 0);
    snapshot.find(MODEL).unwrap();
    assert_eq!(snapshot.download_size(MODEL).unwrap(), Some(0));
}

#[test]
fn revisions_are_kept_apart() {
    let hub = MockHub::start();
    for (revision, commit) in [(Some(TAGGED), TAGGED), (None, MAIN), (Some("v1"), TAGGED)] {
        let fetched = fetch("owner/public", revision, hub.settings());
        assert_eq!(fetched.unwrap(), contents(commit, MODEL));
    }
    let unknown = fetch("owner/public", Some("v9"), hub.settings());
    assert_fails(unknown, ErrorKind::Input, "no revision v9");
    let path = fetch("owner/public", Some("../v1"), hub.settings());
    assert_fails(path, ErrorKind::Input, "is not a revision");
}

#[test]
fn offline_uses_the_cache_alone() {
    let hub = MockHub::start();
    assert_fails(fetch("owner/public", None, offline(&hub)), ErrorKind::Input, "HF_HUB_OFFLINE");
    fill_as_python_does(&hub);
    assert_eq!(fetch("owner/public", Some(MAIN), offline(&hub)).unwrap(), "weights");
    assert_eq!(public(offline(&hub)).download_size("tokenizer.json").unwrap(), None);
    assert_eq!(hub.requests().len(), 0);
}

#[test]
fn wrong_bytes_of_the_right_length_never_enter_the_cache() {
    for name in [MODEL, "config.json"] {
        let hub = MockHub::start();
        hub.fail_with(&[Fault::BodyIsWrong; 3]);
        let error = public(hub.settings()).find(name).unwrap_err();
        assert!(error.to_string().contains("than its digest promises"), "{error}");
        assert_eq!(fs::read_dir(folder(&hub).join("blobs")).unwrap().count(), 0);
        let file = public(hub.settings()).find(name).unwrap().unwrap();
        assert_eq!(fs::read_to_string(file.path).unwrap(), contents(MAIN, name));
    }
}

#[cfg(unix)]
mod with_links {
    use std::{os::unix::fs::symlink, time::UNIX_EPOCH};

    use super::*;
    use crate::{cache::Cache, tests::mock::XET_HASH};

    /// Writes the blob of the weights and its link, and returns the blob's path.
    fn cache_weights(hub: &MockHub, weights: &str) -> PathBuf {
        let digest = mock::digest(MAIN, MODEL);
        let blob = folder(hub).join("blobs").join(&digest);
        let snapshot = folder(hub).join("snapshots").join(MAIN);
        disk::write(&blob, weights).unwrap();
        disk::write(&folder(hub).join("refs/main"), MAIN).unwrap();
        fs::create_dir_all(&snapshot).unwrap();
        symlink(format!("../../blobs/{digest}"), snapshot.join(MODEL)).unwrap();
        blob
    }

    /// Moves `blob` into the store that all models share, as huggingface_hub 2.8 does.
    fn share(hub: &MockHub, blob: PathBuf) -> PathBuf {
        let shared = hub.cache.path().join("blobs/33").join(XET_HASH);
        fs::create_dir_all(shared.parent().unwrap()).unwrap();
        fs::rename(&blob, &shared).unwrap();
        symlink(format!("../../blobs/33/{XET_HASH}"), blob).unwrap();
        shared
    }

    #[test]
    fn weights_in_the_shared_store_are_used() {
        let hub = MockHub::start();
        let shared = share(&hub, cache_weights(&hub, &contents(MAIN, MODEL)));
        assert_fetches(offline(&hub));
        // A link that is missing is made again, to the model's blob.
        let link = folder(&hub).join("snapshots").join(MAIN).join(MODEL);
        let target = fs::read_link(&link).unwrap();
        fs::remove_file(&link).unwrap();
        assert_fetches(hub.settings());
        assert_eq!(fs::read_link(link).unwrap(), target);
        assert_eq!(hub.downloads().len(), 0);
        assert_eq!(fs::read_to_string(shared).unwrap(), contents(MAIN, MODEL));
    }

    #[test]
    fn even_a_damaged_file_in_the_shared_store_is_left_alone() {
        let hub = MockHub::start();
        let shared = share(&hub, cache_weights(&hub, "damaged"));
        let unmended = fetch("owner/public", None, offline(&hub));
        assert_fails(unmended, ErrorKind::Input, "is cut off or damaged");
        assert_fetches(hub.settings());
        assert_eq!(fs::read_to_string(shared).unwrap(), "damaged");
    }

    #[test]
    fn a_file_that_changes_after_its_check_is_fetched_again() {
        let hub = MockHub::start();
        let path = public(hub.settings()).find(MODEL).unwrap().unwrap().path;
        fs::write(path, "damaged").unwrap();
        assert_fetches(hub.settings());
    }

    #[test]
    fn the_marks_of_the_last_release_prove_nothing() {
        for is_sound in [true, false] {
            let hub = MockHub::start();
            let sound = contents(MAIN, MODEL);
            let blob = cache_weights(&hub, &if is_sound { sound } else { sound.to_uppercase() });
            let about = blob.metadata().unwrap();
            let time = about.modified().unwrap().duration_since(UNIX_EPOCH).unwrap();
            let mark = folder(&hub).join(".checked").join(blob.file_name().unwrap());
            disk::write(&mark, format!("{} {time:?}", about.len())).unwrap();
            assert_eq!(fetch("owner/public", None, offline(&hub)).is_ok(), is_sound);
            assert_fetches(hub.settings());
        }
    }

    #[test]
    fn a_blob_must_have_the_digest_that_names_it() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), "owner/name");
        // From `git hash-object` and `sha256sum`.
        for name in [
            "f2ba8f84ab5c1bce84a7b441cb1959cfc7093b7f",
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        ] {
            let blob = root.path().join("blobs").join(name);
            let link = root.path().join(name);
            symlink(&blob, &link).unwrap();
            for (contents, is_intact) in [("abd", false), ("abc", true), ("ab", false)] {
                disk::write(&blob, contents).unwrap();
                assert_eq!(cache.is_intact(&link).unwrap(), is_intact);
            }
        }
    }
}
