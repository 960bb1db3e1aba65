//! Picks ports for servers.

use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;

use crate::error::Error;

const PORTS: Range<u16> = 10_000..32_000;
const RETRIES: u32 = 100;

/// A loopback port that is free now.
///
/// It lies below the range that the system gives to outgoing connections, so none takes it while a
/// server restarts.
///
/// ```
/// use std::net::TcpListener;
///
/// let port = crdsmith_envtest::free_port()?;
/// let listener = TcpListener::bind(("127.0.0.1", port))?;
/// assert_eq!(listener.local_addr()?.port(), port);
/// assert!(port < 32_768);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If nothing can listen on loopback.
pub fn free_port() -> Result<u16, Error> {
    let mut retries = 0;
    loop {
        let port = random_port();
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Ok(_) => return Ok(port),
            Err(_) if retries < RETRIES => retries += 1,
            Err(cause) => return Err(Error::io("find a free port")(cause)),
        }
    }
}

fn random_port() -> u16 {
    // Each `RandomState` has keys of its own, so it hashes the same input to a new number.
    let random = RandomState::new().hash_one(0);
    let offset = random % PORTS.len() as u64;
    PORTS.start + offset as u16
}
