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
use crate::message::{Incoming, Outgoing, Reader, Violation};
use crate::pairing::Seat;
use crate::remote::Shared;
use crate::video::{Flow, Frame};

/// After this much silence, what the client holds is released; after the second, it is gone.
const STALLED: Duration = Duration::from_secs(3);
const LOST: Duration = Duration::from_secs(15);
/// Far above the video's bitrate, because packets are paced at the estimate: on a fast link a frame
/// then leaves in a fraction of its interval.
const WANTED_ESTIMATE: Bitrate = Bitrate::mbps(50);
const MAX_UNSENT_MESSAGES: usize = 512;

pub(crate) enum ToLink {
    Message(Outgoing),
    Frame(Frame),
    /// The display cannot go on, for this reason.
    Failed(String),
}

pub(crate) type Outbox = mpsc::UnboundedSender<ToLink>;

/// Why a link ended.
#[derive(Debug, thiserror::Error)]
enum End {
    /// The client is told nothing, and may come back.
    #[error("{0}")]
    Lost(String),
    /// The client is told, and should not come back by itself.
    #[error("{0}")]
    Dismissed(String),
}

impl From<RtcError> for End {
    fn from(error: RtcError) -> Self {
        Self::Lost(error.to_string())
    }
}

impl From<Violation> for End {
    fn from(violation: Violation) -> Self {
        Self::Dismissed(format!("The editor refused this client: {violation}."))
    }
}

struct Link {
    rtc: Rtc,
    socket: UdpSocket,
    address: SocketAddr,
    peer: IpAddr,
    seat: Seat,
    shared: Arc<Shared>,
    flow: Arc<Flow>,
    outbox: Outbox,
    video: Option<Mid>,
    /// Once the client has opened its channel.
    open: Option<(ChannelId, DisplayHandle)>,
    reader: Reader,
    unsent: VecDeque<Vec<u8>>,
    heard: Instant,
    is_stalled: bool,
    padded_bitrate: u32,
}

pub(super) async fn run(
    mut rtc: Rtc,
    socket: UdpSocket,
    address: SocketAddr,
    peer: IpAddr,
    seat: Seat,
    shared: Arc<Shared>,
) {
    let ((outbox, mut outgoing), now) = (mpsc::unbounded_channel(), Instant::now());
    rtc.bwe().set_bitrate(Bitrate::ZERO, WANTED_ESTIMATE);
    let mut link = Link {
        rtc,
        socket,
        address,
        peer,
        seat,
        shared,
        flow: Arc::new(Flow::new(now)),
        outbox,
        video: None,
        open: None,
        reader: Reader::new(now),
        unsent: VecDeque::new(),
        heard: now,
        is_stalled: false,
        padded_bitrate: 0,
    };
    let Err(end) = link.serve(&mut outgoing).await;
    tracing::info!(%peer, %end, "a remote display's link ended");
    if let End::Dismissed(reason) = end {
        link.say_bye(reason).await;
    }
}

impl Link {
    async fn serve(
        &mut self,
        outgoing: &mut mpsc::UnboundedReceiver<ToLink>,
    ) -> Result<std::convert::Infallible, End> {
        let mut buffer = [0; 2048];
        loop {
            self.pad();
            let mut due = self.poll().await?;
            if self.write_messages()? {
                due = self.poll().await?;
            }
            let due = due.min(self.watch_silence()?);
            self.report_backlog();
            let idle = async {
                // The timer's grain is a millisecond, too coarse for what is due already.
                match due > Instant::now() {
                    true => tokio::time::sleep_until(due.into()).await,
                    false => tokio::task::yield_now().await,
                }
            };
            tokio::select! {
                biased;
                reason = &mut self.seat.dismissed => {
                    return Err(End::Dismissed(reason.unwrap_or_default().into()));
                }
                Some(next) = outgoing.recv() => match next {
                    ToLink::Message(message) => self.say(&message),
                    ToLink::Frame(frame) => self.write_frame(frame)?,
                    ToLink::Failed(reason) => return Err(End::Dismissed(reason)),
                },
                received = self.socket.recv_from(&mut buffer) => {
                    // An error is news of an earlier packet that did not arrive.
                    if let Ok((length, source)) = received {
                        self.receive(&buffer[..length], source)?;
                    }
                }
                () = idle => self.rtc.handle_input(Input::Timeout(Instant::now()))?,
            }
        }
    }

