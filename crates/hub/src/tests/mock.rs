//! A hub on local ports that answers as the real one's documentation says, and fails on demand.

use std::{
    collections::{HashMap, VecDeque},
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use serde_json::json;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::settings::Settings;

pub const MAIN: &str = "1111111111111111111111111111111111111111";
pub const TAGGED: &str = "2222222222222222222222222222222222222222";
/// The hub offers large files through Xet too, which this mock does not serve.
pub const XET_HASH: &str = "3333333333333333333333333333333333333333333333333333333333333333";
/// The token that opens `owner/gated` and `owner/private`.
pub const TOKEN: &str = "hf_member";
pub const MODEL: &str = "model.safetensors";
/// How many bytes arrive of a body that is cut off or stalls.
pub const PART: usize = 100;

/// What happens to the next request for a file's body, or for anything at all.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The rate limit is reached for this many seconds.
    RateLimit(u32),
    Unavailable,
    /// No fault, so that the next one meets a later request.
    Spared,
    /// The connection stays open, and nothing is sent.
    Silent,
    BodyIsSlow,
    BodyCut,
    BodyStalls,
    BodyIsErrorPage,
    /// The body has the right length and other bytes.
    BodyIsWrong,
    BodyIgnoresRange,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: HashMap<String, String>,
}

impl Request {
    pub fn is_for_body(&self) -> bool {
        self.method == "GET" && self.path.starts_with("/storage/")
    }

    /// The offset of the first byte that is asked for.
    pub fn start(&self) -> usize {
        let Some(range) = self.headers.get("range") else { return 0 };
        range["bytes=".len()..].split('-').next().unwrap().parse().unwrap()
    }
}

#[derive(Default)]
struct State {
    faults: VecDeque<Fault>,
    requests: Vec<Request>,
}

pub struct MockHub {
    endpoint: String,
    state: Arc<Mutex<State>>,
    pub cache: TempDir,
}

pub fn contents(commit: &str, file: &str) -> String {
    format!("{file} at {commit}\n").repeat(100)
}

/// The name of a file's blob.
pub fn digest(commit: &str, file: &str) -> String {
    let text = contents(commit, file);
    let digest = match file {
        MODEL => Sha256::digest(&text).to_vec(),
        _ => Sha1::digest(format!("blob {}\0{text}", text.len())).to_vec(),
    };
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Hands each connection to a new local port to `serve`, and returns that port's address.
pub fn listen(serve: impl Fn(TcpStream) + Clone + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for stream in listener.incoming() {
            let serve = serve.clone();
            thread::spawn(move || serve(stream.unwrap()));
        }
    });
    address
}

impl MockHub {
    /// The storage for the files is on another port of the same host.
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let start_server = |storage: String| {
            let state = state.clone();
            format!("http://{}", listen(move |stream| answer(stream, &storage, &state)))
        };
        let endpoint = start_server(start_server(String::new()));
        Self { endpoint, state, cache: TempDir::new().unwrap() }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            endpoint: self.endpoint.clone(),
            cache: self.cache.path().into(),
            weight_cache: None,
            // With none, hf-hub would send the real token of whoever runs the tests.
            token: Some("hf_stranger".into()),
            offline: false,
            timeout: Duration::from_secs(60),
            metadata_timeout: Duration::from_secs(60),
            first_pause: Duration::ZERO,
        }
    }

    pub fn fail_with(&self, faults: &[Fault]) {
        self.state.lock().unwrap().faults.extend(faults);
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    /// The offset of each request for a body since the last call.
    pub fn downloads(&self) -> Vec<usize> {
        self.requests().iter().filter(|request| request.is_for_body()).map(Request::start).collect()
    }
}

