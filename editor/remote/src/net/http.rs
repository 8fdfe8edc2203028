//! Serves the static page to anyone, and `POST /connect` to those with a secret or a ticket.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderName};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use tokio::net::{TcpListener, UdpSocket};
use tokio::task::JoinSet;

use super::{link, offer};
use crate::lock;
use crate::message::VERSION;
use crate::pairing::{MAX_CONNECTED, PairingRefusal};
use crate::remote::ServerState;

/// A connection carries one request, and has this long for it.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_CONNECTIONS: usize = 128;
const MAX_CONNECTIONS_PER_PEER: usize = 16;
const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_BODY_BYTES: usize = 32 << 10;
const MAX_NAME_CHARS: usize = 40;

#[rustfmt::skip]
const FILES: [(&str, &str, &str); 9] = [
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    ("/style.css", "text/css", include_str!("../../page/style.css")),
    ("/main.js", "text/javascript", include_str!("../../page/main.js")),
    ("/link.js", "text/javascript", include_str!("../../page/link.js")),
    ("/input.js", "text/javascript", include_str!("../../page/input.js")),
    ("/overlay.js", "text/javascript", include_str!("../../page/overlay.js")),
    ("/slider.js", "text/javascript", include_str!("../../page/slider.js")),
    ("/drawings.js", "text/javascript", include_str!("../../page/drawings.js")),
    ("/elements.js", "text/javascript", include_str!("../../page/elements.js")),
];

const SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConnectRequest {
    version: u32,
    name: String,
    sdp: String,
}

#[derive(Clone, Copy)]
struct Endpoints {
    local: SocketAddr,
    peer: SocketAddr,
}

struct HttpError(StatusCode, String);

fn http_error(status: StatusCode, reason: impl ToString) -> HttpError {
    HttpError(status, reason.to_string())
}

impl From<PairingRefusal> for HttpError {
    fn from(refusal: PairingRefusal) -> Self {
        match refusal {
            PairingRefusal::Unknown => http_error(
                StatusCode::UNAUTHORIZED,
                "This address is wrong or has expired. Get a new one from View > Remote Display.",
            ),
            PairingRefusal::Full => http_error(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("The editor already has {MAX_CONNECTED} devices connected."),
            ),
        }
    }
}

/// Answers requests until it is dropped, and those in progress with it.
pub(crate) async fn serve(listener: TcpListener, local: SocketAddr, server: Arc<ServerState>) {
    let (mut tasks, mut peers) = (JoinSet::new(), Vec::new());
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // As when the process has no files left.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        while tasks.try_join_next().is_some() {}
        peers.retain(|(_, task): &(_, tokio::task::AbortHandle)| !task.is_finished());
        let own = peers.iter().filter(|(ip, _)| *ip == peer.ip()).count();
        if peers.len() >= MAX_CONNECTIONS || own >= MAX_CONNECTIONS_PER_PEER {
            continue;
        }
        let server = server.clone();
        let service = hyper::service::service_fn(move |request| {
            let server = server.clone();
            async move { Ok::<_, Infallible>(respond(request, Endpoints { local, peer }, server).await) }
        });
        let connection = hyper::server::conn::http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        let task = tasks.spawn(tokio::time::timeout(REQUEST_TIMEOUT, connection));
        peers.push((peer.ip(), task));
    }
}

async fn respond(
    request: Request<Incoming>,
    endpoints: Endpoints,
    server: Arc<ServerState>,
) -> Response<Full<Bytes>> {
    let (status, kind, body) = match route(request, endpoints, server).await {
        Ok((kind, body)) => (StatusCode::OK, kind, body),
        Err(HttpError(status, reason)) => (status, "text/plain; charset=utf-8", reason.into()),
    };
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, kind)
        .header(header::CONTENT_SECURITY_POLICY, SECURITY_POLICY)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-store")
        .body(Full::new(body))
        .expect("the headers are constants")
}

