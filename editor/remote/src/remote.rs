//! The remote display as its owner sees it: starting, sharing, inviting and disconnecting.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tenon_core::CoreHandle;
use tenon_render::Gpu;
use tenon_schema::{Entity, FastSet};
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use crate::pairing::{Pairing, RemoteClient};
use crate::{lock, net};

/// Why the remote display cannot be offered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system gave no socket or no thread.
    #[error("cannot start the remote display: {0}")]
    Io(#[from] io::Error),
    /// There is nothing to share it on.
    #[error("cannot share the remote display: this computer has no private IPv4 address")]
    NoNetwork,
}

/// How to pair a device.
#[derive(Clone, Debug)]
pub struct Invitation {
    /// The page's addresses, with the secret: those on the local network, and last that on loopback.
    pub urls: Vec<String>,
    /// How long they go on pairing new devices.
    pub expires_in: Duration,
}

/// What the owner, the server and the clients' threads share.
pub(crate) struct ServerState {
    pub core: CoreHandle,
    pub pairing: Mutex<Pairing>,
    pub locked: Mutex<FastSet<Entity>>,
    /// Separate from the window's, so that it never waits for a read-back. The first client opens it.
    pub gpu: Mutex<Option<(Gpu, tenon_render::DeviceWatch)>>,
    /// The clients' threads, which must be off the GPU before the process ends.
    pub threads: Mutex<Vec<JoinHandle<()>>>,
    pub wake: Box<dyn Fn() + Send + Sync>,
}

/// A remote display that is on. Dropping it disconnects everyone.
pub struct Remote {
    server: Arc<ServerState>,
    runtime: tokio::runtime::Handle,
    loopback: HttpServer,
    network: Vec<HttpServer>,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct HttpServer {
    address: SocketAddr,
    task: AbortHandle,
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Remote {
    /// Listens on loopback. `wake` is called, from any thread, when a client comes or goes.
    pub fn start(
        core: &CoreHandle,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let server = Arc::new(ServerState {
            core: core.another(),
            pairing: Mutex::default(),
            locked: Mutex::default(),
            gpu: Mutex::default(),
            threads: Mutex::default(),
            wake: Box::new(wake),
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let handle = runtime.handle().clone();
        let loopback = listen(&handle, &server, Ipv4Addr::LOCALHOST)?;
        let (stop, stopped) = oneshot::channel();
        let serve = move || {
            runtime.block_on(async {
                let _ = stopped.await;
                // Long enough for each link to send `bye`.
                tokio::time::sleep(Duration::from_millis(30)).await;
            })
        };
        let thread = std::thread::Builder::new()
            .name("tenon-remote".into())
            .spawn(serve)?;
        Ok(Self {
            server,
            runtime: handle,
            loopback,
            network: Vec::new(),
            thread: Some((stop, thread)),
        })
    }

    /// Starts or stops listening on this computer's private IPv4 addresses too. Stopping disconnects
    /// the clients that came that way.
    pub fn share(&mut self, on: bool) -> Result<(), Error> {
        if !on && self.is_shared() {
            self.network.clear();
            lock(&self.server.pairing).dismiss(|client| !client.address.is_loopback());
        } else if on && !self.is_shared() {
            let interfaces = if_addrs::get_if_addrs()?.into_iter();
            let mut addresses: Vec<_> = interfaces
                .filter_map(|interface| match &interface.addr {
                    if_addrs::IfAddr::V4(v4) if v4.ip.is_private() => {
                        Some((!interface.is_oper_up() || interface.is_p2p(), v4.ip))
                    }
                    _ => None,
                })
                .collect();
            // Prefer 192.168 (home networks) to 172 (containers) and 10 (tunnels).
            addresses.sort_by_key(|&(unlikely, ip)| (unlikely, std::cmp::Reverse(ip)));
            let listen_at = |(_, ip)| listen(&self.runtime, &self.server, ip);
            let listeners = addresses.into_iter().map(listen_at);
            self.network = listeners.collect::<Result<_, _>>()?;
            if !self.is_shared() {
                return Err(Error::NoNetwork);
            }
        }
        Ok(())
    }

    /// Whether it listens on the local network.
    pub fn is_shared(&self) -> bool {
        !self.network.is_empty()
    }

    /// The addresses, with a secret that is good for five minutes at least.
    pub fn invitation(&self) -> Invitation {
        let (secret, expires_in) = lock(&self.server.pairing).invite(Instant::now());
        let listeners = self.network.iter().chain([&self.loopback]);
        let url = |listener: &HttpServer| format!("http://{}/#{secret}", listener.address);
        let urls = listeners.map(url).collect();
        Invitation { urls, expires_in }
    }

    /// The devices that are connected, or may connect again.
    pub fn clients(&self) -> Vec<RemoteClient> {
        lock(&self.server.pairing).clients(Instant::now())
    }

    /// Disconnects a client for good, and voids the invitations that it may know. Gives whether
    /// there was such a client.
    pub fn disconnect(&self, id: u32) -> bool {
        let is_known = self.clients().iter().any(|client| client.id == id);
        if is_known {
            lock(&self.server.pairing).dismiss(|client| client.id == id);
        }
        is_known
    }

    /// Sets the entities that no client can pick or drag.
    pub fn set_locked(&self, entities: &FastSet<Entity>) {
        let mut locked = lock(&self.server.locked);
        if *locked != *entities {
            locked.clone_from(entities);
        }
    }
}

fn listen(
    runtime: &tokio::runtime::Handle,
    server: &Arc<ServerState>,
    ip: Ipv4Addr,
) -> io::Result<HttpServer> {
    let listener = std::net::TcpListener::bind((ip, 0))?;
    listener.set_nonblocking(true)?;
    let (address, _inside) = (listener.local_addr()?, runtime.enter());
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let serving = net::serve(listener, address, server.clone());
    let task = runtime.spawn(serving).abort_handle();
    Ok(HttpServer { address, task })
}

impl Drop for Remote {
    fn drop(&mut self) {
        lock(&self.server.pairing).dismiss(|_| true);
        // A thread that panicked has already reported it.
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
        for thread in std::mem::take(&mut *lock(&self.server.threads)) {
            let _ = thread.join();
        }
    }
}
