//! A client with no browser, on str0m and openh264.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::{Duration, Instant};

use openh264::decoder::{DecodedYUV, Decoder};
use openh264::formats::YUVSource;
use str0m::change::SdpAnswer;
use str0m::channel::ChannelId;
use str0m::media::{Direction, KeyframeRequestKind, MediaKind};
use str0m::net::{Protocol, Receive};
use str0m::{Candidate, Event, Input, Output, Rtc};
use tenon_core::{Command, Console, Core, Edit, Options, Project, Target};
use tenon_schema::{Attribute, Color, Entity, Path, Value};

use crate::support::{Json, json};

/// Nothing else in the starter scene is near this colour.
pub const CUBE: u32 = 0xdc28b4;

/// The starter scene with an unlit cube, in `folder`. It is not trusted, so nothing is built.
pub fn unbuilt_core(folder: &std::path::Path) -> (Core, Entity) {
    let options = Options {
        interactive: true,
        consented: false,
        user_dir: folder.join("user"),
        console: Console::default(),
        wake: std::sync::Arc::new(|| {}),
    };
    let core = Core::open(Project::create(folder.join("project")).unwrap(), options);
    let cube = paint_cube(&core);
    (core, cube)
}

pub fn paint_cube(core: &Core) -> Entity {
    core.ask(Command::Select(Vec::new())).wait().unwrap();
    let cube = core.shown().view.outline.named("Cube").next().unwrap();
    for (field, value) in [
        ("color", Color::hex(CUBE).to_value()),
        ("unlit", Value::Bool(true)),
    ] {
        let edit = Command::Edit {
            target: Target::new(cube, "Material"),
            path: Path::field(field),
            edit: Edit::Set(value),
        };
        core.ask(edit).wait().unwrap();
    }
    cube
}

/// The server's address and the secret.
pub fn split(url: &str) -> (SocketAddr, &str) {
    let (address, secret) = url.trim_start_matches("http://").split_once("/#").unwrap();
    (address.parse().unwrap(), secret)
}

/// Sends `request` as it is, and gives the whole response.
pub fn http(address: SocketAddr, request: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(request.as_bytes()).unwrap();
    // A server that refuses a request unread resets the connection after its answer.
    let _ = stream.read_to_string(&mut response);
    response
}