fn answer(mut stream: TcpStream, storage: &str, state: &Mutex<State>) {
    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let Some(first) = lines.next() else { return };
    let [method, path, _] = first.split(' ').collect::<Vec<_>>()[..] else { panic!("{first}") };
    let field = |line: String| line.split_once(": ").map(|(k, v)| (k.to_lowercase(), v.into()));
    let headers = lines.map_while(field).collect();
    let mut request = Request { method: method.into(), path: path.into(), headers };

    let applies = |fault: &mut Fault| {
        use Fault::*;
        request.is_for_body() || matches!(fault, RateLimit(_) | Unavailable | Spared | Silent)
    };
    let fault = state.lock().unwrap().faults.pop_front_if(applies);
    state.lock().unwrap().requests.push(request.clone());
    if fault == Some(Fault::BodyIgnoresRange) {
        request.headers.remove("range");
    }
    let (status, headers, mut body) = match fault {
        Some(Fault::RateLimit(seconds)) => {
            (429, format!("RateLimit: \"api\";r=0;t={seconds}\r\n"), String::new())
        }
        Some(Fault::Unavailable | Fault::BodyIsErrorPage) => (503, String::new(), "later".into()),
        _ => route(&request, storage),
    };
    let length = body.len();
    match fault {
        Some(Fault::BodyIsSlow) => thread::sleep(Duration::from_millis(500)),
        Some(Fault::BodyIsWrong) => body.make_ascii_uppercase(),
        Some(Fault::BodyCut | Fault::BodyStalls) => body.truncate(PART),
        _ if method == "HEAD" => body.clear(),
        _ => {}
    }
    if fault != Some(Fault::Silent) {
        let headers = format!("Connection: close\r\nContent-Length: {length}\r\n{headers}");
        let _ = stream.write_all(format!("HTTP/1.1 {status} X\r\n{headers}\r\n{body}").as_bytes());
    }
    if matches!(fault, Some(Fault::Silent | Fault::BodyStalls)) {
        // This lasts until the client hangs up.
        let _ = stream.read(&mut [0]);
    }
}

/// The status, the headers and the body of the usual answer.
fn route(request: &Request, storage: &str) -> (u16, String, String) {
    let error = |status, code| (status, format!("X-Error-Code: {code}\r\n"), String::new());
    let redirect = |status, headers| (status, headers, String::new());
    let (model, revision, file) = match request.path.split('/').collect::<Vec<_>>()[1..] {
        ["edge", commit, file] => {
            return redirect(302, format!("Location: /storage/{commit}/{file}\r\n"));
        }
        ["storage", commit, file] => {
            let status = if request.start() == 0 { 200 } else { 206 };
            let body = contents(commit, file)[request.start()..].into();
            return (status, "ETag: \"of-the-storage\"\r\n".into(), body);
        }
        ["api", "models", "owner", model, "revision", revision] => (model, revision, None),
        ["owner", model, "resolve", revision, file] => (model, revision, Some(file)),
        _ => return error(404, "RepoNotFound"),
    };
    let token = request.headers.get("authorization").map(|value| &value["Bearer ".len()..]);
    match (model, token) {
        (_, Some("hf_expired")) => {
            let message = "X-Error-Message: Invalid credentials in Authorization header\r\n";
            return (401, message.into(), String::new());
        }
        ("public", _) | ("gated" | "private", Some(TOKEN)) => {}
        ("gated", _) if file.is_none() => {}
        ("gated", _) => return error(403, "GatedRepo"),
        _ => return error(404, "RepoNotFound"),
    }
    let commit = match revision {
        "main" | MAIN => MAIN,
        "v1" | TAGGED => TAGGED,
        _ => return error(404, "RevisionNotFound"),
    };
    let Some(file) = file else {
        let siblings = [json!({"rfilename": "config.json"}), json!({"rfilename": MODEL})];
        let info = json!({"id": model, "sha": commit, "siblings": siblings});
        return (200, String::new(), info.to_string());
    };
    let known =
        format!("X-Repo-Commit: {commit}\r\nX-Linked-Etag: \"{}\"\r\n", digest(commit, file));
    match file {
        MODEL => {
            let size = contents(commit, file).len();
            let large = format!("X-Linked-Size: {size}\r\nX-Xet-Hash: {XET_HASH}\r\n");
            redirect(302, format!("{known}{large}Location: {storage}/edge/{commit}/{file}\r\n"))
        }
        "config.json" => redirect(307, format!("{known}Location: /storage/{commit}/{file}\r\n")),
        _ => error(404, "EntryNotFound"),
    }
}
