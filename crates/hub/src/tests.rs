use std::{
    env, fs,
    path::Path,
    process::{Command, ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use virgule_core::{
    disk,
    error::{ErrorKind, Reason},
    monitor::Listener,
};

use super::{
    mock::{Fault, MAIN, MockHub, TAGGED, TOKEN, contents},
    *,
};

const MODEL: &str = "model.safetensors";

fn public(settings: Settings) -> Snapshot {
    Snapshot::open("owner/public", None, settings, &Monitor::default()).unwrap()
}

fn fetch(name: &str, revision: Option<&str>, settings: Settings) -> Result<String> {
    let file = Snapshot::open(name, revision, settings, &Monitor::default())?.find(MODEL)?;
    Ok(fs::read_to_string(file.unwrap().path).unwrap())
}

#[track_caller]
fn assert_fails(result: Result<String>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.kind(), kind, "{error}");
}

/// Writes what `hf_hub_download` leaves for the weights.
fn fill_as_python_does(hub: &MockHub) {
    let folder = hub.cache.path().join("models--owner--public");
    disk::write(&folder.join("refs/main"), MAIN).unwrap();
    disk::write(&folder.join("snapshots").join(MAIN).join(MODEL), "weights").unwrap();
    disk::write(&folder.join(".no_exist").join(MAIN).join("vocab.txt"), "").unwrap();
}

#[test]
fn a_second_use_makes_no_request() {
    let hub = MockHub::start();
    let first = public(hub.settings());
    let path = first.find(MODEL).unwrap().unwrap().path;
    assert!(path.ends_with(format!("models--owner--public/snapshots/{MAIN}/{MODEL}")));
    assert_eq!(fs::read_to_string(&path).unwrap(), contents(MAIN, MODEL));
    assert_eq!(first.find("vocab.txt").unwrap(), None);

    hub.requests();
    let second = public(hub.settings());
    assert_eq!(second.revision(), Some(MAIN));
    assert_eq!(second.find(MODEL).unwrap().unwrap().path, path);
    assert_eq!(second.download_size("vocab.txt").unwrap(), None);
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn a_cache_that_python_filled_needs_no_client() {
    let hub = MockHub::start();
    fill_as_python_does(&hub);
    // Any request to this address would fail.
    let snapshot = public(Settings { endpoint: "no address".into(), ..hub.settings() });
    assert!(snapshot.find(MODEL).unwrap().is_some());
    assert_eq!(snapshot.download_size("vocab.txt").unwrap(), None);
}

#[test]
fn a_cached_model_outlives_the_hub_without_forgetting_files() {
    let hub = MockHub::start();
    fill_as_python_does(&hub);
    hub.fail_with(&[Fault::Unavailable]);
    let snapshot = public(hub.settings());
    assert_eq!(snapshot.find("config.json").unwrap(), None);
    assert_eq!(snapshot.find("tokenizer.json").unwrap(), None);
    assert_eq!(hub.requests().len(), 1);
    assert!(public(hub.settings()).find("config.json").unwrap().is_some());
}

#[test]
fn sizes_are_known_without_a_download() {
    let hub = MockHub::start();
    let snapshot = public(hub.settings());
    assert_eq!(snapshot.download_size(MODEL).unwrap(), Some(contents(MAIN, MODEL).len() as u64));
    assert_eq!(snapshot.download_size("vocab.txt").unwrap(), None);
    assert_eq!(snapshot.local(MODEL), None);
    assert!(hub.requests().iter().all(|request| request.starts_with("GET /api/")));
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
    let offline = || Settings { offline: true, ..hub.settings() };
    assert_fails(fetch("owner/public", None, offline()), ErrorKind::Input, "HF_HUB_OFFLINE");
    fill_as_python_does(&hub);
    assert_eq!(fetch("owner/public", Some(MAIN), offline()).unwrap(), "weights");
    assert_eq!(public(offline()).download_size("tokenizer.json").unwrap(), None);
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn closed_models_say_how_to_get_in_and_open_to_a_token() {
    let hub = MockHub::start();
    let member = || Settings { token: Some(TOKEN.into()), ..hub.settings() };
    for (name, remedy) in [("owner/gated", "accept its terms"), ("owner/private", "HF_TOKEN")] {
        assert_fails(fetch(name, None, hub.settings()), ErrorKind::Input, remedy);
        assert_eq!(fetch(name, None, member()).unwrap(), contents(MAIN, MODEL));
    }
    for settings in [hub.settings(), member()] {
        hub.requests();
        assert_fails(fetch("owner/typo", None, settings), ErrorKind::Input, "check the name");
        assert_eq!(hub.requests().len(), 1);
    }
}

#[test]
fn passing_faults_are_retried() {
    for fault in [Fault::RateLimit("0"), Fault::Unavailable, Fault::BodyCut, Fault::BodyIsErrorPage]
    {
        let hub = MockHub::start();
        hub.fail_with(&[fault; 4]);
        assert_eq!(fetch("owner/public", None, hub.settings()).unwrap(), contents(MAIN, MODEL));
    }
}

#[test]
fn a_stalled_download_starts_again() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyStalls]);
    let impatient = Settings { timeout: Duration::from_secs(1), ..hub.settings() };
    assert_eq!(fetch("owner/public", None, impatient).unwrap(), contents(MAIN, MODEL));
}