pub fn post(address: SocketAddr, key: &str, body: &str) -> String {
    format!(
        "POST /connect HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}\r\n\
         Authorization: Bearer {key}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

#[allow(dead_code, reason = "the benchmark reads the times")]
pub struct Frame {
    pub rtp: u32,
    pub received: Instant,
    pub decoded: Instant,
    pub size: (usize, usize),
    pub bytes: usize,
    /// The middle of the cube, as a share of the picture.
    pub cube: Option<[f64; 2]>,
}

pub struct Native {
    pub ticket: String,
    pub messages: Vec<Json>,
    pub frames: Vec<Frame>,
    rtc: Rtc,
    socket: UdpSocket,
    channel: ChannelId,
    decoder: Decoder,
    next_ping: Instant,
}

impl Native {
    pub fn connect(address: SocketAddr, key: &str, [width, height]: [u32; 2]) -> Self {
        let socket = UdpSocket::bind((address.ip(), 0)).unwrap();
        let mut rtc = Rtc::new(Instant::now());
        rtc.add_local_candidate(Candidate::host(socket.local_addr().unwrap(), "udp").unwrap());
        let mut change = rtc.sdp_api();
        change.add_media(MediaKind::Video, Direction::RecvOnly, None, None, None);
        let channel = change.add_channel("tenon".into());
        let (offer, pending) = change.apply().unwrap();
        let hello = json!({"version": 1, "name": "Native", "sdp": offer.to_sdp_string()});
        let response = http(address, &post(address, key, &hello.to_string()));
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
        let answer: Json =
            serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
        let sdp = SdpAnswer::from_sdp_string(answer["sdp"].as_str().unwrap()).unwrap();
        rtc.sdp_api().accept_answer(pending, sdp).unwrap();
        let mut client = Self {
            ticket: answer["ticket"].as_str().unwrap().into(),
            messages: Vec::new(),
            frames: Vec::new(),
            rtc,
            socket,
            channel,
            decoder: Decoder::new().unwrap(),
            next_ping: Instant::now(),
        };
        client.until("a pong", |client| client.last("pong").is_some());
        client.send(
            json!({"type": "size", "width": width, "height": height, "scale": 1, "coarse": false}),
        );
        client.until("the cube", |client| client.cube().is_some());
        client
    }

    pub fn cube(&self) -> Option<[f64; 2]> {
        self.frames.last()?.cube
    }

    /// The newest message of a type.
    pub fn last(&self, kind: &str) -> Option<&Json> {
        self.messages
            .iter()
            .rfind(|message| message["type"] == kind)
    }

    pub fn send(&mut self, message: Json) {
        if let Some(mut channel) = self.rtc.channel(self.channel) {
            let text = message.to_string();
            assert!(channel.write(false, text.as_bytes()).unwrap());
        }
        self.poll();
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !done(self) {
            assert!(
                Instant::now() < deadline,
                "waited in vain for {what}: {:?}",
                self.last("bye")
            );
            self.serve_until(Instant::now() + Duration::from_millis(10));
        }
    }

    pub fn serve_until(&mut self, deadline: Instant) {
        let mut buffer = [0; 2048];
        while Instant::now() < deadline {
            if self.next_ping <= Instant::now() {
                self.next_ping = Instant::now() + Duration::from_millis(500);
                self.send(json!({"type": "ping", "id": 0}));
            }
            // A socket's own timeout is too coarse to send input at a steady rate.
            let due = self.poll().min(deadline);
            self.socket.set_nonblocking(true).unwrap();
            let input = match self.socket.recv_from(&mut buffer) {
                Ok((length, source)) => {
                    let here = self.socket.local_addr().unwrap();
                    let packet = Receive::new(Protocol::Udp, source, here, &buffer[..length]);
                    Input::Receive(Instant::now(), packet.unwrap())
                }
                Err(_) => {
                    std::thread::sleep((due - Instant::now()).min(Duration::from_micros(200)));
                    Input::Timeout(Instant::now())
                }
            };
            self.rtc.handle_input(input).unwrap();
        }
    }

    fn poll(&mut self) -> Instant {
        loop {
            match self.rtc.poll_output().unwrap() {
                Output::Timeout(due) => return due,
                Output::Transmit(packet) => {
                    self.socket
                        .send_to(&packet.contents, packet.destination)
                        .unwrap();
                }
                Output::Event(Event::ChannelData(message)) => self
                    .messages
                    .push(serde_json::from_slice(&message.data).unwrap()),
                Output::Event(Event::MediaData(frame)) => {
                    let received = Instant::now();
                    let picture = self.decoder.decode(&frame.data);
                    if picture.is_err() || !frame.contiguous {
                        let mut writer = self.rtc.writer(frame.mid).unwrap();
                        writer
                            .request_keyframe(None, KeyframeRequestKind::Pli)
                            .unwrap();
                    }
                    self.frames
                        .extend(picture.ok().flatten().map(|picture| Frame {
                            rtp: frame.time.numer() as u32,
                            received,
                            decoded: Instant::now(),
                            size: picture.dimensions(),
                            bytes: frame.data.len(),
                            cube: find_cube(&picture),
                        }));
                }
                Output::Event(_) => {}
            }
        }
    }
}

fn find_cube(picture: &DecodedYUV) -> Option<[f64; 2]> {
    let ((width, height), stride) = (picture.dimensions_uv(), picture.strides().1);
    let (mut sum, mut count) = ([0, 0], 0);
    for y in (0..height).step_by(2) {
        for x in (0..width).step_by(2) {
            if picture.u()[y * stride + x] > 150 && picture.v()[y * stride + x] > 180 {
                (sum, count) = ([sum[0] + x, sum[1] + y], count + 1);
            }
        }
    }
    let share = |sum: usize, side: usize| (sum as f64 / f64::from(count) + 0.5) / side as f64;
    (count > 3).then(|| [share(sum[0], width), share(sum[1], height)])
}
