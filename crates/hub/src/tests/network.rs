//! Downloads from a hub that refuses, fails or is slow.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use virgule_core::{disk, error::Reason};

use super::{mock::TOKEN, *};
use crate::cache::Cache;

fn with_token(hub: &MockHub, token: &str) -> Settings {
    Settings { token: Some(token.into()), ..hub.settings() }
}

#[test]
fn closed_models_say_how_to_get_in_and_open_to_a_token() {
    let hub = MockHub::start();
    for (name, remedy) in [("owner/gated", "accept its terms"), ("owner/private", "HF_TOKEN")] {
        assert_fails(fetch(name, None, hub.settings()), ErrorKind::Input, remedy);
        assert_eq!(fetch(name, None, with_token(&hub, TOKEN)).unwrap(), contents(MAIN, MODEL));
    }
    hub.requests();
    assert_fails(fetch("owner/typo", None, hub.settings()), ErrorKind::Input, "check the name");
    assert_eq!(hub.requests().len(), 1);
}

#[test]
fn an_expired_token_is_named_as_the_cause() {
    let hub = MockHub::start();
    let refused = fetch("owner/public", None, with_token(&hub, "hf_expired"));
    assert_fails(refused, ErrorKind::Input, "refuses your token, which may have expired");
}

#[test]
fn the_token_follows_no_redirect_to_another_port() {
    let hub = MockHub::start();
    assert_fetches(hub.settings());
    let endpoint = hub.settings().endpoint;
    let (at_hub, elsewhere): (Vec<_>, Vec<_>) = hub
        .requests()
        .into_iter()
        .partition(|request| endpoint.ends_with(&request.headers["host"]));
    assert!(at_hub.iter().all(|request| request.headers["authorization"] == "Bearer hf_stranger"));
    assert!(elsewhere.iter().any(|request| request.is_for_body()));
    assert!(elsewhere.iter().all(|request| !request.headers.contains_key("authorization")));
}

#[test]
fn passing_faults_are_retried() {
    for fault in [Fault::RateLimit(0), Fault::Unavailable, Fault::BodyIsErrorPage] {
        let hub = MockHub::start();
        hub.fail_with(&[fault; 4]);
        assert_fetches(hub.settings());
    }
}

#[test]
fn a_cut_download_goes_on_for_as_long_as_it_gains_bytes() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyCut; 7]);
    assert_fetches(hub.settings());
    assert_eq!(hub.downloads(), (0..8).map(|cuts| cuts * PART).collect::<Vec<_>>());
}

#[test]
fn a_server_that_knows_no_ranges_sends_the_file_again() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyCut, Fault::BodyIgnoresRange]);
    assert_fetches(hub.settings());
    assert_eq!(hub.downloads(), [0, PART]);
}

#[test]
fn a_hub_that_falls_silent_is_asked_again() {
    let short = Duration::from_secs(1);
    let endless = Duration::from_secs(u64::MAX);
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyStalls]);
    assert_fetches(Settings { timeout: short, metadata_timeout: endless, ..hub.settings() });
    let hub = MockHub::start();
    hub.fail_with(&[Fault::Silent, Fault::Spared, Fault::Silent]);
    assert_fetches(Settings { timeout: endless, metadata_timeout: short, ..hub.settings() });
}

#[test]
fn a_download_that_failed_goes_on_the_next_time() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyCut]);
    hub.fail_with(&[Fault::BodyIsErrorPage; 4]);
    let failed = fetch("owner/public", None, hub.settings());
    assert_fails(failed, ErrorKind::Other, "check the network");
    assert_eq!(public(hub.settings()).local(MODEL), None);
    hub.requests();
    assert_fetches(hub.settings());
    assert_eq!(hub.downloads(), [PART]);
    assert_eq!(fs::read_dir(folder(&hub).join("blobs")).unwrap().count(), 1);
}

#[test]
fn a_wrong_beginning_is_dropped_and_pythons_partial_file_is_kept() {
    let hub = MockHub::start();
    let blob = folder(&hub).join("blobs").join(mock::digest(MAIN, MODEL));
    disk::write(&blob.with_extension("virgule-1.incomplete"), "wrong").unwrap();
    disk::write(&blob.with_extension("incomplete"), "of Python").unwrap();
    assert_fetches(hub.settings());
    assert_eq!(hub.downloads(), ["wrong".len(), 0]);
    assert_eq!(fs::read_to_string(blob.with_extension("incomplete")).unwrap(), "of Python");
}

/// Neither download takes the lock, as on a file system where locks do nothing.
#[test]
fn two_downloads_at_once_write_to_files_of_their_own() {
    let root = tempfile::tempdir().unwrap();
    let cache = Cache::new(root.path(), "owner/public");
    let digest = mock::digest(MAIN, MODEL);
    let first = cache.start_download(&digest).unwrap();
    let second = cache.start_download(&digest).unwrap();
    assert_ne!(first.path, second.path);
    for partial in [&first, &second] {
        fs::write(&partial.path, contents(MAIN, MODEL)).unwrap();
    }
    for partial in [second, first] {
        assert!(cache.finish_download(partial, &digest).unwrap());
        cache.link(&digest, MAIN, MODEL).unwrap();
    }
    let weights = fs::read_to_string(cache.snapshot(MAIN).join(MODEL));
    assert_eq!(weights.unwrap(), contents(MAIN, MODEL));
}

#[test]
fn a_long_rate_limit_is_reported_at_once() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::RateLimit(7200); 2]);
    assert_fails(fetch("owner/public", None, hub.settings()), ErrorKind::Other, "in 2 hours");
}

#[test]
fn waiting_for_the_hub_can_be_cancelled() {
    for fault in [Fault::RateLimit(300), Fault::Silent] {
        let hub = MockHub::start();
        hub.fail_with(&[fault; 2]);
        let flag = Arc::new(AtomicBool::new(false));
        let monitor = Monitor::default().with_cancellation(flag.clone());
        let settings = Settings { metadata_timeout: Duration::MAX, ..hub.settings() };
        let opening =
            thread::spawn(move || Snapshot::open("owner/public", None, settings, &monitor).err());
        while hub.requests().is_empty() {
            thread::sleep(Duration::from_millis(10));
        }
        flag.store(true, Ordering::Relaxed);
        assert_eq!(opening.join().unwrap().unwrap().reason(), Reason::Cancelled);
    }
}

#[test]
fn a_program_may_load_a_model_inside_its_own_runtime() {
    let hub = MockHub::start();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { assert_fetches(hub.settings()) });
}
