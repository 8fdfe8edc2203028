//! The remote display: from an input to the decoded frame that shows it, by stage, at 720p.
//!
//! The cube is dragged at 60 moves a second. Now and then it jumps to the other side of the picture,
//! and that move is timed until the decoded pixels show it there.
//!
//! `TENON_REMOTE_NATIVE` leaves the browser out, for a machine with neither Chromium nor Rust.
//! `TENON_REMOTE_LINK` shows the adaptation to a poor link instead.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../remote/browser.rs"]
mod browser;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../remote/host.rs"]
mod host;
#[path = "../remote/link.rs"]
mod link;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../remote/native.rs"]
mod native;

use std::time::{Duration, Instant};

use tenon_remote::Remote;
use tenon_render::Gpu;
use tenon_schema::Color;

use self::browser::Browser;
use self::host::Host;
use self::native::Native;
use crate::measure::{Samples, time};
use crate::support::{Drive, Json, TestProject, json};

const JUMPS: usize = 100;
const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
const STAGES: [(&str, &str); 7] = [
    ("apply", "input reaches the scene"),
    ("pace", "wait for the frame's turn"),
    ("render", "render, convert and read back"),
    ("encode", "encode"),
    ("network", "network, both ways"),
    ("decode", "decode"),
    ("present", "hand over to the compositor"),
];

pub fn run() {
    if std::env::var_os("TENON_REMOTE_LINK").is_some() {
        return link::demonstrate();
    }
    let gpu = Gpu::open(&wgpu::Instance::default(), None).unwrap();
    let adapter = gpu.adapter.get_info().name;
    report("a native client", &in_native_client(), &adapter);
    if std::env::var_os("TENON_REMOTE_NATIVE").is_none() {
        report("Chromium", &in_chromium(), &adapter);
    }
}

/// `run` has `rate`, and `jumps` with the milliseconds of each stage, until `received` and in `total`.
fn report(client: &str, run: &Json, adapter: &str) {
    let seconds = |jump: &Json, stage: &str| jump[stage].as_f64().map(|ms| ms / 1e3);
    let row = |label: &str, stage: &str| {
        let jumps = run["jumps"].as_array().unwrap().iter();
        let of = |jump| match stage {
            "network" => {
                let in_editor = STAGES[..4].iter().map(|(stage, _)| seconds(jump, stage));
                Some(seconds(jump, "received")? - in_editor.sum::<Option<f64>>()?)
            }
            _ => seconds(jump, stage),
        };
        let samples: Vec<_> = jumps.filter_map(of).collect();
        if !samples.is_empty() {
            let samples = Samples::from_iter(samples);
            let [median, slow] = [0.5, 0.95].map(|fraction| time(samples.quantile(fraction)));
            println!("{label:<52} {median:>10} {slow:>10}");
        }
    };
    row(
        &format!("Remote input to decoded frame, in {client}"),
        "total",
    );
    for (stage, label) in STAGES {
        row(&format!("  {label}"), stage);
    }
    let [rate, full] = ["rate", "full"].map(|key| run[key].as_f64().unwrap());
    println!(
        "  {rate:.1} frames a second, {:.0}% at 1280x720, on {adapter}. On a GPU the target is 30 and 40 ms",
        full * 100.0
    );
}

fn in_native_client() -> Json {
    let folder = tempfile::tempdir().unwrap();
    let (core, cube) = native::unbuilt_core(folder.path());
    core.send(tenon_core::Command::Select(vec![cube]));
    let remote = Remote::start(&core, || {}).unwrap();
    let urls = remote.invitation().urls;
    let (address, secret) = native::split(&urls[0]);
    let mut client = Native::connect(address, secret, [1280, 720]);
    client.serve_until(Instant::now() + Duration::from_secs(3));
    let hold = |at: [f64; 2], trace: Option<usize>| json!({"type": "pointer", "at": at, "buttons": 1, "trace": trace});
    client.send(hold(client.cube().unwrap(), None));

    let (started, first, mut ticks) = (Instant::now(), client.frames.len(), 0);
    let jumps = (0..=JUMPS).map(|jump| {
        let (x, earlier, sent) = ([0.3, 0.7][jump % 2], client.frames.len(), Instant::now());
        let shows = |frame: &&native::Frame| frame.cube.is_some_and(|at| (at[0] - x).abs() < 0.1);
        // Uneven, so that jumps do not fall in step with frames.
        let mut rest = 5 + jump * 3 % 7;
        for tick in 0.. {
            assert!(tick < 3600, "the cube never arrived");
            let y = 0.45 + 0.1 * (f64::from(ticks) * 0.2).sin();
            client.send(hold([x, y], (tick == 0).then_some(jump)));
            ticks += 1;
            client.serve_until(started + TICK * ticks);
            rest -= usize::from(client.frames[earlier..].iter().any(|frame| shows(&frame)));
            if rest == 0 {
                break;
            }
        }
        client.until("the trace", |client| {
            client.last("trace").is_some_and(|it| it["id"] == jump)
        });
        let frame = client.frames[earlier..].iter().find(shows).unwrap();
        let milliseconds = |duration: Duration| json!(duration.as_secs_f64() * 1e3);
        // The stages count only if they are of the frame that was seen.
        let trace = client
            .last("trace")
            .filter(|trace| trace["rtp"] == frame.rtp);
        let mut stages = trace.cloned().unwrap_or_default();
        stages["received"] = milliseconds(frame.received - sent);
        stages["decode"] = milliseconds(frame.decoded - frame.received);
        stages["total"] = milliseconds(frame.decoded - sent);
        stages
    });
    let jumps: Vec<_> = jumps.collect();
    let frames = &client.frames[first..];
    let full = frames
        .iter()
        .filter(|frame| frame.size == (1280, 720))
        .count();
    json!({
        "jumps": jumps[1..],
        "rate": frames.len() as f64 / started.elapsed().as_secs_f64(),
        "full": full as f64 / frames.len() as f64,
    })
}

fn in_chromium() -> Json {
    let (project, host) = (TestProject::new(), Host::new(Some("192.168.77.1")));
    let mut drive = host.drive(&project);
    let url = drive.just("remote")["url"].take();
    let mut page = open_at_720p(&host, &mut drive, &url);
    page.run(include_str!("../remote/latency.js"));
    page.run(&format!("timeJumps({JUMPS})"))
}

/// Gives the editor a selected cube that is easy to find, and waits for the page to show it.
fn open_at_720p(host: &Host, drive: &mut Drive, url: &Json) -> Browser {
    drive.set(
        "Cube",
        "Material",
        "color",
        json!(Color::hex(native::CUBE).to_array()),
    );
    drive.set("Cube", "Material", "unlit", true);
    drive.ok(json!({"do": "select", "entity": "Cube"}));
    let mut page = Browser::start(host);
    // With room for the bar and the panel.
    page.emulate([1280 + 330, 720 + 56], false);
    page.open(url);
    page.until("theVideo().videoWidth == 1280 && theVideo().videoHeight == 720 && blob(CUBE)");
    page
}