async fn route(
    request: Request<Incoming>,
    endpoints: Endpoints,
    server: Arc<ServerState>,
) -> Result<(&'static str, Bytes), HttpError> {
    check_host_and_origin(&request, endpoints.local)?;
    let path = request.uri().path();
    match (request.method(), FILES.iter().find(|file| file.0 == path)) {
        (&Method::GET, Some(&(_, kind, text))) => Ok((kind, text.into())),
        (&Method::POST, _) if path == "/connect" => Ok((
            "application/json",
            connect(request, endpoints, server).await?.into(),
        )),
        _ => Err(http_error(StatusCode::NOT_FOUND, "There is no such page.")),
    }
}

fn header_of(request: &Request<Incoming>, name: HeaderName) -> Option<&[u8]> {
    Some(request.headers().get(name)?.as_bytes())
}

/// Another site can point a name of its own at this address, so no name but `localhost` is taken.
fn check_host_and_origin(request: &Request<Incoming>, local: SocketAddr) -> Result<(), HttpError> {
    let host = header_of(request, header::HOST).unwrap_or_default();
    let is_localhost =
        local.ip().is_loopback() && host == format!("localhost:{}", local.port()).as_bytes();
    let forbidden = |reason| Err(http_error(StatusCode::FORBIDDEN, reason));
    if host != local.to_string().as_bytes() && !is_localhost {
        return forbidden("The Host is not this editor's address.");
    }
    match header_of(request, header::ORIGIN) {
        Some(origin) if origin.strip_prefix(b"http://") == Some(host) => Ok(()),
        None if request.method() == Method::GET => Ok(()),
        _ => forbidden("The Origin is not this editor's page."),
    }
}

async fn connect(
    request: Request<Incoming>,
    endpoints: Endpoints,
    server: Arc<ServerState>,
) -> Result<String, HttpError> {
    let key = header_of(&request, header::AUTHORIZATION)
        .and_then(|value| str::from_utf8(value.strip_prefix(b"Bearer ")?).ok())
        .filter(|key| lock(&server.pairing).knows(key, Instant::now()))
        .ok_or(PairingRefusal::Unknown)?
        .to_owned();
    let ConnectRequest { name, sdp, .. } = read_connect_request(request.into_body()).await?;
    let (local, peer) = (endpoints.local.ip(), endpoints.peer.ip());
    let failed = |error| http_error(StatusCode::INTERNAL_SERVER_ERROR, error);
    let socket = UdpSocket::bind((local, 0)).await.map_err(failed)?;
    let address = socket.local_addr().map_err(failed)?;
    let (rtc, sdp) =
        offer::accept(&sdp, address).map_err(|error| http_error(StatusCode::BAD_REQUEST, error))?;
    let admission = lock(&server.pairing).admit(&key, name, peer, Instant::now())?;
    let answer = serde_json::json!({ "version": VERSION, "sdp": sdp, "ticket": admission.ticket });
    (server.wake)();
    tokio::spawn(link::run(rtc, socket, address, peer, admission, server));
    Ok(answer.to_string())
}

async fn read_connect_request(body: Incoming) -> Result<ConnectRequest, HttpError> {
    let too_large = || {
        let reason = format!("The request must be whole, and at most {MAX_BODY_BYTES} bytes.");
        http_error(StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await;
    let bad = |reason: String| http_error(StatusCode::BAD_REQUEST, reason);
    let request: ConnectRequest =
        serde_json::from_slice(&body.map_err(|_| too_large())?.to_bytes())
            .map_err(|error| bad(format!("The request does not fit the schema: {error}")))?;
    if request.version != VERSION {
        let reason = format!("This editor speaks only version {VERSION} of the protocol.");
        return Err(bad(reason));
    }
    if request.name.chars().count() > MAX_NAME_CHARS || request.name.contains(char::is_control) {
        let reason = format!("A name is one line of at most {MAX_NAME_CHARS} characters.");
        return Err(bad(reason));
    }
    Ok(request)
}
