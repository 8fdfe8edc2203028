//! What a guest can reach outside the scene.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::PathBuf;

use tenon_schema::{Call, Level, LogRecord};
use tenon_wasm::GuestOptions;

use crate::build::{KIT, assert_at};
use crate::rig::Rig;

fn granting(grants: &[PathBuf]) -> GuestOptions {
    GuestOptions {
        grants: grants.to_vec(),
        ..GuestOptions::default()
    }
}

fn log_of(deed: &str, grants: &[PathBuf]) -> Vec<LogRecord> {
    let mut rig = Rig::playing(&KIT, granting(grants));
    let doer = rig.add_doer(deed);
    rig.call(doer, Call::Action(0)).unwrap();
    rig.log.try_iter().collect()
}

#[test]
fn printed_lines_arrive_with_their_source() {
    let log = log_of("print", &[]);
    let expected = [
        ("one", Level::Info, "println"),
        ("two", Level::Info, "println"),
        ("three 3", Level::Warning, "eprintln"),
        ("four", Level::Error, "tracing"),
    ];
    assert_eq!(log.len(), 5);
    for (record, (message, level, mark)) in log.iter().zip(expected) {
        assert_eq!((record.message.as_str(), record.level), (message, level));
        assert_at(record.source.as_ref(), mark);
    }
    assert_eq!(log[4].message, "é".repeat(4096) + "…");
}

#[test]
fn thousands_of_lines_arrive_whole() {
    let messages = log_of("count 5000", &[]).into_iter().map(|it| it.message);
    assert!(messages.eq((0..5000).map(|line| line.to_string())));
}

#[test]
fn a_flood_is_dropped_with_one_notice() {
    let log = log_of("count 100000", &[]);
    let warnings = log.iter().filter(|record| record.level == Level::Warning);
    assert_eq!(warnings.count(), 1);
    assert!(log.last().unwrap().message.contains("dropped"));
}

#[test]
fn only_granted_folders_are_there() {
    let folder = tempfile::tempdir().unwrap();
    let granted = [folder.path().join("granted")];
    fs::create_dir(&granted[0]).unwrap();
    fs::write(folder.path().join("private"), "private").unwrap();
    let read = |path: &str, grants| {
        let deed = format!("read {}", folder.path().join(path).display());
        log_of(&deed, grants).remove(0).message
    };

    let write = format!("write {}", granted[0].join("note").display());
    log_of(&write, &granted);
    assert_eq!(read("granted/note", &granted), r#"Some("written")"#);
    assert_eq!(read("granted/note", &[]), "None");
    assert_eq!(read("private", &granted), "None");
    assert_eq!(read("granted/../private", &granted), "None");

    let missing = granting(&[folder.path().join("missing")]);
    let fault = KIT.instantiate(&missing).err().unwrap();
    let cause = "missing cannot be opened";
    assert!(fault.message.contains(cause), "{fault}");
}

#[test]
fn there_is_no_environment_or_network() {
    assert_eq!(log_of("environment", &[])[0].message, "0");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let connect = format!("connect {}", server.local_addr().unwrap());
    assert_eq!(log_of(&connect, &[])[0].message, "false");
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
