//! One client's WebRTC connection: packets in and out, and what they mean for its display.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use str0m::bwe::{Bitrate, BweKind};
use str0m::channel::ChannelId;
use str0m::media::{MediaKind, MediaTime, Mid};
use str0m::net::{Protocol, Receive};
use str0m::{Event, Input, Output, Rtc, RtcError};
use tokio::net::UdpSocket;
use tokio::sync::mpsc;

use crate::display::DisplayHandle;
use crate::lock;
use crate::message::{Incoming, MessageReader, Outgoing, Violation};
use crate::pairing::Admission;
use crate::remote::ServerState;
use crate::video::{EncodedFrame, FlowControl};

/// After this much silence, what the client holds is released; after the second, it is gone.
const STALL_TIMEOUT: Duration = Duration::from_secs(3);
const LOSS_TIMEOUT: Duration = Duration::from_secs(15);
/// Far above the video's bitrate, because packets are paced at the estimate: on a fast link a frame
/// then leaves in a fraction of its interval.
const WANTED_ESTIMATE: Bitrate = Bitrate::mbps(50);
const MAX_UNSENT_MESSAGES: usize = 512;

pub(crate) enum ToLink {
    Message(Outgoing),
    Frame(EncodedFrame),
    /// The display cannot go on, for this reason.
    Failed(String),
}

pub(crate) type Outbox = mpsc::UnboundedSender<ToLink>;

/// Why a link ended.
#[derive(Debug, thiserror::Error)]
enum LinkEnd {
    /// The client is told nothing, and may come back.
    #[error("{0}")]
    Lost(String),
    /// The client is told, and should not come back by itself.
    #[error("{0}")]
    Dismissed(String),
}

impl From<RtcError> for LinkEnd {
    fn from(error: RtcError) -> Self {
        Self::Lost(error.to_string())
    }
}

impl From<Violation> for LinkEnd {
    fn from(violation: Violation) -> Self {
        Self::Dismissed(format!("The editor refused this client: {violation}."))
    }
}

struct ClientLink {
    rtc: Rtc,
    socket: UdpSocket,
    address: SocketAddr,
    peer: IpAddr,
    admission: Admission,
    server: Arc<ServerState>,
    flow: Arc<FlowControl>,
    outbox: Outbox,
    video: Option<Mid>,
    /// Once the client has opened its channel.
    open: Option<(ChannelId, DisplayHandle)>,
    reader: MessageReader,
    unsent: VecDeque<Vec<u8>>,
    last_received: Instant,
    is_stalled: bool,
    padded_bitrate: u32,
}

pub(super) async fn run(
    mut rtc: Rtc,
    socket: UdpSocket,
    address: SocketAddr,
    peer: IpAddr,
    admission: Admission,
    server: Arc<ServerState>,
) {
    let ((outbox, mut outgoing), now) = (mpsc::unbounded_channel(), Instant::now());
    rtc.bwe().set_bitrate(Bitrate::ZERO, WANTED_ESTIMATE);
    let mut link = ClientLink {
        rtc,
        socket,
        address,
        peer,
        admission,
        server,
        flow: Arc::new(FlowControl::new(now)),
        outbox,
        video: None,
        open: None,
        reader: MessageReader::new(now),
        unsent: VecDeque::new(),
        last_received: now,
        is_stalled: false,
        padded_bitrate: 0,
    };
    let Err(end) = link.serve(&mut outgoing).await;
    tracing::info!(%peer, %end, "a remote display's link ended");
    if let LinkEnd::Dismissed(reason) = end {
        link.send_bye(reason).await;
    }
}

