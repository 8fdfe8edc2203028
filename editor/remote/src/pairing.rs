//! Who may connect. A secret pairs new devices for a while; each then has a ticket of its own, with
//! which it connects again after the secret has expired.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use subtle::ConstantTimeEq;
use tokio::sync::oneshot;

/// How long a secret lasts, and how long a ticket outlasts its last connection.
const LIFETIME: Duration = Duration::from_secs(600);
/// Each one costs a renderer and an encoder.
pub(crate) const MAX_CONNECTED: usize = 4;
const MAX_DEVICES: usize = 8;

/// A paired device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteClient {
    /// Its number, for [`Remote::disconnect`](crate::Remote::disconnect).
    pub id: u32,
    /// What it calls itself.
    pub name: String,
    /// Where it last connected from.
    pub address: IpAddr,
    /// False while it is away, and its ticket is still good.
    pub connected: bool,
}

#[derive(Default)]
pub(crate) struct Pairing {
    /// Each with its expiry, newest last.
    secrets: Vec<(String, Instant)>,
    devices: Vec<PairedDevice>,
    connections: u32,
}

struct PairedDevice {
    client: RemoteClient,
    ticket: String,
    /// The number of its connection, and the way to end that.
    connection: Option<(u32, oneshot::Sender<&'static str>)>,
    last_seen: Instant,
}

/// What a connection holds while it is admitted.
pub(crate) struct Admission {
    pub connection: u32,
    pub ticket: String,
    /// Says why the connection must end.
    pub dismissed: oneshot::Receiver<&'static str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum PairingRefusal {
    Unknown,
    Full,
}

impl Pairing {
    /// A secret with at least half of its life before it, and how long that is.
    pub fn invite(&mut self, now: Instant) -> (String, Duration) {
        self.expire(now);
        let is_fresh = |(_, expiry): &(String, Instant)| *expiry - now > LIFETIME / 2;
        if !self.secrets.last().is_some_and(is_fresh) {
            self.secrets.push((random_token(), now + LIFETIME));
        }
        let (secret, expiry) = &self.secrets[self.secrets.len() - 1];
        (secret.clone(), *expiry - now)
    }

    /// Whether `key` is a secret or a ticket that is good now.
    pub fn knows(&mut self, key: &str, now: Instant) -> bool {
        self.expire(now);
        let secrets = self.secrets.iter().map(|(secret, _)| secret);
        let tickets = self.devices.iter().map(|device| &device.ticket);
        secrets.chain(tickets).any(|it| constant_time_eq(it, key))
    }

    /// Admits a connection. One that brings a ticket replaces that device's earlier connection.
    pub fn admit(
        &mut self,
        key: &str,
        name: String,
        address: IpAddr,
        now: Instant,
    ) -> Result<Admission, PairingRefusal> {
        if !self.knows(key, now) {
            return Err(PairingRefusal::Unknown);
        }
        let has_key = |device: &PairedDevice| constant_time_eq(&device.ticket, key);
        let others = self.devices.iter().filter(|it| !has_key(it));
        if others.filter(|it| it.client.connected).count() >= MAX_CONNECTED {
            return Err(PairingRefusal::Full);
        }
        self.connections += 1;
        let (id, ticket) = match self.devices.iter().position(has_key) {
            Some(index) => {
                let earlier = self.devices.remove(index);
                let kept = (earlier.client.id, earlier.ticket.clone());
                earlier.dismiss("This device connected again, somewhere else.");
                kept
            }
            None => (self.connections, random_token()),
        };
        if self.devices.len() >= MAX_DEVICES
            && let Some(oldest) = self.devices.iter().position(|it| !it.client.connected)
        {
            self.devices.remove(oldest);
        }
        let (dismiss, dismissed) = oneshot::channel();
        self.devices.push(PairedDevice {
            client: RemoteClient {
                id,
                name,
                address,
                connected: true,
            },
            ticket: ticket.clone(),
            connection: Some((self.connections, dismiss)),
            last_seen: now,
        });
        Ok(Admission {
            connection: self.connections,
            ticket,
            dismissed,
        })
    }

    pub fn release_connection(&mut self, connection: u32, now: Instant) {
        for device in &mut self.devices {
            if device.connection.take_if(|it| it.0 == connection).is_some() {
                (device.client.connected, device.last_seen) = (false, now);
            }
        }
    }

    /// Ends and forgets the chosen clients, and every secret, since they may know one.
    pub fn dismiss(&mut self, chosen: impl Fn(&RemoteClient) -> bool) {
        self.secrets.clear();
        for device in self.devices.extract_if(.., |it| chosen(&it.client)) {
            device.dismiss("The editor ended the connection.");
        }
    }

    pub fn clients(&mut self, now: Instant) -> Vec<RemoteClient> {
        self.expire(now);
        self.devices.iter().map(|it| it.client.clone()).collect()
    }

    fn expire(&mut self, now: Instant) {
        self.secrets.retain(|(_, expiry)| now < *expiry);
        self.devices
            .retain(|it| it.client.connected || now < it.last_seen + LIFETIME);
    }
}

impl PairedDevice {
    fn dismiss(self, reason: &'static str) {
        if let Some((_, dismiss)) = self.connection {
            // It may be ending by itself.
            let _ = dismiss.send(reason);
        }
    }
}

fn random_token() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    format!("{:032x}", u128::from_le_bytes(bytes))
}

fn constant_time_eq(known: &str, key: &str) -> bool {
    known.as_bytes().ct_eq(key.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admit(pairing: &mut Pairing, key: &str, now: Instant) -> Result<Admission, PairingRefusal> {
        pairing.admit(key, "Tablet".into(), [127, 0, 0, 1].into(), now)
    }

    #[test]
    fn a_secret_expires_and_a_ticket_outlasts_it_until_its_device_stays_away() {
        let (mut pairing, start) = (Pairing::default(), Instant::now());
        assert!(!pairing.knows("", start));
        let (secret, _) = pairing.invite(start);
        let mut first = admit(&mut pairing, &secret, start).unwrap();
        assert_ne!(pairing.invite(start + LIFETIME * 3 / 4).0, secret);
        assert!(pairing.knows(&secret, start + LIFETIME * 3 / 4));
        assert!(!pairing.knows(&secret, start + LIFETIME));

        let later = start + LIFETIME * 5;
        let second = admit(&mut pairing, &first.ticket, later).unwrap();
        assert!(first.dismissed.try_recv().is_ok());
        pairing.release_connection(first.connection, later);
        assert!(pairing.clients(later)[0].connected);
        pairing.release_connection(second.connection, later);
        assert!(pairing.knows(&second.ticket, later + LIFETIME / 2));
        assert!(!pairing.knows(&second.ticket, later + LIFETIME));
    }

    #[test]
    fn seats_are_limited_and_a_dismissed_client_has_no_way_back() {
        let (mut pairing, now) = (Pairing::default(), Instant::now());
        let (secret, _) = pairing.invite(now);
        let seats = [(); MAX_CONNECTED].map(|()| admit(&mut pairing, &secret, now).unwrap());
        let refusal = admit(&mut pairing, &secret, now).err();
        assert_eq!(refusal, Some(PairingRefusal::Full));
        pairing.dismiss(|client| client.id == 1);
        assert!(!pairing.knows(&secret, now) && !pairing.knows(&seats[0].ticket, now));
        assert!(pairing.knows(&seats[1].ticket, now));
    }
}