#[test]
fn a_download_that_keeps_failing_leaves_no_file() {
    for fault in [Fault::BodyCut, Fault::BodyIsErrorPage] {
        let hub = MockHub::start();
        hub.fail_with(&[fault; 5]);
        let failed = fetch("owner/public", None, hub.settings());
        assert_fails(failed, ErrorKind::Other, "check the network");
        assert_eq!(public(hub.settings()).local(MODEL), None);
        assert_eq!(fetch("owner/public", None, hub.settings()).unwrap(), contents(MAIN, MODEL));
    }
}

#[test]
fn a_long_rate_limit_is_reported_at_once() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::RateLimit("7200")]);
    assert_fails(fetch("owner/public", None, hub.settings()), ErrorKind::Other, "in 2 hours");
    assert_eq!(hub.requests().len(), 1);
}

#[test]
fn variables_are_read_as_python_reads_them() {
    let with = |key: &str, value: &str| {
        Settings::from_variables(|name| (name == key).then(|| value.into()), Path::new("home"))
    };
    for (value, offline) in [("1", true), ("true", true), ("On", true), ("0", false), ("", false)] {
        assert_eq!(with("HF_HUB_OFFLINE", value).offline, offline, "{value}");
    }
    assert_eq!(with("HF_ENDPOINT", "http://mirror").endpoint, "http://mirror");
    for (key, value, cache) in [
        ("HF_HOME", "", "home/.cache/huggingface/hub"),
        ("HF_HOME", "~/models", "home/models/hub"),
        ("XDG_CACHE_HOME", "caches", "caches/huggingface/hub"),
        ("HF_HUB_CACHE", "~models", "~models"),
        ("HF_HUB_CACHE", "$UNSET/${UNSET}$", "$UNSET/${UNSET}$"),
    ] {
        assert_eq!(with(key, value).cache, Path::new(cache));
    }
    assert_eq!(with("HF_TOKEN", "hf_mine\n").token.unwrap(), "hf_mine");
    assert_eq!(with("HF_ENDPOINT", "").endpoint, "https://huggingface.co");
    assert_eq!(with("HF_HUB_DOWNLOAD_TIMEOUT", "90").timeout, Duration::from_secs(90));
    assert_eq!(with("HF_HUB_DOWNLOAD_TIMEOUT", "0").timeout, Duration::from_secs(10));
    assert_eq!(with("HF_HUB_ETAG_TIMEOUT", "30").metadata_timeout, Duration::from_secs(30));
    assert!(with("TRANSFORMERS_OFFLINE", "1").offline);

    let hub = MockHub::start();
    let no_scheme = Settings { endpoint: "mirror".into(), ..hub.settings() };
    assert_fails(fetch("owner/public", None, no_scheme), ErrorKind::Input, "HF_ENDPOINT is");
}

#[cfg(unix)]
#[test]
fn a_cached_file_that_was_damaged_is_fetched_again() {
    let hub = MockHub::start();
    let path = public(hub.settings()).find(MODEL).unwrap().unwrap().path;
    fs::write(&path, "damaged").unwrap();
    let offline = Settings { offline: true, ..hub.settings() };
    assert_fails(fetch("owner/public", None, offline), ErrorKind::Input, "is cut off or damaged");
    assert_eq!(fetch("owner/public", None, hub.settings()).unwrap(), contents(MAIN, MODEL));
}