    /// Only the device that paired is heard, and so answered. On loopback, a browser may send from
    /// any of this computer's addresses.
    fn is_client(&self, address: SocketAddr) -> bool {
        address.ip() == self.peer || self.address.ip().is_loopback()
    }

    fn receive(&mut self, packet: &[u8], source: SocketAddr) -> Result<(), End> {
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
    async fn poll(&mut self) -> Result<Instant, End> {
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

    fn handle(&mut self, event: Event) -> Result<(), End> {
        match event {
            Event::MediaAdded(media) if media.kind == MediaKind::Video => {
                self.video = Some(media.mid)
            }
            Event::ChannelOpen(channel, _) if self.open.is_none() => {
                let display = DisplayHandle::start(&self.shared, &self.flow, &self.outbox)
                    .map_err(|error| End::Lost(error.to_string()))?;
                self.open = Some((channel, display));
            }
            Event::ChannelOpen(..) => {
                return Err(End::Dismissed("A client has one data channel.".into()));
            }
            Event::ChannelData(data) => self.read(&data.data)?,
            Event::ChannelClose(_) | Event::Closed => return Err(End::Lost("it left".into())),
            Event::KeyframeRequest(_) => self.flow.want_keyframe(),
            Event::EgressBitrateEstimate(BweKind::Twcc { estimate, .. }) => {
                self.flow.set_estimate(estimate.as_f64() as u32)
            }
            _ => {}
        }
        Ok(())
    }

    fn read(&mut self, bytes: &[u8]) -> Result<(), End> {
        (self.heard, self.is_stalled) = (Instant::now(), false);
        match self.reader.read(bytes, self.heard)? {
            Incoming::Ping { id } => {
                let bitrate = self.flow.bitrate();
                self.say(&Outgoing::Pong { id, bitrate });
                Ok(())
            }
            message => self.deliver(message),
        }
    }

    fn deliver(&self, message: Incoming) -> Result<(), End> {
        match &self.open {
            Some((_, display)) if !display.deliver(message) => {
                Err(End::Lost("the editor cannot keep up with its input".into()))
            }
            _ => Ok(()),
        }
    }

    /// Acts on a client's silence, and gives when to look again.
    fn watch_silence(&mut self) -> Result<Instant, End> {
        let silence = self.heard.elapsed();
        if silence >= LOST || !self.rtc.is_alive() {
            return Err(End::Lost("it fell silent".into()));
        }
        if silence >= STALLED && !std::mem::replace(&mut self.is_stalled, true) {
            self.deliver(Incoming::Release {})?;
        }
        Ok(self.heard + if self.is_stalled { LOST } else { STALLED })
    }

    fn say(&mut self, message: &Outgoing) {
        let bytes = serde_json::to_vec(message).expect("messages have only string keys");
        self.unsent.push_back(bytes);
    }

    /// Gives whether it wrote any.
    fn write_messages(&mut self) -> Result<bool, End> {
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
            true => Err(End::Lost("it takes no messages".into())),
            false => Ok(self.unsent.len() < before),
        }
    }

    fn write_frame(&mut self, frame: Frame) -> Result<(), End> {
        let Some(writer) = self.video.and_then(|mid| self.rtc.writer(mid)) else {
            return Ok(());
        };
        let payload_type = writer.payload_params().next().map(|params| params.pt());
        if let Some(payload_type) = payload_type {
            // No delay tells the browser to show each frame as soon as it is decoded.
            writer
                .playout_delay(MediaTime::ZERO, MediaTime::ZERO)
                .write(
                    payload_type,
                    frame.at,
                    MediaTime::from_90khz(frame.rtp),
                    frame.bytes,
                )?;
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
    async fn say_bye(&mut self, reason: String) {
        self.unsent.clear();
        self.say(&Outgoing::Bye { reason });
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

impl Drop for Link {
    fn drop(&mut self) {
        self.flow.close();
        lock(&self.shared.pairing).vacate(self.seat.connection, Instant::now());
        (self.shared.wake)();
    }
}