impl ClientLink {
    async fn serve(
        &mut self,
        outgoing: &mut mpsc::UnboundedReceiver<ToLink>,
    ) -> Result<std::convert::Infallible, LinkEnd> {
        let mut buffer = [0; 2048];
        loop {
            self.pad();
            let mut due = self.poll().await?;
            if self.write_messages()? {
                due = self.poll().await?;
            }
            let due = due.min(self.check_timeouts()?);
            self.report_backlog();
            let idle = async {
                // The timer's resolution is a millisecond, too coarse for what is due already.
                match due > Instant::now() {
                    true => tokio::time::sleep_until(due.into()).await,
                    false => tokio::task::yield_now().await,
                }
            };
            tokio::select! {
                biased;
                reason = &mut self.admission.dismissed => {
                    return Err(LinkEnd::Dismissed(reason.unwrap_or_default().into()));
                }
                Some(next) = outgoing.recv() => match next {
                    ToLink::Message(message) => self.send_message(&message),
                    ToLink::Frame(frame) => self.write_frame(frame)?,
                    ToLink::Failed(reason) => return Err(LinkEnd::Dismissed(reason)),
                },
                received = self.socket.recv_from(&mut buffer) => {
                    // An error only reports that an earlier packet was not delivered.
                    if let Ok((length, source)) = received {
                        self.receive(&buffer[..length], source)?;
                    }
                }
                () = idle => self.rtc.handle_input(Input::Timeout(Instant::now()))?,
            }
        }
    }

    /// Packets are taken only from the device that paired. On loopback, a browser may send from
    /// any of this computer's addresses.
    fn is_client(&self, address: SocketAddr) -> bool {
        address.ip() == self.peer || self.address.ip().is_loopback()
    }

    fn receive(&mut self, packet: &[u8], source: SocketAddr) -> Result<(), LinkEnd> {
        if self.is_client(source)
            && let Ok(packet) = Receive::new(Protocol::Udp, source, self.address, packet)
        {
            let input = Input::Receive(Instant::now(), packet);
            if self.rtc.accepts(&input) {
                self.rtc.handle_input(input)?;
            }
        }
        Ok(())
    }

    /// Sends and handles all that the connection has, and gives when it next needs the time.
    async fn poll(&mut self) -> Result<Instant, LinkEnd> {
        loop {
            match self.rtc.poll_output()? {
                Output::Timeout(due) => return Ok(due),
                Output::Event(event) => self.handle(event)?,
                // A packet that cannot leave is lost like any other.
                Output::Transmit(packet) => {
                    _ = (self.socket.send_to(&packet.contents, packet.destination)).await
                }
            }
        }
    }

    fn handle(&mut self, event: Event) -> Result<(), LinkEnd> {
        match event {
            Event::MediaAdded(media) if media.kind == MediaKind::Video => {
                self.video = Some(media.mid)
            }
            Event::ChannelOpen(channel, _) if self.open.is_none() => {
                let display = DisplayHandle::start(&self.server, &self.flow, &self.outbox)
                    .map_err(|error| LinkEnd::Lost(error.to_string()))?;
                self.open = Some((channel, display));
            }
            Event::ChannelOpen(..) => {
                return Err(LinkEnd::Dismissed("A client has one data channel.".into()));
            }
            Event::ChannelData(data) => self.read(&data.data)?,
            Event::ChannelClose(_) | Event::Closed => return Err(LinkEnd::Lost("it left".into())),
            Event::KeyframeRequest(_) => self.flow.want_keyframe(),
            Event::EgressBitrateEstimate(BweKind::Twcc { estimate, .. }) => {
                self.flow.set_estimate(estimate.as_f64() as u32)
            }
            _ => {}
        }
        Ok(())
    }

    fn read(&mut self, bytes: &[u8]) -> Result<(), LinkEnd> {
        (self.last_received, self.is_stalled) = (Instant::now(), false);
        match self.reader.read(bytes, self.last_received)? {
            Incoming::Ping { id } => {
                let bitrate = self.flow.bitrate();
                self.send_message(&Outgoing::Pong { id, bitrate });
                Ok(())
            }
            message => self.deliver(message),
        }
    }

