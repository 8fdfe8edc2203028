//! A network namespace, from which no packet reaches anything but the project's own processes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Drive, TestProject};

/// It lasts until it is dropped and the programs in it have ended.
pub struct Host(Child);

pub fn is_root() -> bool {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

impl Host {
    /// A host with loopback, and with `address` on a cable that leads nowhere.
    pub fn new(address: Option<&str>) -> Self {
        let cable = address.map(|address| {
            format!(
                "ip link add near type veth peer name far; ip address add {address}/24 dev near
                ip link set near up; ip link set far up; ip route add default dev near"
            )
        });
        let script = format!(
            "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up\n{}\necho ready; exec cat",
            cable.unwrap_or_default()
        );
        let mut unshare = Command::new("unshare");
        if !is_root() {
            unshare.args(["--map-current-user", "--keep-caps"]);
        }
        unshare.args(["--net", "sh", "-ec", &script]);
        let piped = unshare.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut holder = piped.spawn().expect("`unshare` is installed");
        let said = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        let host = Self(holder);
        assert!(said.is_some(), "cannot make a network namespace");
        host
    }

    /// The process that holds the namespace.
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut nsenter = Command::new("nsenter");
        if !is_root() {
            nsenter.args(["--user", "--preserve-credentials"]);
        }
        nsenter.args(["--net", "--target", &self.id().to_string()]);
        nsenter.arg(program);
        nsenter
    }

    /// Starts `tenon drive` here. The project is built outside first, where cargo has a network.
    pub fn drive(&self, project: &TestProject) -> Drive {
        project.tenon("build", &[]).ok();
        let mut tenon = self.command(env!("CARGO_BIN_EXE_tenon"));
        tenon.env("TENON_USER_DIR", project.user_dir());
        tenon.env("CARGO_NET_OFFLINE", "true");
        Drive::start(tenon.arg("drive").arg(project.dir()))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        self.0.wait().unwrap();
    }
}
