//! The environment's variables. A test that needs real ones starts itself again as a job.

use std::{
    env,
    io::{self, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use virgule_core::disk;

use super::*;

const JOB: &str = "VIRGULE_TEST_JOB";

/// A command that runs the current test with nothing but `hub` and a home in its environment.
fn job(hub: &MockHub) -> Command {
    let mut job = Command::new(env::current_exe().unwrap());
    job.args(["--exact", thread::current().name().unwrap()]).env_clear().env(JOB, "1");
    job.envs(env::var("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    job.env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, hub.cache.path());
    job.env("HF_ENDPOINT", hub.settings().endpoint).stdout(Stdio::piped());
    job
}

fn with_variable(key: &str, value: &str) -> Settings {
    Settings::from_variables(|name| (name == key).then(|| value.into()), Path::new("home"))
}

#[test]
fn processes_that_start_together_fetch_the_file_once() {
    if env::var_os(JOB).is_some() {
        return assert_fetches(Settings::from_environment());
    }
    let hub = MockHub::start();
    hub.fail_with(&[Fault::BodyIsSlow]);
    let mut job = job(&hub);
    job.env("HF_HOME", "~/$GROUP/${GROUP}s").env("GROUP", "lab");
    for child in [(); 3].map(|()| job.spawn().unwrap()) {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert_eq!(hub.downloads(), [0]);
    assert!(hub.cache.path().join("lab/labs/hub/models--owner--public/snapshots").is_dir());
}

/// A SOCKS 5 proxy, after RFC 1928, that connects to the local port that it is asked for.
fn serve_socks(mut client: TcpStream) {
    let read = |mut client: &TcpStream, count| {
        let mut bytes = vec![0; count];
        client.read_exact(&mut bytes).unwrap();
        bytes
    };
    let methods = read(&client, 2)[1];
    read(&client, methods.into());
    client.write_all(&[5, 0]).unwrap();
    let host_length = if read(&client, 4)[3] == 1 { 4 } else { read(&client, 1)[0] };
    read(&client, host_length.into());
    let port = u16::from_be_bytes(read(&client, 2).try_into().unwrap());
    let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
    client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| io::copy(&mut &client, &mut &server));
        let _ = io::copy(&mut &server, &mut &client);
    });
}

#[test]
fn no_request_goes_round_a_socks_proxy() {
    if env::var_os(JOB).is_some() {
        return assert_fetches(Settings::from_environment());
    }
    let (sender, connections) = std::sync::mpsc::channel();
    let proxy = mock::listen(move |client| {
        sender.send(()).unwrap();
        serve_socks(client);
    });
    for scheme in ["socks5", "socks5h"] {
        let hub = MockHub::start();
        let output = job(&hub).env("ALL_PROXY", format!("{scheme}://{proxy}")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(connections.try_iter().count(), hub.requests().len());
    }

    let hub = MockHub::start();
    let mut job = job(&hub);
    let unknown = job.env("ALL_PROXY", format!("socks://{proxy}")).output().unwrap();
    assert!(String::from_utf8_lossy(&unknown.stdout).contains("ALL_PROXY starts with socks://"));
    assert_eq!(hub.requests().len(), 0);
    job.env("ALL_PROXY", format!("socks5://{proxy}")).env("NO_PROXY", "127.0.0.1");
    assert!(job.output().unwrap().status.success());
    assert_eq!(connections.try_iter().count(), 0);
}

#[test]
fn the_hub_gets_the_token_that_python_would_send() {
    if env::var_os(JOB).is_some() {
        return assert_fetches(Settings::from_environment());
    }
    let cases: [(&[(&str, &str)], _); 5] = [
        (&[], Some("saved")),
        (&[("HF_TOKEN_PATH", "~/elsewhere")], Some("named")),
        (&[("HUGGING_FACE_HUB_TOKEN", "old")], Some("old")),
        (&[("HUGGING_FACE_HUB_TOKEN", "old"), ("HF_TOKEN", "new\n")], Some("new")),
        (&[("HF_TOKEN", "new"), ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")], None),
    ];
    for (variables, token) in cases {
        let hub = MockHub::start();
        disk::write(&hub.cache.path().join(".cache/huggingface/token"), "saved\n").unwrap();
        disk::write(&hub.cache.path().join("elsewhere"), "named").unwrap();
        assert!(job(&hub).envs(variables.iter().copied()).output().unwrap().status.success());
        for request in hub.requests().iter().filter(|request| request.path.contains("/owner/")) {
            let expected = token.map(|token| format!("Bearer {token}"));
            assert_eq!(request.headers.get("authorization"), expected.as_ref());
        }
    }
}

#[test]
fn a_file_in_the_working_folder_is_no_token() {
    if env::var_os(JOB).is_some() {
        return assert_fetches(Settings::from_environment());
    }
    let hub = MockHub::start();
    disk::write(&hub.cache.path().join("token"), "private").unwrap();
    let output = job(&hub).current_dir(hub.cache.path()).env("HF_HOME", "").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(hub.requests().iter().all(|request| !request.headers.contains_key("authorization")));
}

#[test]
fn variables_are_read_as_python_reads_them() {
    for (value, offline) in [("1", true), ("true", true), ("On", true), ("0", false), ("", false)] {
        assert_eq!(with_variable("HF_HUB_OFFLINE", value).offline, offline, "{value}");
    }
    assert!(with_variable("TRANSFORMERS_OFFLINE", "1").offline);
    for (key, value, cache) in [
        ("HF_HOME", "", "home/.cache/huggingface/hub"),
        ("HF_HOME", "~/models", "home/models/hub"),
        ("XDG_CACHE_HOME", "caches", "caches/huggingface/hub"),
        ("HF_HUB_CACHE", "~models", "~models"),
        ("HF_HUB_CACHE", "$UNSET/${UNSET}$", "$UNSET/${UNSET}$"),
    ] {
        assert_eq!(with_variable(key, value).cache, Path::new(cache));
    }
    assert_eq!(with_variable("HF_ENDPOINT", "http://mirror/").endpoint, "http://mirror");
    assert_eq!(with_variable("HF_ENDPOINT", "").endpoint, "https://huggingface.co");
    let seconds = Duration::from_secs;
    assert_eq!(with_variable("HF_HUB_DOWNLOAD_TIMEOUT", "90").timeout, seconds(90));
    assert_eq!(with_variable("HF_HUB_DOWNLOAD_TIMEOUT", "0").timeout, seconds(10));
    assert_eq!(with_variable("HF_HUB_ETAG_TIMEOUT", "30").metadata_timeout, seconds(30));

    let hub = MockHub::start();
    let no_scheme = Settings { endpoint: "mirror".into(), ..hub.settings() };
    assert_fails(fetch("owner/public", None, no_scheme), ErrorKind::Input, "HF_ENDPOINT is");
}

#[test]
fn quantized_weights_are_kept_among_the_assets_unless_that_is_turned_off() {
    let folder = |key, value| with_variable(key, value).weight_cache;
    assert_eq!(folder("HF_HOME", "~/hf"), Some("home/hf/assets/virgule".into()));
    assert_eq!(folder("HF_ASSETS_CACHE", "~/mine"), Some("home/mine/virgule".into()));
    assert_eq!(folder("VIRGULE_NO_WEIGHT_CACHE", "1"), None);
}
