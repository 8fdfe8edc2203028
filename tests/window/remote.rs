//! View > Remote Display.

use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::remote::native::{Native, split};
use crate::support::TestProject;

#[test]
fn the_dialog_invites_a_client_shows_it_and_disconnects_it() {
    let project = TestProject::new();
    let mut window = Window::unbuilt(&project);
    crate::remote::native::paint_cube(window.core());
    assert!(!window.shows_part("Remote:"));
    window.choose(&["View", "Remote Display…"]);
    window.node("QR Code");
    let url = |window: &Window| {
        let label = window.harness.get_by_label_contains("http://127.0.0.1:");
        label.value().unwrap()
    };
    let first = url(&window);
    let (address, secret) = split(&first);
    let mut client = Native::connect(address, secret, [320, 240]);
    // The last message is sent once, so it would be lost on a client that had stopped reading.
    let dismissal = std::thread::spawn(move || {
        client.until("its dismissal", |client| client.last("bye").is_some());
    });
    window.node("Native");
    assert!(window.shows("Remote: 1 connected"));

    window.click("Disconnect");
    dismissal.join().unwrap();
    assert!(window.shows("Nobody is connected.") && url(&window) != first);
    window.choose(&["Done", "Remote: on", "Turn Off"]);
    assert!(std::net::TcpStream::connect(address).is_err());
}
