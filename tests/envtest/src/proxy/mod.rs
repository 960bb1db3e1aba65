//! A faulty network between a client and the API server.
//!
//! The `handle` is what a test holds. Each connection passes two stages: the `wire`, which can fall
//! silent or break, and the `gateway`, which speaks HTTP under the server's own certificate and so
//! can answer 429. Both go by the `weather`.

mod gateway;
mod handle;
mod weather;
mod wire;

pub use self::handle::Proxy;
