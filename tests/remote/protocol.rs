//! The server and the protocol, on loopback, with no browser and no plugins.

use std::io::{Read, Write};
use std::net::TcpStream;

use tenon_core::{Command, Core};
use tenon_remote::Remote;
use tenon_schema::Entity;
use tenon_schema::glam::Vec3;

use super::native::{Native, http, post, split, unbuilt_core};
use super::page::eventually;
use crate::support::{assert_mentions, json};

const SIZE: [u32; 2] = [480, 360];

#[test]
fn nothing_but_the_page_is_served_without_the_secret() {
    let folder = tempfile::tempdir().unwrap();
    let (core, _) = unbuilt_core(folder.path());
    let remote = Remote::start(&core, || {}).unwrap();
    let urls = remote.invitation().urls;
    let (address, secret) = split(&urls[0]);
    assert!(urls.len() == 1 && address.ip().is_loopback() && secret.len() == 32);
    let mut slow = TcpStream::connect(address).unwrap();
    slow.write_all(b"GET / HT").unwrap();

    let get = |path: &str, host: &str| format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n");
    let (host, port) = (address.to_string(), address.port());
    let page = http(address, &get("/", &host));
    assert_mentions(&page, &["200 OK", "default-src 'none'", "<video"]);
    assert!(!page.contains(secret));
    let hello =
        |version, name: &str| json!({"version": version, "name": name, "sdp": ""}).to_string();
    let good = post(address, secret, &hello(1, "A"));
    for (request, answer) in [
        (get("/", &format!("localhost:{port}")), "200 OK"),
        (get("/", &format!("rebound.example:{port}")), "The Host"),
        (get("/../Cargo.toml", &host), "404"),
        (get("/connect", &host), "404"),
        (get(&"/a".repeat(9000), &host), "431"),
        (
            good.replace("Origin: http://", "Origin: http://other."),
            "The Origin",
        ),
        (good.replace("Origin:", "Other:"), "The Origin"),
        (post(address, "", &hello(1, "A")), "401"),
        (post(address, &secret[1..], &hello(1, "A")), "401"),
        (post(address, secret, &" ".repeat(33_000)), "413"),
        (post(address, secret, &hello(2, "A")), "only version 1"),
        (post(address, secret, &hello(1, "A\nB")), "one line"),
        (good, "one video section"),
    ] {
        assert_mentions(&http(address, &request), &[answer]);
    }
    assert_eq!(remote.clients(), []);
    // The server hangs up on a request that never ends.
    assert_eq!(slow.read(&mut [0]).unwrap(), 0);
    drop(remote);
    assert!(TcpStream::connect(address).is_err());
}

fn position(core: &Core, entity: Entity) -> Vec3 {
    let place = core.shown().stage.world_from_local(entity).unwrap();
    place.translation.into()
}

/// Sends the ray from a hand, below the eye, to what is `metres` ahead at a point of the picture.
fn aim(client: &mut Native, [x, y]: [f64; 2], metres: f64, pinch: bool) {
    let half = (client.last("view").unwrap()["fov_y"].as_f64().unwrap() / 2.0).tan() * metres;
    let direction = [
        (2.0 * x - 1.0) * half * 4.0 / 3.0,
        (1.0 - 2.0 * y) * half + 0.3,
        -metres,
    ];
    client.send(
        json!({"type": "ray", "origin": [0, -0.3, 0], "direction": direction, "pinch": pinch}),
    );
}

#[test]
fn a_ray_drags_and_a_lost_or_unruly_client_leaves_whole_undo_steps() {
    let folder = tempfile::tempdir().unwrap();
    let (core, cube) = unbuilt_core(folder.path());
    let remote = Remote::start(&core, || {}).unwrap();
    let urls = remote.invitation().urls;
    let ((address, secret), start) = (split(&urls[0]), position(&core, cube));
    let mut client = Native::connect(address, secret, SIZE);
    let is_at =
        |x: f64| move |client: &Native| client.cube().is_some_and(|at| (at[0] - x).abs() < 0.03);
    client.until("a still picture to cost little", |client| {
        let last = client.frames.last().unwrap();
        last.size == (480, 360) && last.bytes < 200 && client.last("view").is_some()
    });

    let [x, y] = client.cube().unwrap();
    aim(&mut client, [x, y], 12.0, true);
    aim(&mut client, [x, y], 12.0, false);
    client.until("the selection", |_| core.shown().view.selection == [cube]);
    aim(&mut client, [x, y], 12.0, true);
    aim(&mut client, [x + 0.2, y], 12.0, true);
    client.until("the cube to follow", is_at(x + 0.2));
    let first = position(&core, cube);

    // Another client takes the cube over in the middle of that drag.
    let mut other = Native::connect(address, secret, SIZE);
    let [from, y] = other.cube().unwrap();
    let hold = |x: f64| json!({"type": "pointer", "at": [x, y], "buttons": 1});
    other.send(hold(from));
    other.send(hold(from - 0.3));
    other.until("the cube to follow", is_at(from - 0.3));
    client.send(json!({"type": "key", "code": "Escape", "down": true}));

    // Both fall silent, with their buttons down.
    eventually(|| remote.clients().iter().all(|client| !client.connected));
    assert!(position(&core, cube).distance(first) > 1.0);
    for before in [first, start] {
        core.ask(Command::Undo).wait().unwrap();
        assert_eq!(position(&core, cube), before);
    }
    let mut client = Native::connect(address, &other.ticket, SIZE);
    assert_eq!(remote.clients().len(), 2);
    client.send(json!({"type": "save"}));
    client.until("its dismissal", |client| client.last("bye").is_some());
    let bye = client.last("bye").unwrap().to_string();
    assert_mentions(&bye, &["unknown variant `save`"]);
}