    fn deliver(&self, message: Incoming) -> Result<(), LinkEnd> {
        match &self.open {
            Some((_, display)) if !display.deliver(message) => Err(LinkEnd::Lost(
                "the editor cannot keep up with its input".into(),
            )),
            _ => Ok(()),
        }
    }

    /// Releases or drops a silent client, and gives when to check again.
    fn check_timeouts(&mut self) -> Result<Instant, LinkEnd> {
        let silence = self.last_received.elapsed();
        if silence >= LOSS_TIMEOUT || !self.rtc.is_alive() {
            return Err(LinkEnd::Lost("it fell silent".into()));
        }
        if silence >= STALL_TIMEOUT && !std::mem::replace(&mut self.is_stalled, true) {
            self.deliver(Incoming::Release {})?;
        }
        match self.is_stalled {
            true => Ok(self.last_received + LOSS_TIMEOUT),
            false => Ok(self.last_received + STALL_TIMEOUT),
        }
    }

    fn send_message(&mut self, message: &Outgoing) {
        let bytes = serde_json::to_vec(message).expect("messages have only string keys");
        self.unsent.push_back(bytes);
    }

    /// Gives whether it wrote any.
    fn write_messages(&mut self) -> Result<bool, LinkEnd> {
        let before = self.unsent.len();
        let channel = self.open.as_ref().and_then(|open| self.rtc.channel(open.0));
        if let Some(mut channel) = channel {
            while let Some(bytes) = self.unsent.front()
                && channel.write(false, bytes)?
            {
                self.unsent.pop_front();
            }
        }
        match self.unsent.len() > MAX_UNSENT_MESSAGES {
            true => Err(LinkEnd::Lost("it takes no messages".into())),
            false => Ok(self.unsent.len() < before),
        }
    }

    fn write_frame(&mut self, frame: EncodedFrame) -> Result<(), LinkEnd> {
        let Some(writer) = self.video.and_then(|mid| self.rtc.writer(mid)) else {
            return Ok(());
        };
        let payload_type = writer.payload_params().next().map(|params| params.pt());
        if let Some(payload_type) = payload_type {
            // No delay tells the browser to show each frame as soon as it is decoded.
            let writer = writer.playout_delay(MediaTime::ZERO, MediaTime::ZERO);
            let time = MediaTime::from_90khz(frame.rtp);
            writer.write(payload_type, frame.at, time, frame.bytes)?;
        }
        Ok(())
    }

    fn pad(&mut self) {
        let bitrate = self.flow.padded_bitrate(Instant::now());
        if std::mem::replace(&mut self.padded_bitrate, bitrate) != bitrate {
            (self.rtc.bwe()).set_bitrate(Bitrate::bps(bitrate.into()), WANTED_ESTIMATE);
        }
    }

    fn report_backlog(&mut self) {
        let channel = self.open.as_ref().and_then(|open| self.rtc.channel(open.0));
        let messages = channel.map_or(0, |mut channel| channel.buffered_amount());
        let mut api = self.rtc.direct_api();
        let stream = self.video.and_then(|mid| api.stream_tx_by_mid(mid, None));
        let video = stream.and_then(|stream| Some(stream.queue_info()?.byte_size()));
        self.flow.set_backlog(video.unwrap_or(0), messages);
    }

    /// Sends one last message. If that is lost, the client learns the same as it tries to come back.
    async fn send_bye(&mut self, reason: String) {
        self.unsent.clear();
        self.send_message(&Outgoing::Bye { reason });
        if self.write_messages().is_ok() {
            while let Ok(output @ (Output::Transmit(_) | Output::Event(_))) = self.rtc.poll_output()
            {
                if let Output::Transmit(packet) = output {
                    let _ = (self.socket.send_to(&packet.contents, packet.destination)).await;
                }
            }
        }
    }
}

impl Drop for ClientLink {
    fn drop(&mut self) {
        self.flow.close();
        lock(&self.server.pairing).release_connection(self.admission.connection, Instant::now());
        (self.server.wake)();
    }
}
