//! A hub on a local port that answers as the real one's documentation says, and fails on demand.

use std::{
    collections::VecDeque,
    io::Write,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use serde_json::json;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tiny_http::{Header, Method, Request, Response, Server};

use super::settings::Settings;

pub const MAIN: &str = "1111111111111111111111111111111111111111";
pub const TAGGED: &str = "2222222222222222222222222222222222222222";
/// The token that opens `owner/gated` and `owner/private`.
pub const TOKEN: &str = "hf_member";

/// The hub offers large files through Xet too, which this mock does not serve.
const XET_HASH: &str = "3333333333333333333333333333333333333333333333333333333333333333";

const FILES: [&str; 2] = ["config.json", "model.safetensors"];

/// What happens to the next request for a file's body, or for anything at all.
#[derive(Clone, Copy)]
pub enum Fault {
    /// A rate-limit response that asks the client to wait for this many seconds.
    RateLimit(&'static str),
    Unavailable,
    /// No fault, so that the next one meets a later request.
    Spared,
    /// The connection stays open, and nothing is sent.
    Silent,
    BodyIsSlow,
    BodyCut,
    BodyStalls,
    BodyIsErrorPage,
}

#[derive(Default)]
struct State {
    faults: VecDeque<Fault>,
    requests: Vec<String>,
    unanswered: Vec<Request>,
}

pub struct MockHub {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
    pub cache: TempDir,
}

pub fn contents(commit: &str, file: &str) -> String {
    format!("{file} at {commit}\n").repeat(100)
}

impl MockHub {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let hub = Self { server, state: Arc::default(), cache: TempDir::new().unwrap() };
        let (server, state) = (hub.server.clone(), hub.state.clone());
        let origin = hub.settings().endpoint;
        thread::spawn(move || {
            for request in server.incoming_requests() {
                answer(request, &origin, &mut state.lock().unwrap());
            }
        });
        hub
    }

    pub fn settings(&self) -> Settings {
        Settings {
            endpoint: format!("http://{}", self.server.server_addr()),
            cache: self.cache.path().into(),
            weight_cache: None,
            // A dummy token makes sure that the tests never send the real token of whoever runs
            // them.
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

    /// `METHOD /path` of each request since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

impl Drop for MockHub {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(request: Request, origin: &str, state: &mut State) {
    let path = request.url().split('?').next().unwrap().to_owned();
    state.requests.push(format!("{} {path}", request.method()));
    let is_body = *request.method() == Method::Get && path.starts_with("/storage/");
    let applies = |fault: &mut Fault| {
        is_body
            || matches!(
                fault,
                Fault::RateLimit(_) | Fault::Unavailable | Fault::Spared | Fault::Silent
            )
    };
    let authorised = request.headers().iter().any(|h| h.value == format!("Bearer {TOKEN}"));
    let usual = || route(origin, &path, request.url().ends_with("cursor=2"), authorised);
    let (status, headers, body) = match state.faults.pop_front_if(applies) {
        None | Some(Fault::Spared) => usual(),
        Some(Fault::Silent) => return state.unanswered.push(request),
        Some(Fault::BodyIsSlow) => {
            thread::sleep(Duration::from_millis(500));
            usual()
        }
        Some(Fault::RateLimit(seconds)) => {
            let limit = if path.starts_with("/api/") { "api" } else { "resolvers" };
            let headers = vec![
                ("RateLimit", format!("\"{limit}\";r=0;t={seconds}")),
                ("RateLimit-Policy", format!("\"fixed window\";\"{limit}\";q=500;w=300")),
            ];
            (429, headers, "".into())
        }
        Some(Fault::Unavailable | Fault::BodyIsErrorPage) => (503, vec![], "try later".into()),
        // tiny_http cannot close a connection, so the stream breaks off into noise instead.
        Some(Fault::BodyCut) => return send_a_part(request, "noise\r\n"),
        Some(Fault::BodyStalls) => return send_a_part(request, ""),
    };
    let mut response = Response::from_string(body).with_status_code(status);
    for (name, value) in headers {
        response.add_header(Header::from_bytes(name, value).unwrap());
    }
    let _ = request.respond(response);
}

fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn send_a_part(request: Request, then: &str) {
    let mut socket = request.into_writer();
    let start = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nmodel\r\n";
    let _ = write!(socket, "{start}{then}").and_then(|()| socket.flush());
}

fn route(
    origin: &str,
    path: &str,
    is_second_page: bool,
    authorised: bool,
) -> (u16, Vec<(&'static str, String)>, String) {
    let error = |status, code: &str| (status, vec![("X-Error-Code", code.into())], String::new());
    let (model, action, revision, file) = match path.split('/').collect::<Vec<_>>()[1..] {
        ["storage", commit, file] => return (200, vec![], contents(commit, file)),
        ["api", "models", "owner", model, action, revision] => (model, action, revision, ""),
        ["owner", model, action, revision, file] => (model, action, revision, file),
        _ => return error(404, "RepoNotFound"),
    };
    match (model, authorised) {
        ("gated", false) if action == "resolve" => return error(403, "GatedRepo"),
        ("public" | "gated", _) | ("private", true) => {}
        (_, true) => return error(404, "RepoNotFound"),
        (_, false) => return error(401, "RepoNotFound"),
    }
    let commit = match revision {
        "main" | MAIN => MAIN,
        "v1" | TAGGED => TAGGED,
        _ => return error(404, "RevisionNotFound"),
    };
    let size = |file| contents(commit, file).len();
    match action {
        "revision" => (200, vec![], json!({"id": model, "sha": commit}).to_string()),
        "tree" => {
            // One file a page, so that every listing has a second page.
            let file = FILES[usize::from(is_second_page)];
            let text = contents(commit, file);
            let blob = hex(&Sha1::digest(format!("blob {}\0{text}", text.len())));
            let mut entry = json!({"type": "file", "oid": blob, "path": file, "size": size(file)});
            if file.ends_with(".safetensors") {
                entry["lfs"] = json!({"oid": hex(&Sha256::digest(&text)), "size": size(file)});
                entry["xetHash"] = XET_HASH.into();
            }
            let next = format!("<{origin}{path}?recursive=true&cursor=2>; rel=\"next\"");
            let headers = if is_second_page { vec![] } else { vec![("Link", next)] };
            (200, headers, json!([{"type": "directory", "path": "onnx"}, entry]).to_string())
        }
        // Files are behind a redirect, and only the redirect has these headers.
        _ if FILES.contains(&file) => {
            let headers = vec![
                ("Location", format!("{origin}/storage/{commit}/{file}")),
                ("X-Xet-Hash", XET_HASH.into()),
                ("X-Repo-Commit", commit.into()),
                ("X-Linked-Etag", format!("\"{commit}-{file}\"")),
                ("X-Linked-Size", size(file).to_string()),
            ];
            (302, headers, String::new())
        }
        _ => error(404, "EntryNotFound"),
    }
}
