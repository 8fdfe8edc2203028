//! `just remote-link`: the editor and Chromium in two namespaces, joined by a link that gets worse
//! and then better. The link is this program, between two TUN devices, so it needs no netem.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::host::{Host, is_root};
use crate::support::{TestProject, json, run};

/// Packets that would wait longer than this are dropped, as by a router.
const MAX_QUEUE: Duration = Duration::from_millis(200);

/// The same in both directions.
#[derive(Clone, Copy)]
struct Quality {
    bits_a_second: f64,
    delay_ms: u64,
    loss: f64,
}

const fn quality(bits_a_second: f64, delay_ms: u64, loss: f64) -> Quality {
    Quality {
        bits_a_second,
        delay_ms,
        loss,
    }
}

const GOOD: Quality = quality(30e6, 2, 0.0);

pub fn demonstrate() {
    assert!(is_root(), "making the link's devices needs root");
    let (project, editor, device) = (TestProject::new(), Host::new(None), Host::new(None));
    let quality_now = Arc::new(Mutex::new(GOOD));
    let ends =
        [(&editor, "192.168.77.1"), (&device, "192.168.77.2")].map(|(host, ip)| plug(host, ip));
    for (from, to) in [(0, 1), (1, 0)] {
        let [from, to] = [from, to].map(|end| ends[end].try_clone().unwrap());
        carry(from, to, quality_now.clone());
    }
    let mut drive = editor.drive(&project);
    let url = drive.ok(json!({"do": "remote", "share": true}))["url"].take();
    let mut page = super::open_at_720p(&device, &mut drive, &url);
    page.run(include_str!("latency.js"));
    page.run("orbit().then((report) => { window.report = report })");

    let mut phase = |title: &str, quality: Quality, rows: u32| {
        println!("\n{title}");
        *quality_now.lock().unwrap() = quality;
        let reports = (0..rows).map(|_| {
            thread::sleep(Duration::from_secs(3));
            let report = page.run("report()");
            let delay = report["delay"]
                .as_f64()
                .map_or("-".into(), |ms| format!("{ms:.0}"));
            let rate = report["rate"].as_f64().unwrap();
            let state = report["state"].as_str().unwrap();
            println!("  {rate:>4.1} frames/s  {delay:>4} ms from input to frame  {state}");
            (rate > 0.0).then(|| report["height"].as_u64().unwrap())
        });
        reports.collect::<Vec<_>>().pop().flatten()
    };
    assert_eq!(phase("30 Mbit/s, 2 ms each way", GOOD, 3), Some(720));
    let title = "5 Mbit/s, 30 ms each way, 3% lost";
    let lossy = phase(title, quality(5e6, 30, 0.03), 4);
    assert!(lossy.is_some(), "the picture did not survive the loss");
    let title = "400 kbit/s, 30 ms each way, 1% lost";
    let narrow = phase(title, quality(4e5, 30, 0.01), 7);
    let has_shrunk = narrow.is_some_and(|height| height < 720);
    assert!(has_shrunk, "the picture did not shrink");
    assert_eq!(phase("30 Mbit/s again", GOOD, 10), Some(720));
    assert_eq!(phase("Cut", quality(30e6, 2, 1.0), 6), None);
    assert_eq!(phase("Mended", GOOD, 6), Some(720));
}

/// Gives `host` a device with the address `ip`, and returns the device's far end.
fn plug(host: &Host, ip: &str) -> File {
    let namespace = File::open(format!("/proc/{}/ns/net", host.id())).unwrap();
    let make = move || {
        // SAFETY: the descriptor is open, and only this short-lived thread changes its namespace.
        let entered = unsafe { libc::setns(namespace.as_raw_fd(), libc::CLONE_NEWNET) };
        assert_eq!(entered, 0, "{}", std::io::Error::last_os_error());
        let tun = File::options()
            .read(true)
            .write(true)
            .open("/dev/net/tun")
            .unwrap();
        // SAFETY: zeros are a valid `ifreq`. The empty name makes the kernel choose `tun0`.
        let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
        request.ifr_ifru.ifru_flags = (libc::IFF_TUN | libc::IFF_NO_PI) as _;
        // SAFETY: TUNSETIFF reads and writes one `ifreq`, during the call.
        let made = unsafe { libc::ioctl(tun.as_raw_fd(), libc::TUNSETIFF, &raw mut request) };
        assert_eq!(made, 0, "{}", std::io::Error::last_os_error());
        tun
    };
    let tun = thread::spawn(make).join().unwrap();
    let script = format!(
        "ip address add {ip}/24 dev tun0; ip link set tun0 up; ip route add default dev tun0"
    );
    run(host.command("sh").args(["-ec", &script])).ok();
    tun
}

/// Carries packets one way, until the program ends.
fn carry(mut from: File, mut to: File, quality: Arc<Mutex<Quality>>) {
    let (cable, arriving) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        let (mut rng, mut free_at, mut packet) =
            (fastrand::Rng::with_seed(1), Instant::now(), [0; 2048]);
        while let Ok(length) = from.read(&mut packet) {
            let (now, quality) = (Instant::now(), *quality.lock().unwrap());
            if rng.f64() >= quality.loss && free_at < now + MAX_QUEUE {
                free_at = free_at.max(now)
                    + Duration::from_secs_f64(length as f64 * 8.0 / quality.bits_a_second);
                let due = free_at + Duration::from_millis(quality.delay_ms);
                cable.send((due, packet[..length].to_vec())).unwrap();
            }
        }
    });
    thread::spawn(move || {
        for (due, packet) in arriving {
            thread::sleep(due - Instant::now());
            // A device that is down loses it.
            let _ = to.write(&packet);
        }
    });
}