#[test]
fn a_rate_limit_on_a_listing_is_waited_for_whether_or_not_the_weights_are_cached() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::Spared, Fault::RateLimit("0"), Fault::Spared, Fault::RateLimit("0")]);
    assert_eq!(fetch("owner/public", None, hub.settings()).unwrap(), contents(MAIN, MODEL));
    assert_eq!(hub.requests().iter().filter(|request| request.contains("/tree/")).count(), 5);
    hub.fail_with(&[Fault::RateLimit("0"); 2]);
    assert!(public(hub.settings()).find("config.json").unwrap().is_some());
}

#[test]
fn a_hub_that_never_answers_a_question_is_asked_again() {
    let hub = MockHub::start();
    hub.fail_with(&[Fault::Silent, Fault::Spared, Fault::Silent]);
    let (timeout, metadata_timeout) = (Duration::from_secs(86_400), Duration::from_secs(1));
    let impatient = Settings { timeout, metadata_timeout, ..hub.settings() };
    assert_eq!(fetch("owner/public", None, impatient).unwrap(), contents(MAIN, MODEL));
}

#[test]
fn the_wait_for_a_rate_limit_can_be_cancelled() {
    struct OnNote(Arc<AtomicBool>);
    impl Listener for OnNote {
        fn note(&self, _: &str) {
            self.0.store(true, Ordering::Relaxed);
        }
        fn advance(&self, _: f64, _: Duration) {}
    }
    let (hub, flag) = (MockHub::start(), Arc::new(AtomicBool::new(false)));
    hub.fail_with(&[Fault::RateLimit("300")]);
    let monitor = Monitor::default().with_cancellation(flag.clone());
    let monitor = monitor.with_listener(Arc::new(OnNote(flag)));
    let error = Snapshot::open("owner/public", None, hub.settings(), &monitor).err().unwrap();
    assert_eq!(error.reason(), Reason::Cancelled);
}

/// This test starts itself again as each of three array jobs, which read only their environment.
#[test]
fn processes_that_start_together_fetch_the_file_once_and_need_no_xet() {
    const JOB: &str = "VIRGULE_TEST_ARRAY_JOB";
    if env::var_os(JOB).is_some() {
        let model = HubClient::new(&Monitor::default()).open("owner/public", None).unwrap();
        let path = model.find(MODEL).unwrap().unwrap().path;
        return assert_eq!(fs::read_to_string(path).unwrap(), contents(MAIN, MODEL));
    }
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyIsSlow]);
    let (test, home) = (std::thread::current().name().unwrap().to_owned(), hub.cache.path());
    let jobs = ["1", "0", ""].map(|disable_xet| {
        let mut job = Command::new(env::current_exe().unwrap());
        job.args(["--exact", &test])
            .env_clear()
            .envs(env::var("SYSTEMROOT").map(|own| ("SYSTEMROOT", own)));
        job.env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, home);
        job.env("HF_ENDPOINT", hub.settings().endpoint).env("HF_HUB_DISABLE_XET", disable_xet);
        job.env("HF_HOME", "~/$GROUP/${GROUP}s").env("GROUP", "lab").env(JOB, "1");
        job.stdout(Stdio::null()).spawn().unwrap()
    });
    assert!(jobs.map(|mut job| job.wait().unwrap()).iter().all(ExitStatus::success));
    assert_eq!(hub.requests().iter().filter(|request| request.contains("/storage/")).count(), 1);
    assert!(home.join("lab/labs/hub/models--owner--public/snapshots").join(MAIN).is_dir());
}

#[test]
fn the_token_that_a_login_saved_is_used() {
    let home = tempfile::tempdir().unwrap();
    disk::write(&home.path().join(".cache/huggingface/token"), "hf_saved\n").unwrap();
    let token = |off: &str| {
        let lookup = |name: &str| (name == "HF_HUB_DISABLE_IMPLICIT_TOKEN").then(|| off.into());
        Settings::from_variables(lookup, home.path()).token
    };
    assert_eq!([token(""), token("1")], [Some("hf_saved".into()), None]);
}

#[test]
fn quantized_weights_are_kept_among_the_assets_unless_that_is_turned_off() {
    let home = tempfile::tempdir().unwrap();
    let folder = |set: &str, value: &str| {
        let lookup = |name: &str| (name == set).then(|| value.into());
        Settings::from_variables(lookup, home.path()).weight_cache
    };
    assert_eq!(folder("HF_HOME", "~/hf"), Some(home.path().join("hf/assets/virgule")));
    assert_eq!(folder("HF_ASSETS_CACHE", "~/own"), Some(home.path().join("own/virgule")));
    assert_eq!(folder("VIRGULE_NO_WEIGHT_CACHE", "1"), None);
}
